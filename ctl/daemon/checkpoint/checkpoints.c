/*
 * A checkpoint is a list of orders, sent one after another: to dump each step and then the script,
 * and then to keep all of the new images, or to discard them.
 */
#include "ctl/daemon/checkpoint/checkpoints.h"

#include "base/log.h"
#include "ctl/core/batch/image.h"
#include "ctl/core/preempt/preempt.h"
#include "ctl/daemon/batch/papers.h"
#include "ctl/daemon/checkpoint/private.h"
#include "ctl/daemon/checkpoint/saved.h"
#include "ctl/daemon/courier.h"
#include "wire/message.h"

#define PHASE(name) YH__IMAGE_ORDER__PHASE__##name

struct checkpoint {
	struct list_item item;
	struct checkpoints *all;
	struct call *call; /* or NULL */
	Yh__Checkpoint *request;
	uint32_t run;
	struct rangeset steps;
	char *image; /* the script's directory, or NULL */

	struct order **orders; /* the dumps, and then one more for each */
	size_t count, sent;
	struct papers papers;
	struct loop_timer deadline;
	struct error failure;
};

static void fail(struct checkpoint *checkpoint, const char *cause)
{
	if (!*checkpoint->failure.text)
		error_set(&checkpoint->failure, "The checkpoint of job %u has failed: %s",
			  checkpoint->request->job, cause);
}

static void answer(struct checkpoint *checkpoint)
{
	Yh__Reply reply = YH__REPLY__INIT;

	if (checkpoint->call && *checkpoint->failure.text)
		call_fail(checkpoint->call, -EIO, checkpoint->failure.text);
	else if (checkpoint->call)
		call_reply_when_committed(checkpoint->call, &reply);
}

static void destroy(struct checkpoint *checkpoint)
{
	list_remove(&checkpoint->all->under_way, &checkpoint->item);
	loop_timer_stop(checkpoint->all->controller->loop, &checkpoint->deadline);
	while (checkpoint->sent < checkpoint->count)
		order_destroy(checkpoint->orders[checkpoint->sent++]);
	papers_release(&checkpoint->papers);
	rangeset_release(&checkpoint->steps);
	message_free(checkpoint->request);
	free(checkpoint->orders);
	free(checkpoint->image);
	free(checkpoint);
}

static struct job *job_of(const struct checkpoint *checkpoint)
{
	return core_find_run(checkpoint->all->controller->core, checkpoint->request->job,
			     checkpoint->run);
}

static void conclude(struct checkpoint *checkpoint)
{
	const Yh__Checkpoint *request = checkpoint->request;
	struct core *core = controller_core(checkpoint->all->controller);
	struct job *job = job_of(checkpoint);
	Yh__Cancel cancel = YH__CANCEL__INIT;

	cancel.job = request->job;
	cancel.has_step = request->has_step;
	cancel.step = request->step;
	if (*checkpoint->failure.text)
		log_warning("%s", checkpoint->failure.text);
	else
		log_info("job %u has a new checkpoint", request->job);
	if (job && !request->has_step && preempt_awaits_checkpoint(core, job))
		preempt_evict(core, job);
	else if (job && !job->superseded && request->vacates && !*checkpoint->failure.text)
		core_cancel(core, &cancel, (struct person){job->identity->uid, "its checkpoint"},
			    NULL);
	answer(checkpoint);
	destroy(checkpoint);
}

