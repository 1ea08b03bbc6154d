/* What a user asks of the binding of a step's tasks. */
#pragma once

#include "wire/binding.h"

enum hint { HINT_NONE, HINT_COMPUTE_BOUND, HINT_MEMORY_BOUND, HINT_THREADS, HINT_NO_THREADS };

/* Zeroed, it asks for nothing. The rules have no descriptors yet, so they cannot be packed. */
struct binding_options {
	binding_rule cpus, memory, gpus;
	enum hint hint;
	Yh__Binding__Spread over_sockets, over_cores;
	bool is_for_library; /* which must not print a list and exit, as "help" does */
};
