/* Looks for a later epoch, and leaves a sign of life in its own. */
#include "ctl/daemon/tenure.h"

#include "ctl/store/epoch.h"
#include "ctl/store/store.h"

struct tenure {
	struct controller *controller;
	struct loop_timer beat;
	int64_t checked;
	bool is_lost;
};

bool tenure_holds(struct tenure *tenure, int64_t age)
{
	if (!tenure)
		return true;
	int64_t now = clock_monotonic();

	if (!tenure->is_lost && now - tenure->checked >= age) {
		tenure->checked = now;
		tenure->is_lost = store_check_tenure(tenure->controller->store, NULL) == -ESTALE;
	}
	if (tenure->is_lost)
		loop_stop(tenure->controller->loop);
	return !tenure->is_lost;
}

static void beat(void *owner)
{
	struct tenure *tenure = owner;
	const struct controller *controller = tenure->controller;

	if (tenure_holds(tenure, 0) && controller->is_backup)
		epoch_touch(controller->conf->state_directory, store_epoch(controller->store));
	loop_timer_start(controller->loop, &tenure->beat, SECOND / 2, beat, tenure);
}

struct tenure *tenure_create(struct controller *controller)
{
	if (!controller->conf->backup_host)
		return NULL;
	struct tenure *tenure = NEW(struct tenure);

	tenure->controller = controller;
	loop_timer_start(controller->loop, &tenure->beat, 0, beat, tenure);
	return tenure;
}

void tenure_destroy(struct tenure *tenure)
{
	if (tenure)
		loop_timer_stop(tenure->controller->loop, &tenure->beat);
	free(tenure);
}
