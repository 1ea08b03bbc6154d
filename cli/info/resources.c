/* Adds up CPUs, memory and generic resources over nodes. */
#include "cli/info/resources.h"

#include <inttypes.h>
#include <string.h>

struct generic_sum {
	const char *name; /* borrowed, and not terminated */
	int length;
	uint64_t count;
};

struct sums {
	uint64_t cpus, memory;
	struct generic_sum *generics;
	size_t count, capacity;
};

static void add_generic(struct sums *sums, struct generic_sum more)
{
	for (size_t i = 0; i < sums->count; i++) {
		struct generic_sum *sum = &sums->generics[i];

		if (sum->length == more.length && !memcmp(sum->name, more.name, more.length)) {
			sum->count += more.count;
			return;
		}
	}
	RESERVE(sums->generics, sums->capacity, sums->count + 1);
	sums->generics[sums->count++] = more;
}

/* From "gpu:a100:2(IDX:0,3),fpga:0", or NULL. */
static void add_generics(struct sums *sums, const char *text)
{
	while (text && *text) {
		size_t length = strcspn(text, "(,");
		const char *colon = memrchr(text, ':', length);
		uint64_t count = colon ? strtoull(colon + 1, NULL, 10) : 0;

		if (count)
			add_generic(sums, (struct generic_sum){text, strcspn(text, ":"), count});
		text += length;
		if (*text == '(')
			text += strcspn(text, ")");
		text += strspn(text, "),");
	}
}

static struct sums add_up(const struct node_row *row, bool allocated)
{
	struct sums sums = {0};

	RANGESET_FOR_EACH(index, &row->nodes) {
		const Yh__NodeList__Group *group = row->view->nodes[index].group;

		sums.cpus += allocated ? group->allocated_cpus : group->cpus;
		sums.memory += allocated ? group->allocated_memory : group->memory;
		add_generics(&sums, allocated ? group->used_generics : group->generics);
	}
	return sums;
}

static void append_memory(struct buffer *text, uint64_t amount)
{
	const char *unit = "MGTP";

	for (; amount && amount % 1024 == 0 && unit[1]; unit++)
		amount /= 1024;
	buffer_printf(text, ",mem=%" PRIu64 "%c", amount, *unit);
}

static void append_generics(struct buffer *text, const struct sums *sums)
{
	for (size_t i = 0; i < sums->count; i++)
		buffer_printf(text, ",gres/%.*s=%" PRIu64, sums->generics[i].length,
			      sums->generics[i].name, sums->generics[i].count);
}

void resources_put_configured(const struct node_row *row, bool with_nodes, struct cell *cell)
{
	struct sums sums = add_up(row, false);

	buffer_printf(&cell->text, "cpu=%" PRIu64, sums.cpus);
	append_memory(&cell->text, sums.memory);
	if (with_nodes)
		buffer_printf(&cell->text, ",node=%u", rangeset_size(&row->nodes));
	buffer_printf(&cell->text, ",billing=%" PRIu64, sums.cpus);
	append_generics(&cell->text, &sums);
	free(sums.generics);
}

void resources_put_allocated(const struct node_row *row, struct cell *cell)
{
	struct sums sums = add_up(row, true);

	if (sums.cpus || sums.memory || sums.count)
		buffer_printf(&cell->text, "cpu=%" PRIu64, sums.cpus);
	if (sums.memory)
		append_memory(&cell->text, sums.memory);
	append_generics(&cell->text, &sums);
	free(sums.generics);
}
