/* A block layout in the notation of PMI_process_mapping. */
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
