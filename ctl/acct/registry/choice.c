/* Reads conditions, and holds entities against them. */
#include "ctl/acct/registry/choice.h"

#include <string.h>

#include "ctl/acct/registry/names.h"
#include "wire/message.h"

enum { MOST_NAMES = 100000 };

#define LIST(member) offsetof(struct choice_of_entities, member)

static const struct part {
	const char *key;
	size_t least; /* of its letters */
	size_t offset;
	bool keeps_case;
} parts[] = {
	{"Clusters", 3, LIST(clusters), false}, {"Accounts", 3, LIST(accounts), false},
	{"Users", 2, LIST(users), true},	{"Partitions", 4, LIST(partitions), true},
	{"WCKeys", 2, LIST(wckeys), false},	{"", 1, LIST(names), false},
};

static const struct part *part_of_kind(Yh__Entity__Kind kind)
{
	static const size_t places[] = {
		[KIND(CLUSTER)] = 0, [KIND(QOS)] = 5,	      [KIND(ACCOUNT)] = 1,
		[KIND(USER)] = 2,    [KIND(ASSOCIATION)] = 2, [KIND(COORDINATOR)] = 2,
		[KIND(WCKEY)] = 4,
	};

	return &parts[places[kind]];
}

static struct strings *list_of(const struct choice_of_entities *choice, const struct part *part)
{
	return (struct strings *)((char *)choice + part->offset);
}

const struct strings *choice_names(const struct choice_of_entities *choice, Yh__Entity__Kind kind)
{
	return list_of(choice, part_of_kind(kind));
}

void choice_release(struct choice_of_entities *choice)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		strings_release(list_of(choice, &parts[i]));
	free(choice->others);
}

static const struct part *find_part(const char *key, Yh__Entity__Kind kind)
{
	if (strncasecmp("Names", key, strlen(key)) == 0)
		return part_of_kind(kind);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strlen(key) >= parts[i].least && !strncasecmp(parts[i].key, key, strlen(key)))
			return &parts[i];
	return NULL;
}

int choice_read(struct choice_of_entities *choice, Yh__Entity__Kind kind,
		Yh__Amendment__Word *const *words, size_t count, struct error *error)
{
	for (size_t i = 0; i < count; i++) {
		const struct part *part = find_part(words[i]->key, kind);

		if (!part) {
			RESERVE(choice->others, choice->other_capacity, choice->other_count + 1);
			choice->others[choice->other_count++] = words[i];
			continue;
		}
		struct strings *list = list_of(choice, part);
		size_t first = list->count;

		/* Or `delete user name=$UNSET cluster=a` would mean everybody. */
		names_split(list, words[i]->value);
		if (list->count == first || list->count > MOST_NAMES || words[i]->sign)
			return FAIL(error, EINVAL, "%s= takes a list of 1 to %d names",
				    *words[i]->key ? words[i]->key : "Name", MOST_NAMES);
		for (; first < list->count; first++)
			if (name_tidy(list->items[first], part->keeps_case, error) < 0)
				return -EINVAL;
	}
	return 0;
}

bool choice_is_of_associations(const struct choice_of_entities *choice, Yh__Entity__Kind kind)
{
	if (kind != KIND(ACCOUNT) && kind != KIND(USER))
		return kind == KIND(ASSOCIATION);
	for (size_t i = 0; i < choice->other_count; i++)
		if (attribute_find(choice->others[i]->key, kinds_with(kind)) &&
		    !attribute_find(choice->others[i]->key, 1u << kind))
			return true;
	return choice->clusters.count || choice->partitions.count ||
	       (kind == KIND(USER) ? choice->accounts : choice->users).count;
}

