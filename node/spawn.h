/*
 * Starting a program without copying our address space and without waiting. Until its exec the
 * child runs in our memory, as after vfork, but we carry on beside it: a slow file system holds up
 * one task, not the loop that relays for a subtree.
 */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "base/util.h"

enum spawn_failure {
	SPAWN_FINE,
	SPAWN_NO_SETUP,
	SPAWN_NO_CPUS,
	SPAWN_NO_MEMORY,
	SPAWN_NO_DIRECTORY,
	SPAWN_NO_PROGRAM,
	SPAWN_REFUSED, /* by `finish` */
};

/* The child leaves this. If it fails, it exits with `error`, an errno. */
struct spawn_outcome {
	enum spawn_failure failure;
	int error;
	int directory_error; /* why it is in the fallback directory */
};

enum { SPAWN_PID_SIZE = 12 };

struct spawn_limit {
	int resource;
	struct rlimit limit;
};

/* A set of CPUs or NUMA nodes, as the kernel takes it. Without words, the child inherits ours. */
struct spawn_mask {
	unsigned long *words;
	size_t size; /* in bytes */
};

/* It, and all that it points to, must stay as it is until the child has been reaped. */
struct spawn {
	char *const *programs; /* paths to try in turn; ends with NULL */
	char *const *arguments, *const *environment;
	char *pid_text;			/* if not NULL, gets the child's pid before its exec */
	const char *directory;		/* or NULL to stay */
	const char *fallback_directory; /* or NULL to fail */
	const struct spawn_limit *limits;
	size_t limit_count;
	struct spawn_mask cpus, memory;
	bool memory_may_spill;	 /* the mask is only a preference */
	struct bytes greeting;	 /* written to its stderr once it is bound */
	const int32_t *niceness; /* or NULL to inherit it */
	bool takes_terminal;	 /* its stdin, as its controlling one */
	int stdio[3];		 /* each above 2, or -1 to inherit it */
	int kept;		 /* one more that survives the exec, or -1 */
	int cgroup;		 /* a cgroup v2 directory to be born in, or -1 */

	/*
	 * Or NULL. The child calls it last, for its environment, or for NULL if it is not to go on.
	 * It may do anything, so such a child gets a copy of our memory after all.
	 */
	char *const *(*finish)(void *owner);
	void *owner;

	struct spawn_outcome *outcome, own_outcome; /* spawn_start sets the first */
	_Alignas(16) uint8_t stack[2048];
};

/* Returns the pid of a child that leads a new session, with no signal blocked. */
pid_t spawn_start(struct spawn *spawn);

/* Only one with `finish` needs this. */
void spawn_release(struct spawn *spawn);
/* Whether this kernel, and whatever filters our system calls, allow `cgroup`. */
bool spawn_can_enter_cgroups(void);