static void on_papers(struct papers *papers, const char *failure)
{
	struct checkpoint *checkpoint = CONTAINER_OF(papers, struct checkpoint, papers);
	const struct job *job = job_of(checkpoint);
	Yh__Store__SavedJob saved = YH__STORE__SAVED_JOB__INIT;
	struct error error;

	if (failure || !job) {
		fail(checkpoint, failure ?: "it has been forgotten");
		conclude(checkpoint);
		return;
	}
	Yh__Allocate request = *job->request;
	Yh__Batch batch = *request.batch;

	MESSAGE_SET(&batch, script, bytes_field(papers_body(papers, PAPER_SCRIPT)));
	MESSAGE_SET(&batch, surroundings, bytes_field(papers_body(papers, PAPER_SURROUNDINGS)));
	request.batch = &batch;
	saved.request = &request;
	saved.identity = job->identity;
	saved.run = job->run;
	saved.next_step = job->next_step;
	saved.image = checkpoint->image;
	saved.nodes = job->claim.nodes;
	if (saved_write(checkpoint->all->controller->conf, job->id, &saved, &error) < 0)
		fail(checkpoint, error.text);
	conclude(checkpoint);
}

/* The script's image would speak of a step that has none. */
static void check_steps(struct checkpoint *checkpoint)
{
	const struct job *job = job_of(checkpoint);

	if (!job || state_has_ended(job->state)) {
		fail(checkpoint, "it has ended");
		return;
	}
	LIST_FOR_EACH(struct step, step, &job->started_steps, item)
		if (checkpoint->image && !state_has_ended(step->state) &&
		    !rangeset_contains(&checkpoint->steps, step->id))
			fail(checkpoint, "a step has started meanwhile. Try again");
}

static void on_receipt(void *owner, const struct receipt *receipt);

static void go_on(struct checkpoint *checkpoint)
{
	struct controller *controller = checkpoint->all->controller;
	size_t dumps = checkpoint->count / 2;

	while (*checkpoint->failure.text && checkpoint->sent < dumps)
		order_destroy(checkpoint->orders[checkpoint->sent++]);
	if (checkpoint->sent == dumps) {
		loop_timer_stop(controller->loop, &checkpoint->deadline);
		check_steps(checkpoint);
		for (size_t i = dumps; i < checkpoint->count; i++)
			checkpoint->orders[i]->image->phase =
				*checkpoint->failure.text ? PHASE(DISCARD) : PHASE(KEEP);
	}
	struct job *job = job_of(checkpoint);

	if (checkpoint->sent < checkpoint->count) {
		courier_send_with_receipt(controller->courier,
					  checkpoint->orders[checkpoint->sent++], on_receipt,
					  checkpoint);
	} else if (checkpoint->image && job && !*checkpoint->failure.text) {
		image_note(controller_core(controller), job, checkpoint->image);
		papers_fetch(&checkpoint->papers, checkpoint->all->shelf, job, on_papers);
	} else {
		conclude(checkpoint);
	}
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	struct checkpoint *checkpoint = owner;

	if (!receipt) {
		destroy(checkpoint);
		return;
	}
	uint32_t step = receipt->order->image->step;
	AUTO_FREE char *what = step == YH__STEP_NUMBER__BATCH_STEP ? xstrdup("its script")
								   : xasprintf("step %u", step);
	AUTO_FREE char *cause =
		receipt->failures.count ? xasprintf("%s on %s", what, receipt->failures.items[0])
		: receipt->lost.count	? xasprintf("no answer from %s", receipt->lost_names)
					: NULL;

	if (cause)
		fail(checkpoint, cause);
	go_on(checkpoint);
}

/* CRIU is left to finish, since to kill it could harm the tasks. */
static void on_deadline(void *owner)
{
	struct checkpoint *checkpoint = owner;
	AUTO_FREE char *cause =
		xasprintf("it took more than %u s: see MaxWait", checkpoint->request->patience);

	fail(checkpoint, cause);
	answer(checkpoint);
}

