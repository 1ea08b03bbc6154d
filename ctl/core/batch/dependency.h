/*
 * Dependencies. Each open condition hangs on the job or array that it is about, and is decided as
 * that changes. The decision is stored with the dependent, so it outlives the job that made it.
 */
#pragma once

#include "base/set/rangeset.h"
#include "ctl/core/core.h"

enum standing {
	STANDING_OPEN = YH__STORE__DEPENDENCY__STANDING__OPEN,
	STANDING_MET = YH__STORE__DEPENDENCY__STANDING__MET,
	STANDING_FAILED = YH__STORE__DEPENDENCY__STANDING__FAILED,
};

struct condition {
	struct job *job; /* the dependent */
	Yh__Store__Dependency__Kind kind;
	enum standing standing;
	uint32_t target;
	bool on_array;
	uint32_t delay;		   /* seconds */
	int64_t met_from;	   /* by the wall clock */
	struct rangeset good, bad; /* the target's tasks that have concluded, for aftercorr */
	struct list *list;	   /* the target's dependents, while it is open */
	struct list_item item;
};

struct dependency {
	bool needs_all;
	bool has_failed; /* and that has been reported */
	uint32_t count;
	struct condition conditions[];
};

/* dependency_text.c */

/* NULL for an empty text. It may set apart the tasks of arrays that the text names. */
int dependency_parse(struct core *core, const char *text, struct dependency **parsed,
		     struct error *error);
/* What is not yet met, as "afterok:7(unfulfilled)", for the caller to free; or NULL. */
char *dependency_format(const struct job *job);

/* dependency.c */

struct dependency *dependency_create(bool needs_all, uint32_t count);
void dependency_destroy(struct dependency *dependency);
DEFINE_AUTO(dependency)
/* Puts job->dependency, which may be NULL, into force. */
void dependency_attach(struct core *core, struct job *job);
void dependency_copy(struct job *to, const struct job *from);

/* Decides what can be of those that depend on a job which has started or concluded. */
void dependents_review(struct core *core, struct job *target);
void dependents_move(struct job *from, struct job *to);

/* Whether singleton is a condition that must be met. Accepts NULL. */
bool dependency_needs_solitude(const struct dependency *dependency);
enum standing dependency_standing(const struct job *job, int64_t now);
/* When a delay next runs out, or NEVER. */
int64_t dependency_next_change(const struct job *job, int64_t now);
/* Whether aftercorr is decided for some of its tasks but not all, and if so for which. */
bool dependency_find_decided(struct job *job, struct rangeset *tasks);

/* circle.c */

/* Whether a job whose dependency is in force waits, by way of others, for itself. */
bool dependency_is_circular(const struct core *core, const struct job *job);

/* dependency_record.c */

/* For message_free. */
Yh__Store__Dependency *dependency_describe(const struct dependency *dependency);
/* NULL if it is damaged. */
struct dependency *dependency_restore(const Yh__Store__Dependency *stored);