unsigned kinds_with(Yh__Entity__Kind kind)
{
	bool has_associations =
		kind == KIND(CLUSTER) || kind == KIND(ACCOUNT) || kind == KIND(USER);

	return 1u << kind | (has_associations ? OF(ASSOCIATION) : 0);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *show_inherited(const struct registry *registry, const Yh__Entity *association,
			    const struct attribute *attribute)
{
	AUTO_STRINGS struct strings names = {0};
	uint64_t values[RESOURCE_COUNT];

	if (attribute->type == AS_NAMES) {
		association_list_qos(registry, association, &names);
		if (names.count)
			qsort(names.items, names.count, sizeof(char *), by_name);
		return names_join(&names);
	}
	if (strcmp(attribute->name, "DefaultQOS") == 0)
		return xstrdup(association_text(registry, association, attribute->name));
	if (attribute->type != AS_LIMIT && attribute->type != AS_TRES)
		return attribute_get(association, attribute);
	for (int resource = 0; resource < RESOURCE_COUNT; resource++)
		values[resource] =
			association_limit(registry, association, attribute->span, resource);
	if (attribute->type == AS_TRES)
		return tres_format(values);
	if (values[attribute->resource] == NO_LIMIT)
		return NULL;
	return limit_format(values[attribute->resource], attribute->span, attribute->resource);
}

char *entity_show(const struct registry *registry, const Yh__Entity *entity,
		  const struct attribute *attribute)
{
	char *text = entity->kind == KIND(ASSOCIATION) ? show_inherited(registry, entity, attribute)
						       : attribute_get(entity, attribute);

	return text ?: xstrdup(attribute->usual);
}

static bool admits(const struct strings *list, const char *name)
{
	return !list->count || names_have(list, name);
}

/* Of two lists it is enough that they have a name in common. */
static bool has_value(const struct registry *registry, const Yh__Entity *entity,
		      const struct attribute *attribute, const char *value)
{
	AUTO_FREE char *shown = entity_show(registry, entity, attribute);
	AUTO_STRINGS struct strings has = {0}, wanted = {0};

	names_split(&has, shown);
	names_split(&wanted, value);
	for (size_t i = 0; i < wanted.count; i++)
		for (size_t j = 0; j < has.count; j++)
			if (strcasecmp(wanted.items[i], has.items[j]) == 0)
				return true;
	return !has.count && !wanted.count;
}

static bool matches(const struct choice_of_entities *choice, const struct registry *registry,
		    Yh__Entity__Kind kind, const Yh__Entity *entity)
{
	bool is_whole = entity->kind == KIND(ASSOCIATION); /* all parts of its key count */

	if (((is_whole || *entity->cluster) && !admits(&choice->clusters, entity->cluster)) ||
	    ((is_whole || *entity->account) && !admits(&choice->accounts, entity->account)) ||
	    ((is_whole || *entity->user) && !admits(&choice->users, entity->user)) ||
	    (is_whole && !admits(&choice->partitions, entity->partition)) ||
	    (*entity->name && !admits(choice_names(choice, entity->kind), entity->name)))
		return false;
	for (size_t i = 0; i < choice->other_count; i++) {
		const struct attribute *attribute =
			attribute_find(choice->others[i]->key, kinds_with(kind));

		if (attribute->kinds & 1u << entity->kind &&
		    !has_value(registry, entity, attribute, choice->others[i]->value))
			return false;
	}
	return true;
}

const Yh__Entity *association_owner(const struct registry *registry, Yh__Entity__Kind kind,
				    const Yh__Entity *association)
{
	if (kind == KIND(USER))
		return registry_find(registry, KEY(USER, .user = association->user));
	if (kind == KIND(ACCOUNT))
		return registry_find(registry, KEY(ACCOUNT, .account = association->account));
	if (kind == KIND(CLUSTER) && !*association->user && !strcmp(association->account, ROOT))
		return registry_find(registry, KEY(CLUSTER, .cluster = association->cluster));
	return kind == KIND(ASSOCIATION) ? association : NULL;
}

int choice_find(const struct choice_of_entities *choice, const struct registry *registry,
		Yh__Entity__Kind kind, struct entities *own, struct entities *associations,
		struct error *error)
{
	for (size_t i = 0; i < choice->other_count; i++)
		if (!attribute_find(choice->others[i]->key, kinds_with(kind)))
			return attribute_refuse(choice->others[i]->key, kinds_with(kind), error);
	REGISTRY_FOR_EACH(entity, registry, kind)
		if (matches(choice, registry, kind, entity))
			entities_add(own, entity);
	if (!(kinds_with(kind) & OF(ASSOCIATION)))
		return 0;
	REGISTRY_FOR_EACH(association, registry, KIND(ASSOCIATION)) {
		if (!matches(choice, registry, kind, association))
			continue;
		const Yh__Entity *owner = association_owner(registry, kind, association);

		if (owner && matches(choice, registry, kind, owner))
			entities_add(associations, association);
	}
	return 0;
}

void choice_keep_owners(struct entities *own, const struct entities *associations)
{
	AUTO_REGISTRY struct registry owners = {0};
	size_t kept = 0;

	for (size_t i = 0; i < associations->count; i++) {
		const Yh__Entity keys[] = {KEY(ACCOUNT, .account = associations->items[i]->account),
					   KEY(USER, .user = associations->items[i]->user)};

		for (size_t j = 0; j < ARRAY_SIZE(keys); j++)
			message_free(registry_put(&owners, message_copy(&keys[j])));
	}
	for (size_t i = 0; i < own->count; i++)
		if (registry_find(&owners, *own->items[i]))
			own->items[kept++] = own->items[i];
	own->count = kept;
}
