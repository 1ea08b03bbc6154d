/* The keys of cgroup.conf, and the arithmetic of its memory limits. */
#include "conf/cgroup.h"

#include <string.h>
#include <unistd.h>

#include "conf/private.h"
#include "conf/syntax/reader.h"
#include "conf/syntax/values.h"

#define RECORD struct conf_cgroup
#define PERCENT(member, to) .parse = parse_percent, FIELD(member, uint32_t), .most = (to)
enum { WHOLE = 100 * 100 };

static int parse_percent(const struct setting *setting, struct error *error)
{
	char *end;
	double percent = strtod(setting->value, &end);

	if (end == setting->value || *end || !(percent >= 0 && percent <= setting->key->most))
		return FAIL(error, EINVAL, "\"%.64s\" is not a percentage from 0 to %u",
			    setting->value, setting->key->most);
	*(uint32_t *)setting->field = (uint32_t)(percent * 200 + 1) / 2;
	return 0;
}

static const char found[] = "yhd finds the hierarchies by itself, and mounts none";
static const char own_removal[] = "yhd removes its groups itself";
static const char no_systemd[] = "yhd works beneath the group in which it was started";
static const char with_memory[] = "kernel memory counts towards the memory limit";

static const struct key keys[] = {
	{"ConstrainCores", FLAG(constrains_cores)},
	{"ConstrainDevices", FLAG(constrains_devices)},
	{"ConstrainRAMSpace", FLAG(constrains_memory)},
	{"ConstrainSwapSpace", FLAG(constrains_swap)},
	{"AllowedRAMSpace", PERCENT(allowed_memory, 10000), .initial = "100"},
	{"AllowedSwapSpace", PERCENT(allowed_swap, 10000), .initial = "0"},
	{"MaxRAMPercent", PERCENT(most_memory, 100), .initial = "100"},
	{"MaxSwapPercent", PERCENT(most_swap, 100), .initial = "100"},
	{"MinRAMSpace", MEGABYTES(least_memory), .initial = "30"},
	{"MemorySwappiness", NUMBER(swappiness, 0, 100)},

	{"AllowedDevicesFile", .meaningless = "all devices but other jobs' are allowed"},
	{"AllowedKmemSpace", .meaningless = with_memory},
	{"CgroupAutomount", .meaningless = found},
	{"CgroupMountpoint", .meaningless = found},
	{"CgroupPlugin", UNIMPLEMENTED, .honoured = "autodetect|cgroup/v1|cgroup/v2"},
	{"CgroupReleaseAgentDir", .meaningless = own_removal},
	{"CgroupSlice", .meaningless = no_systemd},
	{"ConstrainKmemSpace", .meaningless = with_memory},
	{"EnableControllers", .meaningless = no_systemd},
	{"EnableExtraControllers", UNIMPLEMENTED},
	{"IgnoreSystemd", .meaningless = no_systemd},
	{"IgnoreSystemdOnFailure", .meaningless = no_systemd},
	{"MaxKmemPercent", .meaningless = with_memory},
	{"MinKmemSpace", .meaningless = with_memory},
	{"SignalChildrenProcesses", UNIMPLEMENTED, .honoured = "no"},
	{"SystemdTimeout", .meaningless = no_systemd},
	{"TaskAffinity", .meaningless = "tasks are bound without it"},
};

static const struct key_table table = {keys, ARRAY_SIZE(keys)};

struct loader {
	struct conf_cgroup *cgroup;
	enum key_use uses[ARRAY_SIZE(keys)];
};

static void take_line(void *owner, struct line *line)
{
	struct loader *loader = owner;

	keys_apply(&table, line, loader->cgroup, loader->uses);
}

void conf_cgroup_load(struct conf *conf, struct report *report)
{
	AUTO_FREE char *path = conf_path_beside(conf, "cgroup.conf");
	struct conf_cgroup *cgroup = &conf->cgroup;
	struct pool *pool = &conf->inner->strings;
	struct loader loader = {.cgroup = cgroup};
	char *no_name = NULL;
	struct reader reader = {take_line, &loader, report, pool, .cluster_name = &no_name};

	keys_initialize(&table, cgroup, pool);
	cgroup->swappiness = UINT32_MAX;
	if (access(path, F_OK) < 0 && errno == ENOENT)
		cgroup->constrains_memory = cgroup->constrains_swap = cgroup->constrains_devices =
			true;
	else
		reader_read(&reader, path);
}

static uint64_t part_of(uint32_t megabytes, uint32_t hundredths)
{
	return (uint64_t)megabytes * hundredths * (MIB / 16) / (WHOLE / 16);
}

struct memory_limit conf_cgroup_memory(const struct conf_cgroup *cgroup, uint32_t allocated,
				       uint32_t total)
{
	if ((!cgroup->constrains_memory && !cgroup->constrains_swap) ||
	    (!allocated && cgroup->most_memory == WHOLE))
		return (struct memory_limit){UINT64_MAX, UINT64_MAX};
	uint64_t memory = part_of(allocated ?: total,
				  cgroup->constrains_memory ? cgroup->allowed_memory : WHOLE);
	uint64_t swap = MIN(part_of(allocated ?: total, cgroup->allowed_swap),
			    part_of(total, cgroup->most_swap));

	memory = MAX(MIN(memory, part_of(total, cgroup->most_memory)), cgroup->least_memory * MIB);
	/* Where only swap is constrained, its allowance may be used as memory too. */
	if (!cgroup->constrains_memory)
		return (struct memory_limit){memory + swap, 0};
	return (struct memory_limit){memory, cgroup->constrains_swap ? swap : UINT64_MAX};
}
