/*
 * Unix accounts, not those of accounting: users' names and groups, asked of NSS off the loop and
 * remembered for a minute.
 */
#pragma once

#include "base/io/loop.h"
#include "ctl/core/core.h"

struct accounts;

struct accounts *accounts_create(struct loop *loop);
/* Cancel the queries first. */
void accounts_destroy(struct accounts *accounts);
/* Forgets everyone. `with_group_names` costs a look-up for each group, as AllowGroups needs. */
void accounts_reset(struct accounts *accounts, bool with_group_names);

/* What is remembered, or NULL. It is valid until the loop next runs. */
const struct user *accounts_find(struct accounts *accounts, uid_t uid, gid_t gid);

struct account_query;
/* Gets either a user or the failure. */
typedef void account_found(struct account_query *query, const struct user *user,
			   const char *failure);

/* Embedded in its owner, zeroed but for `done`. */
struct account_query {
	account_found *done;
	struct account *account;
	struct list_item item;
};

/* For a user whom accounts_find did not know. */
void accounts_ask(struct accounts *accounts, struct account_query *query, uid_t uid, gid_t gid);
/* It need not be in progress. */
void accounts_cancel(struct account_query *query);
