/*
 * Slurm's options that we lack, so that each gets a plain answer. To implement one, move it from
 * here to the table of those that are obeyed. These groups are bound to no struct.
 */
#pragma once

#include "cli/options/parser.h"

extern const struct option_group job_ignored, job_refused; /* yhrun, yhalloc and yhbatch */
extern const struct option_group batch_ignored, batch_refused;
extern const struct option_group run_ignored, run_refused;
extern const struct option_group alloc_ignored, alloc_refused;
extern const struct option_group view_ignored; /* yhinfo and yhqueue */
extern const struct option_group info_ignored, info_refused;
extern const struct option_group queue_ignored, queue_refused;
extern const struct option_group cancel_ignored, cancel_refused;
extern const struct option_group control_ignored, control_refused;
extern const struct option_group acct_ignored, acct_refused;
extern const struct option_group controller_refused, node_refused;
