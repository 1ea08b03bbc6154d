/* The tests of yhd --check. */
#pragma once

#include "node/daemon/state.h"

enum verdict {
	VERDICT_OK,
	VERDICT_SKIPPED, /* since an earlier test has failed */
	VERDICT_WARNING, /* jobs run, but something is slower or missing */
	VERDICT_ERROR,
};

struct examination {
	const char *conf_path;
	const struct node_choices *choices;
	struct node_settings settings; /* its name is NULL if they could not be read */
	bool has_munge, knows_skew;
	int64_t skew; /* by which our clock is ahead of the controller's */
	/* Of the test in hand. */
	struct error finding;
	const char *remedy; /* or NULL */
};

typedef enum verdict check(struct examination *examination);

/* cluster.c: what a node must have in common with the others. */
check check_configuration, check_munge, check_names, check_controller, check_clock;
/* kernel.c: what it can do by itself. */
check check_cgroups, check_io_uring, check_ebpf, check_verbs, check_criu;

/* For a test to end with. */
#define FIND(examination, verdict, mend, ...) \
	(error_set(&(examination)->finding, __VA_ARGS__), (examination)->remedy = (mend), (verdict))
