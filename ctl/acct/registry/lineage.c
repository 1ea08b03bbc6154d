/* Walks up the tree of accounts, by looking each parent up. */
#include "ctl/acct/registry/lineage.h"

#include <string.h>

#include "conf/accounting.h"
#include "ctl/acct/registry/names.h"

static const Yh__Entity *find_account(const struct registry *registry, const char *cluster,
				      const char *account)
{
	return registry_find(
		registry, KEY(ASSOCIATION, .cluster = (char *)cluster, .account = (char *)account));
}

const Yh__Entity *association_parent(const struct registry *registry, const Yh__Entity *association)
{
	const char *parent =
		*association->user ? association->account : entity_text(association, "Parent");

	return parent ? find_account(registry, association->cluster, parent) : NULL;
}

#define FOR_EACH_UPWARD(each, registry, association)           \
	for (const Yh__Entity *(each) = (association); (each); \
	     (each) = association_parent(registry, each))

bool association_is_within(const struct registry *registry, const Yh__Entity *association,
			   const char *account)
{
	FOR_EACH_UPWARD(each, registry, association)
		if (strcmp(each->account, account) == 0)
			return true;
	return false;
}

const Yh__Entity *association_for_job(const struct registry *registry, const char *cluster,
				      const char *account, const char *user, const char *partition)
{
	Yh__Entity key = KEY(ASSOCIATION, .cluster = (char *)cluster, .account = (char *)account,
			     .user = (char *)user, .partition = (char *)partition);
	const Yh__Entity *own = registry_find(registry, key);

	key.partition = "";
	return own ?: registry_find(registry, key);
}

uint64_t association_limit(const struct registry *registry, const Yh__Entity *association,
			   Yh__Limit__Span span, Yh__Limit__Resource resource)
{
	FOR_EACH_UPWARD(each, registry, association) {
		uint64_t limit = limit_get(each, span, resource);

		if (limit != NO_LIMIT || span_is_of_group(span))
			return limit;
	}
	return NO_LIMIT;
}

const char *association_text(const struct registry *registry, const Yh__Entity *association,
			     const char *name)
{
	FOR_EACH_UPWARD(each, registry, association)
		if (entity_text(each, name))
			return entity_text(each, name);
	return NULL;
}

void association_list_qos(const struct registry *registry, const Yh__Entity *association,
			  struct strings *names)
{
	AUTO_ENTITIES struct entities line = {0};

	FOR_EACH_UPWARD(each, registry, association)
		entities_add(&line, each);
	names_apply(names, USUAL_QOS);
	while (line.count)
		names_apply(names, entity_text(line.items[--line.count], "QOS"));
}

void qos_list_victims(const struct registry *registry, const Yh__Entity *qos, struct strings *names)
{
	names_apply(names, entity_text(qos, "Preempt"));
	for (size_t i = 0; i < names->count; i++) {
		const Yh__Entity *victim =
			registry_find(registry, KEY(QOS, .name = names->items[i]));
		const char *further = victim ? entity_text(victim, "Preempt") : NULL;
		AUTO_FREE char *addition = further ? xasprintf("+%s", further) : NULL;

		names_apply(names, addition);
	}
}

struct viewer viewer_find(const struct registry *registry, const char *user, bool is_administrator)
{
	const Yh__Entity *entity = registry_find(registry, KEY(USER, .user = (char *)user));
	const char *level = (entity ? entity_text(entity, "AdminLevel") : NULL) ?: "";
	struct viewer viewer = {registry, user, RANK_NONE};

	if (is_administrator || strcmp(level, "Administrator") == 0)
		viewer.rank = RANK_ADMINISTRATOR;
	else if (strcmp(level, "Operator") == 0)
		viewer.rank = RANK_OPERATOR;
	return viewer;
}

bool viewer_coordinates(const struct viewer *viewer, const char *cluster, const char *account)
{
	FOR_EACH_UPWARD(each, viewer->registry, find_account(viewer->registry, cluster, account))
		if (registry_find(viewer->registry, KEY(COORDINATOR, .account = each->account,
							.user = (char *)viewer->user)))
			return true;
	return false;
}

bool viewer_sees_work(const struct viewer *viewer, const char *cluster, const char *account,
		      const char *user)
{
	return viewer->rank != RANK_NONE || strcmp(user, viewer->user) == 0 ||
	       (account && viewer_coordinates(viewer, cluster, account));
}

/* An account is seen by its members and coordinators, on any cluster. */
static bool sees_account(const struct viewer *viewer, const char *account)
{
	REGISTRY_FOR_EACH(cluster, viewer->registry, KIND(CLUSTER)) {
		const Yh__Entity *first = registry_from(
			viewer->registry,
			KEY(ASSOCIATION, .cluster = cluster->cluster, .account = (char *)account,
			    .user = (char *)viewer->user));

		if ((first && !strcmp(first->account, account) &&
		     !strcmp(first->user, viewer->user)) ||
		    viewer_coordinates(viewer, cluster->cluster, account))
			return true;
	}
	return false;
}

bool viewer_sees_entity(const struct viewer *viewer, const Yh__Entity *entity, uint32_t privacy)
{
	if (viewer->rank != RANK_NONE || strcmp(entity->user, viewer->user) == 0)
		return true;
	if (*entity->user && privacy & PRIVATE_USERS)
		return entity->kind == KIND(ASSOCIATION) &&
		       viewer_coordinates(viewer, entity->cluster, entity->account);
	return !*entity->account || !(privacy & PRIVATE_ACCOUNTS) ||
	       sees_account(viewer, entity->account);
}

char *association_place(const struct registry *registry, const Yh__Entity *association)
{
	const Yh__Entity *parent = association_parent(registry, association);
	AUTO_FREE char *above =
		parent ? association_place(registry, parent) : xstrdup(association->cluster);

	if (*association->user)
		return xasprintf("%s\1%s\1%s", above, association->user, association->partition);
	return xasprintf("%s\2%s", above, association->account);
}

struct placed {
	char *place;
	const Yh__Entity *association;
};

static int by_place(const void *a, const void *b)
{
	return strcmp(((const struct placed *)a)->place, ((const struct placed *)b)->place);
}

void associations_sort(const struct registry *registry, struct entities *associations)
{
	AUTO_FREE struct placed *all = xcalloc(associations->count + 1, sizeof(*all));

	for (size_t i = 0; i < associations->count; i++)
		all[i] = (struct placed){association_place(registry, associations->items[i]),
					 associations->items[i]};
	qsort(all, associations->count, sizeof(*all), by_place);
	for (size_t i = 0; i < associations->count; i++) {
		associations->items[i] = all[i].association;
		free(all[i].place);
	}
}

unsigned association_depth(const struct registry *registry, const Yh__Entity *association)
{
	unsigned depth = 0;

	while ((association = association_parent(registry, association)))
		depth++;
	return depth;
}
