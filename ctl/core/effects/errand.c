/* Keeps core.errands. */
#include "ctl/core/effects/errand.h"

struct errand *errand_add(struct core *core, enum errand_kind kind, const char *program,
			  char *failure)
{
	struct errand *errand = NEW(struct errand);

	errand->kind = kind;
	errand->failure = failure;
	strings_add(&errand->command, xstrdup(program));
	list_append(&core->errands, &errand->item);
	/* Or a restart could undo what it tells of, and then have it run again. */
	core->journal.urgent = true;
	return errand;
}

void errand_destroy(struct errand *errand)
{
	if (!errand)
		return;
	strings_release(&errand->command);
	strings_release(&errand->environment);
	free(errand->failure);
	free(errand->user);
	free(errand);
}

struct order *errand_next_order(struct core *core)
{
	struct errand *errand = LIST_FIRST_OF(&core->errands, struct errand, item);

	if (!errand)
		return NULL;
	struct order *order = NEW(struct order);

	list_remove(&core->errands, &errand->item);
	order->kind = ORDER_ERRAND;
	order->errand = errand;
	return order;
}
