/* Parses the ids of jobs and steps. */
#include "cli/job/id.h"

#include <stdio.h>
#include <string.h>

#include "base/set/tasklist.h"
#include "base/text/number.h"
#include "wire/message.h"
#include "wire/proto/credential.pb-c.h"

static bool parse_part(const char *text, uint32_t least, uint32_t *part)
{
	uint64_t number = 0;
	int result = number_parse(text, least, UINT32_MAX - 1, &number, NULL);

	*part = number;
	return result == 0;
}

static bool parse_step(const char *text, uint32_t *step)
{
	*step = YH__STEP_NUMBER__BATCH_STEP;
	return !strcasecmp(text, "batch") || parse_part(text, 0, step);
}

const char *step_name(uint32_t step, char name[STEP_NAME_SIZE])
{
	snprintf(name, STEP_NAME_SIZE, "%u", step);
	return step == YH__STEP_NUMBER__BATCH_STEP ? "batch" : name;
}

int job_id_parse(const char *text, uint32_t *job, struct error *error)
{
	return parse_part(text, 1, job) ? 0 : FAIL(error, EINVAL, "Invalid job id: %s", text);
}

int job_id_parse_with_step(const char *text, struct job_id *id, struct error *error)
{
	const char *dot = strchrnul(text, '.');
	AUTO_FREE char *job = xstrndup(text, dot - text);

	*id = (struct job_id){.has_step = *dot};
	if (parse_part(job, 1, &id->job) && (!id->has_step || parse_step(dot + 1, &id->step)))
		return 0;
	return FAIL(error, EINVAL, "Invalid job id: %s", text);
}

/* A component, "7+1", has no life of its own, so to name it is to name its job. */
static size_t measure_without_component(const char *word)
{
	size_t length = strcspn(word, "+");
	const char *offset = word + length + (word[length] == '+');

	return *offset && !offset[strspn(offset, "0123456789")] ? length : strlen(word);
}

int job_name_parse(const char *text, Yh__JobName **name, struct error *error)
{
	const char *mark = strchrnul(text, '_');
	AUTO_FREE char *id =
		xstrndup(text, *mark ? (size_t)(mark - text) : measure_without_component(text));
	AUTO_TASKLIST struct tasklist list = {0};
	Yh__JobName parsed = YH__JOB_NAME__INIT;
	bool is_whole = !*mark || strcmp(mark, "_*") == 0;

	if (!parse_part(id, 1, &parsed.id) ||
	    (!is_whole && tasklist_parse(mark + 1, TASKLIST_BOUND, &list, NULL) < 0))
		return FAIL(error, EINVAL, "Invalid job id: %s", text);
	parsed.tasks = rangeset_words(&list.tasks, &parsed.n_tasks);
	*name = message_copy(&parsed);
	return 0;
}

int job_id_find_enclosing(uint32_t *job, struct error *error)
{
	static const char *const variables[] = {"SLURM_JOB_ID", "SLURM_JOBID"};

	for (size_t i = 0; !*job && i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value && *value && job_id_parse(value, job, error) < 0) {
			error_prefix(error, "%s", variables[i]);
			return -EINVAL;
		}
	}
	return 0;
}
