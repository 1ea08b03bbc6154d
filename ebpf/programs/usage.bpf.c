/*
 * Counts what a step's processes use, however short their lives. Each is tagged with its family at
 * fork, and adds to the family's total as it exits. Processes outside the cgroups that a yhd has
 * entered in `steps` get no tag, and nothing of theirs is recorded.
 */
#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "ebpf/layout.h"
#include "ebpf/programs/kernel.h"

/* The kernel lets only programs that say this read its structures. */
char terms[] SEC("license") = "Dual MIT/GPL";

/* BPF_PROG would not expand the name. */
#define TRACER(name, ...) BPF_PROG(name, __VA_ARGS__)

enum { MOST_STEPS = 16384, MOST_FAMILIES = 65536, MOST_READERS = 1024 };
enum { RAISE_ATTEMPTS = 8 };

/* By the id of its tasks' cgroup: how many families a step has had. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, MOST_STEPS);
	__type(key, __u64);
	__type(value, __u64);
} steps SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, MOST_FAMILIES);
	__type(key, struct probe_family);
	__type(value, struct probe_total);
} families SEC(".maps");

/* The cgroups that are being sampled just now. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, MOST_READERS);
	__type(key, __u64);
	__type(value, __u64);
} wanted SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct probe_family);
} tags SEC(".maps");

static __always_inline __u64 larger(__u64 a, __u64 b)
{
	return a > b ? a : b;
}

static __always_inline void raise_peak(__u64 *peak, __u64 value)
{
	for (int i = 0; i < RAISE_ATTEMPTS; i++) {
		__u64 seen = *(volatile __u64 *)peak;

		if (seen >= value || __sync_val_compare_and_swap(peak, seen, value) == seen)
			return;
	}
}

/* As its supervisor knows it, even in a container. */
static __always_inline int own_pid(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	__u64 offset = (__u64)BPF_CORE_READ(pid, level) * bpf_core_type_size(struct upid);
	struct upid *own = (void *)((char *)pid->numbers + offset);

	return BPF_CORE_READ(own, nr);
}

static __always_inline __u64 resident_pages(struct mm_struct *mm)
{
	struct mm_struct___old *old = (void *)mm;
	__s64 pages;

	if (bpf_core_type_exists(struct mm_rss_stat))
		pages = BPF_CORE_READ(old, rss_stat.count[MM_FILEPAGES].counter) +
			BPF_CORE_READ(old, rss_stat.count[MM_ANONPAGES].counter) +
			BPF_CORE_READ(old, rss_stat.count[MM_SHMEMPAGES].counter);
	else
		pages = BPF_CORE_READ(mm, rss_stat[MM_FILEPAGES].count) +
			BPF_CORE_READ(mm, rss_stat[MM_ANONPAGES].count) +
			BPF_CORE_READ(mm, rss_stat[MM_SHMEMPAGES].count);
	return pages > 0 ? pages : 0;
}

static __always_inline void count_thread(struct task_struct *task, struct probe_counts *counts)
{
	counts->cpu = task->se.sum_exec_runtime;
	counts->major_faults = task->maj_flt;
	counts->minor_faults = task->min_flt;
	counts->read_bytes = task->ioac.read_bytes;
	counts->written_bytes = task->ioac.write_bytes;
	counts->switches = task->nvcsw + task->nivcsw;
	counts->peak_rss = task->signal->maxrss;
}

static __always_inline struct probe_total *total_of(struct task_struct *task)
{
	struct probe_family *family = bpf_task_storage_get(&tags, task, NULL, 0);

	return family ? bpf_map_lookup_elem(&families, family) : NULL;
}

SEC("tp_btf/sched_process_fork")
int TRACER(PROBE_NAME(fork), struct task_struct *parent, struct task_struct *child)
{
	struct probe_family family = {.cgroup = child->cgroups->dfl_cgrp->kn->id};
	__u64 *family_count = bpf_map_lookup_elem(&steps, &family.cgroup);

	if (!family_count)
		return 0;
	struct probe_family *inherited = bpf_task_storage_get(&tags, parent, NULL, 0);

	if (inherited && inherited->cgroup == family.cgroup) {
		family.number = inherited->number;
	} else {
		struct probe_total first = {.founder = own_pid(child)};

		family.number = __sync_fetch_and_add(family_count, 1);
		bpf_map_update_elem(&families, &family, &first, BPF_ANY);
	}
	struct probe_total *total = bpf_map_lookup_elem(&families, &family);

	if (total)
		__sync_fetch_and_add(&total->living, 1);
	bpf_task_storage_get(&tags, child, &family, BPF_LOCAL_STORAGE_GET_F_CREATE);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int TRACER(PROBE_NAME(exit), struct task_struct *task)
{
	struct probe_total *total = total_of(task);
	struct probe_counts counts;

	if (!total)
		return 0;
	count_thread(task, &counts);
	__sync_fetch_and_add(&total->exited.cpu, counts.cpu);
	__sync_fetch_and_add(&total->exited.major_faults, counts.major_faults);
	__sync_fetch_and_add(&total->exited.minor_faults, counts.minor_faults);
	__sync_fetch_and_add(&total->exited.read_bytes, counts.read_bytes);
	__sync_fetch_and_add(&total->exited.written_bytes, counts.written_bytes);
	__sync_fetch_and_add(&total->exited.switches, counts.switches);
	raise_peak(&total->exited.peak_rss, counts.peak_rss);
	__sync_fetch_and_add(&total->living, -1);
	return 0;
}

/* The peak of virtual memory dies with the address space, at an exec or before the exit above. */
SEC("tp_btf/exit_mmap")
int TRACER(PROBE_NAME(unmap), struct mm_struct *mm)
{
	struct probe_total *total = total_of(bpf_get_current_task_btf());

	if (total)
		raise_peak(&total->exited.peak_vm, larger(mm->hiwater_vm, mm->total_vm));
	return 0;
}

static __always_inline void measure_memory(struct task_struct *task, struct probe_thread *thread)
{
	struct mm_struct *mm = task->mm;

	/* Until its exec, the child of a vfork is in its parent's memory. */
	if (!mm || mm == task->real_parent->mm)
		return;
	__u64 rss = resident_pages(mm), vm = mm->total_vm;

	thread->counts.peak_rss = larger(thread->counts.peak_rss, larger(mm->hiwater_rss, rss));
	thread->counts.peak_vm = larger(mm->hiwater_vm, vm);
	if (!task->group_leader->mm)
		thread->process = task->tgid;
	if (task->pid == task->tgid || thread->process) {
		thread->rss = rss;
		thread->vm = vm;
	}
}

SEC("iter/task")
int PROBE_NAME(live)(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;

	if (!task || task->flags & PF_EXITING)
		return 0;
	struct probe_family *family = bpf_task_storage_get(&tags, task, NULL, 0);

	if (!family || !bpf_map_lookup_elem(&wanted, &family->cgroup))
		return 0;
	struct probe_thread thread = {.family = *family};

	count_thread(task, &thread.counts);
	measure_memory(task, &thread);
	bpf_seq_write(context->meta->seq, &thread, sizeof(thread));
	return 0;
}
