/* PMI-1: lines of text, one reply for each request. PMI-2 opens with this protocol's `init` too. */
#pragma once

#include "pmi/service.h"

/* Serves the next request of a task's input: 1 if it did, 0 if none is whole yet, or -EPROTO. */
int pmi1_serve(struct pmi_task *task, struct error *error);

void pmi1_leave_fence(struct pmi_task *task);
