/* How much a task may ask of the PMI service. Lengths leave out the final NUL. */
#pragma once

#include "base/util.h"

/* One request, without PMI-2's length prefix. */
#define PMI_MESSAGE_LIMIT (64 * KIB)

/* Both protocols' client libraries size their buffers by these. */
#define PMI_KEY_LIMIT ((size_t)64)
#define PMI_VALUE_LIMIT ((size_t)1024)

/*
 * MPICH reads PMI_process_mapping into what is left of a 1,024-byte line after the longest name
 * and key, and would take a longer one cut short.
 */
#define PMI_MAPPING_LIMIT ((size_t)672)

/* Keys and values: of one node between two fences, of its attributes, and of the whole step. */
#define PMI_FENCE_LIMIT (16 * MIB)
#define PMI_ATTRIBUTES_LIMIT (16 * MIB)
#define PMI_STEP_LIMIT (1024 * MIB)

/* Threads of one task that wait for node attributes at the same time. */
#define PMI_WAIT_LIMIT ((size_t)64)
