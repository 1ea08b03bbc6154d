/* Reads SuspendTime and the exclusions. */
#include "conf/keys/power.h"

#include <string.h>

#include "conf/syntax/values.h"

int power_parse_idle_time(const struct setting *setting, struct error *error)
{
	static const char *const never[] = {"-1", "INFINITE", "UNLIMITED", "NONE"};

	*(uint32_t *)setting->field = CONF_UNLIMITED;
	for (size_t i = 0; i < ARRAY_SIZE(never); i++)
		if (strcasecmp(setting->value, never[i]) == 0)
			return 0;
	return value_number(setting, error);
}

static void keep_awake(struct conf *conf, const struct bitmap *nodes)
{
	BITMAP_FOR_EACH(node, nodes)
		conf->nodes[node].stays_awake = true;
}

static void exclude_nodes(struct conf *conf, struct report *report)
{
	const char *list = conf->power.excluded_nodes;
	struct place file = {conf->path, 0};
	AUTO(bitmap) nodes = NULL;
	struct error error;

	if (strchr(list, ':'))
		report_at(report, CONF_ERROR, file,
			  "SuspendExcNodes: counts after ':' are not implemented: name the nodes");
	else if (conf_parse_nodes(conf, list, &nodes, &error) < 0)
		report_at(report, CONF_ERROR, file, "SuspendExcNodes: %s", error.text);
	else
		keep_awake(conf, nodes);
}

static void exclude_partitions(struct conf *conf, struct report *report)
{
	AUTO_FREE char *list = xstrdup(conf->power.excluded_partitions);

	for (char *rest = list, *name; (name = strsep(&rest, ", "));) {
		int index = conf_find_partition(conf, name);

		if (index >= 0)
			keep_awake(conf, conf->partitions[index].nodes);
		else if (*name)
			report_at(report, CONF_ERROR, (struct place){conf->path, 0},
				  "SuspendExcParts: there is no partition %.64s", name);
	}
}

void power_finish(struct conf *conf, struct report *report)
{
	const struct conf_power *power = &conf->power;

	if (!conf_saves_power(conf)) {
		if (power->suspend_program || power->resume_program ||
		    power->idle_time != CONF_UNLIMITED)
			report_at(report, CONF_WARNING, (struct place){conf->path, 0},
				  "power saving is off: it needs both SuspendProgram and "
				  "ResumeProgram");
		return;
	}
	if (report->counts[CONF_ERROR])
		return;
	if (power->excluded_nodes)
		exclude_nodes(conf, report);
	if (power->excluded_partitions)
		exclude_partitions(conf, report);
}
