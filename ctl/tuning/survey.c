/*
 * The widths take turns, so that a passing load weighs on all alike, and the first round only warms
 * up. A ping that loses a node has timed a timeout, so it is sent again without that node.
 */
#include "ctl/tuning/survey.h"

#include "ctl/core/limits.h"
#include "ctl/tuning/curve.h"
#include "ctl/tuning/lateness.h"
#include "ctl/tuning/planner.h"
#include "fanout/plan.h"
#include "wire/message.h"

enum { DEFAULT_ROUNDS = 15 };

struct survey {
	struct bitmap *nodes, *silent;
	uint32_t tree_width, rounds;
	struct curve_point *points;
	uint32_t point_count;

	uint32_t ping_count;	   /* so far, with the first round's */
	int64_t *durations;	   /* for each point, its rounds */
	int64_t *usual_delays;	   /* for each ping that counts */
	struct lateness *lateness; /* for each node of the cluster */
};

static int check_request(const Yh__TimeFanout *request, struct error *error)
{
	if (request->has_rounds && (request->rounds < 1 || request->rounds > LIMIT_SURVEY_ROUNDS))
		return FAIL(error, EINVAL, "The number of rounds is %u, and must be from 1 to %d",
			    request->rounds, LIMIT_SURVEY_ROUNDS);
	if (request->n_widths > LIMIT_SURVEY_WIDTHS)
		return FAIL(error, E2BIG, "At most %d widths can be timed at once",
			    LIMIT_SURVEY_WIDTHS);
	for (size_t i = 0; i < request->n_widths; i++)
		if (request->widths[i] < 1 || request->widths[i] > LIMIT_SURVEY_WIDTH)
			return FAIL(error, EINVAL,
				    "A width to time is %u, and must be from 1 to %d",
				    request->widths[i], LIMIT_SURVEY_WIDTH);
	return 0;
}

static void leave_out(struct survey *survey, uint32_t node)
{
	bitmap_clear(survey->nodes, node);
	bitmap_set(survey->silent, node);
}

static void leave_out_silent(struct survey *survey, const struct core *core)
{
	BITMAP_FOR_EACH(node, survey->nodes)
		if (core->nodes[node].silent)
			leave_out(survey, node);
}

static void choose_points(struct survey *survey, const Yh__TimeFanout *request)
{
	AUTO_RANGESET struct rangeset widths = {0};

	rangeset_add(&widths, survey->tree_width);
	for (size_t i = 0; i < request->n_widths; i++)
		rangeset_add(&widths, request->widths[i]);
	if (!request->n_widths)
		curve_choose_widths(bitmap_count(survey->nodes), survey->tree_width, &widths);
	survey->points = xcalloc(rangeset_size(&widths), sizeof(*survey->points));
	RANGESET_FOR_EACH(width, &widths)
		survey->points[survey->point_count++].width = width;
}

static uint32_t counted_pings(const struct survey *survey)
{
	return survey->point_count * survey->rounds;
}

int survey_create(const struct core *core, const Yh__TimeFanout *request, struct survey **created,
		  struct error *error)
{
	struct bitmap *nodes = NULL;
	int result = check_request(request, error)
			     ?: planner_choose_nodes(core, request->nodes, &nodes, error);

	if (result < 0)
		return result;
	struct survey *survey = *created = NEW(struct survey);

	survey->nodes = nodes;
	survey->silent = bitmap_create(core->conf->node_count);
	survey->tree_width = core->conf->tree_width;
	survey->rounds = request->has_rounds ? request->rounds : DEFAULT_ROUNDS;
	leave_out_silent(survey, core);
	choose_points(survey, request);
	survey->durations = xcalloc(counted_pings(survey), sizeof(*survey->durations));
	survey->usual_delays = xcalloc(counted_pings(survey), sizeof(*survey->usual_delays));
	survey->lateness = xcalloc(core->conf->node_count, sizeof(*survey->lateness));
	return 0;
}

