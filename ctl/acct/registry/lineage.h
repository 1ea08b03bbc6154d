/* What follows from the tree of accounts: what an association inherits, and who may see or do what.
 */
#pragma once

#include "base/text/strings.h"
#include "ctl/acct/registry/attributes.h"

/* An account may not be put below more than so many. Those that move with it are not counted. */
enum { LIMIT_ACCOUNT_DEPTH = 64 };

/* NULL for a cluster's root. */
const Yh__Entity *association_parent(const struct registry *registry,
				     const Yh__Entity *association);
/* Whether it is that account's own, or anywhere below that. */
bool association_is_within(const struct registry *registry, const Yh__Entity *association,
			   const char *account);
/* The one that a job would have: its partition's, or else the one for any. NULL if there is none.
 */
const Yh__Entity *association_for_job(const struct registry *registry, const char *cluster,
				      const char *account, const char *user, const char *partition);

/* How many are above it. */
unsigned association_depth(const struct registry *registry, const Yh__Entity *association);
/* A text that sorts as a tree is listed: an account, its users, its children. For free(). */
char *association_place(const struct registry *registry, const Yh__Entity *association);
void associations_sort(const struct registry *registry, struct entities *associations);

/* Each is its own, or else the nearest above it. A limit on a group is never inherited. */
uint64_t association_limit(const struct registry *registry, const Yh__Entity *association,
			   Yh__Limit__Span span, Yh__Limit__Resource resource);
const char *association_text(const struct registry *registry, const Yh__Entity *association,
			     const char *name);
/* Those that it may use, in order. */
void association_list_qos(const struct registry *registry, const Yh__Entity *association,
			  struct strings *names);

/* Those that a QOS preempts, and those that they do. */
void qos_list_victims(const struct registry *registry, const Yh__Entity *qos,
		      struct strings *names);

enum authority { RANK_NONE, RANK_OPERATOR, RANK_ADMINISTRATOR };

/* Someone who asks. */
struct viewer {
	const struct registry *registry;
	const char *user;
	enum authority rank;
};

/* `is_administrator` is for root and SlurmUser. */
struct viewer viewer_find(const struct registry *registry, const char *user, bool is_administrator);
/* Whether the viewer coordinates that account of a cluster, or one above it. */
bool viewer_coordinates(const struct viewer *viewer, const char *cluster, const char *account);
/* These two are for what PrivateData covers. `account` may be NULL. */
bool viewer_sees_work(const struct viewer *viewer, const char *cluster, const char *account,
		      const char *user);
bool viewer_sees_entity(const struct viewer *viewer, const Yh__Entity *entity, uint32_t privacy);
