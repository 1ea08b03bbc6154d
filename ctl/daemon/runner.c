/* A line for each kind of errand, of which only so many run at once. No shell comes between. */
#include "ctl/daemon/runner.h"

#include "base/io/hook.h"
#include "base/log.h"
#include "ctl/core/effects/errand.h"

enum { MOST_WAITING = 100000 };

static const size_t most_running[ERRAND_KINDS] = {
	[ERRAND_MAIL] = 4,
	[ERRAND_TRIGGER] = 32,
	[ERRAND_POWER] = 256,
};

struct line {
	struct loop *loop;
	struct list waiting, running;
	size_t waiting_count, room;
};

struct outing {
	struct list_item item;
	struct line *line;
	struct errand *errand;
	struct hook *hook;
};

struct runner {
	struct line lines[ERRAND_KINDS];
};

static void on_done(void *owner, const char *failure);

static void take_next(struct line *line)
{
	struct errand *errand = LIST_FIRST_OF(&line->waiting, struct errand, item);

	if (!errand || !line->room)
		return;
	const struct hook_plan plan = {
		.program = errand->command.items[0],
		.arguments = errand->command.items + 1,
		.environment = errand->environment.items,
		.timeout = errand->timeout,
		.user = errand->user,
	};
	struct outing *outing = NEW(struct outing);

	list_remove(&line->waiting, &errand->item);
	line->waiting_count--;
	line->room--;
	outing->line = line;
	outing->errand = errand;
	outing->hook = hook_start(line->loop, &plan, on_done, outing);
	list_append(&line->running, &outing->item);
}

static void on_done(void *owner, const char *failure)
{
	AUTO_FREE struct outing *outing = owner;

	if (failure)
		log_warning("%s: %s", outing->errand->failure, failure);
	errand_destroy(outing->errand);
	list_remove(&outing->line->running, &outing->item);
	outing->line->room++;
	take_next(outing->line);
}

void runner_send(struct runner *runner, struct order *order)
{
	struct errand *errand = TAKE(order->errand);
	struct line *line = &runner->lines[errand->kind];

	order_destroy(order);
	if (line->waiting_count == MOST_WAITING) {
		log_warning("%s: %d others are waiting", errand->failure, MOST_WAITING);
		errand_destroy(errand);
		return;
	}
	list_append(&line->waiting, &errand->item);
	line->waiting_count++;
	take_next(line);
}

struct runner *runner_create(struct loop *loop)
{
	struct runner *runner = NEW(struct runner);

	for (size_t kind = 0; kind < ERRAND_KINDS; kind++)
		runner->lines[kind] = (struct line){loop, .room = most_running[kind]};
	return runner;
}

void runner_destroy(struct runner *runner)
{
	for (struct line *line = runner->lines; line < runner->lines + ERRAND_KINDS; line++) {
		LIST_FOR_EACH(struct errand, errand, &line->waiting, item) {
			log_warning("%s: the controller is stopping", errand->failure);
			errand_destroy(errand);
		}
		LIST_FOR_EACH(struct outing, outing, &line->running, item) {
			hook_destroy(outing->hook);
			errand_destroy(outing->errand);
			free(outing);
		}
	}
	free(runner);
}
