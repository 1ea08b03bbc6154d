/* The getters of a job's memory and generic resources, in the notation that Slurm calls TRES. */
#include <inttypes.h>
#include <string.h>

#include "cli/queue/job_values.h"
#include "conf/cluster/generics.h"

void cell_megabytes(struct cell *cell, const struct job_row *row, uint64_t amount)
{
	const char *unit = "MGTP";

	cell->kind = CELL_NUMBER;
	cell->number = (int64_t)amount;
	for (; !row->in_megabytes && amount && amount % 1024 == 0 && unit[1]; unit++)
		amount /= 1024;
	buffer_printf(&cell->text, "%" PRIu64 "%.*s", amount, amount ? 1 : 0, unit);
}

GETTER(job_get_node_memory, cell_megabytes, row, DEMAND_OF(row)->memory_per_node)
GETTER(job_get_memory, cell_megabytes, row,
       DEMAND_OF(row)->memory_per_node ?: DEMAND_OF(row)->memory_per_cpu)

void job_get_cpu_memory(const void *row, struct cell *cell)
{
	if (DEMAND_OF(row)->has_memory_per_cpu)
		cell_megabytes(cell, row, DEMAND_OF(row)->memory_per_cpu);
	else
		cell_absent(cell, "N/A");
}

static void append_gpus(const Yh__Demand *demand, uint32_t count, struct cell *cell)
{
	if (count)
		buffer_printf(&cell->text, "%sgres/gpu:%s%s%u", buffer_size(&cell->text) ? "," : "",
			      demand->gpu_type ?: "", demand->gpu_type ? ":" : "", count);
	if (!buffer_size(&cell->text))
		cell_absent(cell, "N/A");
}

void job_get_per_node(const void *row, struct cell *cell)
{
	const Yh__Demand *demand = DEMAND_OF(row);
	AUTO_FREE char *copy = xstrdup(demand->generics);
	const char *comma = "";

	for (char *rest = copy; rest && strcmp(rest, "none") != 0; comma = ",")
		buffer_printf(&cell->text, "%sgres/%s", comma, strsep(&rest, ","));
	append_gpus(demand, demand->gpus_per_node, cell);
}

void job_get_per_job(const void *row, struct cell *cell)
{
	append_gpus(DEMAND_OF(row), DEMAND_OF(row)->gpus, cell);
}

void job_get_per_task(const void *row, struct cell *cell)
{
	append_gpus(DEMAND_OF(row), DEMAND_OF(row)->gpus_per_task, cell);
}

/* Those that are asked for with an option of their own, and not with --gres. */
static uint64_t count_gpus(const Yh__Demand *demand, uint64_t nodes, uint64_t tasks)
{
	return demand->gpus
		       ?: (demand->gpus_per_node * nodes)
		       ?: (demand->gpus_per_task * tasks)
		       ?: demand->ntasks_per_gpu ? howmany(tasks, demand->ntasks_per_gpu) : 0;
}

void job_get_totals(const void *row, struct cell *cell)
{
	const Yh__JobList__Figures *figures = FIGURES_OF(row);
	const Yh__Demand *demand = DEMAND_OF(row);
	uint64_t nodes = job_of(row)->node_count, cpus = figures->cpu_count;
	AUTO_FREE struct generics *generics = NULL;

	generics_parse(demand->generics ?: "none", &generics, NULL);

	uint64_t gpus = count_gpus(demand, nodes, figures->task_count)
				?: generics_total(generics, GENERIC_GPU, "") * nodes;
	uint64_t memory = figures->memory
				  ?: demand->memory_per_node * nodes +
					     demand->memory_per_cpu * cpus +
					     demand->memory_per_gpu * gpus;

	buffer_printf(&cell->text, "cpu=%" PRIu64 "%s", cpus, memory ? ",mem=" : "");
	if (memory)
		cell_megabytes(cell, row, memory);
	buffer_printf(&cell->text, ",node=%" PRIu64, nodes);
	GENERICS_FOR_EACH(generic, generics)
		if (strcmp(generic->name, GENERIC_GPU) != 0)
			buffer_printf(&cell->text, ",gres/%s=%" PRIu64, generic->name,
				      generic_count(generic) * nodes);
	if (gpus)
		buffer_printf(&cell->text, ",gres/gpu=%" PRIu64, gpus);
	cell->kind = CELL_TEXT;
}
