/* History comes in pages. Unfinished jobs are held back to the end, since one may come again. */
#include "cli/acct/inquiry.h"

#include <string.h>

#include "base/clock.h"
#include "base/set/rangeset.h"
#include "wire/message.h"

static void keep_reply(void *owner, const Yh__Reply *reply)
{
	Yh__AccountingReply **kept = owner;

	if (reply->body_case == YH__REPLY__BODY_ACCOUNTING && !*kept)
		*kept = message_copy(reply->accounting);
}

int inquire(struct contact *contact, const Yh__AccountingRequest *request,
	    Yh__AccountingReply__BodyCase expected, Yh__AccountingReply **reply,
	    struct error *error)
{
	AUTO_MESSAGE Yh__AccountingReply *answer = NULL;
	Yh__Request envelope = YH__REQUEST__INIT;

	envelope.body_case = YH__REQUEST__BODY_ACCOUNTING;
	envelope.accounting = (Yh__AccountingRequest *)request;
	int result = rpc_client_call(contact->client, &envelope, keep_reply, &answer, error);

	if (result)
		return result;
	if (!answer || answer->body_case != expected)
		return FAIL(error, EPROTO, "the controller's answer does not fit the question");
	*reply = TAKE(answer);
	return 0;
}

int inquire_registry(struct contact *contact, struct registry *registry, struct error *error)
{
	AUTO_MESSAGE Yh__AccountingReply *reply = NULL;
	Yh__AccountingRequest request = YH__ACCOUNTING_REQUEST__INIT;

	request.body_case = YH__ACCOUNTING_REQUEST__BODY_READ_REGISTRY;
	request.read_registry = &(Yh__ReadRegistry)YH__READ_REGISTRY__INIT;
	int result = inquire(contact, &request, YH__ACCOUNTING_REPLY__BODY_NEWS, &reply, error);

	if (result == 0)
		registry_update(registry, reply->news);
	return result;
}

void recollection_release(struct recollection *recollection)
{
	arena_release(&recollection->arena);
}

struct unfinished {
	struct annals *items;
	size_t count, capacity;
	struct rangeset ids;
};

static void unfinished_release(struct unfinished *held)
{
	free(held->items);
	rangeset_release(&held->ids);
}

static void forget_earlier_word(struct unfinished *held, const Yh__Annal *annal)
{
	if (!rangeset_contains(&held->ids, annal->job->id))
		return;
	for (size_t i = 0; i < held->count; i++) {
		const Yh__Annal *other = held->items[i].each[0];

		if (other->job->id == annal->job->id &&
		    other->job->submitted == annal->job->submitted &&
		    strcmp(other->cluster ?: "", annal->cluster ?: "") == 0)
			held->items[i] = held->items[--held->count];
	}
}

static bool begins_group(const Yh__Annal *annal)
{
	return annal->body_case == YH__ANNAL__BODY_JOB || annal->body_case == YH__ANNAL__BODY_EVENT;
}

static void hold(struct unfinished *held, struct recollection *recollection, struct annals group)
{
	AUTO_BUFFER struct buffer packed = {0};
	Yh__Annals annals = YH__ANNALS__INIT;

	annals.each = (Yh__Annal **)group.each;
	annals.n_each = group.count;
	message_pack(&annals, &packed);
	const Yh__Annals *copy = message_unpack_into(&recollection->arena, &yh__annals__descriptor,
						     buffer_bytes(&packed));

	RESERVE(held->items, held->capacity, held->count + 1);
	held->items[held->count++] = (struct annals){copy->each, copy->n_each};
	rangeset_add(&held->ids, group.each[0]->job->id);
}

static int take_page(struct recollection *recollection, struct unfinished *held,
		     struct bytes packed, struct error *error)
{
	AUTO_ARENA struct arena scratch = {0};
	const Yh__Annals *page =
		message_unpack_into(recollection->keeps ? &recollection->arena : &scratch,
				    &yh__annals__descriptor, packed);

	if (!page || (page->n_each && !begins_group(page->each[0])))
		return FAIL(error, EBADMSG, "a page of the history is damaged");
	for (size_t first = 0, end = 1; first < page->n_each; first = end++) {
		const Yh__Annal *head = page->each[first];

		while (end < page->n_each && !begins_group(page->each[end]))
			end++;
		struct annals group = {&page->each[first], end - first};

		if (head->body_case == YH__ANNAL__BODY_JOB)
			forget_earlier_word(held, head);
		if (head->body_case == YH__ANNAL__BODY_JOB && !head->job->ended)
			hold(held, recollection, group);
		else
			recollection->take(recollection->owner, group);
	}
	return 0;
}

int inquire_history(struct contact *contact, const Yh__Recall *request,
		    struct recollection *recollection, struct error *error)
{
	__attribute__((cleanup(unfinished_release))) struct unfinished held = {0};
	AUTO_MESSAGE Yh__AccountingReply *last = NULL;
	Yh__AccountingRequest envelope = YH__ACCOUNTING_REQUEST__INIT;
	Yh__Recall next = *request;

	envelope.body_case = YH__ACCOUNTING_REQUEST__BODY_RECALL;
	envelope.recall = &next;
	do {
		Yh__AccountingReply *reply = NULL;
		int result = inquire(contact, &envelope, YH__ACCOUNTING_REPLY__BODY_RECALLED,
				     &reply, error);

		if (result)
			return result;
		message_free(last);
		last = reply;
		result =
			take_page(recollection, &held, field_bytes(reply->recalled->annals), error);
		if (result < 0)
			return result;
		recollection->is_partial = reply->recalled->is_partial;
		next.cursor = reply->recalled->next;
	} while (next.cursor);
	for (size_t i = 0; i < held.count; i++)
		recollection->take(recollection->owner, held.items[i]);
	return 0;
}

int64_t annal_run_time(const Yh__Annal__Job *job, int64_t from, int64_t until)
{
	int64_t end = job->suspended ?: job->ended ?: clock_wall();
	int64_t whole = end - job->started, part = MIN(end, until) - MAX(job->started, from);

	if (!job->started || part <= 0)
		return 0;
	return MAX(part - (int64_t)((double)job->paused * (double)part / (double)whole), 0);
}
