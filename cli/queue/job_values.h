/* The getters that a job's columns and its record share. Their rows are struct job_row. */
#pragma once

#include "cli/table/column.h"
#include "cli/view/jobs.h"

static inline const Yh__JobList__Job *job_of(const void *row)
{
	return ((const struct job_row *)row)->job;
}

/* A part that the controller has not sent reads as if all its fields were absent. */
#define PART_OF(row, part, Type, INIT)          \
	(job_of(row)->part ?: ({                \
		static const Type none_ = INIT; \
		&none_;                         \
	}))
#define FIGURES_OF(row) PART_OF(row, figures, Yh__JobList__Figures, YH__JOB_LIST__FIGURES__INIT)
#define ORIGIN_OF(row) PART_OF(row, origin, Yh__JobList__Origin, YH__JOB_LIST__ORIGIN__INIT)
#define DEMAND_OF(row) PART_OF(row, demand, Yh__Demand, YH__DEMAND__INIT)
#define TERMS_OF(row) PART_OF(row, terms, Yh__Terms, YH__TERMS__INIT)
#define BATCH_OF(row) PART_OF(row, batch, Yh__Batch, YH__BATCH__INIT)

/* Defines a getter that is one call: GETTER(job_get_id, cell_number, job_of(row)->id). */
#define GETTER(name, fill, ...)                              \
	void name(const void *row UNUSED, struct cell *cell) \
	{                                                    \
		fill(cell, __VA_ARGS__);                     \
	}
#define LOCAL_GETTER(...) static GETTER(__VA_ARGS__)
/* Defines NAME as `getter`, but with another word for what is absent. */
#define OR_ELSE(name, getter, word)                          \
	static void name(const void *row, struct cell *cell) \
	{                                                    \
		getter(row, cell);                           \
		if (cell->kind == CELL_ABSENT) {             \
			buffer_clear(&cell->text);           \
			cell_absent(cell, word);             \
		}                                            \
	}

/* job_status.c: who it is, and how it fares. */
cell_getter job_get_id, job_get_label, job_get_array, job_get_tasks, job_get_all_tasks;
cell_getter job_get_throttle, job_get_name, job_get_partition, job_get_cluster;
cell_getter job_get_user, job_get_uid, job_get_group, job_get_gid, job_get_host, job_get_session;
cell_getter job_get_state, job_get_compact_state, job_get_reason, job_get_why;
cell_getter job_get_nodes, job_get_nodes_or_reason, job_get_first_node;
cell_getter job_get_priority, job_get_fractional_priority, job_get_exit_code, job_get_restarts;
cell_getter job_get_time_limit, job_get_time_used, job_get_time_left, job_get_time_pending;
cell_getter job_get_preempted, job_get_planned_nodes;
cell_getter job_get_submitted, job_get_eligible, job_get_started, job_get_end, job_get_deadline;
cell_getter job_get_whole, job_get_offset, job_get_least_time, job_get_nothing;

/* job_request.c: what it has asked for. */
cell_getter job_get_account, job_get_qos, job_get_wckey, job_get_comment, job_get_reservation;
cell_getter job_get_licenses, job_get_dependency, job_get_nice, job_get_requeue, job_get_is_batch;
cell_getter job_get_mail_user, job_get_mail_types;
cell_getter job_get_command, job_get_directory, job_get_input, job_get_output, job_get_errors;
cell_getter job_get_node_count, job_get_max_nodes, job_get_cpu_count, job_get_task_count;
cell_getter job_get_cpus_per_task, job_get_tasks_per_node, job_get_tasks_per_socket;
cell_getter job_get_tasks_per_core, job_get_sockets, job_get_cores, job_get_threads, job_get_shape;
cell_getter job_get_min_cpus, job_get_disk, job_get_features, job_get_contiguous, job_get_sharing;
cell_getter job_get_included, job_get_excluded, job_get_switches, job_get_switch_wait;

/* job_resources.c: its memory and generic resources. */
cell_getter job_get_memory, job_get_node_memory, job_get_cpu_memory;
cell_getter job_get_totals, job_get_per_node, job_get_per_job, job_get_per_task;
/* Megabytes, in the largest unit that is exact unless the row forbids that. */
void cell_megabytes(struct cell *cell, const struct job_row *row, uint64_t amount);
