/* An entity's limits, and how people write them. */
#pragma once

#include "ctl/acct/registry/registry.h"

#define SPAN(name) YH__LIMIT__SPAN__##name
#define RESOURCE(name) YH__LIMIT__RESOURCE__##name
#define NO_LIMIT UINT64_MAX

enum { SPAN_COUNT = SPAN(USER_SUBMITS) + 1, RESOURCE_COUNT = RESOURCE(JOBS) + 1 };
/* Those that a list such as "cpu=4,mem=2G" can name: all but jobs. */
enum { TRES_COUNT = RESOURCE(JOBS) };

/* Whether it bounds a whole subtree together. Any other is handed down to where none is set. */
static inline bool span_is_of_group(Yh__Limit__Span span)
{
	return span <= SPAN(GROUP_SUBMITS);
}

uint64_t limit_get(const Yh__Entity *entity, Yh__Limit__Span span, Yh__Limit__Resource resource);
/* In an entity that message_free can free. */
void limit_set(Yh__Entity *entity, Yh__Limit__Span span, Yh__Limit__Resource resource,
	       uint64_t value);

/* A count, an amount of memory, or for the jobs' minutes a time. -1 and "" are NO_LIMIT. */
int limit_parse(const char *text, Yh__Limit__Span span, Yh__Limit__Resource resource,
		uint64_t *value, struct error *error);
char *limit_format(uint64_t value, Yh__Limit__Span span, Yh__Limit__Resource resource);

/* "cpu", "mem", "node" or "gres/gpu". */
const char *resource_name(Yh__Limit__Resource resource);
/* Changes those that the list names. */
int tres_parse(const char *text, uint64_t values[TRES_COUNT], struct error *error);
/* Leaves out what is NO_LIMIT. For the caller to free. */
char *tres_format(const uint64_t values[TRES_COUNT]);
