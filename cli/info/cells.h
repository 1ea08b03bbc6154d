/* The getters that yhinfo's columns and yhcontrol's records share. Rows are struct node_row. */
#pragma once

#include "cli/info/rows.h"

static inline const struct node_row *row_of(const void *row)
{
	return row;
}

static inline const Yh__NodeList__Partition *partition_of(const void *row)
{
	return row_of(row)->partition;
}

/* Never NULL: a row with no nodes, or a view with no detail, has empty ones. */
const Yh__NodeList__Group *group_of(const void *row);
const Yh__NodeList__Host *host_of(const void *row);
const Yh__Platform *platform_of(const void *row);

/* Each of these defines a getter, from an expression in `row`. */
#define DEFINE_GETTER(name, ...)                                    \
	static void name(const void *row UNUSED, struct cell *cell) \
	{                                                           \
		__VA_ARGS__;                                        \
	}
#define DEFINE_NUMBER(name, value) DEFINE_GETTER(name, cell_number(cell, value))
#define DEFINE_TEXT(name, value, absent) DEFINE_GETTER(name, cell_text_or(cell, value, absent))

cell_getter get_partition_name, get_priority_tier, get_sharing, get_job_factor, get_preempt_mode;
cell_getter get_cpu_limit, get_node_list, get_node_count;
cell_getter get_cpus, get_allocated_cpus, get_sockets, get_cores, get_threads;
cell_getter get_memory, get_allocated_memory, get_disk, get_weight;
cell_getter get_features, get_active_features, get_generics, get_used_generics, get_paths;
/* These need a detailed view. The last two give the range of a row's nodes: "0.02-1.50". */
cell_getter get_host_name, get_address, get_port, get_version, get_load, get_free_memory;
