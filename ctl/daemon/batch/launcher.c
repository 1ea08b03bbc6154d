/*
 * A launch waits for its turn, has its documents read, and is a tree of one node. If that fails it
 * pauses and starts over with a fresh credential: it is the node that sees to "at most once".
 */
#include "ctl/daemon/batch/launcher.h"

#include <sys/resource.h>

#include "base/log.h"
#include "base/text/duration.h"
#include "ctl/core/batch/launch.h"
#include "ctl/daemon/batch/papers.h"
#include "ctl/daemon/directory.h"
#include "ctl/daemon/grant.h"
#include "ctl/daemon/het/grant.h"
#include "ctl/daemon/job_description.h"
#include "ctl/tuning/planner.h"
#include "fanout/tcp.h"
#include "fanout/tree.h"
#include "wire/message.h"
#include "wire/proto/script.pb-c.h"

/* Others wait while so many are under way, or an eighth of the limit on open files. */
enum { MOST_ACTIVE = 256 };
#define FIRST_PAUSE (250 * MILLISECOND)
#define LONGEST_PAUSE (8 * SECOND)

struct launcher {
	struct controller *controller;
	struct shelf *shelf;
	struct list waiting, active, paused;
	size_t active_count, most_active;
	struct loop_timer departure;
	bool is_halted;
};

struct attempt {
	struct launcher *launcher;
	struct list *list;
	struct list_item item;
	struct order *order;
	struct papers papers;
	Yh__SignedCredential *credential;
	struct tree *tree;
	struct loop_timer retry;
	int64_t pause;
};

static void depart(void *owner);

static void move(struct attempt *attempt, struct list *list)
{
	struct launcher *launcher = attempt->launcher;

	if (attempt->list)
		list_remove(attempt->list, &attempt->item);
	launcher->active_count +=
		(list == &launcher->active) - (attempt->list == &launcher->active);
	attempt->list = list;
	if (list)
		list_append(list, &attempt->item);
	if (!list_is_empty(&launcher->waiting) && !launcher->is_halted &&
	    !loop_timer_is_active(&launcher->departure))
		loop_timer_start(launcher->controller->loop, &launcher->departure, 0, depart,
				 launcher);
}

static void hang_up(struct attempt *attempt)
{
	tree_destroy(TAKE(attempt->tree));
	message_free(TAKE(attempt->credential));
	papers_release(&attempt->papers);
}

static void attempt_destroy(struct attempt *attempt)
{
	hang_up(attempt);
	move(attempt, NULL);
	loop_timer_stop(attempt->launcher->controller->loop, &attempt->retry);
	order_destroy(attempt->order);
	free(attempt);
}

/* NULL if there is no more to do. */
static const struct job *find_job(const struct attempt *attempt)
{
	const struct job *job = core_find_run(attempt->launcher->controller->core,
					      attempt->order->job, attempt->order->run);

	return script_is_wanted(job) && !attempt->launcher->is_halted ? job : NULL;
}

static void on_pause_over(void *owner)
{
	struct attempt *attempt = owner;

	move(attempt, &attempt->launcher->waiting);
}

static void try_later(struct attempt *attempt, const char *cause)
{
	if (!attempt->pause)
		log_info("the script of job %u is yet to be launched: %s", attempt->order->job,
			 cause);
	hang_up(attempt);
	move(attempt, &attempt->launcher->paused);
	attempt->pause = MIN(MAX(2 * attempt->pause, FIRST_PAUSE), LONGEST_PAUSE);
	loop_timer_start(attempt->launcher->controller->loop, &attempt->retry, attempt->pause,
			 on_pause_over, attempt);
}

static void on_gathered(void *owner, const struct tree_gather *gather UNUSED)
{
	struct attempt *attempt = owner;
	struct core *core = controller_core(attempt->launcher->controller);
	const struct tree_gather *received =
		tree_gather(attempt->tree, YH__SCRIPT_GATHER__SCRIPT_RECEIVED);
	const struct tree_gather *lost = tree_gather(attempt->tree, TREE_LOST);

	if (received && received->finished.count) {
		core_script_launched(core, attempt->order);
		attempt_destroy(attempt);
	} else if (lost && lost->fact_count) {
		core_script_missed(core, attempt->order);
		try_later(attempt, (const char *)lost->facts[0].key.data);
	}
}

static int dial(void *owner, const char *node, struct stream **stream)
{
	const struct controller *controller = ((struct attempt *)owner)->launcher->controller;

	return tcp_dial(controller->loop, controller->directory->addresses, node, stream);
}

