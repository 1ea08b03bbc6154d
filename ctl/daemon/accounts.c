/* A cache in front of NSS, which may be a slow directory server. Failures are not kept. */
#include "ctl/daemon/accounts.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>

#include "base/io/worker.h"

#define LIFETIME (60 * SECOND)
#define FIRST_ENTRY_SIZE (4 * KIB)
#define LARGEST_ENTRY_SIZE (64 * MIB)
enum { FIRST_GROUP_COUNT = 64 };

struct accounts {
	struct loop *loop;
	struct worker *worker;
	bool with_group_names;
	struct index index; /* by uid and gid: those known, and those being looked up */
	struct list known;  /* oldest first */
};

struct account {
	struct accounts *accounts;
	struct index_entry entry;
	struct list_item item;
	struct list queries;
	int64_t expires; /* 0 while it is being looked up */
	struct user user;

	/* The worker's, until it is done. */
	struct worker_task task;
	bool with_group_names;
	Yh__Identity identity;
	char **group_names;
	size_t group_name_count;
	char *failure;
};

static void find_name(struct account *account)
{
	struct passwd entry, *found = NULL;
	AUTO_FREE char *strings = NULL;
	uid_t uid = account->identity.uid;
	int code = ERANGE;

	for (size_t size = FIRST_ENTRY_SIZE; code == ERANGE && size <= LARGEST_ENTRY_SIZE;
	     size *= 2) {
		strings = xrealloc(strings, size);
		code = getpwuid_r(uid, &entry, strings, size, &found);
	}
	if (found)
		account->identity.user = xstrdup(found->pw_name);
	else if (code)
		account->failure =
			xasprintf("The controller cannot look up uid %u: %s", uid, strerror(code));
	else
		account->failure =
			xasprintf("Invalid user id: the controller's host has no user %u", uid);
}

static void find_groups(Yh__Identity *identity)
{
	int count = FIRST_GROUP_COUNT;

	_Static_assert(sizeof(gid_t) == sizeof(*identity->groups), "a gid is a word");
	do
		identity->groups = xrealloc(identity->groups, count * sizeof(gid_t));
	while (getgrouplist(identity->user, identity->gid, identity->groups, &count) < 0);
	identity->n_groups = count;
}

static char *find_group_name(gid_t gid)
{
	struct group entry, *found = NULL;
	AUTO_FREE char *strings = NULL;
	int code = ERANGE;

	for (size_t size = FIRST_ENTRY_SIZE; code == ERANGE && size <= LARGEST_ENTRY_SIZE;
	     size *= 2) {
		strings = xrealloc(strings, size);
		code = getgrgid_r(gid, &entry, strings, size, &found);
	}
	return found ? xstrdup(found->gr_name) : xasprintf("%u", gid);
}

static void look_up(struct worker_task *task)
{
	struct account *account = CONTAINER_OF(task, struct account, task);
	Yh__Identity *identity = &account->identity;

	if (!identity->user)
		find_name(account);
	if (account->failure)
		return;
	find_groups(identity);
	if (!account->with_group_names)
		return;
	account->group_name_count = identity->n_groups;
	account->group_names = xcalloc(identity->n_groups, sizeof(*account->group_names));
	for (size_t i = 0; i < identity->n_groups; i++)
		account->group_names[i] = find_group_name(identity->groups[i]);
}

static void forget(struct account *account)
{
	struct accounts *accounts = account->accounts;

	index_remove(&accounts->index, &account->entry);
	if (account->expires)
		list_remove(&accounts->known, &account->item);
	for (size_t i = 0; i < account->group_name_count; i++)
		free(account->group_names[i]);
	free(account->group_names);
	free(account->identity.user);
	free(account->identity.groups);
	free(account->failure);
	free(account);
}

static void submit(struct account *account)
{
	account->with_group_names = account->accounts->with_group_names;
	worker_submit(account->accounts->worker, &account->task);
}

static void on_looked_up(struct worker_task *task)
{
	struct account *account = CONTAINER_OF(task, struct account, task);
	struct account_query *query;

	/* AllowGroups may have come into force meanwhile. */
	if (!account->failure && !account->with_group_names &&
	    account->accounts->with_group_names) {
		submit(account);
		return;
	}
	account->user = (struct user){&account->identity, account->group_names,
				      account->group_name_count, false};
	while ((query = LIST_FIRST_OF(&account->queries, struct account_query, item))) {
		accounts_cancel(query);
		query->done(query, account->failure ? NULL : &account->user, account->failure);
	}
	if (account->failure) {
		forget(account);
		return;
	}
	account->expires = loop_now(account->accounts->loop) + LIFETIME;
	list_append(&account->accounts->known, &account->item);
}

struct accounts *accounts_create(struct loop *loop)
{
	struct accounts *accounts = NEW(struct accounts);

	accounts->loop = loop;
	accounts->worker = worker_create(loop);
	return accounts;
}

static void forget_expired(struct accounts *accounts, int64_t now)
{
	LIST_FOR_EACH(struct account, account, &accounts->known, item) {
		if (account->expires > now)
			break;
		forget(account);
	}
}

void accounts_destroy(struct accounts *accounts)
{
	if (!accounts)
		return;
	worker_destroy(accounts->worker);
	forget_expired(accounts, NEVER);
	index_release(&accounts->index);
	free(accounts);
}

void accounts_reset(struct accounts *accounts, bool with_group_names)
{
	accounts->with_group_names = with_group_names;
	forget_expired(accounts, NEVER);
}

static uint64_t key_of(uid_t uid, gid_t gid)
{
	return (uint64_t)uid << 32 | gid;
}

static struct account *find(const struct accounts *accounts, uid_t uid, gid_t gid)
{
	struct index_entry *entry = index_find(&accounts->index, key_of(uid, gid));

	return entry ? CONTAINER_OF(entry, struct account, entry) : NULL;
}

const struct user *accounts_find(struct accounts *accounts, uid_t uid, gid_t gid)
{
	forget_expired(accounts, loop_now(accounts->loop));
	const struct account *account = find(accounts, uid, gid);

	return account && account->expires ? &account->user : NULL;
}

void accounts_ask(struct accounts *accounts, struct account_query *query, uid_t uid, gid_t gid)
{
	struct account *account = find(accounts, uid, gid);

	if (!account) {
		account = NEW(struct account);
		account->accounts = accounts;
		account->task = (struct worker_task){.work = look_up, .done = on_looked_up};
		yh__identity__init(&account->identity);
		account->identity.uid = uid;
		account->identity.gid = gid;
		index_add(&accounts->index, &account->entry, key_of(uid, gid));
		submit(account);
	}
	query->account = account;
	list_append(&account->queries, &query->item);
}

void accounts_cancel(struct account_query *query)
{
	if (query->account)
		list_remove(&TAKE(query->account)->queries, &query->item);
}
