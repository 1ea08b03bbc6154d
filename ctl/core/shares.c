/* Writes a claim's shares as messages, and reads them back. */
#include "ctl/core/shares.h"

#include "ctl/core/claim.h"

enum { CPU_BOUND = UINT16_MAX + 1 };

void share_list_release(struct share_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		Yh__Share *message = list->items[i];

		for (size_t j = 0; j < message->n_generics; j++)
			free(message->generics[j]);
		free(message->generics);
		free(message);
	}
	free(list->items);
	*list = (struct share_list){0};
}

static Yh__Share__Generic *describe_generic(const struct held_generic *job,
					    const struct share *step)
{
	Yh__Share__Generic *message = NEW(Yh__Share__Generic);

	yh__share__generic__init(message);
	message->name = job->name;
	message->job = rangeset_words(&job->units, &message->n_job);
	if (step)
		message->step =
			rangeset_words(holding_units(step->holding, job->name), &message->n_step);
	return message;
}

/* `step` may be NULL. */
static Yh__Share *describe(const struct share *job, const struct share *step)
{
	const struct holding *holding = job->holding;
	Yh__Share *message = NEW(Yh__Share);

	yh__share__init(message);
	message->job_cpus = rangeset_words(&holding->cpus, &message->n_job_cpus);
	message->job_memory = job->memory;
	if (step) {
		message->step_cpus = rangeset_words(&step->holding->cpus, &message->n_step_cpus);
		message->step_memory = step->memory ?: job->memory;
	}
	message->has_job_memory = message->job_memory > 0;
	message->has_step_memory = message->step_memory > 0;
	message->n_generics = holding->generic_count;
	message->generics = xcalloc(message->n_generics, sizeof(Yh__Share__Generic *));
	for (size_t i = 0; i < message->n_generics; i++)
		message->generics[i] = describe_generic(&holding->generics[i], step);
	return message;
}

static bool are_alike(const struct share *a, const struct share *b)
{
	return a->memory == b->memory && holding_equals(a->holding, b->holding);
}

static void add(struct share_list *list, const struct share *job, const struct share *step,
		bool is_as_before)
{
	if (!is_as_before) {
		RESERVE(list->items, list->capacity, list->count + 1);
		list->items[list->count++] = describe(job, step);
	}
	list->items[list->count - 1]->nodes++;
}

void shares_describe(const struct claim *claim, struct share_list *list)
{
	const struct share *job = claim->job->claim.shares, *before = NULL;

	for (uint32_t i = 0; i < claim->count; i++) {
		const struct share *step = &claim->shares[i];

		while (job->node < step->node)
			job++;
		add(list, job, step, before && are_alike(job, before) && are_alike(step, step - 1));
		before = job;
	}
}

void shares_save(const struct claim *claim, struct share_list *list)
{
	const struct share *shares = claim->shares;

	for (uint32_t i = 0; i < claim->count; i++)
		add(list, &shares[i], NULL, i && are_alike(&shares[i], &shares[i - 1]));
}

static int read_holding(const Yh__Share *message, struct holding *holding)
{
	struct rangeset view;

	if (rangeset_view(&view, message->job_cpus, message->n_job_cpus, CPU_BOUND) < 0)
		return -EBADMSG;
	rangeset_add_set(&holding->cpus, &view);
	for (size_t i = 0; i < message->n_generics; i++) {
		const Yh__Share__Generic *generic = message->generics[i];

		if (rangeset_view(&view, generic->job, generic->n_job, INT32_MAX) < 0)
			return -EBADMSG;
		holding_add_units(holding, generic->name, &view);
	}
	return 0;
}

int shares_read(struct share_reader *reader, struct claim *claim, struct share *share)
{
	if (!reader->count)
		return -EBADMSG;
	const Yh__Share *message = reader->items[0];

	if (!reader->used) {
		struct holding *holding = claim_add_holding(claim);

		if (read_holding(message, holding) < 0)
			return -EBADMSG;
		reader->holding = holding;
	}
	share->memory = message->job_memory;
	share->holding = reader->holding;
	if (++reader->used == message->nodes)
		*reader = (struct share_reader){.items = reader->items + 1,
						.count = reader->count - 1};
	return rangeset_size(&share->holding->cpus) == share->cpus ? 0 : -EBADMSG;
}
