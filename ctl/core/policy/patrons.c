/* Finds patrons by their keys, and keeps what they have from the registry up to date. */
#include "ctl/core/policy/patrons.h"

#include "ctl/acct/registry/lineage.h"
#include "wire/message.h"

static int compare(const struct patron *a, const struct patron *b)
{
	return entity_compare(a->key, b->key);
}

RB_GENERATE_INTERNAL(patrons, patron, links, compare, UNUSED static) /* NOLINT */

struct patron *patron_after(const struct policy *policy, struct patron *patron)
{
	return patron ? RB_NEXT(patrons, NULL, patron)
		      : RB_MIN(patrons, (struct patrons *)&policy->patrons);
}

/* The limits on a group are the QOS's own patron's, and the others are each of its users'. */
static void read_qos(struct policy *policy, struct patron *patron)
{
	const Yh__Entity whole = KEY(QOS, .name = patron->key->name);
	const Yh__Entity *qos = registry_find(&policy->registry, whole);
	bool is_of_user = *patron->key->user;

	patron->parent = is_of_user ? patron_get(policy, whole) : NULL;
	patron->is_gone = !qos;
	if (qos)
		patron->usage_factor = strtod(entity_text(qos, "UsageFactor") ?: "1", NULL);
	for (int span = 0; span < SPAN_COUNT; span++)
		for (int resource = 0; resource < RESOURCE_COUNT; resource++)
			patron->limits[span][resource] = qos && span_is_of_group(span) != is_of_user
								 ? limit_get(qos, span, resource)
								 : NO_LIMIT;
}

static void read_association(struct policy *policy, struct patron *patron)
{
	const struct registry *registry = &policy->registry;
	const Yh__Entity *association = registry_find(registry, *patron->key);
	const Yh__Entity *parent = association ? association_parent(registry, association) : NULL;

	patron->is_gone = !association;
	patron->parent = parent ? patron_get(policy, entity_key(*parent)) : NULL;
	for (int span = 0; span < SPAN_COUNT; span++)
		for (int resource = 0; resource < RESOURCE_COUNT; resource++)
			patron->limits[span][resource] =
				association_limit(registry, association, span, resource);
}

static void read_registry(struct policy *policy, struct patron *patron)
{
	(patron->key->kind == KIND(QOS) ? read_qos : read_association)(policy, patron);
}

struct patron *patron_find(const struct policy *policy, const Yh__Entity *key)
{
	struct patron wanted; /* too large to be cleared for each search */

	wanted.key = (Yh__Entity *)key;
	return RB_FIND(patrons, (struct patrons *)&policy->patrons, &wanted);
}

struct patron *patron_get(struct policy *policy, Yh__Entity key)
{
	struct patron *patron = patron_find(policy, &key);

	if (patron)
		return patron;
	patron = NEW(struct patron);
	patron->key = message_copy(&key);
	patron->usage_factor = 1;
	RB_INSERT(patrons, &policy->patrons, patron);
	read_registry(policy, patron);
	return patron;
}

bool patrons_refresh(struct policy *policy)
{
	bool has_moved = false;

	FOR_EACH_PATRON(patron, policy) {
		const struct patron *parent = patron->parent;

		read_registry(policy, patron);
		has_moved |= patron->parent != parent;
	}
	return has_moved;
}

void patrons_release(struct policy *policy)
{
	for (struct patron *patron; (patron = RB_ROOT(&policy->patrons));) {
		RB_REMOVE(patrons, &policy->patrons, patron);
		message_free(patron->key);
		free(patron);
	}
}

char *patron_describe(const struct patron *patron)
{
	const Yh__Entity *key = patron->key;
	bool is_qos = key->kind == KIND(QOS);

	if (!*key->user)
		return xasprintf("%s %s", is_qos ? "QOS" : "account",
				 is_qos ? key->name : key->account);
	return xasprintf("user %s on %s %s%s%s", key->user, is_qos ? "QOS" : "account",
			 is_qos ? key->name : key->account, *key->partition ? " in partition " : "",
			 key->partition);
}
