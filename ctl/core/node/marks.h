/* What keeps a node from jobs although it answers, with why, who said so and when. */
#pragma once

#include "base/util.h"

enum mark_kind {
	MARK_DOWN,    /* until it is resumed, or ReturnToService brings it back */
	MARK_DRAIN,   /* until it is resumed */
	MARK_AILMENT, /* it is drained until it registers without the ailment */
	MARK_NOTE,    /* only for the administrator to read */
	MARK_FAIL,    /* until it is resumed */
	MARK_REMARK,  /* an administrator's Reason, for a node that is in service */
	MARK_KINDS,
};

/* In force if it has a reason. */
struct mark {
	char *reason;
	char *user;    /* or NULL for the system */
	int64_t since; /* on the wall's clock */
};

struct core;
struct node;

/* Sets a mark, or with no reason lifts it. */
void mark_set(struct core *core, struct node *node, enum mark_kind kind, const char *reason,
	      const char *user);
bool marks_are_alike(const struct mark *a, const struct mark *b);
void marks_release(struct mark *marks);

/* The one to show of all that there is to say against a node. It borrows from the node. */
struct mark node_foremost_mark(const struct node *node);
