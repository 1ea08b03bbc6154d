/* What follows from a node's account of itself (manual, §2.2.4). */
#include "conf/digest.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

/* NULL if it has all that it should. */
static char *describe_lack(const struct core *core, const struct conf_node *conf,
			   const Yh__Register__Found *found)
{
	uint32_t threads = conf->sockets * conf->cores_per_socket * conf->threads_per_core;
	bool has_layout = conf->cores_per_socket * conf->threads_per_core > 1;
	const struct {
		const char *name, *unit;
		uint32_t found, configured, excuse;
	} resources[] = {
		{"socket*core*thread count", "", found->cpus, has_layout ? threads : 0, TRUST_CPUS},
		{"CPUs", "", found->cpus, conf->cpus, TRUST_CPUS},
		{"RealMemory", " MB", found->memory, conf->memory, TRUST_STORAGE},
		{"TmpDisk", " MB", found->temporary_disk, conf->temporary_disk, TRUST_STORAGE},
	};

	for (size_t i = 0; i < ARRAY_SIZE(resources); i++)
		if (resources[i].found < resources[i].configured &&
		    !(core->conf->life.trust & resources[i].excuse))
			return xasprintf("Low %s: %u%s found, %u configured", resources[i].name,
					 resources[i].found, resources[i].unit,
					 resources[i].configured);
	return NULL;
}

static void check_ailments(struct core *core, struct node *node, const Yh__Register *report)
{
	AUTO_FREE char *lack =
		report->found ? describe_lack(core, node->conf, report->found) : NULL;
	const char *spool = report->spool_is_full ? "SlurmdSpoolDir is full" : NULL;

	node->stuck = report->unkillable;
	mark_set(core, node, MARK_AILMENT, report->unkillable ?: lack ?: spool, NULL);
}

static void compare_settings(struct core *core, struct node *node, const Yh__Register *report)
{
	AUTO_FREE char *keys =
		conf_name_differences(core->conf, report->settings, report->n_settings);
	AUTO_FREE char *note =
		keys ? xasprintf("slurm.conf differs from the controller's in %s", keys) : NULL;

	mark_set(core, node, MARK_NOTE, note, NULL);
}

/* The node's own memory of its last boot outlasts the controller, and ours a spool in RAM. */
static void check_boot(struct core *core, struct node *node, const Yh__Register *report)
{
	static const char reason[] = "Node silently failed and came back";
	bool was_known = node->boot_id;
	bool differs = text_replace(&node->boot_id, report->boot_id);
	bool was_asleep = node_is_wakeable(node) && node->slumber.deadline;
	bool was_out_of_service = node_down_reason(node) || node_is_drained(node);

	if ((!report->rebooted && !(was_known && differs)) || was_asleep)
		return;
	node_fail_jobs(core, node, reason);
	if (!was_out_of_service)
		node_take_down(core, node, reason, NULL);
}

/* Once the job has ended, its release brings the same news. */
static void check_fault(struct core *core, struct node *node, const Yh__Register__Fault *fault)
{
	const struct job *job = fault ? core_find_job(core, fault->job) : NULL;

	if (job && job->run == fault->run && !state_has_ended(job->state))
		node_take_down(core, node, fault->reason, NULL);
}

void node_examine(struct core *core, struct node *node, const Yh__Register *report)
{
	check_boot(core, node, report);
	if (report->is_first && core->conf->life.return_to_service == RETURN_ALWAYS)
		mark_set(core, node, MARK_DOWN, NULL, NULL);
	check_ailments(core, node, report);
	compare_settings(core, node, report);
	check_fault(core, node, report->fault);
}
