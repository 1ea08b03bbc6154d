/* The sums of a row's resources, in the form that Slurm calls TRES. */
#pragma once

#include "cli/info/rows.h"

/* "cpu=8,mem=4G,node=4,billing=8,gres/gpu=2", with the count of nodes only if that is wanted. */
void resources_put_configured(const struct node_row *row, bool with_nodes, struct cell *cell);
/* "cpu=1,mem=500M,gres/gpu=1", or nothing if nothing is allocated. */
void resources_put_allocated(const struct node_row *row, struct cell *cell);
