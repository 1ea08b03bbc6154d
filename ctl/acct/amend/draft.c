/* A draft changes the registry itself, and keeps what it would need to undo that. */
#include "ctl/acct/amend/draft.h"

#include <string.h>

#include "wire/message.h"

enum { KIND_COUNT = KIND(WCKEY) + 1, MOST_REPORTED = 1000 };

static Yh__Entity *tombstone(const Yh__Entity *entity)
{
	Yh__Entity key = entity_key(*entity);

	MESSAGE_SET(&key, is_deleted, true);
	return message_copy(&key);
}

void draft_keep(struct draft *draft)
{
	registry_release(&draft->before);
	registry_release(&draft->added);
}

void draft_release(struct draft *draft)
{
	for (int kind = 0; kind < KIND_COUNT; kind++) {
		REGISTRY_FOR_EACH(key, &draft->added, kind)
			message_free(registry_put(draft->registry, tombstone(key)));
		REGISTRY_FOR_EACH(old, &draft->before, kind)
			message_free(registry_put(draft->registry, message_copy(old)));
	}
	draft_keep(draft);
	buffer_release(&draft->report);
}

static bool are_equal(const Yh__Entity *a, const Yh__Entity *b)
{
	AUTO_BUFFER struct buffer first = {0}, second = {0};

	message_pack(a, &first);
	message_pack(b, &second);
	return buffer_size(&first) == buffer_size(&second) &&
	       memcmp(buffer_data(&first), buffer_data(&second), buffer_size(&first)) == 0;
}

bool draft_put(struct draft *draft, Yh__Entity *entity)
{
	const Yh__Entity *old = registry_find(draft->registry, *entity);
	Yh__Entity key = entity_key(*entity);

	if (old ? are_equal(old, entity) : entity->is_deleted) {
		message_free(entity);
		return false;
	}
	if (!registry_find(&draft->before, key) && !registry_find(&draft->added, key))
		registry_put(old ? &draft->before : &draft->added, message_copy(old ?: &key));
	message_free(registry_put(draft->registry, entity));
	return true;
}

void draft_delete(struct draft *draft, const Yh__Entity *entity)
{
	draft_put(draft, tombstone(entity));
}

void draft_set_text(struct draft *draft, const Yh__Entity *entity, const char *name,
		    const char *value)
{
	Yh__Entity *copy = message_copy(entity);

	entity_set_text(copy, name, value);
	draft_put(draft, copy);
}

int draft_visit(const struct draft *draft, int (*visit)(void *owner, const Yh__Entity *entity),
		void *owner)
{
	const struct registry *changed[] = {&draft->added, &draft->before};

	for (size_t i = 0; i < ARRAY_SIZE(changed) * KIND_COUNT; i++) {
		REGISTRY_FOR_EACH(key, changed[i / KIND_COUNT], i % KIND_COUNT) {
			const Yh__Entity *now = registry_find(draft->registry, *key);
			AUTO_MESSAGE Yh__Entity *gone = now ? NULL : tombstone(key);
			int result = visit(owner, now ?: gone);

			if (result < 0)
				return result;
		}
	}
	return 0;
}

void draft_report(struct draft *draft, const char *heading, const struct entities *entities)
{
	if (entities->count)
		buffer_printf(&draft->report, " %s\n", heading);
	for (size_t i = 0; i < MIN(entities->count, MOST_REPORTED); i++) {
		const Yh__Entity *entity = entities->items[i];
		const char *parent = entity_text(entity, "Parent");
		AUTO_FREE char *text = entity_describe(entity);

		buffer_printf(&draft->report, "  %s%s%s\n", text, parent ? " of " : "",
			      parent ?: "");
	}
	if (entities->count > MOST_REPORTED)
		buffer_printf(&draft->report, "  and %zu more\n", entities->count - MOST_REPORTED);
}
