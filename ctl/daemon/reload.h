/* Reading the configuration again, and having the node daemons do the same. */
#pragma once

#include "ctl/daemon/call.h"

struct reloader *reloader_create(struct controller *controller);
/* Waits for a reading that is under way, and drops it. Close the calls first. */
void reloader_destroy(struct reloader *reloader);

/* The outcome goes to the log, and also to `call` unless that is NULL. */
void reloader_request(struct reloader *reloader, struct call *call);
