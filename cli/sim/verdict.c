/* Sums up a replay. */
#include <stdio.h>

#include "base/text/duration.h"
#include "cli/sim/sim.h"
#include "cli/table/json.h"

/* So that the shortest jobs do not outweigh all others. */
enum { SLOWDOWN_BOUND = 10 };

struct verdict verdict_reach(const struct workload *workload, const struct conf *conf)
{
	struct verdict verdict = {.from = workload->jobs->submitted};
	double used = 0;

	for (uint32_t i = 0; i < conf->node_count; i++)
		verdict.cpus += conf->nodes[i].down ? 0 : conf->nodes[i].cpus;
	for (const struct sim_job *job = workload->jobs; job < workload->jobs + workload->count;
	     job++) {
		double wait = (double)sim_job_wait(job);

		verdict.refused += job->fate == SIM_REFUSED;
		verdict.unstarted += job->fate == SIM_UNSTARTED;
		verdict.preempted += job->fate == SIM_PREEMPTED;
		if (job->fate < SIM_RAN)
			continue;
		verdict.jobs++;
		verdict.until = MAX(verdict.until, job->ended);
		verdict.mean_wait += wait;
		verdict.max_wait = MAX(verdict.max_wait, wait);
		verdict.mean_bounded_slowdown +=
			MAX((wait + job->ran) / MAX(job->ran, SLOWDOWN_BOUND), 1);
		used += (double)job->cpus_had * job->ran;
	}
	verdict.until = MAX(verdict.until, verdict.from + 1);
	verdict.utilization =
		used / (MAX(verdict.cpus, 1) * (double)(verdict.until - verdict.from));
	verdict.mean_wait /= (double)MAX(verdict.jobs, 1);
	verdict.mean_bounded_slowdown /= (double)MAX(verdict.jobs, 1);
	return verdict;
}

static void print_json(const struct verdict *verdict, const char *policy,
		       const struct strings *lines)
{
	json_t *settings = json_array();

	for (size_t i = 0; i < lines->count; i++)
		json_array_append_new(settings, json_from_text(lines->items[i]));
	json_print(json_pack(
		"{ss so sI sI sI sI sf sf sI sf}", "policy", policy, "settings", settings, "jobs",
		(json_int_t)verdict->jobs, "refused", (json_int_t)verdict->refused, "never_started",
		(json_int_t)verdict->unstarted, "preempted", (json_int_t)verdict->preempted,
		"utilization", verdict->utilization, "mean_wait", verdict->mean_wait, "max_wait",
		(json_int_t)verdict->max_wait, "mean_bounded_slowdown",
		verdict->mean_bounded_slowdown));
}

static void print_wait(const char *label, double seconds)
{
	char text[DURATION_TEXT_SIZE];

	printf("%-23s%s (%.0f s)\n", label,
	       duration_format((uint32_t)MIN(seconds + 0.5, UINT32_MAX - 1), text), seconds);
}

void verdict_print(const struct verdict *verdict, const char *policy, const struct strings *lines,
		   bool as_json)
{
	if (as_json) {
		print_json(verdict, policy, lines);
		return;
	}
	printf("Policy %s%s\n", policy, lines->count ? ", as lines of slurm.conf:" : "");
	for (size_t i = 0; i < lines->count; i++)
		printf("  %s\n", lines->items[i]);
	printf("\n%-23s%zu\n", "Jobs", verdict->jobs);
	if (verdict->preempted)
		printf("%-23s%zu\n", "Ended by preemption", verdict->preempted);
	printf("%-23s%.1f%%\n", "Utilization", 100 * verdict->utilization);
	print_wait("Mean wait", verdict->mean_wait);
	print_wait("Longest wait", verdict->max_wait);
	printf("%-23s%.2f\n", "Mean bounded slowdown", verdict->mean_bounded_slowdown);
}
