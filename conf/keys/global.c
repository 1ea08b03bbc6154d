/* Reads the cluster-wide values that are more than a number or a word. */
#include "conf/keys/global.h"

#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/text/names.h"
#include "base/text/number.h"
#include "conf/syntax/values.h"

static struct conf *conf_of(const struct setting *setting)
{
	return &((struct conf_private *)setting->record)->conf;
}

/* What follows `prefix` in the value, or NULL if it does not start so. */
static const char *after_prefix(const struct setting *setting, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncasecmp(setting->value, prefix, length) == 0 ? setting->value + length : NULL;
}

/* PORT or FIRST-LAST. */
int global_parse_controller_port(const struct setting *setting, struct error *error)
{
	AUTO_FREE char *ports = xstrdup(setting->value);
	char *last = ports;
	struct setting first = *setting;
	uint64_t number;

	first.value = strsep(&last, "-");
	int result = value_number(&first, error);

	if (result < 0 || !last)
		return result;
	result = number_parse(last, conf_of(setting)->controller_port, UINT16_MAX, &number, error);
	if (result == 0)
		report_at(setting->line->report, CONF_NOTE, setting->line->place,
			  "a range of ports has no meaning here: the controller needs only %s",
			  first.value);
	return result;
}

const char *const global_log_levels[LOG_LEVEL_LAST + 1] = {
	"quiet", "fatal",  "error",  "info",   "verbose",
	"debug", "debug2", "debug3", "debug4", "debug5",
};

int global_parse_log_level(const struct setting *setting, struct error *error)
{
	uint64_t level = 0;

	while (level <= LOG_LEVEL_LAST && strcasecmp(setting->value, global_log_levels[level]) != 0)
		level++;
	if (level > LOG_LEVEL_LAST &&
	    number_parse(setting->value, 0, LOG_LEVEL_LAST, &level, NULL) < 0)
		return FAIL(error, EINVAL,
			    "\"%.64s\" is not quiet, fatal, error, info, verbose, debug, debug2 to "
			    "debug5, or a number from 0 to %d",
			    setting->value, LOG_LEVEL_LAST);
	*(uint32_t *)setting->field = level;
	return 0;
}

int conf_parse_log_level(const char *text, uint32_t *level, struct error *error)
{
	return global_parse_log_level(&(struct setting){.value = text, .field = level}, error);
}

int global_parse_limits(const struct setting *setting, struct error *error)
{
	return names_parse_limits(*setting->value ? setting->value : "NONE", setting->field, error);
}

/* Old files give the socket's path alone. */
static int parse_auth_item(const struct setting *item, struct error *error)
{
	const char *socket = *item->value == '/' ? item->value : after_prefix(item, "socket=");
	const char *lifetime = after_prefix(item, "cred_expire=");
	uint64_t seconds;

	if (socket) {
		conf_of(item)->munge_socket = *socket ? pool_copy(item->line->pool, socket) : NULL;
	} else if (lifetime) {
		if (number_parse(lifetime, 1, INT32_MAX, &seconds, error) < 0)
			return -EINVAL;
		conf_of(item)->credential_lifetime = seconds;
	} else {
		setting_unimplemented(item, item->value);
	}
	return 0;
}

int global_parse_auth_info(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_auth_item, error);
}

static int parse_communication_item(const struct setting *item, struct error *error UNUSED)
{
	if (strcasecmp(item->value, "NoCtldInAddrAny") == 0)
		conf_of(item)->controller_binds_address = true;
	else if (strcasecmp(item->value, "NoInAddrAny") == 0)
		conf_of(item)->node_binds_address = true;
	else
		setting_unimplemented(item, item->value);
	return 0;
}

int global_parse_communication(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_communication_item, error);
}

static int parse_directory(const struct setting *item, const char *path, char **directory,
			   struct error *error)
{
	if (*path != '/')
		return FAIL(error, EINVAL, "\"%.64s\" needs an absolute path", item->value);
	*directory = pool_copy(item->line->pool, path);
	return 0;
}

static int parse_cache_size(const char *text, uint32_t *size, struct error *error)
{
	uint64_t megabytes = 0;
	int result = number_parse_megabytes(text, &megabytes, error);

	*size = MIN(megabytes, UINT32_MAX);
	return result;
}

