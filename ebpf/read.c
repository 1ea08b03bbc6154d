/* Entering a step's cgroup in the maps, and reading what its processes have used. */
#include "base/file.h"
#include "base/set/rangeset.h"
#include "ebpf/call.h"
#include "ebpf/probes.h"

int probes_watch(const struct probes *probes, uint64_t cgroup)
{
	return call_map(BPF_MAP_UPDATE_ELEM, probes->maps[PROBE_STEPS], &cgroup, &(uint64_t){0});
}

void probes_forget(const struct probes *probes, uint64_t cgroup)
{
	uint64_t count = 0;

	call_map(BPF_MAP_LOOKUP_AND_DELETE_ELEM, probes->maps[PROBE_STEPS], &cgroup, &count);
	for (struct probe_family family = {cgroup, 0}; family.number < count; family.number++)
		call_map(BPF_MAP_DELETE_ELEM, probes->maps[PROBE_FAMILIES], &family, NULL);
}

static void add_thread(struct probe_reading *reading, const struct probe_thread *thread)
{
	struct probe_counts *sum = &reading->counts;

	sum->cpu += thread->counts.cpu;
	sum->major_faults += thread->counts.major_faults;
	sum->minor_faults += thread->counts.minor_faults;
	sum->read_bytes += thread->counts.read_bytes;
	sum->written_bytes += thread->counts.written_bytes;
	sum->switches += thread->counts.switches;
	sum->peak_rss = MAX(sum->peak_rss, thread->counts.peak_rss);
	sum->peak_vm = MAX(sum->peak_vm, thread->counts.peak_vm);
	reading->rss += thread->rss;
	reading->vm += thread->vm;
}

static int list_threads(const struct probes *probes, uint64_t cgroup, struct buffer *threads)
{
	CALL_ATTRIBUTES(attributes);

	attributes.iter_create.link_fd = probes->links[PROBE_LIVE];
	AUTO_CLOSE int iterator = call_bpf(BPF_ITER_CREATE, &attributes);
	int wanted = probes->maps[PROBE_WANTED];
	int result = iterator < 0 ? iterator
				  : call_map(BPF_MAP_UPDATE_ELEM, wanted, &cgroup, &(uint64_t){1});

	if (result < 0)
		return result;
	result = file_read_all(iterator, SIZE_MAX, threads);
	call_map(BPF_MAP_DELETE_ELEM, wanted, &cgroup, NULL);
	return result;
}

static int add_living(const struct probes *probes, uint64_t cgroup, struct probe_reading *readings,
		      uint64_t count)
{
	AUTO_BUFFER struct buffer threads = {0};
	int result = list_threads(probes, cgroup, &threads);
	AUTO_RANGESET struct rangeset processes = {0};
	struct probe_thread thread;

	for (; buffer_size(&threads) >= sizeof(thread); buffer_consume(&threads, sizeof(thread))) {
		memcpy(&thread, buffer_data(&threads), sizeof(thread));
		if (thread.process && !rangeset_add(&processes, (uint32_t)thread.process))
			thread.rss = thread.vm = 0;
		/* Another node on this kernel may be sampling a step of its own. */
		if (thread.family.cgroup == cgroup && thread.family.number < count)
			add_thread(&readings[thread.family.number], &thread);
	}
	return result;
}

/* The dead come first, so a thread that exits in between is missed once and never counted twice. */
int probes_read(const struct probes *probes, uint64_t cgroup, bool with_living,
		struct probe_reading **readings)
{
	uint64_t count = 0;
	int result = call_map(BPF_MAP_LOOKUP_ELEM, probes->maps[PROBE_STEPS], &cgroup, &count);

	if (result < 0)
		return result;
	*readings = xcalloc(count, sizeof(**readings));
	for (struct probe_family family = {cgroup, 0}; family.number < count; family.number++) {
		struct probe_total total = {0};

		result = call_map(BPF_MAP_LOOKUP_ELEM, probes->maps[PROBE_FAMILIES], &family,
				  &total);
		if (result < 0) /* the map was full */
			return result;
		(*readings)[family.number].founder = total.founder;
		(*readings)[family.number].counts = total.exited;
	}
	result = with_living ? add_living(probes, cgroup, *readings, count) : 0;
	return result < 0 ? result : (int)count;
}
