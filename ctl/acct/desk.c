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

struct errand {
	struct worker_task task;
	struct desk *desk;
	Yh__AccountingRequest *request;
	struct conf_retention retention;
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
	struct errand *errand = CONTAINER_OF(task, struct errand, task);

	if (!errand->desk->has_yielded)
		setpriority(PRIO_PROCESS, gettid(), NICENESS);
	errand->desk->has_yielded = true;
	errand->result = keeper_answer(errand->desk->keeper, errand->request, &errand->retention,
				       &errand->reply, &errand->error);
	message_free(errand->request);
}

static void on_done(struct worker_task *task)
{
	AUTO_FREE struct errand *errand = CONTAINER_OF(task, struct errand, task);

	errand->answered(errand->owner, errand->reply, errand->result, errand->error.text);
	message_free(errand->reply);
	free(errand->retention.directory);
}

void desk_ask(struct desk *desk, const Yh__AccountingRequest *request,
	      const struct conf_retention *retention, desk_answered *answered, void *owner)
{
	struct errand *errand = NEW(struct errand);

	*errand = (struct errand){
		.task = {.work = work, .done = on_done},
		.desk = desk,
		.request = message_copy(request),
		.retention = *retention,
		.answered = answered,
		.owner = owner,
	};
	errand->retention.directory = xstrdup(retention->directory);
	worker_submit(desk->worker, &errand->task);
}
