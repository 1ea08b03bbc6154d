/*
 * One function for each request, whose caller has the role that it requires. On success it has
 * answered the call, or seen to it that something will. On failure the dispatcher answers.
 */
#pragma once

#include "ctl/daemon/call.h"

typedef int request_handler(struct call *call, const Yh__Request *request, struct error *error);

/* jobs.c */
request_handler handle_allocate, handle_create_step, handle_finish, handle_cancel;
/* trees.c */
request_handler handle_attach, handle_broadcast;
/* scripts.c */
request_handler handle_report_script;
/* ../batch/fetch.c */
request_handler handle_fetch_script;
/* manage.c */
request_handler handle_manage_jobs, handle_still_here;
/* signal.c */
request_handler handle_signal;
/* stat.c */
request_handler handle_stat;
/* accounting.c */
request_handler handle_accounting;
/* ../checkpoint/requests.c */
request_handler handle_checkpoint, handle_restart;
/* triggers.c */
request_handler handle_set_trigger, handle_clear_triggers, handle_list_triggers;
/* nodes.c */
request_handler handle_register, handle_locate;
/* ../admin/edits.c, logs.c, stop.c and backup.c */
request_handler handle_update_nodes, handle_edit_partition, handle_edit_reservation;
request_handler handle_set_log_levels, handle_stop, handle_takeover, handle_back_up;
/* ../admin/file_system.c */
request_handler handle_file_system;
/* tuning.c */
request_handler handle_reconfigure, handle_time_fanout;
/* plan_tree.c */
request_handler handle_plan_tree;
/* ../views/list_jobs.c */
request_handler handle_list_jobs;
/* ../views/explain.c */
request_handler handle_explain;
/* ../views/inspect.c */
request_handler handle_inspect;
/* ../views/waiters.c */
request_handler handle_await_jobs;
/* ../views/list_steps.c */
request_handler handle_list_steps;
/* list_nodes.c */
request_handler handle_list_nodes;
/* list_settings.c */
request_handler handle_list_settings, handle_fetch_conf;
/* ../meters/diagnose.c */
request_handler handle_diagnose, handle_reset_diagnosis;
