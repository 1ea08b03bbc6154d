/* Ties the probes, the rolls and the final figures to the node's slots. */
#include "node/daemon/usage/meter.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "node/daemon/state.h"
#include "node/daemon/usage/subtotal.h"
#include "node/usage/proc.h"
#include "node/usage/sample.h"

struct meter {
	struct node *node;
	struct probes *probes; /* or NULL */
	struct finals *finals;
	char *next_roll;
	struct loop_timer sampling;
};

static struct probes *open_probes(bool has_cgroups)
{
	AUTO_FREE char *loader = file_beside_program("yhebpf");
	const char *choice = getenv("YH_USAGE");
	struct probes *probes = NULL;
	struct error cause = {"eBPF goes by cgroups"};

	if (choice && strcmp(choice, "proc") == 0)
		return NULL;
	if (!has_cgroups || probes_open(loader, &probes, &cause) < 0)
		log_warning("taking steps' usage from /proc: %s", cause.text);
	return probes;
}

struct meter *meter_create(struct node *node, bool has_cgroups)
{
	struct meter *meter = NEW(struct meter);

	meter->node = node;
	meter->probes = open_probes(has_cgroups);
	meter->finals = finals_open("usage", node->ledger);
	return meter;
}

void meter_destroy(struct meter *meter)
{
	if (!meter)
		return;
	loop_timer_stop(meter->node->loop, &meter->sampling);
	probes_destroy(meter->probes);
	finals_destroy(meter->finals);
	free(meter->next_roll);
	free(meter);
}

const char *meter_source(const struct meter *meter)
{
	return meter->probes ? "ebpf" : "proc";
}

void meter_brief(struct meter *meter, uint32_t slot, Yh__Parcel__Setup *setup)
{
	AUTO_FREE char *roll = berth_roll(slot);

	free(meter->next_roll);
	setup->roll = meter->next_roll = xasprintf("%s/%s", meter->node->spool, roll);
	if (meter->probes) {
		setup->probe_links = meter->probes->link_ids;
		setup->n_probe_links = PROBE_LINKS;
	}
}

/* 0, which no cgroup has, if there are no probes to need it. */
static uint64_t find_cgroup_id(const struct meter *meter, struct slot *slot)
{
	if (slot->tasks_id || !meter->probes || !slot->cgroup)
		return slot->tasks_id;
	AUTO_FREE char *tasks = xasprintf("%s/tasks", slot->cgroup);
	struct stat status;

	slot->tasks_id = stat(tasks, &status) < 0 ? 0 : status.st_ino;
	return slot->tasks_id;
}

void meter_prepare(struct meter *meter, struct slot *slot)
{
	find_cgroup_id(meter, slot);
}

void meter_start(struct meter *meter, struct slot *slot)
{
	uint64_t cgroup = find_cgroup_id(meter, slot);
	int result = cgroup ? probes_watch(meter->probes, cgroup) : 0;

	if (result < 0)
		log_warning("taking the usage of step %u.%u from /proc: %s", slot->step.job,
			    slot->step.step, strerror(-result));
}

static Yh__Usage *sample(const struct meter *meter, const struct slot *slot, uint64_t cgroup_id)
{
	AUTO_FREE char *roll = berth_roll(slot->number);

	return sample_take(&(struct sample_subject){
		.step = slot->step.step,
		.roll = roll,
		.supervisor = slot->pid,
		.cgroup = slot->cgroup,
		.memory_group = slot->memory_group
					?: slot->context->controllers ? slot->cgroup
								      : NULL,
		.probes = meter->probes,
		.cgroup_id = cgroup_id,
	});
}

static bool is_running(const struct slot *slot)
{
	return slot->step.has_step && !slot->is_metered;
}

void meter_finish(struct meter *meter, struct slot *slot)
{
	if (slot->is_metered)
		return;
	AUTO_FREE char *roll = berth_roll(slot->number);
	uint64_t cgroup = find_cgroup_id(meter, slot);
	AUTO_MESSAGE Yh__Usage *usage = is_running(slot) ? sample(meter, slot, cgroup) : NULL;

	if (usage) {
		usage->running_tasks = 0; /* any that a dead supervisor has left are being killed */
		finals_add(meter->finals, &slot->step, usage);
	}
	if (cgroup)
		probes_forget(meter->probes, cgroup);
	roll_wipe(roll);
	slot->is_metered = true;
}

static void sample_peaks(void *owner);

/* Only steps that have settled are sampled, so neither an idle node nor a short step sets this. */
static void plan_sampling(struct meter *meter)
{
	const struct node *node = meter->node;

	if (node->settings.sampling_period && !loop_timer_is_active(&meter->sampling))
		loop_timer_start(node->loop, &meter->sampling, node->settings.sampling_period,
				 sample_peaks, meter);
}

static void sample_peaks(void *owner)
{
	struct meter *meter = owner;

	LIST_FOR_EACH(struct slot, slot, &meter->node->slots, item) {
		if (!is_running(slot))
			continue;
		message_free(sample(meter, slot, find_cgroup_id(meter, slot)));
		plan_sampling(meter);
	}
}

void meter_review(struct meter *meter, struct slot *slot)
{
	if (slot->clear)
		meter_finish(meter, slot);
	else if (slot->settled)
		plan_sampling(meter);
}

static void report(void *tree, const Yh__Usage *usage)
{
	subtotal_contribute(tree, usage, NULL);
}

void meter_report_sample(struct meter *meter, const Yh__LedgerEntry *scope, bool with_pids,
			 struct tree *tree)
{
	LIST_FOR_EACH(struct slot, slot, &meter->node->slots, item) {
		if (!is_running(slot) || !ledger_scope_covers(scope, &slot->step))
			continue;
		AUTO_MESSAGE Yh__Usage *usage = sample(meter, slot, find_cgroup_id(meter, slot));

		if (usage && with_pids && slot->pid)
			usage->pids = proc_list(slot->pid, &usage->n_pids);
		if (usage)
			report(tree, usage);
	}
	finals_show(meter->finals, scope, false, report, tree);
}

void meter_show_final(struct meter *meter, const Yh__LedgerEntry *scope, usage_sink *sink,
		      void *owner)
{
	finals_show(meter->finals, scope, true, sink, owner);
}

void meter_report_final(struct meter *meter, const Yh__LedgerEntry *scope, struct tree *tree)
{
	meter_show_final(meter, scope, report, tree);
}

void meter_hear_controller(struct meter *meter)
{
	finals_age(meter->finals, gate_issuer(&meter->node->gate), loop_now(meter->node->loop));
}
