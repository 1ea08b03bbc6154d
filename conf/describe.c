/*
 * Turns the values of the cluster-wide keys back into text. What the file says of a key that is not
 * implemented is never kept, so no password can get this far.
 */
#include "conf/describe.h"

#include <ctype.h>
#include <string.h>

#include "conf/keys/global.h"
#include "conf/syntax/values.h"

/* Returns a text for the caller to free, or NULL. */
typedef char *formatter(const struct conf *conf, const struct key *key, const void *field);

static char *format_number(const struct conf *conf UNUSED, const struct key *key UNUSED,
			   const void *field)
{
	return xasprintf("%u", *(const uint32_t *)field);
}

static char *format_choice(const struct conf *conf UNUSED, const struct key *key, const void *field)
{
	uint32_t value =
		key->size == sizeof(bool) ? *(const bool *)field : *(const uint32_t *)field;
	const struct choice *choice = key->choices;

	while (choice->word && choice->value != value)
		choice++;
	return xstrdup(choice->word);
}

static char *format_memory(const struct conf *conf UNUSED, const struct key *key, const void *field)
{
	const struct conf_memory *memory = field;

	if (!memory->amount || memory->per_cpu != key->least)
		return xstrdup("UNLIMITED");
	return xasprintf("%u", memory->amount);
}

static char *format_log_level(const struct conf *conf UNUSED, const struct key *key UNUSED,
			      const void *field)
{
	return xstrdup(global_log_levels[*(const uint32_t *)field]);
}

static char *format_controller(const struct conf *conf, const struct key *key UNUSED,
			       const void *field UNUSED)
{
	if (strcmp(conf->controller_host, conf->controller_address) == 0)
		return xstrdup(conf->controller_host);
	return xasprintf("%s(%s)", conf->controller_host, conf->controller_address);
}

/* Old files may have a password among its items. */
static char *format_auth_info(const struct conf *conf, const struct key *key UNUSED,
			      const void *field UNUSED)
{
	return xasprintf("cred_expire=%u%s%s", conf->credential_lifetime,
			 conf->munge_socket ? ",socket=" : "", conf->munge_socket ?: "");
}

static char *format_in_capitals(const struct conf *conf, const struct key *key,
				const void *field UNUSED)
{
	char *text = xstrdup(conf->inner->given[key - global_keys.keys] ?: key->initial);

	for (char *letter = text; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	return text;
}

/* A key with any other parser is shown as it was written. */
static const struct {
	int (*parse)(const struct setting *setting, struct error *error);
	formatter *format;
} formatters[] = {
	{value_number, format_number},
	{value_choice, format_choice},
	{global_parse_controller_port, format_number},
	{global_parse_sampling, format_number},
	{global_parse_memory, format_memory},
	{global_parse_log_level, format_log_level},
	{global_parse_controller, format_controller},
	{global_parse_select_parameters, format_in_capitals},
	{global_parse_auth_info, format_auth_info},
};

static char *format_key(const struct conf *conf, const struct key *key)
{
	const char *given = conf->inner->given[key - global_keys.keys];

	if (!key->parse && !given && key->honoured)
		return xstrndup(key->honoured, strcspn(key->honoured, "|"));
	for (size_t i = 0; i < ARRAY_SIZE(formatters); i++)
		if (key->parse == formatters[i].parse)
			return formatters[i].format(conf, key,
						    (const char *)conf->inner + key->offset);
	return xstrdup(given ?: key->initial);
}

void conf_describe(const struct conf *conf, setting_sink *sink, void *owner)
{
	for (const struct key *key = global_keys.keys; key < global_keys.keys + global_keys.count;
	     key++) {
		if (key->meaningless || key->parse == global_refuse_midline)
			continue;
		AUTO_FREE char *value = format_key(conf, key);

		/* The manual's names say where the controller is, however the file has put it. */
		if (key->offset == offsetof(struct conf_private, control_machine))
			sink(owner, key->name, conf->controller_host, NULL);
		else if (key->offset == offsetof(struct conf_private, control_address))
			sink(owner, key->name, conf->controller_address, NULL);
		else if (key->offset == offsetof(struct conf_private, backup_controller))
			sink(owner, key->name, conf->backup_host, NULL);
		else if (key->offset == offsetof(struct conf_private, backup_address))
			sink(owner, key->name, conf->backup_address, NULL);
		else
			sink(owner, key->name, value,
			     value && isalpha((unsigned char)*value) ? NULL : key->unit);
	}
}
