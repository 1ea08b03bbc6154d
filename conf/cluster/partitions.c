/* Reads PartitionName lines, and builds the table of partitions in the order of the file. */
#include "conf/cluster/partitions.h"

#include <string.h>
#include <strings.h>

#include "base/text/number.h"
#include "conf/digest.h"
#include "conf/keys/global.h"
#include "conf/keys/scheduling_keys.h"
#include "conf/syntax/values.h"

enum { AS_THE_CLUSTER = 2 }; /* neither YES nor NO */

static const struct choice states[] = {
	{"UP", .value = PARTITION_UP},
	{"DOWN", .value = PARTITION_DOWN},
	{"DRAIN", .value = PARTITION_DRAIN},
	{"INACTIVE", .value = PARTITION_INACTIVE},
	{0},
};

static int parse_sharing(const struct setting *setting, struct error *error)
{
	enum { USUAL_SHARING = 4 };
	struct conf_partition *partition = setting->field;
	AUTO_FREE char *word = xstrdup(setting->value);
	char *number = word;

	strsep(&number, ":");
	bool exclusive = !strcasecmp(word, "EXCLUSIVE"), forces = !strcasecmp(word, "FORCE");
	uint64_t most = forces || !strcasecmp(word, "YES") ? USUAL_SHARING : 0;

	if (!most && (number || (!exclusive && strcasecmp(word, "NO") != 0)))
		return FAIL(error, EINVAL,
			    "\"%.64s\" is not one of NO, EXCLUSIVE, YES[:COUNT], FORCE[:COUNT]",
			    setting->value);
	if (number && number_parse(number, 1, INT16_MAX, &most, error) < 0)
		return -EINVAL;
	partition->exclusive = exclusive;
	partition->forces_sharing = forces;
	partition->sharing = most;
	return 0;
}

static int parse_default_time(const struct setting *setting, struct error *error)
{
	if (strcasecmp(setting->value, "NONE") != 0)
		return value_time_limit(setting, error);
	*(uint32_t *)setting->field = 0;
	return 0;
}

static int parse_over_time(const struct setting *setting, struct error *error)
{
	if (strcasecmp(setting->value, "NONE") != 0)
		return value_limit(setting, error);
	*(uint32_t *)setting->field = CONF_AS_THE_CLUSTER;
	return 0;
}

static int parse_text_or_all(const struct setting *setting, struct error *error)
{
	if (strcasecmp(setting->value, "ALL") != 0)
		return value_text(setting, error);
	*(char **)setting->field = NULL;
	return 0;
}

static int parse_hosts(const struct setting *setting, struct error *error)
{
	AUTO(hostlist) hosts = NULL;

	return hostlist_parse(setting->value, &hosts, error) ?: parse_text_or_all(setting, error);
}

static int parse_text_or_none(const struct setting *setting, struct error *error)
{
	if (strcasecmp(setting->value, "NONE") != 0)
		return value_text(setting, error);
	*(char **)setting->field = NULL;
	return 0;
}

#define RECORD struct partition_line
static const struct key keys[] = {
	{"PartitionName", TEXT(partition.name)},
	{"Nodes", TEXT(nodes)},
	{"State", CHOICE(partition.state, enum partition_state, states)},
	{"Default", FLAG(partition.is_default)},
	{"Hidden", FLAG(partition.hidden)},
	{"RootOnly", FLAG(partition.root_only)},
	{"DisableRootJobs", CHOICE(disable_root_jobs, uint32_t, value_yes_or_no)},
	{"OverSubscribe", "Shared", .parse = parse_sharing,
	 FIELD(partition, struct conf_partition)},
	{"MaxTime", TIME_LIMIT(partition.max_time), .initial = "UNLIMITED"},
	{"DefaultTime", .parse = parse_default_time, FIELD(partition.default_time, uint32_t)},
	{"OverTimeLimit", .parse = parse_over_time, FIELD(partition.over_time_limit, uint32_t),
	 .most = UINT16_MAX, .initial = "NONE"},
	{"MinNodes", NUMBER(partition.min_nodes, 0, CONF_MAX_NODES)},
	{"MaxNodes", LIMIT(partition.max_nodes), .initial = "UNLIMITED"},
	{"AllowGroups", .parse = parse_text_or_all, FIELD(partition.allow_groups, char *)},
	{"AllowAccounts", .parse = parse_text_or_all, FIELD(partition.accounts.allowed, char *)},
	{"DenyAccounts", .parse = parse_text_or_none, FIELD(partition.accounts.denied, char *)},
	{"AllowQos", .parse = parse_text_or_all, FIELD(partition.qos.allowed, char *)},
	{"DenyQos", .parse = parse_text_or_none, FIELD(partition.qos.denied, char *)},
	{"QOS", .parse = parse_text_or_none, FIELD(partition.own_qos, char *)},
	{"AllocNodes", .parse = parse_hosts, FIELD(partition.alloc_nodes, char *)},
	{"Alternate", .parse = parse_text_or_none, FIELD(partition.alternate, char *)},
	{"PriorityTier", "Priority", NUMBER(partition.priority_tier, 0, 65533), .initial = "1"},
	{"PriorityJobFactor", NUMBER(partition.job_factor, 0, 65533)},
	{"PreemptMode", PREEMPT_MODE(partition.preempt_mode)},
	{"GraceTime", NUMBER(partition.grace_time, 0, INT32_MAX)},
	{"DefMemPerCPU", MEMORY(partition.default_memory, true)},
	{"DefMemPerNode", MEMORY(partition.default_memory, false)},
	{"MaxMemPerCPU", MEMORY(partition.max_memory, true)},
	{"MaxMemPerNode", MEMORY(partition.max_memory, false)},

	{"CpuBind", UNIMPLEMENTED, .honoured = "none"},
	{"DefCpuPerGPU", UNIMPLEMENTED},
	{"DefMemPerGPU", UNIMPLEMENTED},
	{"Exclusive", UNIMPLEMENTED, .honoured = "NO"},
	{"ExclusiveTopo", UNIMPLEMENTED, .honoured = "NO"},
	{"ExclusiveUser", UNIMPLEMENTED, .honoured = "NO"},
	{"LLN", UNIMPLEMENTED, .honoured = "NO"},
	{"MaxCPUsPerNode", UNIMPLEMENTED},
	{"MaxCPUsPerSocket", UNIMPLEMENTED},
	{"PowerDownOnIdle", UNIMPLEMENTED, .honoured = "NO"},
	{"ReqResv", UNIMPLEMENTED, .honoured = "NO"},
	{"ResumeTimeout", UNIMPLEMENTED},
	{"SelectTypeParameters", UNIMPLEMENTED},
	{"SuspendTime", UNIMPLEMENTED},
	{"SuspendTimeout", UNIMPLEMENTED},
	{"Topology", UNIMPLEMENTED},
	{"TRESBillingWeights", UNIMPLEMENTED},
};
const struct key_table partition_keys = {keys, ARRAY_SIZE(keys)};

