/* Totals add up, and extremes keep the task and node that they belong to. */
#include "wire/usage.h"

bool usage_is_whole(const Yh__Usage *usage)
{
	return usage->tasks && usage->n_figures >= USAGE_MEASURES;
}

bool usage_find_places(const Yh__Finding__NodeUsage *found, uint32_t count, struct rangeset *places)
{
	struct rangeset several;

	if (found->place >= count || !usage_is_whole(found->usage) ||
	    rangeset_view(&several, found->places, found->n_places, count) < 0)
		return false;
	if (several.count)
		rangeset_add_set(places, &several);
	else
		rangeset_add(places, found->place);
	return true;
}

Yh__Usage *usage_create(uint32_t step)
{
	Yh__Usage__Extreme none = YH__USAGE__EXTREME__INIT;
	Yh__Usage__Figure empty = YH__USAGE__FIGURE__INIT, *figures[USAGE_MEASURES];
	Yh__Usage usage = YH__USAGE__INIT;

	empty.least = empty.most = &none;
	for (size_t i = 0; i < USAGE_MEASURES; i++)
		figures[i] = &empty;
	usage.step = step;
	usage.nodes = 1;
	usage.figures = figures;
	usage.n_figures = USAGE_MEASURES;
	return message_copy(&usage);
}

static void replace(Yh__Usage__Extreme *kept, const Yh__Usage__Extreme *offered)
{
	kept->value = offered->value;
	kept->task = offered->task;
	free(kept->node);
	kept->node = xstrdup(offered->node);
}

static bool wins_tie(const Yh__Usage__Extreme *offered, const Yh__Usage__Extreme *kept)
{
	return offered->value == kept->value && offered->task < kept->task;
}

static void widen(Yh__Usage__Figure *figure, const Yh__Usage__Extreme *least,
		  const Yh__Usage__Extreme *most, bool is_first)
{
	if (is_first || least->value < figure->least->value || wins_tie(least, figure->least))
		replace(figure->least, least);
	if (is_first || most->value > figure->most->value || wins_tie(most, figure->most))
		replace(figure->most, most);
}

void usage_add_task(Yh__Usage *usage, uint32_t rank, const uint64_t values[USAGE_MEASURES])
{
	for (size_t i = 0; i < USAGE_MEASURES; i++) {
		const Yh__Usage__Extreme own = {.value = values[i], .task = rank};

		usage->figures[i]->total += values[i];
		widen(usage->figures[i], &own, &own, !usage->tasks);
	}
	usage->tasks++;
}

static void name_extreme(Yh__Usage__Extreme *extreme, const char *node)
{
	free(extreme->node);
	extreme->node = xstrdup(node);
}

void usage_name_node(Yh__Usage *usage, const char *node)
{
	for (size_t i = 0; i < USAGE_MEASURES; i++) {
		name_extreme(usage->figures[i]->least, node);
		name_extreme(usage->figures[i]->most, node);
	}
}

void usage_merge(Yh__Usage **sum, const Yh__Usage *part)
{
	Yh__Usage *usage = *sum;

	if (!usage) {
		*sum = message_copy(part);
		return;
	}
	for (size_t i = 0; i < USAGE_MEASURES; i++) {
		usage->figures[i]->total += part->figures[i]->total;
		widen(usage->figures[i], part->figures[i]->least, part->figures[i]->most, false);
	}
	usage->nodes += part->nodes;
	usage->ebpf_nodes += part->ebpf_nodes;
	usage->tasks += part->tasks;
	usage->running_tasks += part->running_tasks;
	usage->user_cpu += part->user_cpu;
	usage->system_cpu += part->system_cpu;
	usage->file_cache += part->file_cache;
	usage->has_user_cpu &= part->has_user_cpu;
	usage->has_system_cpu &= part->has_system_cpu;
	usage->has_file_cache &= part->has_file_cache;
}
