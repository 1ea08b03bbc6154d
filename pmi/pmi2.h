/* PMI-2: frames with a length, and a request outstanding for each of a task's threads. */
#pragma once

#include "pmi/service.h"

/* Serves the next request of a task's input: 1 if it did, 0 if none is whole yet, or -EPROTO. */
int pmi2_serve(struct pmi_task *task, struct error *error);

void pmi2_leave_fence(struct pmi_task *task);

/* Forgets the requests that still wait for a node attribute. */
void pmi2_drop_waits(struct pmi_server *server);
