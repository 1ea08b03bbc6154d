/* The registry is one search tree. */
#include "ctl/acct/registry/registry.h"

#include <string.h>

#include "wire/message.h"

Yh__Entity entity_key(Yh__Entity parts)
{
	Yh__Entity key = YH__ENTITY__INIT;

	key.kind = parts.kind;
	key.cluster = parts.cluster ?: key.cluster;
	key.account = parts.account ?: key.account;
	key.user = parts.user ?: key.user;
	key.partition = parts.partition ?: key.partition;
	key.name = parts.name ?: key.name;
	return key;
}

int entity_compare(const Yh__Entity *a, const Yh__Entity *b)
{
	const char *const parts[][2] = {
		{a->cluster, b->cluster},     {a->account, b->account}, {a->user, b->user},
		{a->partition, b->partition}, {a->name, b->name},
	};
	int order = (int)a->kind - (int)b->kind;

	for (size_t i = 0; !order && i < ARRAY_SIZE(parts); i++)
		order = strcmp(parts[i][0], parts[i][1]);
	return order;
}

char *entity_describe(const Yh__Entity *entity)
{
	const char *parts[] = {entity->cluster, entity->account, entity->user, entity->partition,
			       entity->name};
	AUTO_BUFFER struct buffer text = {0};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (*parts[i] && entity->kind < KIND(ASSOCIATION))
			return xstrdup(parts[i]);
		if (*parts[i])
			buffer_printf(&text, "%s%c = %s", buffer_size(&text) ? " " : "", "CAUPW"[i],
				      parts[i]);
	}
	return buffer_take_text(&text);
}

static int compare(const struct registry_entry *a, const struct registry_entry *b)
{
	return entity_compare(a->entity, b->entity);
}

RB_GENERATE_INTERNAL(entries, registry_entry, links, compare, UNUSED static) /* NOLINT */

static struct registry_entry *find(const struct registry *registry, const Yh__Entity *key)
{
	return RB_FIND(entries, (struct entries *)&registry->entries,
		       &(struct registry_entry){.entity = (Yh__Entity *)key});
}

void registry_release(struct registry *registry)
{
	for (struct registry_entry *entry; (entry = RB_ROOT(&registry->entries));) {
		RB_REMOVE(entries, &registry->entries, entry);
		message_free(entry->entity);
		free(entry);
	}
	*registry = (struct registry){0};
}

const Yh__Entity *registry_find(const struct registry *registry, Yh__Entity key)
{
	const struct registry_entry *entry = find(registry, &key);

	return entry ? entry->entity : NULL;
}

Yh__Entity *registry_put(struct registry *registry, Yh__Entity *entity)
{
	struct registry_entry *entry = find(registry, entity);
	Yh__Entity *old = entry ? entry->entity : NULL;

	if (entity->is_deleted) {
		if (entry)
			free(RB_REMOVE(entries, &registry->entries, entry));
		message_free(entity);
	} else if (entry) {
		entry->entity = entity;
	} else {
		entry = NEW(struct registry_entry);
		entry->entity = entity;
		RB_INSERT(entries, &registry->entries, entry);
	}
	return old;
}

void registry_update(struct registry *registry, const Yh__RegistryNews *news)
{
	if (news->is_whole)
		registry_release(registry);
	for (size_t i = 0; i < news->n_entities; i++)
		message_free(registry_put(registry, message_copy(news->entities[i])));
	registry->identity = news->identity;
	registry->version = news->version;
}

const Yh__Entity *registry_from(const struct registry *registry, Yh__Entity key)
{
	const struct registry_entry *entry = RB_NFIND(entries, (struct entries *)&registry->entries,
						      &(struct registry_entry){.entity = &key});

	return entry && entry->entity->kind == key.kind ? entry->entity : NULL;
}

const Yh__Entity *registry_after(const struct registry *registry, const Yh__Entity *entity)
{
	const struct registry_entry *entry = RB_NEXT(entries, NULL, find(registry, entity));

	return entry && entry->entity->kind == entity->kind ? entry->entity : NULL;
}