void survey_destroy(struct survey *survey)
{
	if (!survey)
		return;
	bitmap_destroy(survey->nodes);
	bitmap_destroy(survey->silent);
	free(survey->points);
	free(survey->durations);
	free(survey->usual_delays);
	free(survey->lateness);
	free(survey);
}

struct order *survey_next_order(struct survey *survey, struct core *core)
{
	if (survey->ping_count == survey->point_count + counted_pings(survey))
		return NULL;
	leave_out_silent(survey, core);
	return core_order_timed_ping(
		core, survey->nodes,
		survey->points[survey->ping_count % survey->point_count].width);
}

void survey_take_times(struct survey *survey, const struct order *order, int64_t duration,
		       const int64_t *delays)
{
	if (survey->ping_count++ < survey->point_count)
		return;
	uint32_t ping = survey->ping_count - 1 - survey->point_count;
	size_t point = ping % survey->point_count, round = ping / survey->point_count;

	survey->durations[point * survey->rounds + round] = duration;
	survey->usual_delays[ping] = lateness_usual(delays, order->count);
	for (uint32_t place = 0; place < order->count; place++)
		lateness_note(&survey->lateness[order->nodes[place]], delays[place],
			      survey->usual_delays[ping]);
}

void survey_take_losses(struct survey *survey, const struct order *order,
			const struct rangeset *lost)
{
	RANGESET_FOR_EACH(place, lost)
		leave_out(survey, order->nodes[place]);
}

static void add_slow_nodes(const struct survey *survey, struct core *core, Yh__FanoutTimes *times)
{
	size_t capacity = 0;

	BITMAP_FOR_EACH(node, survey->nodes) {
		const struct lateness *lateness = &survey->lateness[node];

		if (!lateness_is_habit(lateness, counted_pings(survey)))
			continue;
		Yh__FanoutTimes__Slow *slow = NEW(Yh__FanoutTimes__Slow);

		yh__fanout_times__slow__init(slow);
		slow->node = xstrdup(core->conf->nodes[node].name);
		slow->delay = lateness->total / lateness->pings;
		slow->pings = lateness->pings;
		times->slow =
			array_reserve(times->slow, &capacity, times->n_slow + 1, sizeof(void *));
		times->slow[times->n_slow++] = slow;
		core_note_slow_node(core, node);
	}
}

static void add_points(struct survey *survey, const struct core *core, Yh__FanoutTimes *times)
{
	struct roster roster;
	AUTO_FREE uint32_t *nodes = roster_list(survey->nodes, &roster);

	times->points = xcalloc(survey->point_count, sizeof(Yh__FanoutTimes__Point *));
	for (size_t i = 0; i < survey->point_count; i++) {
		struct curve_point *own = &survey->points[i];
		AUTO_MESSAGE Yh__Shape *shape = planner_shape(core, roster, own->width);
		Yh__FanoutTimes__Point *point = NEW(Yh__FanoutTimes__Point);

		own->time = quartiles_of(survey->durations + i * survey->rounds, survey->rounds);
		yh__fanout_times__point__init(point);
		point->width = own->width;
		point->depth = plan_depth(shape);
		point->low = own->time.low;
		point->median = own->time.median;
		point->high = own->time.high;
		times->points[times->n_points++] = point;
	}
}

/* Each part is allocated by itself, as message_free expects. */
Yh__FanoutTimes *survey_conclude(struct survey *survey, struct core *core)
{
	Yh__FanoutTimes *times = NEW(Yh__FanoutTimes);

	yh__fanout_times__init(times);
	times->node_count = bitmap_count(survey->nodes);
	times->rounds = survey->rounds;
	times->tree_width = survey->tree_width;
	times->silent = conf_format_nodes(core->conf, survey->silent);
	if (!times->node_count)
		return times;
	times->usual_delay = lateness_usual(survey->usual_delays, counted_pings(survey));
	add_slow_nodes(survey, core, times);
	add_points(survey, core, times);
	if (survey->rounds >= CURVE_ROUNDS_FOR_ADVICE)
		MESSAGE_SET(
			times, recommended_width,
			curve_recommend(survey->points, survey->point_count, survey->tree_width));
	return times;
}
