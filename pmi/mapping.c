/* A layout in the notation of PMI_process_mapping. */
#include "pmi/mapping.h"

#include "base/buffer.h"
#include "pmi/limits.h"

char *pmi_mapping_format(const struct runs *tasks_per_node)
{
	AUTO_BUFFER struct buffer text = {0};
	uint32_t first_node = 0;

	buffer_append_text(&text, "(vector");
	for (size_t i = 0; i < tasks_per_node->count; i++) {
		const struct run *run = &tasks_per_node->items[i];

		/* The numbers only tell nodes apart, and MPICH expects ranks on every one. */
		if (!run->value)
			continue;
		buffer_printf(&text, ",(%u,%u,%u)", first_node, run->length, run->value);
		if (buffer_size(&text) + 1 > PMI_MAPPING_LIMIT)
			return NULL;
		first_node += run->length;
	}
	buffer_append_text(&text, ")");
	return buffer_take_text(&text);
}

/* How many ranks from `rank` on are on that one's node. */
static uint32_t stay(const struct layout *layout, uint32_t rank, uint32_t rank_count)
{
	uint32_t end = rank + 1;

	while (end < rank_count && layout_node_of(layout, end) == layout_node_of(layout, rank))
		end++;
	return end - rank;
}

char *pmi_mapping_of(const struct layout *layout)
{
	const struct layout_plan *plan = layout_plan(layout);
	uint32_t rank_count = runs_sum(&plan->tasks);
	AUTO_BUFFER struct buffer text = {0};

	if (plan->distribution == DISTRIBUTION_BLOCK)
		return pmi_mapping_format(&plan->tasks);
	buffer_append_text(&text, "(vector");
	for (uint32_t rank = 0; rank < rank_count;) {
		uint32_t first = layout_node_of(layout, rank), nodes = 0;
		uint32_t size = stay(layout, rank, rank_count);

		for (; rank < rank_count && layout_node_of(layout, rank) == first + nodes &&
		       stay(layout, rank, rank_count) == size;
		     nodes++)
			rank += size;
		buffer_printf(&text, ",(%u,%u,%u)", first, nodes, size);
		if (buffer_size(&text) + 1 > PMI_MAPPING_LIMIT)
			return NULL;
	}
	buffer_append_text(&text, ")");
	return buffer_take_text(&text);
}
