/* The table of attributes. The manual's names for limits and today's mean the same things. */
#include "ctl/acct/registry/attributes.h"

#include <string.h>

#include "base/text/nearest.h"

#define BOTH (OF(ASSOCIATION) | OF(QOS))
#define COORDINATED .is_for_coordinators = true
#define BOUND(its_span, its_resource) \
	.span = SPAN(its_span), .resource = RESOURCE(its_resource), COORDINATED
#define TRES(its_span) .span = SPAN(its_span), COORDINATED

/* clang-format off */
/* Where a beginning fits several, the first has it. */
const struct attribute attributes[] = {
	{"Description", OF(ACCOUNT) | OF(QOS), AS_TEXT, .header = "Descr", .width = 20},
	{"Organization", OF(ACCOUNT), AS_TEXT, .header = "Org", .width = 20},
	{"Classification", OF(CLUSTER), AS_CLASS, .header = "Class", .width = 12,
	 .choices = "Capacity|Capability|Capcapacity"},
	{"ControlHost", OF(CLUSTER), AS_NOTED, .width = 15},
	{"ControlPort", OF(CLUSTER), AS_NOTED, .width = 12, .usual = "0"},
	{"RPC", OF(CLUSTER), AS_NOTED, .width = 5, .usual = "0"},
	{"DefaultAccount", OF(USER), AS_NAME, .header = "Def Acct", .width = 10},
	{"DefaultWCKey", OF(USER), AS_NAME, .header = "Def WCKey", .width = 10},
	{"AdminLevel", OF(USER), AS_CHOICE, .header = "Admin", .width = 9, .usual = "None",
	 .choices = "None|Operator|Administrator|=Admin|=SuperUser"},
	{"Parent", OF(ASSOCIATION), AS_NAME, .header = "Par Name", .width = 10, .aliases = "ParentName"},
	{"Fairshare", OF(ASSOCIATION), AS_SHARES, .header = "FairShare", .width = 9, .aliases = "Shares",
	 .usual = "1", COORDINATED},
	{"QOS", OF(ASSOCIATION), AS_NAMES, .width = 20, .aliases = "QosLevel", COORDINATED},
	{"DefaultQOS", OF(ASSOCIATION), AS_NAME, .header = "Def QOS", .width = 9, COORDINATED},
	{"Priority", OF(QOS), AS_COUNT, .width = 10, .usual = "0"},
	{"Preempt", OF(QOS), AS_NAMES, .width = 10},
	{"PreemptMode", OF(QOS), AS_CHOICE, .width = 11, .usual = "cluster",
	 .choices = "cluster|off|cancel|requeue|suspend"},
	{"GraceTime", OF(QOS), AS_SECONDS, .width = 10, .usual = "0"},
	{"UsageFactor", OF(QOS), AS_FACTOR, .width = 11, .usual = "1.000000"},

	{"GrpCPUMins", BOTH, AS_LIMIT, .width = 11, BOUND(GROUP_SPENDS, CPUS)},
	{"GrpCPUs", BOTH, AS_LIMIT, .width = 8, BOUND(GROUP_HOLDS, CPUS)},
	{"GrpJobs", BOTH, AS_LIMIT, .width = 7, BOUND(GROUP_HOLDS, JOBS)},
	{"GrpMemory", BOTH, AS_LIMIT, .header = "GrpMem", .width = 7, BOUND(GROUP_HOLDS, MEMORY)},
	{"GrpNodes", BOTH, AS_LIMIT, .width = 8, BOUND(GROUP_HOLDS, NODES)},
	{"GrpSubmitJobs", BOTH, AS_LIMIT, .header = "GrpSubmit", .width = 9, BOUND(GROUP_SUBMITS, JOBS)},
	{"GrpWall", BOTH, AS_LIMIT, .width = 11, BOUND(GROUP_SPENDS, JOBS)},
	{"MaxCPUMinsPerJob", BOTH, AS_LIMIT, .header = "MaxCPUMins", .width = 11, BOUND(JOB_SPENDS, CPUS)},
	{"MaxCPUsPerJob", BOTH, AS_LIMIT, .header = "MaxCPUs", .width = 8, BOUND(JOB_HOLDS, CPUS)},
	{"MaxJobs", OF(ASSOCIATION), AS_LIMIT, .width = 7, BOUND(USER_HOLDS, JOBS)},
	{"MaxJobsPerUser", OF(QOS), AS_LIMIT, .header = "MaxJobs", .width = 7, .aliases = "MaxJobsPU",
	 BOUND(USER_HOLDS, JOBS)},
	{"MaxNodesPerJob", BOTH, AS_LIMIT, .header = "MaxNodes", .width = 8, BOUND(JOB_HOLDS, NODES)},
	{"MaxSubmitJobs", OF(ASSOCIATION), AS_LIMIT, .header = "MaxSubmit", .width = 9, BOUND(USER_SUBMITS, JOBS)},
	{"MaxSubmitJobsPerUser", OF(QOS), AS_LIMIT, .header = "MaxSubmit", .width = 9,
	 .aliases = "MaxSubmitJobsPU|MaxSubmitPU", BOUND(USER_SUBMITS, JOBS)},
	{"MaxWallDurationPerJob", BOTH, AS_LIMIT, .header = "MaxWall", .width = 11, BOUND(JOB_SPENDS, JOBS)},
	{"MaxCPUsPerUser", OF(QOS), AS_LIMIT, .header = "MaxCPUsPU", .width = 9, .aliases = "MaxCPUsPU",
	 BOUND(USER_HOLDS, CPUS)},
	{"MaxNodesPerUser", OF(QOS), AS_LIMIT, .header = "MaxNodesPU", .width = 10, .aliases = "MaxNodesPU",
	 BOUND(USER_HOLDS, NODES)},

	{"GrpTRES", BOTH, AS_TRES, .width = 13, TRES(GROUP_HOLDS)},
	{"GrpTRESMins", BOTH, AS_TRES, .width = 13, TRES(GROUP_SPENDS)},
	{"MaxTRESPerJob", BOTH, AS_TRES, .header = "MaxTRES", .width = 13, TRES(JOB_HOLDS)},
	{"MaxTRESMinsPerJob", BOTH, AS_TRES, .header = "MaxTRESMins", .width = 13, TRES(JOB_SPENDS)},
	{"MaxTRESPerUser", OF(QOS), AS_TRES, .header = "MaxTRESPU", .width = 13, .aliases = "MaxTRESPU",
	 TRES(USER_HOLDS)},
	{0},
};
/* clang-format on */

