/* The fields of a job that can be updated (manual, §6.4), and the draft that they are written to.
 */
#pragma once

#include "ctl/core/manage/actions.h"

/* A job as it would be. Nothing of the job changes until all of this has been accepted. */
struct draft {
	const struct deed *deed;
	Yh__Allocate *request; /* a copy, which has Terms */
	Yh__Store__Hold hold;
	uint32_t time_limit, throttle;
	const char *dependency; /* or NULL to keep the job's */
	bool needs_admission;	/* it asks for something else of the cluster */
	bool is_moved;		/* to another partition */
	bool is_resized;	/* it names its nodes or their number */
};

int fields_check_keys(const Yh__ManageJobs *request, struct error *error);
/* As action_check_state. */
int fields_check_state(const struct deed *deed, struct error *error);
int fields_apply(struct draft *draft, struct error *error);

/* values.c */

/* A setting on its way into a draft. */
struct change {
	struct draft *draft;
	const Yh__ManageJobs__Setting *setting;
	const char *value;
	void *field;		 /* for the kinds of value that several fields have */
	protobuf_c_boolean *has; /* beside it, if it is a number or a flag */
};

typedef int change_setter(const struct change *change, struct error *error);

change_setter change_text, change_count, change_megabytes, change_flag, change_moment;
change_setter change_name, change_partition, change_directory, change_dependency, change_nodes;
change_setter change_node_list, change_memory, change_sharing, change_throttle, change_mail_types;
change_setter change_time_limit, change_end_time, change_nice, change_priority, change_cpus;

/* shrink.c: for a started job whose draft is resized. */

/* Marks the nodes to give up. The job keeps those that the draft names, or else its first. */
int shrink_find_spare(const struct draft *draft, struct bitmap *spare, struct error *error);
/* Puts back the size that it first asked for, for the case that it is requeued. */
void shrink_forget_size(struct draft *draft);
