/* yhd's accounting: what each step has used, sampled when asked and a last time at its end. */
#pragma once

#include "fanout/tree.h"
#include "node/daemon/steps/slot.h"
#include "node/daemon/usage/finals.h"

struct node;
struct meter;

/* Takes eBPF if it can, unless YH_USAGE is "proc". The spool is the working directory. */
struct meter *meter_create(struct node *node, bool has_cgroups);
void meter_destroy(struct meter *meter);
/* "ebpf" or "proc". */
const char *meter_source(const struct meter *meter);

/* Fills in a supervisor's part, which lasts until the next call. */
void meter_brief(struct meter *meter, uint32_t slot, Yh__Parcel__Setup *setup);
/* Does for a new slot what would otherwise delay its launch. */
void meter_prepare(struct meter *meter, struct slot *slot);
/* The slot has been given its step, and no task has started yet. */
void meter_start(struct meter *meter, struct slot *slot);
/* Something has changed about a slot. */
void meter_review(struct meter *meter, struct slot *slot);
/* Takes a slot's final figures, unless that has been done. Its cgroup must still be there. */
void meter_finish(struct meter *meter, struct slot *slot);

/* These add a Finding to an order's tree for each step that `scope` covers. */
void meter_report_sample(struct meter *meter, const Yh__LedgerEntry *scope, bool with_pids,
			 struct tree *tree);
void meter_report_final(struct meter *meter, const Yh__LedgerEntry *scope, struct tree *tree);
/* The same figures, for a report that stands in for a release. */
void meter_show_final(struct meter *meter, const Yh__LedgerEntry *scope, usage_sink *sink,
		      void *owner);
/* On every order: by these the controller shows that it has the final figures that it asked for. */
void meter_hear_controller(struct meter *meter);
