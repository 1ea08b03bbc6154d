/* An intrusive doubly linked list. A zeroed head is empty, and a zeroed item is on no list. */
#pragma once

#include "base/util.h"

struct list_item {
	struct list_item *next, *previous;
};

struct list {
	struct list_item *first, *last;
};

static inline bool list_is_empty(const struct list *list)
{
	return !list->first;
}

static inline void list_append(struct list *list, struct list_item *item)
{
	*item = (struct list_item){.previous = list->last};
	*(list->last ? &list->last->next : &list->first) = item;
	list->last = item;
}

/* With NULL for `before`, it becomes the first. */
static inline void list_insert_after(struct list *list, struct list_item *before,
				     struct list_item *item)
{
	struct list_item **link = before ? &before->next : &list->first;

	*item = (struct list_item){.next = *link, .previous = before};
	*(item->next ? &item->next->previous : &list->last) = item;
	*link = item;
}

static inline void list_remove(struct list *list, struct list_item *item)
{
	*(item->previous ? &item->previous->next : &list->first) = item->next;
	*(item->next ? &item->next->previous : &list->last) = item->previous;
	*item = (struct list_item){0};
}

static inline void *list_owner(struct list_item *item, size_t offset)
{
	return item ? (char *)item - offset : NULL;
}

/* The struct that holds `item` as `member`; NULL for NULL. */
#define LIST_ENTRY_OF(item, type, member) ((type *)list_owner(item, offsetof(type, member)))
#define LIST_FIRST_OF(list, type, member) LIST_ENTRY_OF((list)->first, type, member)

/* The body may remove or free `each`, but no other item. */
#define LIST_FOR_EACH(type, each, list, member)                                                  \
	for (type * (each) = LIST_FIRST_OF(list, type, member), *following_##each;               \
	     (each) && (following_##each = LIST_ENTRY_OF((each)->member.next, type, member), 1); \
	     (each) = following_##each)
