/* Reads the site's programs, HealthCheckNodeState and SlurmdParameters. */
#include "conf/keys/life.h"

#include <string.h>

#include "conf/conf.h"
#include "conf/syntax/values.h"

int life_parse_program(const struct setting *setting, struct error *error)
{
	if (*setting->value && *setting->value != '/')
		return FAIL(error, EINVAL, "\"%.64s\" needs an absolute path", setting->value);
	if (strpbrk(setting->value, "*?["))
		return FAIL(error, EINVAL, "patterns are not implemented: name one program");
	return value_text(setting, error);
}

static bool add_flag(const struct setting *item, const struct choice *flags)
{
	while (flags->word && strcasecmp(flags->word, item->value) != 0)
		flags++;
	*(uint32_t *)item->field |= flags->value;
	return flags->word;
}

static int parse_health_state(const struct setting *item, struct error *error)
{
	static const struct choice states[] = {
		{"ANY", .value = HEALTH_ANY},
		{"IDLE", .value = HEALTH_IDLE | HEALTH_DRAINED_IDLE},
		{"NONDRAINED_IDLE", .value = HEALTH_IDLE},
		{"MIXED", .value = HEALTH_MIXED},
		{"ALLOC", .value = HEALTH_ALLOCATED},
		{0},
	};

	if (!strcasecmp(item->value, "CYCLE") || !strcasecmp(item->value, "START_ONLY"))
		setting_unimplemented(item, item->value);
	else if (!add_flag(item, states))
		return FAIL(error, EINVAL,
			    "\"%.64s\" is not ANY, IDLE, NONDRAINED_IDLE, MIXED or ALLOC",
			    item->value);
	return 0;
}

int life_parse_health_states(const struct setting *setting, struct error *error)
{
	uint32_t *states = setting->field;

	*states = 0;
	int result = value_each_item(setting, parse_health_state, error);

	*states = *states ?: HEALTH_ANY;
	return result;
}

static int parse_node_parameter(const struct setting *item, struct error *error UNUSED)
{
	static const struct choice parameters[] = {
		{"config_overrides", .value = TRUST_CPUS | TRUST_STORAGE},
		{"cpu_overrides", .value = TRUST_CPUS},
		{0},
	};

	if (!add_flag(item, parameters))
		setting_unimplemented(item, item->value);
	return 0;
}

int life_parse_node_parameters(const struct setting *setting, struct error *error)
{
	*(uint32_t *)setting->field = 0;
	return value_each_item(setting, parse_node_parameter, error);
}
