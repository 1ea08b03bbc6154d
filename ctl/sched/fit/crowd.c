/* Counts by layers of ranges, so that the cost does not depend on a node's size. */
#include "ctl/sched/fit/crowd.h"

static void layers_release(struct layers *layers)
{
	while (layers->count)
		rangeset_release(&layers->sets[--layers->count]);
	free(TAKE(layers->sets));
}

static struct rangeset *add_layer(struct layers *layers)
{
	layers->sets = xrealloc(layers->sets, (layers->count + 1) * sizeof(*layers->sets));
	layers->sets[layers->count] = (struct rangeset){0};
	return &layers->sets[layers->count++];
}

/* From the top, so that each layer is raised by the one below as that was before. */
static void layers_add(struct layers *layers, const struct rangeset *set)
{
	if (!layers->count || rangeset_overlaps(&layers->sets[layers->count - 1], set))
		add_layer(layers);
	for (uint32_t k = layers->count - 1; k > 0; k--)
		rangeset_add_common(&layers->sets[k], &layers->sets[k - 1], set);
	rangeset_add_set(&layers->sets[0], set);
}

static void layers_subtract(struct layers *layers, const struct rangeset *set)
{
	for (uint32_t k = 0; k < layers->count; k++) {
		rangeset_subtract(&layers->sets[k], set);
		if (k + 1 < layers->count)
			rangeset_add_common(&layers->sets[k], &layers->sets[k + 1], set);
	}
	if (layers->count && !layers->sets[layers->count - 1].count)
		rangeset_release(&layers->sets[--layers->count]);
}

void crowd_release(struct crowd *crowd)
{
	layers_release(&crowd->owners);
	layers_release(&crowd->sharers);
	layers_release(&crowd->closed);
}

static const struct rangeset *owned(const struct crowd *crowd)
{
	static const struct rangeset none;

	return crowd->owners.count ? &crowd->owners.sets[0] : &none;
}

static void find_closed(struct crowd *crowd)
{
	layers_release(&crowd->closed);
	for (uint32_t k = 0; k < crowd->sharers.count; k++) {
		struct rangeset *closed = add_layer(&crowd->closed);

		rangeset_add_set(closed, owned(crowd));
		rangeset_add_set(closed, &crowd->sharers.sets[k]);
	}
}

void crowd_join(struct crowd *crowd, const struct rangeset *cpus, bool shares)
{
	if (cpus->count)
		layers_add(shares ? &crowd->sharers : &crowd->owners, cpus);
	find_closed(crowd);
}

void crowd_leave(struct crowd *crowd, const struct rangeset *cpus, bool shares)
{
	layers_subtract(shares ? &crowd->sharers : &crowd->owners, cpus);
	find_closed(crowd);
}

const struct rangeset *crowd_closed(const struct crowd *crowd, uint32_t depth)
{
	return depth <= crowd->closed.count ? &crowd->closed.sets[depth - 1] : owned(crowd);
}
