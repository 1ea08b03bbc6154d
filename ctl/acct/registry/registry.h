/* Clusters, QOS, accounts, users and their associations, in memory and in the order of their keys.
 */
#pragma once

#include <bsd/sys/tree.h>

#include "base/error.h"
#include "wire/proto/registry.pb-c.h"

#define KIND(name) YH__ENTITY__KIND__##name
#define ROOT "root"
#define USUAL_QOS "normal"

/* Bytes of any one part of a key. */
enum { LIMIT_ENTITY_NAME = 128 };

/* Parts that are left out are "". */
#define KEY(its_kind, ...) entity_key((Yh__Entity){.kind = KIND(its_kind), __VA_ARGS__})
Yh__Entity entity_key(Yh__Entity parts);
int entity_compare(const Yh__Entity *a, const Yh__Entity *b);
/* As yhacctmgr reports it: "C = alpha A = physics U = ann". For the caller to free. */
char *entity_describe(const Yh__Entity *entity);

struct registry_entry {
	RB_ENTRY(registry_entry) links;
	Yh__Entity *entity;
};

/* Zeroed, it is empty. */
struct registry {
	RB_HEAD(entries, registry_entry) entries;
	int64_t identity, version;
};

void registry_release(struct registry *registry);
#define AUTO_REGISTRY __attribute__((cleanup(registry_release)))

/* NULL if there is none. */
const Yh__Entity *registry_find(const struct registry *registry, Yh__Entity key);
/*
 * Takes an entity that message_free can free; one that is deleted only removes its key. Returns
 * the one that had the key, or NULL, for the caller to free.
 */
Yh__Entity *registry_put(struct registry *registry, Yh__Entity *entity);
/* Makes it what the news say. */
void registry_update(struct registry *registry, const Yh__RegistryNews *news);

/* The first that is not before a key, and the next after one, if they are of its kind; or NULL. */
const Yh__Entity *registry_from(const struct registry *registry, Yh__Entity key);
const Yh__Entity *registry_after(const struct registry *registry, const Yh__Entity *entity);

/* The body must not change the registry. */
#define REGISTRY_FOR_EACH(entity, registry, its_kind)                                       \
	for (const Yh__Entity *(entity) =                                                   \
		     registry_from(registry, entity_key((Yh__Entity){.kind = (its_kind)})); \
	     (entity); (entity) = registry_after(registry, entity))

/* The entities that something is about. Zeroed, it has none. */
struct entities {
	const Yh__Entity **items;
	size_t count, capacity;
};

static inline void entities_add(struct entities *list, const Yh__Entity *entity)
{
	RESERVE(list->items, list->capacity, list->count + 1);
	list->items[list->count++] = entity;
}

static inline void entities_release(struct entities *list)
{
	free(list->items);
}
#define AUTO_ENTITIES __attribute__((cleanup(entities_release)))