static void pack(const struct core *core, const struct job *job, const struct papers *papers,
		 struct buffer *payload)
{
	AUTO_JOB_DESCRIPTION struct job_description description = {0};
	AUTO_MESSAGE Yh__Granted__Job *het = het_grant_job(core, job, NULL);
	Yh__ScriptLaunch launch = YH__SCRIPT_LAUNCH__INIT;

	launch.script = bytes_field(papers_body(papers, PAPER_SCRIPT));
	launch.surroundings = bytes_field(papers_body(papers, PAPER_SURROUNDINGS));
	launch.job = het ?: grant_describe_job(job, &description);
	launch.request = job->request;
	launch.started = job->started;
	if (job->time_limit != DURATION_UNLIMITED)
		MESSAGE_SET(&launch, ends, job->started + job->time_limit * SECOND);
	message_pack(&launch, payload);
}

/* To its node the script is a step of one task, with all that the job has there. */
static void set_out(struct attempt *attempt, const struct job *job)
{
	static const struct tree_handlers handlers = {.dial = dial, .gathered = on_gathered};
	const struct controller *controller = attempt->launcher->controller;
	struct share share = *job_first_share(job);
	const struct claim claim = {
		.job = (struct job *)job,
		.nodes = (char *)controller->core->nodes[share.node].conf->name,
		.shares = &share,
		.count = 1,
	};
	const struct grant grant = {
		.job = job,
		.claim = &claim,
		.purpose = YH__CREDENTIAL__PURPOSE__LAUNCH,
		.step = YH__STEP_NUMBER__BATCH_STEP,
	};
	struct tree_setup setup = {
		.loop = controller->loop,
		.cipher = YH__CIPHER__CIPHER_CHACHA20_POLY1305,
		.handlers = &handlers,
		.owner = attempt,
	};
	AUTO_MESSAGE Yh__Shape *shape =
		planner_shape(controller->core, (struct roster){&share.node, 1}, 0);
	AUTO_BUFFER struct buffer payload = {0};

	share.tasks = 1;
	setup.credential = attempt->credential = grant_sign(controller, &grant, &setup.key);
	pack(controller->core, job, &attempt->papers, &payload);
	papers_release(&attempt->papers);
	attempt->tree = tree_create_root(
		&setup, &(struct tree_plan){.nodes = claim.nodes,
					    .shape = shape,
					    .patience = controller->conf->message_timeout * SECOND,
					    .payload = buffer_bytes(&payload)});
}

static void on_papers(struct papers *papers, const char *failure)
{
	struct attempt *attempt = CONTAINER_OF(papers, struct attempt, papers);
	const struct job *job = find_job(attempt);

	if (!job)
		attempt_destroy(attempt);
	else if (failure || job->state == YH__JOB_STATE__JOB_SUSPENDED)
		try_later(attempt, failure ?: "its job is suspended");
	else
		set_out(attempt, job);
}

static void depart(void *owner)
{
	struct launcher *launcher = owner;

	LIST_FOR_EACH(struct attempt, attempt, &launcher->waiting, item) {
		const struct job *job = find_job(attempt);

		if (launcher->active_count >= launcher->most_active)
			break;
		if (!job) {
			attempt_destroy(attempt);
			continue;
		}
		move(attempt, &launcher->active);
		papers_fetch(&attempt->papers, launcher->shelf, job, on_papers);
	}
}

struct shelf *launcher_shelf(const struct launcher *launcher)
{
	return launcher->shelf;
}

void launcher_send(struct launcher *launcher, struct order *order)
{
	struct attempt *attempt = NEW(struct attempt);

	attempt->launcher = launcher;
	attempt->order = order;
	move(attempt, &launcher->waiting);
}

struct launcher *launcher_create(struct controller *controller, struct worker *worker)
{
	struct launcher *launcher = NEW(struct launcher);
	struct rlimit files = {.rlim_cur = RLIM_INFINITY};

	getrlimit(RLIMIT_NOFILE, &files);
	launcher->controller = controller;
	launcher->shelf = shelf_create(controller->store, worker);
	launcher->most_active = MIN(files.rlim_cur / 8, MOST_ACTIVE);
	return launcher;
}

void launcher_halt(struct launcher *launcher)
{
	launcher->is_halted = true;
	loop_timer_stop(launcher->controller->loop, &launcher->departure);
}

void launcher_destroy(struct launcher *launcher)
{
	struct list *const lists[] = {&launcher->waiting, &launcher->active, &launcher->paused};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		LIST_FOR_EACH(struct attempt, attempt, lists[i], item)
			attempt_destroy(attempt);
	shelf_destroy(launcher->shelf);
	free(launcher);
}
