/* Annals are read back from the store, so a long outage of history costs disk and no memory. */
#include "ctl/daemon/acct/archivist.h"

#include "base/log.h"
#include "ctl/core/effects/outbox.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/acct/ledger.h"
#include "ctl/store/store.h"
#include "wire/message.h"

/* With nobody waiting, this much gathers for each of history's commits. */
#define DELAY SECOND
/* A commit may have to wait for so much to be read. */
#define CHRONICLE_SIZE (256 * KIB)

struct archivist {
	struct controller *controller;
	struct worker *worker;
	int64_t taken, stored; /* sequences */
	struct list waits;
	struct loop_timer pause;
	bool is_busy, has_halted;
	char *trouble; /* why deliveries fail, or NULL */

	/* The next delivery. It is the worker's while that reads it. */
	struct worker_task task;
	Yh__Chronicle chronicle;
	size_t capacity, size;
	int result;
	struct error error;
};

static void drop_chronicle(struct archivist *archivist)
{
	Yh__Chronicle *chronicle = &archivist->chronicle;

	while (chronicle->n_annals)
		free(chronicle->annals[--chronicle->n_annals].data);
	archivist->size = 0;
}

static int add_record(void *owner, int64_t key, struct bytes packed, struct error *error)
{
	struct archivist *archivist = owner;
	Yh__Chronicle *chronicle = &archivist->chronicle;

	if (key >= 0 || archivist->size >= CHRONICLE_SIZE)
		return 1;
	AUTO_MESSAGE Yh__Store__Record *record =
		message_unpack(&yh__store__record__descriptor, packed);

	if (!record || record->body_case != YH__STORE__RECORD__BODY_ANNALS)
		return FAIL(error, EBADMSG, "a record for history is damaged");
	RESERVE(chronicle->annals, archivist->capacity, chronicle->n_annals + 1);
	chronicle->annals[chronicle->n_annals++] = record->annals;
	record->annals.data = NULL;
	archivist->size += packed.size;
	return 0;
}

static void read_chronicle(struct worker_task *task)
{
	struct archivist *archivist = CONTAINER_OF(task, struct archivist, task);

	archivist->result =
		store_read(archivist->controller->store, OUTBOX_KEY(archivist->chronicle.sequence),
			   add_record, archivist, &archivist->error);
}

/* A wait's `done` may end others. */
static void end_waits(struct archivist *archivist, const char *failure)
{
	int64_t delivered = archivist->controller->core->outbox.delivered;

	for (struct archive_wait *wait;
	     (wait = LIST_FIRST_OF(&archivist->waits, struct archive_wait, item)) &&
	     (failure || wait->sequence <= delivered);) {
		archivist_cancel(wait);
		wait->done(wait, failure);
	}
}

static void deliver(void *owner)
{
	struct archivist *archivist = owner;
	int64_t delivered = archivist->controller->core->outbox.delivered;

	if (archivist->is_busy || archivist->has_halted || archivist->stored <= delivered)
		return;
	loop_timer_stop(archivist->controller->loop, &archivist->pause);
	archivist->is_busy = true;
	archivist->chronicle.sequence = delivered + 1;
	worker_submit(archivist->worker, &archivist->task);
}

static void plan_delivery(struct archivist *archivist, bool is_pressing)
{
	if (is_pressing || !list_is_empty(&archivist->waits))
		deliver(archivist);
	else if (!loop_timer_is_active(&archivist->pause) && !archivist->has_halted &&
		 archivist->stored > archivist->controller->core->outbox.delivered)
		loop_timer_start(archivist->controller->loop, &archivist->pause, DELAY, deliver,
				 archivist);
}

static void on_delivered(void *owner, const Yh__AccountingReply *reply, int result UNUSED,
			 const char *cause)
{
	struct archivist *archivist = owner;
	const Yh__Chronicle *chronicle = &archivist->chronicle;
	bool has_more = reply && archivist->size >= CHRONICLE_SIZE;

	if (reply)
		core_note_delivered(archivist->controller->core,
				    chronicle->sequence + (int64_t)chronicle->n_annals - 1);
	drop_chronicle(archivist);
	archivist->is_busy = false;
	if (archivist->has_halted)
		return;
	if (text_replace(&archivist->trouble, reply ? NULL : cause)) {
		if (reply)
			log_info("history is being written again");
		else
			log_warning("%s; history is kept here meanwhile", cause);
	}
	end_waits(archivist, archivist->trouble);
	plan_delivery(archivist, has_more);
}

static void on_read(struct worker_task *task)
{
	struct archivist *archivist = CONTAINER_OF(task, struct archivist, task);
	Yh__AccountingRequest request = YH__ACCOUNTING_REQUEST__INIT;

	request.body_case = YH__ACCOUNTING_REQUEST__BODY_CHRONICLE;
	request.chronicle = &archivist->chronicle;
	if (archivist->result < 0 || archivist->has_halted)
		on_delivered(archivist, NULL, archivist->result, archivist->error.text);
	else
		ledger_ask(archivist->controller->ledger, &request, on_delivered, archivist);
}

struct archivist *archivist_create(struct controller *controller, struct worker *worker)
{
	struct archivist *archivist = NEW(struct archivist);
	Yh__Chronicle *chronicle = &archivist->chronicle;

	archivist->controller = controller;
	archivist->worker = worker;
	archivist->task = (struct worker_task){.work = read_chronicle, .done = on_read};
	archivist->taken = archivist->stored = controller->core->outbox.latest;
	yh__chronicle__init(chronicle);
	MESSAGE_SET(chronicle, source, store_identity(controller->store));
	MESSAGE_SET(chronicle, started, controller->started);
	MESSAGE_SET(chronicle, inherited, archivist->stored);
	chronicle->has_sequence = true;
	plan_delivery(archivist, false);
	return archivist;
}

void archivist_halt(struct archivist *archivist)
{
	archivist->has_halted = true;
	loop_timer_stop(archivist->controller->loop, &archivist->pause);
}

void archivist_destroy(struct archivist *archivist)
{
	free(archivist->chronicle.annals);
	free(archivist->trouble);
	free(archivist);
}

void archivist_note_taken(struct archivist *archivist)
{
	archivist->taken = archivist->controller->core->outbox.latest;
	LIST_FOR_EACH(struct archive_wait, wait, &archivist->waits, item)
		wait->sequence = MIN(wait->sequence, archivist->taken);
}

void archivist_note_stored(struct archivist *archivist)
{
	archivist->stored = archivist->taken;
	end_waits(archivist, NULL);
	plan_delivery(archivist, false);
}

/* While commits fail, what is not on disk has not been acknowledged either. */
void archivist_await(struct archivist *archivist, struct archive_wait *wait)
{
	struct controller *controller = archivist->controller;
	struct core *core = controller_core(controller);

	wait->sequence = archivist->taken;
	if (controller->store_trouble)
		wait->sequence = archivist->stored;
	else if (core_hasten(core))
		wait->sequence = NEVER;
	if (wait->sequence <= core->outbox.delivered) {
		wait->done(wait, NULL);
		return;
	}
	wait->archivist = archivist;
	list_append(&archivist->waits, &wait->item);
	deliver(archivist);
}

void archivist_cancel(struct archive_wait *wait)
{
	if (wait->archivist)
		list_remove(&TAKE(wait->archivist)->waits, &wait->item);
}
