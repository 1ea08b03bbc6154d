/* The table of a job's fields, each with the states in which it may be changed. */
#include "ctl/core/manage/fields.h"

#include <string.h>

#include "base/text/nearest.h"

enum { MOST_SETTINGS = 64 };

enum section { SECTION_NONE, SECTION_DEMAND, SECTION_TERMS, SECTION_BATCH };

struct field {
	const char *names[2];
	unsigned phases;
	change_setter *set;
	enum section section;
	size_t offset, has_offset;
	bool needs_admission, is_privileged;
};

#define IN(part, type, member) .section = (part), .offset = offsetof(type, member)
#define ADMITTED .needs_admission = true
#define DEMAND_TEXT(member) IN(SECTION_DEMAND, Yh__Demand, member), ADMITTED
#define DEMAND(member) DEMAND_TEXT(member), .has_offset = offsetof(Yh__Demand, has_##member)
#define TERMS_TEXT(member) IN(SECTION_TERMS, Yh__Terms, member)
#define TERMS(member) TERMS_TEXT(member), .has_offset = offsetof(Yh__Terms, has_##member)
#define BATCH_TEXT(member) IN(SECTION_BATCH, Yh__Batch, member)

static const struct field fields[] = {
	{{"Account"}, WHEN_PENDING, change_text, TERMS_TEXT(account), ADMITTED},
	{{"Contiguous"}, WHEN_PENDING, change_flag, DEMAND(contiguous)},
	{{"CPUsPerTask"}, WHEN_PENDING, change_count, DEMAND(cpus_per_task)},
	{{"Dependency"}, WHEN_PENDING, .set = change_dependency},
	{{"ExcNodeList"}, WHEN_PENDING, change_text, DEMAND_TEXT(exclude_nodes)},
	{{"Features"}, WHEN_PENDING, change_text, DEMAND_TEXT(constraint)},
	{{"Gres"}, WHEN_PENDING, change_text, DEMAND_TEXT(generics)},
	{{"MinCPUsNode"}, WHEN_PENDING, change_count, DEMAND(min_cpus)},
	{{"MinMemoryCPU"}, WHEN_PENDING, change_memory, DEMAND(memory_per_cpu)},
	{{"MinMemoryNode"}, WHEN_PENDING, change_memory, DEMAND(memory_per_node)},
	{{"MinTmpDiskNode"}, WHEN_PENDING, change_megabytes, DEMAND(temporary_disk)},
	{{"NumCPUs"}, WHEN_PENDING, change_cpus, DEMAND(tasks)},
	{{"NumTasks", "ReqProcs"}, WHEN_PENDING, change_count, DEMAND(tasks)},
	{{"OverSubscribe", "Shared"}, WHEN_PENDING, change_sharing, DEMAND(oversubscribe)},
	{{"Partition", "PartitionName"}, WHEN_PENDING, change_partition, ADMITTED},
	{{"QOS"}, WHEN_PENDING, change_text, TERMS_TEXT(qos), ADMITTED},
	{{"ReqCores"}, WHEN_PENDING, change_count, DEMAND(cores_per_socket)},
	{{"ReqSockets"}, WHEN_PENDING, change_count, DEMAND(sockets_per_node)},
	{{"ReqThreads"}, WHEN_PENDING, change_count, DEMAND(threads_per_core)},
	{{"StartTime", "EligibleTime"}, WHEN_PENDING, change_moment, TERMS(begin), ADMITTED},
	{{"StdErr"}, WHEN_PENDING, change_text, BATCH_TEXT(error)},
	{{"StdIn"}, WHEN_PENDING, change_text, BATCH_TEXT(input)},
	{{"StdOut"}, WHEN_PENDING, change_text, BATCH_TEXT(output)},
	{{"TasksPerNode"}, WHEN_PENDING, change_count, DEMAND(tasks_per_node)},
	{{"WCKey"}, WHEN_PENDING, change_text, TERMS_TEXT(wckey), ADMITTED},
	{{"WorkDir"}, WHEN_PENDING, change_directory, .section = SECTION_BATCH},

	{{"EndTime"}, WHEN_STARTED, .set = change_end_time},

	{{"ArrayTaskThrottle"}, WHEN_LIVE, .set = change_throttle},
	{{"Deadline"}, WHEN_LIVE, change_moment, TERMS(deadline), ADMITTED, .is_privileged = true},
	{{"JobName", "Name"}, WHEN_LIVE, .set = change_name},
	{{"Licenses"}, WHEN_LIVE, change_text, TERMS_TEXT(licenses), ADMITTED},
	{{"MailType"}, WHEN_LIVE, .set = change_mail_types},
	{{"MailUser"}, WHEN_LIVE, change_text, TERMS_TEXT(mail_user)},
	{{"Nice"}, WHEN_LIVE, .set = change_nice},
	{{"NumNodes", "ReqNodes"}, WHEN_LIVE, change_nodes, ADMITTED},
	{{"Priority"}, WHEN_LIVE, .set = change_priority},
	{{"ReqNodeList", "NodeList"}, WHEN_LIVE, change_node_list, DEMAND_TEXT(include_nodes)},
	{{"ReservationName"}, WHEN_LIVE, change_text, TERMS_TEXT(reservation), ADMITTED},
	{{"TimeLimit"}, WHEN_LIVE, change_time_limit, ADMITTED},

	{{"Comment"}, WHEN_EVER, change_text, TERMS_TEXT(comment)},
	{{"Requeue"}, WHEN_EVER, change_flag, TERMS(requeue)},
};

