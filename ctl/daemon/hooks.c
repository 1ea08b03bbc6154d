/* A hook for each order, with the job in its environment. */
#include "ctl/daemon/hooks.h"

#include "base/io/hook.h"
#include "ctl/core/manage/variables.h"

struct running {
	struct list_item item;
	struct controller *controller;
	struct order *order;
	struct hook *hook;
};

static void destroy(struct running *run)
{
	list_remove(&run->controller->hooks, &run->item);
	order_destroy(run->order);
	free(run);
}

static void on_done(void *owner, const char *failure)
{
	struct running *run = owner;

	core_hook_over(controller_core(run->controller), run->order, failure);
	destroy(run);
}

/* A job may end in its prolog, which must not then go on preparing behind the epilog's back. */
static void kill_prolog(const struct controller *controller, uint32_t job)
{
	LIST_FOR_EACH(struct running, run, &controller->hooks, item)
		if (run->order->job == job)
			hook_kill(run->hook);
}

void hooks_run(struct controller *controller, struct order *order)
{
	const struct conf_life *life = &controller->conf->life;
	const struct job *job = core_find_run(controller->core, order->job, order->run);
	bool is_prolog = order->kind == ORDER_PROLOG;
	const char *program = is_prolog ? life->controller_prolog : life->controller_epilog;
	AUTO_STRINGS struct strings environment = {0};

	/* Either may have gone while the order waited for its commit. */
	if (!job || !program) {
		core_hook_over(controller_core(controller), order, NULL);
		order_destroy(order);
		return;
	}
	kill_prolog(controller, job->id);
	job_add_variables(controller->conf, job,
			  is_prolog ? "prolog_slurmctld" : "epilog_slurmctld", &environment);
	struct hook_plan plan = {.program = program,
				 .environment = environment.items,
				 .timeout = life->hook_timeout};
	struct running *run = NEW(struct running);

	run->controller = controller;
	run->order = order;
	run->hook = hook_start(controller->loop, &plan, on_done, run);
	list_append(&controller->hooks, &run->item);
}

void hooks_abandon(struct controller *controller)
{
	LIST_FOR_EACH(struct running, run, &controller->hooks, item) {
		hook_kill(run->hook);
		hook_destroy(run->hook);
		destroy(run);
	}
}
