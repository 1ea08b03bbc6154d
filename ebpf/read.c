/* Entering a step's cgroup in the maps, and reading what its processes have used. */
#include "base/file.h"
#include "base/set/rangeset.h"
#include "ebpf/call.h"
#include "ebpf/probes.h"

enum { MOST_LOOKUPS = 4 };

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

static int iterate(int link, struct buffer *threads)
{
	CALL_ATTRIBUTES(attributes);

	attributes.iter_create.link_fd = link;
	AUTO_CLOSE int iterator = call_bpf(BPF_ITER_CREATE, &attributes);

	return iterator < 0 ? iterator : file_read_all(iterator, SIZE_MAX, threads);
}

/* Returns whether it was there. Before Linux 6.1 an iterator cannot be aimed, and it never is. */
static bool list_founder(const struct probes *probes, struct probe_family family, uint32_t founder,
			 struct buffer *threads)
{
	union bpf_iter_link_info aim;
	size_t before = buffer_size(threads);
	CALL_ATTRIBUTES(attributes);

	memset(&aim, 0, sizeof(aim));
	aim.task.tid = founder;
	attributes.link_create.prog_fd = probes->live_program;
	attributes.link_create.attach_type = BPF_TRACE_ITER;
	attributes.link_create.iter_info = (uintptr_t)&aim;
	attributes.link_create.iter_info_len = sizeof(aim);
	AUTO_CLOSE int link = call_bpf(BPF_LINK_CREATE, &attributes);

	return link >= 0 && iterate(link, threads) == 0 &&
	       buffer_size(threads) - before == sizeof(struct probe_thread) &&
	       memcmp(buffer_data(threads) + before, &family, sizeof(family)) == 0;
}

/* A few lone threads are quicker to look up than to find among all of the machine's. */
static bool list_founders(const struct probes *probes, uint64_t cgroup,
			  const struct probe_reading *readings, uint64_t count,
			  struct buffer *threads)
{
	uint64_t lone = 0;

	for (uint64_t i = 0; i < count; i++) {
		lone += readings[i].living;
		if (readings[i].living > 1 || lone > MOST_LOOKUPS)
			return false;
	}
	for (struct probe_family family = {cgroup, 0}; family.number < count; family.number++) {
		const struct probe_reading *reading = &readings[family.number];

		if (reading->living && !list_founder(probes, family, reading->founder, threads))
			return false;
	}
	return true;
}

static int list_threads(const struct probes *probes, uint64_t cgroup,
			const struct probe_reading *readings, uint64_t count,
			struct buffer *threads)
{
	int wanted = probes->maps[PROBE_WANTED];
	int result = call_map(BPF_MAP_UPDATE_ELEM, wanted, &cgroup, &(uint64_t){1});

	if (result < 0)
		return result;
	if (!list_founders(probes, cgroup, readings, count, threads)) {
		buffer_clear(threads);
		result = iterate(probes->links[PROBE_LIVE], threads);
	}
	call_map(BPF_MAP_DELETE_ELEM, wanted, &cgroup, NULL);
	return result;
}

static int add_living(const struct probes *probes, uint64_t cgroup, struct probe_reading *readings,
		      uint64_t count)
{
	AUTO_BUFFER struct buffer threads = {0};
	int result = list_threads(probes, cgroup, readings, count, &threads);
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
		(*readings)[family.number].living = total.living;
		(*readings)[family.number].counts = total.exited;
	}
	result = with_living ? add_living(probes, cgroup, *readings, count) : 0;
	return result < 0 ? result : (int)count;
}
