/* What the programs in the kernel and their readers must see alike. */
#pragma once

#include <linux/types.h>

/*
 * A loaded copy is found by its programs' names, and shared by every yhd on the kernel. Raise this
 * number with any change to the programs or to this file, so that unlike releases do not share.
 */
#define PROBE_NAME(role) yhrm3_##role

/* What some threads have used. Times are in nanoseconds, and sizes in pages. */
struct probe_counts {
	__u64 cpu;
	__u64 major_faults, minor_faults;
	__u64 read_bytes, written_bytes;
	__u64 switches;
	__u64 peak_rss, peak_vm; /* of the largest process */
};

/* A family is a process that was started in a step's cgroup from outside, and its descendants. */
struct probe_family {
	__u64 cgroup;
	__u64 number; /* from 0, within the cgroup */
};

/* The values of the map `families`. */
struct probe_total {
	__u64 founder; /* its pid, in its own namespace */
	__u64 living;  /* threads */
	struct probe_counts exited;
};

/* What the iterator writes for each living thread. */
struct probe_thread {
	struct probe_family family;
	struct probe_counts counts;
	__u64 rss, vm; /* 0 but for a process's first thread, or for all if that has exited */
	__u64 process; /* in the latter case its id, so that it is counted once; or 0 */
};
