/* Triggers (manual, chapter 8). One record holds them all, and each firing leaves as an errand. */
#pragma once

#include "base/set/hostlist.h"
#include "ctl/core/core.h"

#define ON(event) YH__TRIGGER__EVENT__##event

struct trigger {
	struct list_item item;
	Yh__Trigger *facts;
	struct hostlist *nodes; /* sorted; or NULL */
	int64_t swept;		/* nodes whose idle time ran out by then have been told of */
	int64_t armed;		/* no node's idleness counts from before this */
};

struct triggers {
	struct list all;
	uint32_t count, latest_id;
	bool have_news; /* of nodes, or of the time */
	struct record record;
	struct alarm alarm;
};

/* trigger.c */
struct triggers *triggers_create(void);
void triggers_destroy(struct triggers *triggers);
int trigger_add(struct core *core, const Yh__Trigger *facts);
void trigger_remove(struct core *core, struct trigger *trigger);
void triggers_save(const struct core *core, record_sink *sink, void *owner);
int triggers_restore(struct core *core, const Yh__TriggerList *stored, bool keep);
/* It borrows the triggers. The caller frees `each`. */
Yh__TriggerList triggers_list(const struct core *core);

/* set.c */
/* The program is to run as `uid`. A request that comes again with its token does nothing. */
int core_set_trigger(struct core *core, const Yh__Trigger *request, uint32_t uid,
		     const uint8_t *token, struct error *error);
int core_clear_triggers(struct core *core, const Yh__ClearTriggers *request, uint32_t uid,
			bool is_administrator, struct error *error);

/* fire.c */
/* After each turn's events. */
void triggers_watch(struct core *core);
/* Notes how the nodes stand, with no trigger fired for it. */
void triggers_take_stock(struct core *core);
void triggers_note_idle(struct core *core, const struct node *node);
void triggers_note_reconfiguration(struct core *core);
