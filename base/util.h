/* Allocation, scope guards and the few macros that every file uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNUSED __attribute__((unused))
#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Bytes that someone else owns. */
struct bytes {
	const uint8_t *data;
	size_t size;
};

/*
 * These end the process when memory runs out, so callers never check. What bounds memory is the
 * stated limit on each input.
 */
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *data, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text); /* NULL for NULL */
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF(1) __attribute__((returns_nonnull));
#define NEW(type) ((type *)xcalloc(1, sizeof(type)))

/* Makes room in a growing array for `needed` elements, doubling its capacity as required. */
#define RESERVE(array, capacity, needed) \
	((array) = array_reserve(array, &(capacity), needed, sizeof(typeof((array)[0]))))
void *array_reserve(void *array, size_t *capacity, size_t needed, size_t element_size);

/* Closes *fd unless it is negative, and sets it to -1. */
void close_fd(int *fd);

/* Scope guards: `AUTO_FREE char *name = ...;`. TAKE moves a pointer out from under its guard. */
void free_pointer(void *address_of_pointer);
#define AUTO_FREE __attribute__((cleanup(free_pointer)))
#define AUTO_CLOSE __attribute__((cleanup(close_fd)))
#define TAKE(pointer)                               \
	({                                          \
		typeof(pointer) taken_ = (pointer); \
		(pointer) = NULL;                   \
		taken_;                             \
	})

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* After DEFINE_AUTO(hostlist), `AUTO(hostlist) list = ...;` ends in hostlist_destroy(list). */
#define DEFINE_AUTO(noun)                                        \
	static inline void noun##_auto_(struct noun **(guarded)) \
	{                                                        \
		noun##_destroy(*(guarded));                      \
	}
#define AUTO(noun) __attribute__((cleanup(noun##_auto_))) struct noun *

/* The "s" of "2 nodes". */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
