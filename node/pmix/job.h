/* Tells libpmix about the step. */
#pragma once

#include <pmix_server.h>

#include "base/set/hostlist.h"
#include "node/pmix_note.h"

/* Registers the namespace and this node's ranks. Each rank's object points to its task number. */
pmix_status_t job_register(const Yh__PmixNote__Setup *setup, const struct hostlist *nodes);

/* The result of a call that, given no callback, has waited for its work to be done. */
static inline pmix_status_t job_result(pmix_status_t status)
{
	return status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status;
}