static int parse_broadcast_item(const struct setting *item, struct error *error)
{
	struct conf_broadcast *broadcast = &conf_of(item)->broadcast;
	const char *rest;

	if ((rest = after_prefix(item, "DestDir=")))
		return parse_directory(item, rest, &broadcast->destination_directory, error);
	if ((rest = after_prefix(item, "CacheDir=")))
		return parse_directory(item, rest, &broadcast->cache_directory, error);
	if ((rest = after_prefix(item, "CacheSize=")))
		return parse_cache_size(rest, &broadcast->cache_size, error);
	if (strcasecmp(item->value, "Compression=none") == 0)
		broadcast->codec = CONF_CODEC_NONE;
	else if (strcasecmp(item->value, "Compression=lz4") == 0)
		broadcast->codec = CONF_CODEC_LZ4;
	else if (strcasecmp(item->value, "Compression=zstd") == 0)
		broadcast->codec = CONF_CODEC_ZSTD;
	else if (strcasecmp(item->value, "send_libs") == 0)
		broadcast->sends_libraries = true;
	else
		setting_unimplemented(item, item->value);
	return 0;
}

int global_parse_broadcast(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_broadcast_item, error);
}

int global_parse_memory(const struct setting *setting, struct error *error)
{
	struct conf_memory *memory = setting->field;
	uint64_t amount = 0;

	if (strcasecmp(setting->value, "UNLIMITED") != 0 &&
	    number_parse_megabytes(setting->value, &amount, error) < 0)
		return -EINVAL;
	/* Files often have a 0 for the key of the pair that they do not use. */
	if (amount || memory->per_cpu == setting->key->least)
		*memory = (struct conf_memory){MIN(amount, UINT32_MAX), setting->key->least};
	return 0;
}

static int parse_select_item(const struct setting *item, struct error *error UNUSED)
{
	static const struct {
		const char *name;
		enum conf_unit unit;
		bool has_memory;
	} kinds[] = {
		{"CR_CPU", CONF_UNIT_CPU, false},
		{"CR_CPU_Memory", CONF_UNIT_CPU, true},
		{"CR_Core", CONF_UNIT_CORE, false},
		{"CR_Core_Memory", CONF_UNIT_CORE, true},
		{"CR_Socket", CONF_UNIT_SOCKET, false},
		{"CR_Socket_Memory", CONF_UNIT_SOCKET, true},
	};
	struct conf *conf = conf_of(item);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcasecmp(item->value, kinds[i].name) == 0) {
			conf->allocation_unit = kinds[i].unit;
			conf->consumable_memory |= kinds[i].has_memory;
			return 0;
		}
	}
	if (strcasecmp(item->value, "CR_Memory") != 0) {
		setting_unimplemented(item, item->value);
		return 0;
	}
	conf->consumable_memory = true;
	report_at(item->line->report, CONF_WARNING, item->line->place,
		  "%s=%.64s is not implemented; it acts as CR_CPU_Memory", item->name, item->value);
	return 0;
}

int global_parse_select_parameters(const struct setting *setting, struct error *error)
{
	conf_of(setting)->consumable_memory = !*setting->value;
	conf_of(setting)->allocation_unit = CONF_UNIT_CPU;
	return value_each_item(setting, parse_select_item, error);
}

int global_refuse_midline(const struct setting *setting UNUSED, struct error *error)
{
	return FAIL(error, EINVAL, "it must be the first key on its line");
}

/* SECONDS or KIND=SECONDS. Tasks are the only kind that is sampled. */
static int parse_sampling_item(const struct setting *item, struct error *error)
{
	const char *equals = strchr(item->value, '=');
	struct setting period = *item;

	if (equals && strncasecmp(item->value, "task=", strlen("task=")) != 0) {
		if (strcmp(equals, "=0") != 0)
			setting_unimplemented(item, item->value);
		return 0;
	}
	period.value = equals ? equals + 1 : item->value;
	return value_number(&period, error);
}

int global_parse_sampling(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_sampling_item, error);
}

static int parse_filter(const struct setting *item, struct error *error UNUSED)
{
	if (strcasecmp(item->value, "lua") == 0 || strcasecmp(item->value, "job_submit/lua") == 0)
		*(bool *)item->field = true;
	else
		setting_unimplemented(item, item->value);
	return 0;
}

int global_parse_filters(const struct setting *setting, struct error *error)
{
	*(bool *)setting->field = false;
	return value_each_item(setting, parse_filter, error);
}
