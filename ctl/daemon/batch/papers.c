/* The worker takes its tasks in order, so a read comes before the commit that would delete it. */
#include "ctl/daemon/batch/papers.h"

#include "ctl/core/batch/documents.h"
#include "wire/message.h"

struct paper {
	int64_t key; /* which no other record ever gets */
	unsigned references;
	Yh__Store__Record *record; /* the worker's alone, until `is_read` */
	bool is_read;
};

struct shelf {
	struct store *store;
	struct worker *worker;
	struct paper *last[PAPER_KINDS];
};

static void drop(struct paper *paper)
{
	if (!paper || --paper->references)
		return;
	message_free(paper->record);
	free(paper);
}

static struct paper *take(struct shelf *shelf, enum paper_kind kind, int64_t key)
{
	struct paper **last = &shelf->last[kind];

	if (!*last || (*last)->key != key) {
		drop(*last);
		*last = NEW(struct paper);
		**last = (struct paper){.key = key, .references = 1};
	}
	(*last)->references++;
	return *last;
}

static int read_paper(struct store *store, struct paper *paper, struct error *error)
{
	AUTO_BUFFER struct buffer packed = {0};
	int result = store_fetch(store, paper->key, &packed, error);

	if (result < 0)
		return result;
	AUTO_MESSAGE Yh__Store__Record *record =
		message_unpack(&yh__store__record__descriptor, buffer_bytes(&packed));

	if (!record || record->body_case != YH__STORE__RECORD__BODY_DOCUMENT)
		return FAIL(error, EBADMSG, "its record in the store is damaged");
	paper->record = TAKE(record);
	return 0;
}

static void read_papers(struct worker_task *task)
{
	struct papers *papers = CONTAINER_OF(task, struct papers, task);
	struct error error;

	for (int kind = 0; kind < PAPER_KINDS && !papers->failure; kind++)
		if (!papers->each[kind]->record &&
		    read_paper(papers->shelf->store, papers->each[kind], &error) < 0)
			papers->failure = xstrdup(error.text);
}

static void on_read(struct worker_task *task)
{
	struct papers *papers = CONTAINER_OF(task, struct papers, task);
	AUTO_FREE char *failure = TAKE(papers->failure);

	for (int kind = 0; kind < PAPER_KINDS && !failure; kind++)
		papers->each[kind]->is_read = true;
	papers->done(papers, failure);
}

void papers_fetch(struct papers *papers, struct shelf *shelf, const struct job *job,
		  papers_done *done)
{
	*papers = (struct papers){
		.task = {.work = read_papers, .done = on_read},
		.shelf = shelf,
		.each = {take(shelf, PAPER_SCRIPT, job->script->record.key),
			 take(shelf, PAPER_SURROUNDINGS, job->surroundings->record.key)},
		.done = done,
	};
	if (papers->each[PAPER_SCRIPT]->is_read && papers->each[PAPER_SURROUNDINGS]->is_read)
		done(papers, NULL);
	else
		worker_submit(shelf->worker, &papers->task);
}

struct bytes papers_body(const struct papers *papers, enum paper_kind kind)
{
	return field_bytes(papers->each[kind]->record->document->body);
}

void papers_release(struct papers *papers)
{
	for (int kind = 0; kind < PAPER_KINDS; kind++)
		drop(TAKE(papers->each[kind]));
}

struct shelf *shelf_create(struct store *store, struct worker *worker)
{
	struct shelf *shelf = NEW(struct shelf);

	shelf->store = store;
	shelf->worker = worker;
	return shelf;
}

void shelf_destroy(struct shelf *shelf)
{
	for (int kind = 0; kind < PAPER_KINDS; kind++)
		drop(shelf->last[kind]);
	free(shelf);
}
