/* Compares values as they were parsed, so spelling, order and comments make no difference. */
#include "conf/digest.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "conf/keys/global.h"
#include "conf/keys/life.h"
#include "conf/syntax/values.h"

#define FNV_BASIS 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

void conf_list_settings(const struct conf *conf, struct strings *settings)
{
	for (size_t i = 0; i < global_keys.count; i++) {
		const struct key *key = &global_keys.keys[i];
		const void *field = (const char *)conf->inner + key->offset;

		if (field == &conf->extensions.plugin_file) /* a node's copy has another name */
			continue;
		if (key->parse == value_text || key->parse == life_parse_program)
			strings_add(settings,
				    xasprintf("%s=%s", key->name, *(char *const *)field ?: ""));
		else if (key->size == sizeof(uint32_t))
			strings_add(settings,
				    xasprintf("%s=%u", key->name, *(const uint32_t *)field));
		else if (key->size == sizeof(bool))
			strings_add(settings, xasprintf("%s=%d", key->name, *(const bool *)field));
	}
}

static void mix(uint64_t *digest, uint32_t value)
{
	*digest = (*digest ^ value) * FNV_PRIME;
}

uint64_t conf_digest_words(const char *text)
{
	uint64_t digest = FNV_BASIS;

	for (; *text; text++)
		if (!isspace((unsigned char)*text))
			mix(&digest, (uint8_t)*text);
	return digest ?: 1;
}

uint64_t conf_digest(const struct conf *conf)
{
	AUTO_STRINGS struct strings settings = {0};
	uint64_t digest = FNV_BASIS;

	conf_list_settings(conf, &settings);
	for (size_t i = 0; i < settings.count; i++)
		for (const char *at = settings.items[i]; *at; at++)
			mix(&digest, (uint8_t)*at);
	for (const struct conf_node *node = conf->nodes; node < conf->nodes + conf->node_count;
	     node++) {
		uint32_t sizes[] = {node->cpus,	  node->sockets,	  node->cores_per_socket,
				    node->memory, node->threads_per_core, node->temporary_disk};

		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
			mix(&digest, sizes[i]);
	}
	return digest;
}

/* A key that only one side knows is of another release, and is no difference. */
char *conf_name_differences(const struct conf *conf, char *const *settings, size_t count)
{
	AUTO_STRINGS struct strings own = {0};
	AUTO_BUFFER struct buffer names = {0};

	conf_list_settings(conf, &own);
	for (size_t i = 0; i < own.count; i++) {
		const char *setting = own.items[i];
		int length = (int)strcspn(setting, "=");
		size_t other = i < count && !strncmp(setting, settings[i], length + 1) ? i : 0;

		while (other < count && strncmp(setting, settings[other], length + 1) != 0)
			other++;
		if (other < count && strcmp(setting, settings[other]) != 0)
			buffer_printf(&names, "%s%.*s", buffer_size(&names) ? ", " : "", length,
				      setting);
	}
	return buffer_size(&names) ? buffer_take_text(&names) : NULL;
}
