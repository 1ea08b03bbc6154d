/* Joins the roll, the figures of eBPF or else of /proc, and the cgroup's own, into one summary. */
#include "node/usage/sample.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "node/usage/proc.h"

static void raise_to(uint64_t *value, uint64_t least)
{
	*value = MAX(*value, least);
}

static void add_family(struct task_sample *sample, const struct probe_reading *family)
{
	const struct probe_counts *counts = &family->counts;
	uint64_t *values = sample->values, page = getpagesize();

	sample->vm += family->vm * page;
	values[YH__MEASURE__MEASURE_CPU] += counts->cpu / 1000;
	values[YH__MEASURE__MEASURE_RSS] += family->rss * page;
	values[YH__MEASURE__MEASURE_MAJOR_FAULTS] += counts->major_faults;
	values[YH__MEASURE__MEASURE_MINOR_FAULTS] += counts->minor_faults;
	values[YH__MEASURE__MEASURE_READ] += counts->read_bytes;
	values[YH__MEASURE__MEASURE_WRITTEN] += counts->written_bytes;
	values[YH__MEASURE__MEASURE_SWITCHES] += counts->switches;
	raise_to(&values[YH__MEASURE__MEASURE_PEAK_RSS], counts->peak_rss * page);
	raise_to(&values[YH__MEASURE__MEASURE_PEAK_VM], counts->peak_vm * page);
}

/* False if the programs have not seen the step from its start. */
static bool read_probes(const struct sample_subject *subject, const struct roll *roll,
			struct task_sample *samples)
{
	AUTO_FREE struct probe_reading *families = NULL;
	int count = subject->probes ? probes_read(subject->probes, subject->cgroup_id,
						  roll_count_running(roll) > 0, &families)
				    : -ENOTSUP;

	if (count < 0)
		return false;
	for (int i = 0; i < count; i++)
		add_family(&samples[roll_find(roll, (pid_t)families[i].founder)], &families[i]);
	/* A process still has its memory to give back when the programs last see it. */
	for (uint32_t i = 0; i < roll->count; i++)
		raise_to(&samples[i].values[YH__MEASURE__MEASURE_CPU],
			 roll->lines[i].reaped[YH__MEASURE__MEASURE_CPU]);
	return true;
}

static void read_proc(const struct sample_subject *subject, const struct roll *roll,
		      struct task_sample *samples)
{
	for (uint32_t i = 0; i < roll->count; i++)
		memcpy(samples[i].values, roll->lines[i].reaped, sizeof(samples[i].values));
	if (subject->supervisor && roll_count_running(roll))
		proc_sample(subject->supervisor, roll, samples);
}

/* The kernel has the peak of each process, but only sampling finds that of their sum. */
static void keep_peaks(const struct roll *roll, uint32_t index, struct task_sample *sample)
{
	struct roll_line *line = &roll->lines[index];
	uint64_t *rss = &sample->values[YH__MEASURE__MEASURE_PEAK_RSS];
	uint64_t *vm = &sample->values[YH__MEASURE__MEASURE_PEAK_VM];

	raise_to(rss, MAX(sample->values[YH__MEASURE__MEASURE_RSS], line->sampled_rss));
	raise_to(vm, MAX(sample->vm, line->sampled_vm));
	if (line->has_exited || (*rss == line->sampled_rss && *vm == line->sampled_vm))
		return;
	line->sampled_rss = *rss;
	line->sampled_vm = *vm;
	roll_write_peaks(roll, index);
}

static const char *read_group_file(const char *cgroup, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = cgroup ? xasprintf("%s/%s", cgroup, name) : NULL;

	return !path || file_read(AT_FDCWD, path, MIB, text) < 0 ? NULL : buffer_text(text);
}

static void add_cgroups(Yh__Usage *usage, const struct sample_subject *subject)
{
	AUTO_BUFFER struct buffer cpu_text = {0}, memory_text = {0};
	const char *cpu = read_group_file(subject->cgroup, "tasks/cpu.stat", &cpu_text);
	const char *memory = read_group_file(subject->memory_group, "memory.stat", &memory_text);

	if (cpu) {
		usage->figures[YH__MEASURE__MEASURE_CPU]->total = proc_number(cpu, "usage_usec ");
		MESSAGE_SET(usage, user_cpu, proc_number(cpu, "user_usec "));
		MESSAGE_SET(usage, system_cpu, proc_number(cpu, "system_usec "));
	}
	if (memory) /* as v2 calls it, or v1 */
		MESSAGE_SET(usage, file_cache,
			    proc_number(memory, "file ") ?: proc_number(memory, "cache "));
}

Yh__Usage *sample_take(const struct sample_subject *subject)
{
	AUTO_ROLL struct roll roll = roll_read(subject->roll);

	if (!roll.count)
		return NULL;
	AUTO_FREE struct task_sample *samples = xcalloc(roll.count, sizeof(*samples));
	Yh__Usage *usage = usage_create(subject->step);

	usage->running_tasks = roll_count_running(&roll);
	usage->ebpf_nodes = read_probes(subject, &roll, samples);
	if (!usage->ebpf_nodes)
		read_proc(subject, &roll, samples);
	for (uint32_t i = 0; i < roll.count; i++) {
		keep_peaks(&roll, i, &samples[i]);
		usage_add_task(usage, roll.lines[i].rank, samples[i].values);
	}
	if (subject->cgroup)
		add_cgroups(usage, subject);
	return usage;
}
