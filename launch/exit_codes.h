/* The codes by which a script tells a command's own failure from that of its program. */
#pragma once

/* $SLURM_EXIT_ERROR, or else `usual`. */
int exit_code_for_error(int usual);
/* When --immediate gives up: $SLURM_EXIT_IMMEDIATE, or else 1. */
int exit_code_for_impatience(void);
