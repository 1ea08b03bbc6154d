/* Carries requests to the keeper's thread, and its replies back. */
#include "ctl/acct/desk.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/io/worker.h"
#include "wire/message.h"

enum { NICENESS = 10 };

struct desk {
	struct keeper *keeper;
	struct worker *worker;
	bool has_yielded;
};

struct inquiry {
	struct worker_task task;
	struct desk *desk;
	Yh__AccountingRequest *request;
	struct conf_retention retention;
	desk_chore *chore; /* in place of a request */
	char *argument;
	desk_answered *answered;
	void *owner;
	Yh__AccountingReply *reply;
	int result;
	struct error error;
};

struct desk *desk_create(struct loop *loop, struct keeper *keeper)
{
	struct desk *desk = NEW(struct desk);

	desk->keeper = keeper;
	desk->worker = worker_create(loop);
	return desk;
}

void desk_destroy(struct desk *desk)
{
	if (!desk)
		return;
	worker_destroy(desk->worker);
	keeper_destroy(desk->keeper);
	free(desk);
}

static void work(struct worker_task *task)
{
	struct inquiry *inquiry = CONTAINER_OF(task, struct inquiry, task);

	if (!inquiry->desk->has_yielded)
		setpriority(PRIO_PROCESS, gettid(), NICENESS);
	inquiry->desk->has_yielded = true;
	inquiry->result = keeper_answer(inquiry->desk->keeper, inquiry->request,
					&inquiry->retention, &inquiry->reply, &inquiry->error);
	message_free(inquiry->request);
}

static void on_done(struct worker_task *task)
{
	AUTO_FREE struct inquiry *inquiry = CONTAINER_OF(task, struct inquiry, task);

	inquiry->answered(inquiry->owner, inquiry->reply, inquiry->result, inquiry->error.text);
	message_free(inquiry->reply);
	free(inquiry->retention.directory);
	free(inquiry->argument);
}

void desk_ask(struct desk *desk, const Yh__AccountingRequest *request,
	      const struct conf_retention *retention, desk_answered *answered, void *owner)
{
	struct inquiry *inquiry = NEW(struct inquiry);

	*inquiry = (struct inquiry){
		.task = {.work = work, .done = on_done},
		.desk = desk,
		.request = message_copy(request),
		.retention = *retention,
		.answered = answered,
		.owner = owner,
	};
	inquiry->retention.directory = xstrdup(retention->directory);
	worker_submit(desk->worker, &inquiry->task);
}

static void do_chore(struct worker_task *task)
{
	struct inquiry *inquiry = CONTAINER_OF(task, struct inquiry, task);

	inquiry->result = inquiry->chore(keeper_database(inquiry->desk->keeper), inquiry->argument,
					 &inquiry->error);
}

void desk_lend(struct desk *desk, desk_chore *chore, const char *argument, desk_answered *answered,
	       void *owner)
{
	struct inquiry *inquiry = NEW(struct inquiry);

	*inquiry = (struct inquiry){
		.task = {.work = do_chore, .done = on_done},
		.desk = desk,
		.chore = chore,
		.argument = xstrdup(argument),
		.answered = answered,
		.owner = owner,
	};
	worker_submit(desk->worker, &inquiry->task);
}
