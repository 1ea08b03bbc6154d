/* An entity lists only the limits that it has. */
#include "ctl/acct/registry/limits.h"

#include <inttypes.h>
#include <string.h>

#include "base/text/duration.h"
#include "base/text/number.h"
#include "wire/message.h"

/* Far above any real limit, and small enough to be multiplied by sixty. */
#define MOST ((uint64_t)1 << 52)

static size_t find(const Yh__Entity *entity, Yh__Limit__Span span, Yh__Limit__Resource resource)
{
	size_t place = 0;

	while (place < entity->n_limits &&
	       (entity->limits[place]->span != span || entity->limits[place]->resource != resource))
		place++;
	return place;
}

uint64_t limit_get(const Yh__Entity *entity, Yh__Limit__Span span, Yh__Limit__Resource resource)
{
	size_t place = find(entity, span, resource);

	return place < entity->n_limits ? entity->limits[place]->value : NO_LIMIT;
}

void limit_set(Yh__Entity *entity, Yh__Limit__Span span, Yh__Limit__Resource resource,
	       uint64_t value)
{
	size_t place = find(entity, span, resource);
	Yh__Limit limit = YH__LIMIT__INIT;

	limit.span = span;
	limit.resource = resource;
	limit.value = value;
	if (place < entity->n_limits && value != NO_LIMIT) {
		entity->limits[place]->value = value;
	} else if (place < entity->n_limits) {
		message_free(entity->limits[place]);
		entity->limits[place] = entity->limits[--entity->n_limits];
	} else if (value != NO_LIMIT) {
		entity->limits = xrealloc(entity->limits, ++entity->n_limits * sizeof(void *));
		entity->limits[place] = message_copy(&limit);
	}
}

static bool is_time(Yh__Limit__Span span, Yh__Limit__Resource resource)
{
	return resource == RESOURCE(JOBS) &&
	       (span == SPAN(GROUP_SPENDS) || span == SPAN(JOB_SPENDS));
}

int limit_parse(const char *text, Yh__Limit__Span span, Yh__Limit__Resource resource,
		uint64_t *value, struct error *error)
{
	uint32_t seconds = 0;

	*value = NO_LIMIT;
	if (!*text || !strcmp(text, "-1") || !strcasecmp(text, "UNLIMITED"))
		return 0;
	if (resource == RESOURCE(MEMORY)) {
		int result = number_parse_megabytes(text, value, error);

		return result == 0 && *value > MOST ? FAIL(error, ERANGE, "it is too much")
						    : result;
	}
	if (!is_time(span, resource))
		return number_parse(text, 0, MOST, value, error);
	int result = duration_parse(text, &seconds, error);

	if (seconds != DURATION_UNLIMITED)
		*value = howmany(seconds, 60);
	return result;
}

char *limit_format(uint64_t value, Yh__Limit__Span span, Yh__Limit__Resource resource)
{
	const uint64_t day = 24 * 60;

	if (resource == RESOURCE(MEMORY)) {
		const char *unit = "MGT";

		for (; value && value % KIB == 0 && unit[1]; value /= KIB)
			unit++;
		return xasprintf("%" PRIu64 "%c", value, *unit);
	}
	if (!is_time(span, resource))
		return xasprintf("%" PRIu64, value);
	if (value < day)
		return xasprintf("%02d:%02d:00", (int)(value / 60), (int)(value % 60));
	return xasprintf("%" PRIu64 "-%02d:%02d:00", value / day, (int)(value % day / 60),
			 (int)(value % 60));
}

const char *resource_name(Yh__Limit__Resource resource)
{
	static const char *const names[RESOURCE_COUNT] = {"cpu", "mem", "node", "gres/gpu", "jobs"};

	return names[resource];
}

int tres_parse(const char *text, uint64_t values[TRES_COUNT], struct error *error)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
		const char *name = strsep(&value, "=");
		int resource = 0;

		while (resource < TRES_COUNT && strcasecmp(name, resource_name(resource)) != 0)
			resource++;
		if (resource == TRES_COUNT || !value)
			return FAIL(error, EINVAL,
				    "'%.64s' is not cpu=, mem=, node= or gres/gpu=", name);
		if (limit_parse(value, SPAN(JOB_HOLDS), resource, &values[resource], error) < 0)
			return -EINVAL;
	}
	return 0;
}

char *tres_format(const uint64_t values[TRES_COUNT])
{
	static const Yh__Limit__Resource by_name[] = {RESOURCE(CPUS), RESOURCE(GPUS),
						      RESOURCE(MEMORY), RESOURCE(NODES)};
	struct buffer text = {0};

	for (size_t i = 0; i < TRES_COUNT; i++) {
		if (values[by_name[i]] == NO_LIMIT)
			continue;
		AUTO_FREE char *value =
			limit_format(values[by_name[i]], SPAN(JOB_HOLDS), by_name[i]);

		buffer_printf(&text, "%s%s=%s", buffer_size(&text) ? "," : "",
			      resource_name(by_name[i]), value);
	}
	return buffer_take_text(&text);
}
