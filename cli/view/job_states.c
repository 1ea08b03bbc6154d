/* The table of states, and reading lists of them. */
#include "cli/view/job_states.h"

#include <strings.h>

#include "base/text/nearest.h"
#include "cli/options/values.h"

/* No job is ever in the last, but scripts ask for Slurm's other states beside ours. */
enum { STATE_UNKNOWN = 30, STATE_FOREIGN };

static const struct job_state_names states[] = {
	[YH__JOB_STATE__JOB_PENDING] = {"PD", "PENDING"},
	[YH__JOB_STATE__JOB_RUNNING] = {"R", "RUNNING"},
	[YH__JOB_STATE__JOB_COMPLETED] = {"CD", "COMPLETED"},
	[YH__JOB_STATE__JOB_FAILED] = {"F", "FAILED"},
	[YH__JOB_STATE__JOB_CANCELLED] = {"CA", "CANCELLED"},
	[YH__JOB_STATE__JOB_TIMEOUT] = {"TO", "TIMEOUT"},
	[YH__JOB_STATE__JOB_NODE_FAIL] = {"NF", "NODE_FAIL"},
	[YH__JOB_STATE__JOB_OUT_OF_MEMORY] = {"OOM", "OUT_OF_MEMORY"},
	[YH__JOB_STATE__JOB_SUSPENDED] = {"S", "SUSPENDED"},
	[YH__JOB_STATE__JOB_DEADLINE] = {"DL", "DEADLINE"},
	[YH__JOB_STATE__JOB_REQUEUED] = {"RQ", "REQUEUED"},
	[YH__JOB_STATE__JOB_PREEMPTED] = {"PR", "PREEMPTED"},
	[YH__JOB_FLAG__JOB_COMPLETING] = {"CG", "COMPLETING"},
	[YH__JOB_FLAG__JOB_CONFIGURING] = {"CF", "CONFIGURING"},
	[STATE_UNKNOWN] = {"?", "UNKNOWN"}, /* from a later release's controller */
	[STATE_FOREIGN] = {"BF", "BOOT_FAIL"},
	{"RD", "RESV_DEL_HOLD"},
	{"RF", "REQUEUE_FED"},
	{"RH", "REQUEUE_HOLD"},
	{"RS", "RESIZING"},
	{"RV", "REVOKED"},
	{"SE", "SPECIAL_EXIT"},
	{"SI", "SIGNALING"},
	{"SO", "STAGE_OUT"},
	{"ST", "STOPPED"},
};

unsigned job_state_of(const Yh__JobList__Job *job)
{
	unsigned state = job->has_flag ? (unsigned)job->flag : (unsigned)job->state;

	return state < STATE_UNKNOWN && states[state].full ? state : STATE_UNKNOWN;
}

const struct job_state_names *job_state_names(const Yh__JobList__Job *job)
{
	return &states[job_state_of(job)];
}

const char *job_state_name(Yh__JobState state)
{
	return job_state_names(&(Yh__JobList__Job){.state = state})->full;
}

static int add_state(uint32_t *mask, const char *name, struct error *error)
{
	struct nearest nearest = {.typed = name};

	if (strcasecmp(name, "all") == 0) {
		*mask = UINT32_MAX;
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		if (!states[i].full)
			continue;
		if (!strcasecmp(name, states[i].compact) || !strcasecmp(name, states[i].full)) {
			*mask |= 1u << MIN(i, STATE_FOREIGN);
			return 0;
		}
		nearest_offer(&nearest, states[i].full);
	}
	return FAIL(error, EINVAL, "Invalid job state specified: %s; try %s", name,
		    nearest.best ?: "PD, R, S, CF, CG, CD, F, CA, TO, NF or all");
}

int job_states_parse(void *field, const char *value, struct error *error)
{
	AUTO_STRINGS struct strings names = {0};
	int result = option_add_list(&names, value, error);

	for (size_t i = 0; result == 0 && i < names.count; i++)
		result = add_state(field, names.items[i], error);
	return result;
}