static bool answers_to(const struct attribute *attribute, const char *key, bool by_beginning)
{
	AUTO_FREE char *names = xasprintf("%s|%s", attribute->name, attribute->aliases ?: "");

	for (char *rest = names, *name; *key && (name = strsep(&rest, "|"));)
		if (strncasecmp(name, key, strlen(key) + !by_beginning) == 0)
			return true;
	return false;
}

const struct attribute *attribute_find(const char *key, unsigned kinds)
{
	for (int by_beginning = 0; by_beginning < 2; by_beginning++)
		for (const struct attribute *each = attributes; each->name; each++)
			if (each->kinds & kinds && answers_to(each, key, by_beginning))
				return each;
	return NULL;
}

int attribute_refuse(const char *key, unsigned kinds, struct error *error)
{
	struct nearest nearest = {.typed = key};

	for (const struct attribute *each = attributes; each->name; each++) {
		if (each->kinds & kinds) {
			nearest_offer(&nearest, each->name);
			nearest_offer(&nearest, each->header ?: each->name);
		}
	}
	if (nearest.best && !strchr(nearest.best, ' '))
		return FAIL(error, EINVAL, "Unknown option: %.64s; did you mean %s?", key,
			    nearest.best);
	return FAIL(error, EINVAL, "Unknown option: %.64s; see yhacctmgr --help", key);
}

char *attribute_name_limit(Yh__Limit__Span span, Yh__Limit__Resource resource, bool is_of_qos)
{
	for (const struct attribute *each = attributes; each->name; each++) {
		if (!(each->kinds & (is_of_qos ? OF(QOS) : OF(ASSOCIATION))) || each->span != span)
			continue;
		if (each->type == AS_LIMIT && each->resource == resource)
			return xstrdup(each->name);
		if (each->type == AS_TRES)
			return xasprintf("%s %s", each->name, resource_name(resource));
	}
	return xstrdup("limit");
}
