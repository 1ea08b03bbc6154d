/* Which nodes a reservation can have. It gets them when it is made, and keeps them. */
#include "base/text/date.h"
#include "base/text/duration.h"
#include "ctl/core/job/span.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "ctl/sched/fit/constraint.h"

#define BUSY "Requested nodes are busy"

static bool are_rivals(const struct reservation *a, const struct reservation *b)
{
	return b->nodes && !text_equals(a->facts->name, b->facts->name) &&
	       !((a->facts->flags | b->facts->flags) & (RESERVED(MAINT) | RESERVED(OVERLAP))) &&
	       recurrences_overlap(&a->times, &b->times);
}

static bool runs_into(const struct core *core, const struct job *job,
		      const struct reservation *reservation)
{
	return !(reservation->facts->flags & RESERVED(IGNORE_JOBS)) &&
	       !text_equals(job_terms(job)->reservation, reservation->facts->name) &&
	       (job->time_limit == DURATION_UNLIMITED ||
		job_expected_end(core, job) > reservation->current.from);
}

static bool has_features(const struct reservation *reservation, const struct node *node)
{
	struct constraint constraint;

	return constraint_parse(reservation->facts->features, &constraint, NULL) == 0 &&
	       (!constraint.term_count ||
		constraint_judge(&constraint, node_features(node)).is_eligible);
}

static struct bitmap *find_eligible(const struct core *core, const struct reservation *reservation,
				    const struct conf_partition *partition)
{
	struct bitmap *nodes = bitmap_copy(partition->nodes);

	BITMAP_FOR_EACH(node, partition->nodes)
		if (!node_is_expected(&core->nodes[node]) ||
		    !has_features(reservation, &core->nodes[node]))
			bitmap_clear(nodes, node);
	FOR_EACH_RESERVATION(other, core)
		if (are_rivals(reservation, other))
			bitmap_subtract(nodes, other->nodes);
	LIST_FOR_EACH(struct job, job, &core->running, item)
		for (uint32_t i = 0; i < job->claim.count && runs_into(core, job, reservation); i++)
			if (job->claim.shares[i].state == SHARE_IN_USE)
				bitmap_clear(nodes, job->claim.shares[i].node);
	return nodes;
}

/* What it has had is best, and then what is idle and in no other reservation. */
static int rate_node(const struct core *core, const struct reservation *old, uint32_t index)
{
	const struct node *node = &core->nodes[index];

	if (old && old->nodes && bitmap_test(old->nodes, index))
		return node->running.users ? 0 : 1;
	return node->running.users || node->is_reserved ? 3 : 2;
}

int reservation_choose_nodes(const struct core *core, const struct reservation *reservation,
			     const struct reservation *old, uint32_t count, char **nodes,
			     struct error *error)
{
	int index = conf_find_partition(core->conf, reservation->facts->partition);

	if (index < 0)
		return FAIL(error, EINVAL,
			    "NodeCnt needs a PartitionName, since none is the default");
	const struct conf_partition *partition = &core->conf->partitions[index];
	AUTO(bitmap) eligible = find_eligible(core, reservation, partition);
	AUTO(bitmap) chosen = bitmap_create(core->conf->node_count);

	if (bitmap_count(eligible) < count)
		return FAIL(error, EBUSY,
			    BUSY
			    ": NodeCnt is %u, and partition %s has %u that suit it and are free "
			    "of jobs and reservations then",
			    count, partition->name, bitmap_count(eligible));
	for (int rating = 0; count; rating++)
		BITMAP_FOR_EACH(node, eligible)
			if (count && rate_node(core, old, node) == rating) {
				bitmap_set(chosen, node);
				count--;
			}
	free(*nodes);
	*nodes = conf_format_nodes(core->conf, chosen);
	return 0;
}

static int check_traits(const struct core *core, const struct reservation *reservation,
			struct error *error)
{
	const Yh__Reservation *facts = reservation->facts;
	int partition = facts->partition ? conf_find_partition(core->conf, facts->partition) : -1;

	BITMAP_FOR_EACH(node, reservation->nodes) {
		const char *name = core->conf->nodes[node].name;

		if (partition >= 0 && !bitmap_test(core->conf->partitions[partition].nodes, node))
			return FAIL(error, EINVAL, "Invalid Nodes value: %s is not in partition %s",
				    name, facts->partition);
		if (!has_features(reservation, &core->nodes[node]))
			return FAIL(error, EINVAL,
				    "Invalid Nodes value: %s lacks the features %.200s", name,
				    facts->features);
	}
	return 0;
}

int reservation_check_nodes(const struct core *core, const struct reservation *reservation,
			    struct error *error)
{
	if (!reservation->nodes)
		return 0;
	FOR_EACH_RESERVATION(other, core)
		if (are_rivals(reservation, other) &&
		    bitmap_intersects(other->nodes, reservation->nodes))
			return FAIL(
				error, EBUSY,
				"Requested reservation overlaps with another reservation: %s has "
				"some of those nodes then; Flags=OVERLAP allows that",
				other->facts->name);
	LIST_FOR_EACH(struct job, job, &core->running, item)
		for (uint32_t i = 0; i < job->claim.count && runs_into(core, job, reservation); i++)
			if (job->claim.shares[i].state == SHARE_IN_USE &&
			    bitmap_test(reservation->nodes, job->claim.shares[i].node))
				return FAIL(error, EBUSY,
					    BUSY ": job %u may still be running on %s then; "
						 "Flags=IGNORE_JOBS allows that",
					    job->id,
					    core->conf->nodes[job->claim.shares[i].node].name);
	return check_traits(core, reservation, error);
}
