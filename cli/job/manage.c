/* Builds a ManageJobs request from a command's words, and reads its answers as they come. */
#include "cli/job/manage.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/set/tasklist.h"
#include "base/text/date.h"
#include "base/text/number.h"
#include "cli/job/id.h"
#include "cli/job/names.h"
#include "wire/message.h"

struct petition petition_begin(Yh__ManageJobs__Action action)
{
	struct petition petition = {.body = YH__MANAGE_JOBS__INIT};

	petition.body.action = action;
	return petition;
}

void petition_release(struct petition *petition)
{
	Yh__ManageJobs *body = &petition->body;

	while (body->n_targets)
		message_free(body->targets[--body->n_targets]);
	while (body->n_settings)
		message_free(body->settings[--body->n_settings]);
	free(TAKE(body->targets));
	free(TAKE(body->settings));
}

/* The controller looks through an array for each target, so "7_1 7_2 7_3" goes as one. */
static bool merge_tasks(Yh__ManageJobs__Target *last, const Yh__ManageJobs__Target *next)
{
	if (last->has_step || next->has_step || last->name->id != next->name->id ||
	    !last->name->n_tasks || !next->name->n_tasks)
		return false;
	job_name_widen(last->name, next->name);
	return true;
}

static int add_target(struct petition *petition, const char *text, struct error *error)
{
	Yh__ManageJobs *body = &petition->body;
	Yh__ManageJobs__Target target = YH__MANAGE_JOBS__TARGET__INIT;
	const char *dot = strchrnul(text, '.');
	AUTO_FREE char *job = xstrndup(text, dot - text);
	AUTO_MESSAGE Yh__JobName *name = NULL;
	uint64_t step = YH__STEP_NUMBER__BATCH_STEP;

	if (job_name_parse(job, &name, NULL) < 0 ||
	    (*dot && strcasecmp(dot, ".batch") != 0 &&
	     number_parse(dot + 1, 0, YH__STEP_NUMBER__FIRST_BROADCAST - 1, &step, NULL) < 0))
		return FAIL(error, EINVAL, "Invalid job id: %s", text);
	petition->named++;
	target.name = name;
	target.has_step = *dot == '.';
	target.step = step;
	if (body->n_targets && merge_tasks(body->targets[body->n_targets - 1], &target))
		return 0;
	RESERVE(body->targets, petition->target_capacity, body->n_targets + 1);
	body->targets[body->n_targets++] = message_copy(&target);
	return 0;
}

/* Up to the next comma or blank that is not within brackets. */
static size_t measure_item(const char *list)
{
	size_t length = 0;

	for (bool is_inside = false; list[length] && (is_inside || !strchr(", ", list[length]));
	     length++)
		is_inside = list[length] == '[' || (is_inside && list[length] != ']');
	return length;
}

int petition_add_jobs(struct petition *petition, const char *list, struct error *error)
{
	const char *next = list + strspn(list, ", ");
	int result = *next ? 0 : FAIL(error, EINVAL, "Invalid job id: %s", list);

	while (result == 0 && *next) {
		AUTO_FREE char *item = xstrndup(next, measure_item(next));

		result = add_target(petition, item, error);
		next += strlen(item);
		next += strspn(next, ", ");
	}
	return result;
}

int petition_add_setting(struct petition *petition, const char *word, struct error *error)
{
	Yh__ManageJobs *body = &petition->body;
	Yh__ManageJobs__Setting setting = YH__MANAGE_JOBS__SETTING__INIT;
	size_t length = strcspn(word, "=");
	time_t moment;

	/* The manual's Nice may stand alone. */
	if (!length || (!word[length] && strcasecmp(word, "Nice") != 0))
		return FAIL(error, EINVAL, "'%s' is not of the form KEY=VALUE", word);
	setting.value = (char *)word + length + (word[length] == '=');
	if (length > 1 && strchr("+-", word[length - 1]))
		MESSAGE_SET(&setting, sign, word[--length] == '+' ? 1 : -1);
	AUTO_FREE char *key = setting.key = xstrndup(word, length);

	if (date_parse(setting.value, time(NULL), &moment, NULL) == 0)
		MESSAGE_SET(&setting, moment, moment * SECOND);
	RESERVE(body->settings, petition->setting_capacity, body->n_settings + 1);
	body->settings[body->n_settings++] = message_copy(&setting);
	return 0;
}

struct reading {
	struct petition *petition;
	outcome_reader *read;
	void *owner;
};

static void on_answer(void *owner, const Yh__Reply *reply)
{
	const struct reading *reading = owner;

	if (reply->body_case != YH__REPLY__BODY_MANAGED)
		return;
	reading->petition->matched += reply->managed->matched;
	reading->petition->left_out += reply->managed->left_out;
	for (size_t i = 0; i < reply->managed->n_outcomes; i++)
		reading->read(reading->owner, reply->managed->outcomes[i]);
}

int petition_send(struct petition *petition, outcome_reader *read, void *owner, struct error *error)
{
	Yh__ManageJobs__Action action = petition->body.action;
	struct reading reading = {petition, read, owner};
	AUTO_CONTACT struct contact contact = {0};
	Yh__Request request = YH__REQUEST__INIT;
	int result = contact_configure(&contact, NULL, error);

	/* These answers wait for the nodes, which have a whole timeout of their own. */
	if (action == YH__MANAGE_JOBS__ACTION__SIGNAL || action == YH__MANAGE_JOBS__ACTION__NOTIFY)
		contact.target.timeout *= 3;
	request.body_case = YH__REQUEST__BODY_MANAGE_JOBS;
	request.manage_jobs = &petition->body;
	if (result == 0)
		result = contact_connect(&contact, error)
				 ?: rpc_client_call(contact.client, &request, on_answer, &reading,
						    error);
	if (result == 0 && petition->left_out)
		return FAIL(error, E2BIG, "it failed for %u more jobs", petition->left_out);
	return result;
}

/* Each failure but the last is logged, and the last is the command's. */
struct failures {
	int result;
	struct error *last;
};

static void note_outcome(void *owner, const Yh__Managed__Outcome *outcome)
{
	struct failures *failures = owner;

	if (!outcome->code)
		return;
	if (failures->result)
		log_error("%s", failures->last->text);
	failures->result = FAIL(failures->last, (int)outcome->code, "%s for job %s",
				outcome->text ?: "", outcome->job);
}

int petition_present(struct petition *petition, struct error *error)
{
	struct failures failures = {.last = error};

	return petition_send(petition, note_outcome, &failures, error) ?: failures.result;
}
