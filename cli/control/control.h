/* What yhcontrol does. verbs.c has the table that leads from words to these actions. */
#pragma once

#include "base/error.h"

struct control_settings {
	bool one_line, json, all, details, quiet;
};

/* Gets the one word that may follow its keyword, or NULL. */
typedef int control_action(const struct control_settings *settings, const char *argument,
			   struct error *error);
/*
 * Gets all the words that follow, and then NULL. Under update, create and delete, the first is the
 * one that names the entity, with its key spelt as in the table: "job 7" comes as "JobId=7".
 */
typedef int control_words_action(const struct control_settings *settings, char **words,
				 struct error *error);

/* Fails, and says "KIND NAME not found" on stdout, where scripts look for that. */
int control_fail_not_found(const struct control_settings *settings, const char *kind,
			   const char *name, struct error *error);

/* Jobs and steps */
control_action control_show_jobs, control_show_steps, control_completing, control_wait_job;
control_words_action control_update_jobs, control_hold, control_hold_for_user, control_release;
control_words_action control_requeue, control_requeue_and_hold, control_suspend, control_resume;
control_words_action control_notify, control_checkpoint, control_write;

/* Nodes and partitions */
control_action control_show_nodes, control_show_partitions;
control_action control_show_config, control_show_aliases, control_show_daemons;

/* Changing those */
control_words_action control_update_nodes;
control_words_action control_create_partition, control_update_partition, control_delete_partition;

/* Scheduling */
control_action control_show_reservations, control_show_licenses, control_show_topology;
control_words_action control_create_reservation, control_update_reservation;
control_words_action control_delete_reservation;
/* As a table. */
int control_list_reservations(bool with_header, struct error *error);

/* The daemons */
control_action control_ping, control_reconfigure;
control_action control_set_debug, control_set_sched_log, control_shut_down, control_abort;
control_action control_take_over, control_back_up;
control_words_action control_update_debug;

/* These need no configuration. */
control_action control_show_hostnames, control_show_hostlist, control_show_sorted;
control_action control_version;
