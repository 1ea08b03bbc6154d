/* The values of the keys about scheduling. */
#include "conf/keys/scheduling_keys.h"

#include <string.h>

#include "base/text/duration.h"
#include "base/text/nearest.h"
#include "base/text/number.h"

const struct choice scheduler_types[] = {
	{"sched/backfill", .value = true},
	{"sched/builtin", .value = false},
	{"backfill", .value = true},
	{"builtin", .value = false},
	{"sched/hold", .unimplemented = true},
	{"sched/wiki", .unimplemented = true},
	{"sched/wiki2", .unimplemented = true},
	{0},
};

const struct choice priority_types[] = {
	{"priority/multifactor", .value = false},
	{"priority/basic", .value = true},
	{"multifactor", .value = false},
	{"basic", .value = true},
	{"priority/multifactor2", .unimplemented = true},
	{0},
};

const struct choice preempt_types[] = {
	{"preempt/none", .value = PREEMPT_NOTHING},
	{"preempt/qos", .value = PREEMPT_BY_QOS},
	{"preempt/partition_prio", .value = PREEMPT_BY_PARTITION},
	{0},
};

#define AT(member) .offset = offsetof(struct conf_parameters, member)
#define COUNT(member) AT(member), .unit = 1
#define SWITCH(member) AT(member), .unit = 0

static const char on_events[] = "the scheduler runs on events";
static const char in_slices[] = "the scheduler works in slices, and holds up no request";

static const struct parameter {
	const char *name;
	size_t offset;
	uint32_t unit; /* or 0 for a flag */
	const char *meaningless;
} parameters[] = {
	{"bf_max_job_test", COUNT(most_tested)},
	{"max_job_bf", COUNT(most_tested)},
	{"bf_max_job_plan", COUNT(most_planned)},
	{"bf_max_job_start", COUNT(most_started)},
	{"bf_max_job_user", COUNT(most_of_user)},
	{"bf_max_job_part", COUNT(most_of_partition)},
	{"bf_max_job_user_part", COUNT(most_of_user_in_partition)},
	{"bf_max_job_array_resv", COUNT(most_of_array)},
	{"bf_window", AT(horizon), .unit = 60},
	{"max_switch_wait", COUNT(switch_wait)},
	{"short_first", SWITCH(short_first)},
	{"short_first_guard", AT(short_first_guard), .unit = 60},
	{"kill_invalid_depend", SWITCH(kills_on_invalid_dependency)},

	{"interval", .meaningless = on_events},
	{"bf_interval", .meaningless = on_events},
	{"sched_interval", .meaningless = on_events},
	{"sched_min_interval", .meaningless = on_events},
	{"batch_sched_delay", .meaningless = on_events},
	{"defer", .meaningless = on_events},
	{"defer_batch", .meaningless = on_events},
	{"bf_continue", .meaningless = in_slices},
	{"bf_max_time", .meaningless = in_slices},
	{"bf_yield_interval", .meaningless = in_slices},
	{"bf_yield_sleep", .meaningless = in_slices},
	{"default_queue_depth", .meaningless = in_slices},
	{"partition_job_depth", .meaningless = in_slices},
	{"max_rpc_cnt", .meaningless = in_slices},
	{"max_sched_time", .meaningless = in_slices},
	{"bf_resolution", .meaningless = "planned times are exact"},
	{"bf_licenses", .meaningless = "licences are always planned"},
};

static int set_parameter(const struct setting *item, const struct parameter *parameter,
			 const char *value, struct error *error)
{
	char *field = (char *)item->field + parameter->offset;
	uint64_t number = 0;

	if (parameter->meaningless) {
		report_at(item->line->report, CONF_NOTE, item->line->place,
			  "%s has no meaning here: %s", parameter->name, parameter->meaningless);
	} else if (!parameter->unit) {
		*(bool *)field = true;
		return value ? FAIL(error, EINVAL, "%s takes no value", parameter->name) : 0;
	} else if (number_parse(value ?: "", 0, INT32_MAX / parameter->unit, &number, error) < 0) {
		error_prefix(error, "%s", parameter->name);
		return -EINVAL;
	} else {
		*(uint32_t *)field = number * parameter->unit;
	}
	return 0;
}

