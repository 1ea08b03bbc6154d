/* PMI_process_mapping: how an MPI library learns which ranks share a node. */
#pragma once

#include "base/set/layout.h"

/*
 * "(vector,(0,2,4),(2,1,3))": first node, nodes and ranks on each, for every run. The caller frees
 * it. NULL if it would pass PMI_MAPPING_LIMIT; MPI libraries then compare host names instead.
 */
char *pmi_mapping_format(const struct runs *tasks_per_node);
/* The same for any layout. */
char *pmi_mapping_of(const struct layout *layout);
