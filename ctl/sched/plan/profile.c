/* A step function in a sorted array. */
#include "ctl/sched/plan/profile.h"

#include <string.h>

void profile_release(struct profile *profile)
{
	free(profile->steps);
	*profile = (struct profile){0};
}

/* The place of the first step that begins after a moment. */
static size_t place_after(const struct profile *profile, int64_t moment)
{
	size_t low = 0, high = profile->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (profile->steps[middle].from <= moment)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns the place of the step that then begins at that moment. */
static size_t split(struct profile *profile, int64_t moment)
{
	size_t place = place_after(profile, moment);

	if (place && profile->steps[place - 1].from == moment)
		return place - 1;
	RESERVE(profile->steps, profile->capacity, profile->count + 1);
	struct profile_step *step = &profile->steps[place];

	memmove(step + 1, step, (profile->count++ - place) * sizeof(*step));
	*step = (struct profile_step){moment, place ? step[-1].count : 0};
	return place;
}

void profile_add(struct profile *profile, struct interval during, int64_t count)
{
	if (during.from >= during.until)
		return;
	size_t first = split(profile, during.from);
	size_t end = during.until == NEVER ? profile->count : split(profile, during.until);

	for (size_t i = first; i < end; i++)
		profile->steps[i].count += count;
}

int64_t profile_find(const struct profile *profile, int64_t earliest, int64_t length, int64_t count)
{
	size_t place = place_after(profile, earliest);
	int64_t start = place && profile->steps[place - 1].count >= count ? earliest : NEVER;

	for (; place < profile->count; place++) {
		const struct profile_step *step = &profile->steps[place];

		if (start != NEVER && step->from - start >= length)
			break;
		start = step->count < count ? NEVER : MIN(start, step->from);
	}
	return start;
}
