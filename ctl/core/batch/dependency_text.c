/* Dependencies as people write them: "afterok:7:8_2,after:9+10", or with ? for "or". */
#include <inttypes.h>
#include <string.h>

#include "base/text/nearest.h"
#include "base/text/number.h"
#include "ctl/core/batch/chosen_id.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/split.h"
#include "ctl/core/limits.h"

#define KIND(name) YH__STORE__DEPENDENCY__KIND__##name

static const char *const kind_names[] = {
	[KIND(AFTER)] = "after",
	[KIND(AFTER_ANY)] = "afterany",
	[KIND(AFTER_OK)] = "afterok",
	[KIND(AFTER_NOT_OK)] = "afternotok",
	[KIND(AFTER_CORRESPONDING)] = "aftercorr",
	[KIND(SINGLETON)] = "singleton",
};

static int parse_kind(const char *word, Yh__Store__Dependency__Kind *kind, struct error *error)
{
	struct nearest nearest = {.typed = word};

	for (size_t i = 0; i < ARRAY_SIZE(kind_names); i++) {
		if (strcasecmp(word, kind_names[i]) == 0) {
			*kind = i;
			return 0;
		}
		nearest_offer(&nearest, kind_names[i]);
	}
	if (nearest.best)
		return FAIL(error, EINVAL, "%s is no kind of dependency; did you mean %s?", word,
			    nearest.best);
	return FAIL(
		error, EINVAL,
		"\"%s\" is none of after, afterany, afterok, afternotok, aftercorr and singleton",
		word);
}

static int find_target(struct core *core, const Yh__JobName *name, struct condition *condition,
		       struct error *error)
{
	AUTO_RANGESET struct rangeset ids = {0};

	condition->target = name->id;
	condition->on_array = !name->n_tasks && core_find_array(core, name->id);
	if (condition->on_array)
		return 0;
	if (jobs_isolate_named(core, name, &ids, NULL) == 0) {
		condition->target = ids.ranges[0].first;
		return 0;
	}
	if (!name->id || !job_id_was_used(core, name->id))
		return FAIL(error, ENOENT, "there is no job %u", name->id);
	if (condition->kind != KIND(AFTER) && condition->kind != KIND(AFTER_ANY))
		return FAIL(error, ENOENT, "job %u%s is not known, so neither is how it ended",
			    name->id, name->n_tasks ? "'s task" : "");
	condition->standing = STANDING_MET;
	return 0;
}

/* "7", "7_2" or "7_*", with "+MINUTES" for `after`. */
static int parse_target(struct core *core, const char *text, struct condition *condition,
			struct error *error)
{
	Yh__JobName name = YH__JOB_NAME__INIT;
	uint64_t id = 0, task = 0, minutes = 0;
	const char *next = text;
	bool is_valid = number_scan(&next, &id) && id < UINT32_MAX;

	if (strncmp(next, "_*", 2) == 0) {
		next += 2;
	} else if (*next == '_') {
		next++;
		is_valid &= number_scan(&next, &task) && task < TASKLIST_BOUND;
		name.n_tasks = 2;
	}
	if (*next == '+' && condition->kind == KIND(AFTER)) {
		next++;
		is_valid &= number_scan(&next, &minutes) && minutes < UINT32_MAX / 60;
	}
	if (!is_valid || *next)
		return FAIL(error, EINVAL, "\"%s\" is not a job's id", text);
	name.id = id;
	name.tasks = (uint32_t[]){task, task + 1};
	condition->delay = minutes * 60;
	return find_target(core, &name, condition, error);
}

/* A kind and its jobs. A bare id stands for afterany. */
static int parse_item(struct core *core, char *item, struct dependency *dependency,
		      struct error *error)
{
	Yh__Store__Dependency__Kind kind = KIND(AFTER_ANY);
	int result =
		*item >= '0' && *item <= '9' ? 0 : parse_kind(strsep(&item, ":"), &kind, error);

	if (result < 0)
		return result;
	if (kind == KIND(SINGLETON)) {
		dependency->conditions[dependency->count++].kind = kind;
		return item ? FAIL(error, EINVAL, "singleton takes no job ids") : 0;
	}
	if (!item)
		return FAIL(error, EINVAL, "%s needs a job's id, as in %s:7", kind_names[kind],
			    kind_names[kind]);
	while (item && result == 0) {
		struct condition *condition = &dependency->conditions[dependency->count++];

		condition->kind = kind;
		result = parse_target(core, strsep(&item, ":"), condition, error);
	}
	return result;
}

static int parse(struct core *core, char *text, struct dependency **parsed, struct error *error)
{
	uint32_t most = 1;
	int result = 0;

	for (const char *next = text; *next; next++)
		most += strchr(",?:", *next) != NULL;
	if (most > 2 * LIMIT_CONDITIONS)
		return FAIL(error, E2BIG, "a job may depend on %d others", LIMIT_CONDITIONS);
	if (strchr(text, ',') && strchr(text, '?'))
		return FAIL(error, EINVAL, "a comma (all of) and ? (any of) cannot be mixed");
	AUTO(dependency) dependency = dependency_create(!strchr(text, '?'), most);

	dependency->count = 0;
	while (text && result == 0)
		result = parse_item(core, strsep(&text, ",?"), dependency, error);
	if (result == 0 && dependency->count > LIMIT_CONDITIONS)
		return FAIL(error, E2BIG, "a job may depend on %d others", LIMIT_CONDITIONS);
	if (result == 0)
		*parsed = TAKE(dependency);
	return result;
}

int dependency_parse(struct core *core, const char *text, struct dependency **parsed,
		     struct error *error)
{
	if (!text || !*text || strcmp(text, "0") == 0)
		return 0;
	AUTO_FREE char *copy = xstrdup(text);
	int result = parse(core, copy, parsed, error);

	if (result < 0)
		error_prefix(error, "Job dependency problem");
	return result;
}

char *dependency_format(const struct job *job)
{
	const struct dependency *dependency = job->dependency;
	AUTO_BUFFER struct buffer text = {0};

	for (uint32_t i = 0; dependency && i < dependency->count; i++) {
		const struct condition *condition = &dependency->conditions[i];

		if (condition->standing == STANDING_MET && !condition->delay)
			continue;
		if (buffer_size(&text))
			buffer_append_text(&text, dependency->needs_all ? "," : "?");
		buffer_append_text(&text, kind_names[condition->kind]);
		if (condition->kind != KIND(SINGLETON))
			buffer_printf(&text, ":%u%s", condition->target,
				      condition->on_array ? "_*" : "");
		if (condition->delay)
			buffer_printf(&text, "+%u", condition->delay / 60);
		buffer_append_text(&text, condition->standing == STANDING_FAILED ? "(failed)"
										 : "(unfulfilled)");
	}
	return buffer_size(&text) ? buffer_take_text(&text) : NULL;
}
