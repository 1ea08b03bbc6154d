/* yhacct --efficiency: what a job has used of what it asked for, and what to ask for next time. */
#pragma once

#include "cli/acct/rows.h"

/* Writes to stdout about each job among the rows, which have their steps. */
void efficiency_print(const struct acct_rows *rows);
