/*
 * The tables of options that we lack. One is ignored only if a job still computes the same result
 * on the resources that it asked for, or a view still shows the truth.
 */
#include "cli/lacking.h"

/* clang-format off */
#define GROUP(level, ...) \
	{.support = level, .options = (const struct option_spec[]){__VA_ARGS__, {0}}}
#define LACKS(long_name, short_name) {.name = long_name, .letter = short_name}
/* An option that is ignored must still be parted from its value. */
#define TAKES(long_name, short_name) {.name = long_name, .letter = short_name, .value = "X"}
#define MAY_TAKE(long_name, short_name) {.name = long_name, .letter = short_name, .value = "[X]"}

const struct option_group job_ignored = GROUP(OPTIONS_IGNORED,
	TAKES("acctg-freq", 0), TAKES("core-spec", 'S'), TAKES("cpu-freq", 0), TAKES("gpu-freq", 0),
	TAKES("gres-flags", 0), TAKES("network", 0), TAKES("power", 0), TAKES("prefer", 0),
	TAKES("profile", 0), LACKS("spread-job", 0), TAKES("thread-spec", 0),
	LACKS("use-min-nodes", 0));

const struct option_group job_refused = GROUP(OPTIONS_REFUSED,
	LACKS("bb", 0), LACKS("bbf", 0), LACKS("cluster-constraint", 0), LACKS("container", 0),
	LACKS("delay-boot", 0), LACKS("gpus-per-socket", 0), LACKS("mcs-label", 0),
	LACKS("reboot", 0), LACKS("x11", 0));

const struct option_group batch_ignored = GROUP(OPTIONS_IGNORED,
	TAKES("wait-all-nodes", 0));

const struct option_group batch_refused = GROUP(OPTIONS_REFUSED,
	LACKS("batch", 0));

const struct option_group run_ignored = GROUP(OPTIONS_IGNORED,
	TAKES("accel-bind", 0),
	TAKES("msg-timeout", 0), MAY_TAKE("resv-ports", 0), TAKES("slurmd-debug", 0),
	TAKES("threads", 'T'), LACKS("whole", 0));

const struct option_group run_refused = GROUP(OPTIONS_REFUSED,
	LACKS("no-allocate", 'Z'));

const struct option_group alloc_ignored = GROUP(OPTIONS_IGNORED,
	LACKS("bell", 0), LACKS("no-bell", 0), TAKES("wait-all-nodes", 0));

const struct option_group alloc_refused = GROUP(OPTIONS_REFUSED,
	LACKS("get-user-env", 0));

const struct option_group view_ignored = GROUP(OPTIONS_IGNORED,
	LACKS("federation", 0), LACKS("hide", 0), LACKS("local", 0), LACKS("noconvert", 0));

const struct option_group info_ignored = GROUP(OPTIONS_IGNORED,
	LACKS("federation", 0), LACKS("future", 'F'));

const struct option_group info_refused = GROUP(OPTIONS_REFUSED,
	LACKS("yaml", 0));

const struct option_group queue_ignored = GROUP(OPTIONS_IGNORED,
	LACKS("sibling", 0));

const struct option_group queue_refused = GROUP(OPTIONS_REFUSED,
	LACKS("yaml", 0));

const struct option_group cancel_ignored = GROUP(OPTIONS_IGNORED,
	LACKS("hurry", 'H'));

const struct option_group cancel_refused = GROUP(OPTIONS_REFUSED,
	LACKS("sibling", 0));

const struct option_group control_ignored = GROUP(OPTIONS_IGNORED,
	LACKS("federation", 0), LACKS("future", 'F'), LACKS("local", 0), LACKS("sibling", 0));

const struct option_group control_refused = GROUP(OPTIONS_REFUSED,
	LACKS("uid", 'u'), LACKS("yaml", 0));

const struct option_group acct_ignored = GROUP(OPTIONS_IGNORED,
	LACKS("federation", 0), LACKS("local", 0), LACKS("use-local-uid", 0),
	MAY_TAKE("whole-hetjob", 0));

const struct option_group acct_refused = GROUP(OPTIONS_REFUSED,
	LACKS("associations", 'x'), LACKS("batch-script", 'B'), LACKS("completion", 'c'),
	LACKS("env-vars", 0), LACKS("file", 'f'), LACKS("flags", 'F'), LACKS("yaml", 0));

const struct option_group controller_refused = GROUP(OPTIONS_REFUSED,
	LACKS("debug", 'd'), LACKS("ignore-state-errors", 'i'), LACKS("nice", 'n'),
	LACKS("recover", 'r'), LACKS("recover-all", 'R'), LACKS("change-directory", 's'));

const struct option_group node_refused = GROUP(OPTIONS_REFUSED,
	LACKS("rebooted", 'b'), LACKS("clear", 'c'),
	LACKS("conf", 0), LACKS("supervisor", 'd'),
	LACKS("dynamic-feature", 'F'), LACKS("print-gres", 'G'), LACKS("lock-memory", 'M'),
	LACKS("nice", 'n'), LACKS("change-directory", 's'), LACKS("dynamic", 'Z'));
/* clang-format on */
