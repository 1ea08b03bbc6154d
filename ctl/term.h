/* A controller's time in charge: from reading the state to writing the last of it. */
#pragma once

#include "ctl/daemon/context.h"
#include "ctl/store/store.h"

struct term {
	enum store_entry entry;
	bool forgets;	       /* the stored jobs */
	int listener;	       /* borrowed */
	struct daemon *daemon; /* which is told when all is ready */
};

/* -ESTALE means that another has taken over. The configuration is not fit for a second term. */
int term_serve(struct controller *controller, const struct term *term, struct error *error);
