/* What the ranks publish, on its way between nodes: in fences, or asked for rank by rank. */
#pragma once

#include <pmix_server.h>

#include "node/pmix_note.h"

/* Borrows `setup` for good. */
void exchange_init(const Yh__PmixNote__Setup *setup);

/* These two are for libpmix to call, on its thread. */
pmix_status_t exchange_fence(const pmix_proc_t ranks[], size_t rank_count, const pmix_info_t info[],
			     size_t info_count, char *data, size_t size, pmix_modex_cbfunc_t done,
			     void *context);
pmix_status_t exchange_ask(const pmix_proc_t *rank, const pmix_info_t info[], size_t info_count,
			   pmix_modex_cbfunc_t done, void *context);

/* Acts on any of the supervisor's notes after the setup. */
void exchange_hear(const Yh__PmixNote *note);