struct partition_lines *partition_lines_create(struct pool *pool)
{
	struct partition_lines *lines = NEW(struct partition_lines);

	keys_initialize(&partition_keys, &lines->defaults, pool);
	lines->defaults.disable_root_jobs = AS_THE_CLUSTER;
	lines->defaults.partition.job_factor = CONF_UNLIMITED;
	return lines;
}

void partition_lines_destroy(struct partition_lines *lines)
{
	if (!lines)
		return;
	free(lines->items);
	free(lines);
}

static int add(struct partition_lines *lines, const struct partition_line *item,
	       struct error *error)
{
	const char *name = item->partition.name;

	if (!name || strchr(name, ','))
		return FAIL(error, EINVAL, "PartitionName needs one name, with no comma in it");
	for (size_t i = 0; i < lines->count; i++) {
		const struct partition_line *earlier = &lines->items[i];

		if (strcmp(earlier->partition.name, name) == 0)
			return FAIL(error, EEXIST, "partition %s is already defined at %s:%u", name,
				    earlier->place.file, earlier->place.line);
	}
	if (lines->count == CONF_MAX_PARTITIONS)
		return FAIL(error, E2BIG, "there are more than %d partitions", CONF_MAX_PARTITIONS);
	RESERVE(lines->items, lines->capacity, lines->count + 1);
	lines->items[lines->count++] = *item;
	return 0;
}

void partition_lines_take(struct partition_lines *lines, struct line *line)
{
	struct partition_line item = lines->defaults;
	enum key_use uses[ARRAY_SIZE(keys)] = {0};
	struct error error;

	item.partition.name = NULL;
	item.place = line->place;
	item.digest = conf_digest_words(line->text);
	keys_apply(&partition_keys, line, &item, uses);
	if (item.partition.name && strcasecmp(item.partition.name, "DEFAULT") == 0)
		lines->defaults = item;
	else if (add(lines, &item, &error) < 0)
		report_at(line->report, CONF_ERROR, line->place, "%s", error.text);
}

static void check_limits(const struct partition_line *item, struct report *report)
{
	if (item->partition.default_time > item->partition.max_time)
		report_at(report, CONF_WARNING, item->place, "DefaultTime is longer than MaxTime");
	if (item->partition.min_nodes > item->partition.max_nodes)
		report_at(report, CONF_WARNING, item->place,
			  "MinNodes is more than MaxNodes, so no job can run here");
}

/* Of several default partitions, the last stays so. */
static void displace_default(const struct partition_line *item, struct conf *conf,
			     struct report *report)
{
	int earlier = conf_find_partition(conf, NULL);

	if (earlier < 0)
		return;
	conf->partitions[earlier].is_default = false;
	report_at(report, CONF_WARNING, item->place, "%s replaces %s as the default partition",
		  item->partition.name, conf->partitions[earlier].name);
}

struct conf_partition partition_line_resolve(const struct partition_line *item,
					     const struct conf *conf, struct report *report)
{
	struct conf_partition partition = item->partition;

	partition.nodes =
		node_sets_resolve(conf->inner->node_sets, conf, item->nodes, item->place, report);
	partition.disable_root_jobs = item->disable_root_jobs == AS_THE_CLUSTER
					      ? conf->disable_root_jobs
					      : item->disable_root_jobs;
	if (!partition.default_memory.amount)
		partition.default_memory = conf->default_memory;
	if (!partition.max_memory.amount)
		partition.max_memory = conf->max_memory;
	return partition;
}

void partitions_release(struct conf *conf)
{
	while (conf->partition_count)
		bitmap_destroy(conf->partitions[--conf->partition_count].nodes);
	free(TAKE(conf->partitions));
	pool_release(&conf->inner->edited_strings);
}

void partition_lines_finish(const struct partition_lines *lines, struct conf *conf,
			    struct report *report)
{
	conf->partitions = xcalloc(lines->count, sizeof(*conf->partitions));
	for (size_t i = 0; i < lines->count; i++) {
		const struct partition_line *item = &lines->items[i];

		check_limits(item, report);
		if (item->partition.is_default)
			displace_default(item, conf, report);
		conf->partitions[i] = partition_line_resolve(item, conf, report);
		conf->partition_count++;
	}
	if (conf_find_partition(conf, NULL) < 0)
		report_at(report, CONF_WARNING, (struct place){conf->path, 0}, "%s",
			  lines->count ? "no partition has Default=YES, so every job must name one"
				       : "no partitions are defined, so no job can run");
}
