/* Changes to a registry that can be taken back, and the report of them. */
#pragma once

#include "base/buffer.h"
#include "ctl/acct/registry/choice.h"

/* Set the first two members and zero the rest. */
struct draft {
	struct registry *registry;
	struct viewer author;
	struct registry before; /* each entity that has changed, as it was */
	struct registry added;	/* the keys of those that are new */
	struct buffer report;
};

/* Takes back what is not kept. */
void draft_release(struct draft *draft);
#define AUTO_DRAFT __attribute__((cleanup(draft_release)))
void draft_keep(struct draft *draft);

/* Takes an entity that message_free can free. Returns whether that has changed anything. */
bool draft_put(struct draft *draft, Yh__Entity *entity);
void draft_delete(struct draft *draft, const Yh__Entity *entity);
/* Sets one attribute of an entity that exists. */
void draft_set_text(struct draft *draft, const Yh__Entity *entity, const char *name,
		    const char *value);

/* Visits each entity that it has changed, as that is now: if it is gone, with is_deleted. */
int draft_visit(const struct draft *draft, int (*visit)(void *owner, const Yh__Entity *entity),
		void *owner);

/* Adds a heading and a line for each entity, unless there are none. */
void draft_report(struct draft *draft, const char *heading, const struct entities *entities);

/* amend.c */

int draft_amend(struct draft *draft, const Yh__Amend *request, struct error *error);
/* Adds a cluster if it is missing, and notes where its controller is. */
int draft_enrol(struct draft *draft, const char *cluster, const char *host, uint32_t port,
		struct error *error);