static int parse_parameter(const struct setting *item, struct error *error)
{
	AUTO_FREE char *name = xstrdup(item->value);
	struct nearest nearest = {.typed = name};
	char *value = name;

	if (strcasecmp(name, "bf_interval=-1") == 0) {
		((struct conf_parameters *)item->field)->is_backfill_paused = true;
		return 0;
	}
	strsep(&value, "=");
	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
		if (strcasecmp(name, parameters[i].name) == 0)
			return set_parameter(item, &parameters[i], value, error);
	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
		nearest_offer(&nearest, parameters[i].name);
	if (nearest.best)
		report_at(item->line->report, CONF_WARNING, item->line->place,
			  "%s=%.64s is not implemented; did you mean %s?", item->name, name,
			  nearest.best);
	else
		setting_unimplemented(item, item->value);
	return 0;
}

int scheduling_parse_parameters(const struct setting *setting, struct error *error)
{
	*(struct conf_parameters *)setting->field =
		(struct conf_parameters){.most_of_array = 20, .switch_wait = 300};
	return value_each_item(setting, parse_parameter, error);
}

static int parse_priority_flag(const struct setting *item, struct error *error UNUSED)
{
	if (strcasecmp(item->value, "FAIR_TREE") == 0)
		*(bool *)item->field = true;
	else if (strcasecmp(item->value, "NO_FAIR_TREE") != 0)
		setting_unimplemented(item, item->value);
	return 0;
}

int scheduling_parse_priority_flags(const struct setting *setting, struct error *error)
{
	*(bool *)setting->field = false;
	return value_each_item(setting, parse_priority_flag, error);
}

static const struct choice preempt_modes[] = {
	{"CLUSTER", .value = PREEMPT_AS_THE_CLUSTER},
	{"OFF", .value = PREEMPT_OFF},
	{"CANCEL", .value = PREEMPT_CANCEL},
	{"REQUEUE", .value = PREEMPT_REQUEUE},
	{"SUSPEND", .value = PREEMPT_SUSPEND},
	{"CHECKPOINT", .value = PREEMPT_CHECKPOINT},
	{"GANG", .unimplemented = true},
	{"WITHIN", .unimplemented = true},
	{"PRIORITY", .unimplemented = true},
	{0},
};

const char *preempt_mode_name(enum preempt_mode mode)
{
	return preempt_modes[mode].word;
}

enum preempt_mode preempt_mode_find(const char *name)
{
	const struct choice *mode = preempt_modes;

	while (mode->word && strcasecmp(mode->word, name) != 0)
		mode++;
	return mode->value;
}

static int parse_one_mode(const struct setting *item, struct error *error)
{
	uint32_t *field = item->field, before = *field;

	*field = 0;
	int result = value_add_choice(item, preempt_modes, error);

	if (before && *field && before != *field)
		return FAIL(error, EINVAL, "%s and %s exclude each other",
			    preempt_mode_name(before), preempt_mode_name(*field));
	*field |= before;
	return result;
}

int scheduling_parse_preempt_mode(const struct setting *setting, struct error *error)
{
	*(uint32_t *)setting->field = PREEMPT_AS_THE_CLUSTER;
	return value_each_item(setting, parse_one_mode, error);
}

/* Slurm takes -1 for none. */
int scheduling_parse_exemption(const struct setting *setting, struct error *error)
{
	uint32_t *seconds = setting->field;
	int result = duration_parse(*setting->value ? setting->value : "0", seconds, error);

	if (*seconds == DURATION_UNLIMITED)
		*seconds = 0;
	return result;
}

void scheduling_check(const struct conf *conf, struct report *report)
{
	const struct conf_scheduling *scheduling = &conf->scheduling;
	bool has_mode = scheduling->preempt_mode > PREEMPT_OFF;
	struct conf_priority weighted = scheduling->priority;
	struct place file = {conf->path, 0};

	for (uint32_t i = 0; i < conf->partition_count; i++)
		has_mode |= conf->partitions[i].preempt_mode > PREEMPT_OFF;
	if (has_mode && !scheduling->preempt_type)
		report_at(report, CONF_WARNING, file,
			  "PreemptMode has no effect, since there is no PreemptType");
	if (!has_mode && scheduling->preempt_type == PREEMPT_BY_PARTITION)
		report_at(report, CONF_WARNING, file,
			  "PreemptType has no effect, since PreemptMode is OFF");
	weighted.is_basic = false;
	if (scheduling->priority.is_basic && priority_is_weighted(&weighted))
		report_at(report, CONF_WARNING, file,
			  "the PriorityWeight keys have no effect under priority/basic");
}
