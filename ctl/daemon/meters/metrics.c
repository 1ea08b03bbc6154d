/* Counts jobs and nodes, and writes them out with the meters. No label has text of a user's. */
#include "ctl/daemon/meters/metrics.h"

#include <inttypes.h>

#include "ctl/core/batch/array.h"
#include "ctl/core/choice/sieve.h"
#include "ctl/core/node/node.h"
#include "ctl/daemon/meters/meters.h"

enum node_kind {
	NODE_IDLE,
	NODE_MIXED,
	NODE_ALLOCATED,
	NODE_DRAINED,
	NODE_ASLEEP,
	NODE_DOWN,
	NODE_UNKNOWN,
	NODE_KINDS
};

static const char *const node_kinds[NODE_KINDS] = {"idle",	   "mixed", "allocated", "drained",
						   "powered_down", "down",  "unknown"};

static void declare(struct buffer *text, const char *name, const char *type, const char *help)
{
	buffer_printf(text, "# HELP yhrm_%s %s\n# TYPE yhrm_%s %s\n", name, help, name, type);
}

static void put(struct buffer *text, const char *name, const char *label, const char *value,
		uint64_t number)
{
	buffer_printf(text, "yhrm_%s{%s=\"%s\"} %" PRIu64 "\n", name, label, value, number);
}

static void put_gauge(struct buffer *text, const char *name, const char *help, uint64_t number)
{
	declare(text, name, "gauge", help);
	buffer_printf(text, "yhrm_%s %" PRIu64 "\n", name, number);
}

static enum node_kind kind_of(const struct node *node)
{
	if (node_down_reason(node))
		return NODE_DOWN;
	if (node->running.users)
		return node->running.cpus < node->conf->cpus ? NODE_MIXED : NODE_ALLOCATED;
	if (node_is_drained(node))
		return NODE_DRAINED;
	return node_is_powered_down(node) ? NODE_ASLEEP : node->known ? NODE_IDLE : NODE_UNKNOWN;
}

static void write_nodes(const struct core *core, struct buffer *text)
{
	uint64_t kinds[NODE_KINDS] = {0}, cpus = 0, used_cpus = 0, memory = 0, used_memory = 0,
		 silent = 0;

	for (const struct node *node = core->nodes; node < core->nodes + core->conf->node_count;
	     node++) {
		kinds[kind_of(node)]++;
		silent += node->silent;
		cpus += node->conf->cpus;
		used_cpus += MIN(node->running.cpus, node->conf->cpus);
		memory += node->conf->memory;
		used_memory += MIN(node->running.memory, node->conf->memory);
	}
	declare(text, "nodes", "gauge", "Nodes by state.");
	for (size_t i = 0; i < NODE_KINDS; i++)
		put(text, "nodes", "state", node_kinds[i], kinds[i]);
	put_gauge(text, "nodes_not_responding", "Nodes that do not answer.", silent);
	put_gauge(text, "cpus", "CPUs of all nodes.", cpus);
	put_gauge(text, "cpus_allocated", "CPUs that jobs have.", used_cpus);
	put_gauge(text, "memory_bytes", "Memory of all nodes.", memory * MIB);
	put_gauge(text, "memory_allocated_bytes", "Memory that jobs have.", used_memory * MIB);
}

static void write_jobs(const struct core *core, const Yh__Diagnosis__Jobs *events,
		       struct buffer *text)
{
	static const char *const names[] = {
		[YH__JOB_STATE__JOB_PENDING] = "pending",
		[YH__JOB_STATE__JOB_RUNNING] = "running",
		[YH__JOB_STATE__JOB_SUSPENDED] = "suspended",
		[YH__JOB_FLAG__JOB_COMPLETING] = "completing",
		[YH__JOB_FLAG__JOB_CONFIGURING] = "configuring",
	};
	uint64_t counts[ARRAY_SIZE(names)] = {0};

	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (!job->superseded && !job->concluded)
			counts[job_shown_state(core, job)] += job_size(job);
	declare(text, "jobs", "gauge",
		"Jobs that have not ended, by state. Each task of an array counts.");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i])
			put(text, "jobs", "state", names[i], counts[i]);
	declare(text, "job_events_total", "counter", "What has happened to jobs.");
	put(text, "job_events_total", "event", "submitted", events->submitted);
	put(text, "job_events_total", "event", "started", events->started);
	put(text, "job_events_total", "event", "completed", events->completed);
	put(text, "job_events_total", "event", "cancelled", events->cancelled);
	put(text, "job_events_total", "event", "failed", events->failed);
	put(text, "job_events_total", "event", "requeued", events->requeued);
}

static void write_requests(const struct meters *meters, bool only_refused, struct buffer *text)
{
	const char *name = only_refused ? "requests_refused_total" : "requests_total";

	declare(text, name, "counter",
		only_refused ? "Requests that were refused at once."
			     : "Requests to the controller.");
	for (unsigned type = 0; type < METERED_TYPES; type++) {
		const struct request_meter *meter = &meters->types[type];
		const ProtobufCFieldDescriptor *field =
			protobuf_c_message_descriptor_get_field(&yh__request__descriptor, type);

		if (field && meter->count)
			put(text, name, "type", field->name,
			    only_refused ? meter->refused : meter->count);
	}
}

static void write_times(const struct histogram *times, const char *name, const char *help,
			struct buffer *text)
{
	static const unsigned percents[] = {50, 99};

	declare(text, name, "summary", help);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		buffer_printf(text, "yhrm_%s{quantile=\"%g\"} %.6f\n", name, percents[i] / 100.0,
			      (double)histogram_percentile(times, percents[i]) / SECOND);
	buffer_printf(text, "yhrm_%s_sum %.6f\nyhrm_%s_count %" PRIu64 "\n", name,
		      (double)times->total / SECOND, name, times->count);
}

void metrics_write(const struct controller *controller, struct buffer *text)
{
	const struct meters *meters = controller->meters;

	put_gauge(text, "start_time_seconds", "When this controller took charge.",
		  controller->started / SECOND);
	put_gauge(text, "store_failing", "1 while the state cannot be saved.",
		  controller->store_trouble != NULL);
	write_nodes(controller->core, text);
	write_jobs(controller->core, &meters->jobs, text);
	write_requests(meters, false, text);
	write_requests(meters, true, text);
	write_times(&meters->turns, "loop_turn_seconds", "Turns of the event loop.", text);
	write_times(&meters->passes, "scheduler_pass_seconds", "Slices of scheduling.", text);
	write_times(&meters->commit_times, "commit_seconds", "Writes of the state to disk.", text);
}
