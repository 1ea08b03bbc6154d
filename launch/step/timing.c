/* Where a launch's time went, and which nodes were slowest. */
#include "launch/step/timing.h"

#include "wire/message.h"
#include "wire/proto/step.pb-c.h"

enum { SLOWEST_SHOWN = 3 };

struct delays {
	int64_t answer, spawn;
};

struct timing {
	int64_t began, ends[PHASES];
	uint32_t node_count;
	struct delays nodes[];
};

struct timing *timing_create(int64_t began, uint32_t node_count)
{
	struct timing *timing = xcalloc(1, sizeof(*timing) + node_count * sizeof(struct delays));

	timing->began = began;
	timing->node_count = node_count;
	return timing;
}

void timing_end_phase(struct timing *timing, enum phase phase)
{
	if (timing && !timing->ends[phase])
		timing->ends[phase] = clock_monotonic();
}

void timing_note_answer(struct timing *timing, uint32_t node, int64_t delay)
{
	if (timing && node < timing->node_count)
		timing->nodes[node].answer = MAX(timing->nodes[node].answer, delay);
}

static double milliseconds(int64_t microseconds)
{
	return (double)microseconds / MILLISECOND;
}

static void collect_delays(struct timing *timing, const struct tree_gather *started)
{
	for (size_t i = 0; started && i < started->fact_count; i++) {
		AUTO_MESSAGE Yh__Delay *delay =
			message_unpack(&yh__delay__descriptor, started->facts[i].key);

		if (!delay)
			continue;
		RANGESET_FOR_EACH(node, &started->facts[i].members) {
			if (delay->part == YH__DELAY__PART__ANSWER)
				timing_note_answer(timing, node, (int64_t)delay->microseconds);
			else if (node < timing->node_count)
				timing->nodes[node].spawn = (int64_t)delay->microseconds;
		}
	}
}

static int64_t sum(struct delays delays)
{
	return delays.answer + delays.spawn;
}

static void tell_slowest(struct timing *timing, const struct tree *tree, struct sink *sink)
{
	char name[HOST_NAME_SIZE];

	collect_delays(timing, tree_gather(tree, YH__STEP_GATHER__GATHER_STARTED));
	sink_say(sink, "", "slowest nodes:");
	for (int shown = 0; shown < SLOWEST_SHOWN; shown++) {
		uint32_t slowest = 0;

		for (uint32_t node = 1; node < timing->node_count; node++) {
			if (sum(timing->nodes[node]) > sum(timing->nodes[slowest]))
				slowest = node;
		}
		struct delays delays = timing->nodes[slowest];

		if (!sum(delays))
			return;
		sink_say(sink, "", "  %-11s %9.2f ms (%.2f to answer, %.2f to spawn)",
			 hostlist_name(tree_nodes(tree), slowest, name), milliseconds(sum(delays)),
			 milliseconds(delays.answer), milliseconds(delays.spawn));
		timing->nodes[slowest] = (struct delays){0};
	}
}

void timing_tell(struct timing *timing, const struct tree *tree, const char *step,
		 struct sink *sink)
{
	static const char *const names[PHASES] = {"allocate", "fan out", "spawn", "first fence",
						  "exit"};
	int64_t previous = timing->began;

	sink_say(sink, "", "timing of step %s on %u node%s:", step, timing->node_count,
		 timing->node_count == 1 ? "" : "s");
	for (int phase = 0; phase < PHASES; phase++) {
		int64_t end = MAX(timing->ends[phase], previous);

		if (timing->ends[phase])
			sink_say(sink, "", "  %-11s %9.2f ms", names[phase],
				 milliseconds(end - previous));
		else
			sink_say(sink, "", "  %-11s %9s", names[phase], "none");
		previous = end;
	}
	sink_say(sink, "", "  %-11s %9.2f ms", "total", milliseconds(previous - timing->began));
	tell_slowest(timing, tree, sink);
}