/* In any case, and cut to any unique prefix. NULL if there is none. */
static const struct field *find_field(const char *key, struct error *error)
{
	struct nearest nearest = {.typed = key};
	const struct field *found = NULL, *rival = NULL;

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		for (size_t i = 0; i < ARRAY_SIZE(field->names) && field->names[i]; i++) {
			if (strcasecmp(field->names[i], key) == 0)
				return field;
			if (strncasecmp(field->names[i], key, strlen(key)) == 0 && found != field)
				*(found ? &rival : &found) = field;
		}
	}
	if (found && !rival)
		return found;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		nearest_offer(&nearest, fields[i].names[0]);
	if (rival)
		error_set(error, "'%s' could be %s or %s", key, found->names[0], rival->names[0]);
	else if (nearest.best)
		error_set(error,
			  "Update of this parameter is not supported: %.64s; did you mean %s?", key,
			  nearest.best);
	else
		error_set(error, "Update of this parameter is not supported: %.64s", key);
	return NULL;
}

int fields_check_keys(const Yh__ManageJobs *request, struct error *error)
{
	bool has_steps = false;

	for (size_t i = 0; i < request->n_targets; i++)
		has_steps |= request->targets[i]->has_step;
	if (!request->n_settings)
		return FAIL(error, EINVAL, "No changes specified");
	if (request->n_settings > MOST_SETTINGS)
		return FAIL(error, E2BIG, "An update may have %d settings", MOST_SETTINGS);
	for (size_t i = 0; i < request->n_settings; i++) {
		const struct field *field = find_field(request->settings[i]->key, error);

		if (!field)
			return -EINVAL;
		if (request->settings[i]->sign && field->set != change_time_limit)
			return FAIL(error, EINVAL, "Only TimeLimit takes += and -=");
		if (has_steps && field->set != change_time_limit)
			return FAIL(error, EINVAL, "Only the TimeLimit of a step can be changed");
	}
	return 0;
}

bool settings_need_user(const Yh__ManageJobs *request)
{
	for (size_t i = 0; i < MIN(request->n_settings, MOST_SETTINGS); i++) {
		const struct field *field = find_field(request->settings[i]->key, NULL);

		if (field && field->set == change_partition)
			return true;
	}
	return false;
}

int fields_check_state(const struct deed *deed, struct error *error)
{
	unsigned phase = job_phase(deed->job);
	const char *complaint = phase == WHEN_ENDED	? "Job has already finished"
				: phase == WHEN_PENDING ? "Job is pending execution"
							: "Job is no longer pending execution";

	for (size_t i = 0; i < deed->request->n_settings; i++) {
		const struct field *field = find_field(deed->request->settings[i]->key, NULL);

		if (!(field->phases & phase))
			return FAIL(error, EBUSY, "%s, so its %s cannot be changed", complaint,
				    field->names[0]);
	}
	return 0;
}

static int apply(struct draft *draft, const struct field *field,
		 const Yh__ManageJobs__Setting *setting, struct error *error)
{
	char *const sections[] = {
		[SECTION_NONE] = (char *)draft,
		[SECTION_DEMAND] = (char *)draft->request->demand,
		[SECTION_TERMS] = (char *)draft->request->terms,
		[SECTION_BATCH] = (char *)draft->request->batch,
	};
	char *section = sections[field->section];

	if (field->is_privileged && !draft->deed->manager->administrator)
		return FAIL(error, EACCES, DENIED ": only an administrator may change %s",
			    field->names[0]);
	if (!section)
		return FAIL(error, EINVAL, "Only a batch job's %s can be changed", field->names[0]);
	const struct change change = {draft, setting, setting->value, section + field->offset,
				      (protobuf_c_boolean *)(section + field->has_offset)};
	int result = field->set(&change, error);

	if (result < 0 && result != -EACCES)
		error_prefix(error, "Invalid %s value", field->names[0]);
	draft->needs_admission |= field->needs_admission;
	return result;
}

int fields_apply(struct draft *draft, struct error *error)
{
	const Yh__ManageJobs *request = draft->deed->request;
	int result = 0;

	for (size_t i = 0; result == 0 && i < request->n_settings; i++)
		result = apply(draft, find_field(request->settings[i]->key, NULL),
			       request->settings[i], error);
	return result;
}