static void plan_orders(struct checkpoint *checkpoint, const struct job *job)
{
	struct core *core = checkpoint->all->controller->core;
	const Yh__Checkpoint *request = checkpoint->request;
	const char *usual =
		job->request->demand->checkpoint_directory ?: job->request->work_directory;
	size_t dumps = rangeset_size(&checkpoint->steps) + (job->script && !request->has_step);

	checkpoint->orders = xcalloc(2 * dumps, sizeof(struct order *));
	if (job->script && !request->has_step)
		checkpoint->image = xasprintf("%s/%u", request->directory ?: usual, job->id);
	while (checkpoint->count < 2 * dumps) {
		RANGESET_FOR_EACH(id, &checkpoint->steps) {
			const struct step *step = core_find_step(core, job->id, id);
			AUTO_FREE char *directory =
				xasprintf("%s/%u.%u",
					  (checkpoint->image ?: request->directory)
						  ?: (step->demand->checkpoint_directory ?: usual),
					  job->id, id);

			checkpoint->orders[checkpoint->count++] =
				image_order(core, job, step, directory);
		}
		if (checkpoint->image)
			checkpoint->orders[checkpoint->count++] =
				image_order(core, job, NULL, checkpoint->image);
	}
}

bool checkpoints_are_taking(const struct checkpoints *checkpoints, uint32_t job)
{
	LIST_FOR_EACH(struct checkpoint, checkpoint, &checkpoints->under_way, item)
		if (checkpoint->request->job == job)
			return true;
	return false;
}

static int check(const struct checkpoints *checkpoints, const struct job *job,
		 const Yh__Checkpoint *request, struct error *error)
{
	if (!job)
		return FAIL(error, ESRCH, "Invalid job id specified");
	if (job->state != YH__JOB_STATE__JOB_RUNNING || job_is_preparing(job))
		return FAIL(error, EINVAL, "Job %u is not running", job->id);
	if (!request->has_step && job->script && (job->part || job->components))
		return FAIL(error, ENOTSUP,
			    "Of an array's task or a heterogeneous job, only steps can be saved");
	if (request->directory && *request->directory != '/')
		return FAIL(error, EINVAL, "ImageDir needs an absolute path");
	if (checkpoints_are_taking(checkpoints, job->id))
		return FAIL(error, EBUSY, "A checkpoint of job %u is under way", job->id);
	return 0;
}

int checkpoints_take(struct checkpoints *checkpoints, const Yh__Checkpoint *request,
		     struct call *call, struct error *error)
{
	const struct job *job = core_find_job(checkpoints->controller->core, request->job);
	AUTO_RANGESET struct rangeset steps = {0};
	int result = check(checkpoints, job, request, error);

	if (result < 0 || !job)
		return result;
	LIST_FOR_EACH(struct step, step, &job->started_steps, item)
		if (!state_has_ended(step->state) &&
		    (!request->has_step || step->id == request->step))
			rangeset_add(&steps, step->id);
	if (!steps.count && (request->has_step || !job->script))
		return FAIL(error, ESRCH, "Job %u has no %sstep running", job->id,
			    request->has_step ? "such " : "");
	struct checkpoint *checkpoint = NEW(struct checkpoint);

	checkpoint->all = checkpoints;
	checkpoint->request = message_copy(request);
	checkpoint->run = job->run;
	rangeset_add_set(&checkpoint->steps, &steps);
	list_append(&checkpoints->under_way, &checkpoint->item);
	plan_orders(checkpoint, job);
	if (call) {
		call_watch(call, &checkpoint->call);
		call_promise_answer(call);
		loop_timer_start(checkpoints->controller->loop, &checkpoint->deadline,
				 request->patience * SECOND, on_deadline, checkpoint);
	}
	go_on(checkpoint);
	return 0;
}

struct checkpoints *checkpoints_create(struct controller *controller, struct worker *worker)
{
	struct checkpoints *checkpoints = NEW(struct checkpoints);

	checkpoints->controller = controller;
	checkpoints->shelf = shelf_create(controller->store, worker);
	return checkpoints;
}

void checkpoints_destroy(struct checkpoints *checkpoints)
{
	loop_timer_stop(checkpoints->controller->loop, &checkpoints->tick);
	shelf_destroy(checkpoints->shelf);
	free(checkpoints);
}
