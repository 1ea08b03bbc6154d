/* Asking the controller about accounts and history. */
#pragma once

#include "base/arena.h"
#include "cli/contact.h"
#include "ctl/acct/registry/registry.h"

/* The reply is for message_free, and has a body of the `expected` kind. */
int inquire(struct contact *contact, const Yh__AccountingRequest *request,
	    Yh__AccountingReply__BodyCase expected, Yh__AccountingReply **reply,
	    struct error *error);
/* As much of it as the caller may see. */
int inquire_registry(struct contact *contact, struct registry *registry, struct error *error);

/* A job's annal and then its steps' and their usage's, or an event's alone. */
struct annals {
	Yh__Annal *const *each;
	size_t count;
};

/* Set `take` and `owner`, and zero the rest. */
struct recollection {
	void (*take)(void *owner, struct annals annals);
	void *owner;
	bool keeps; /* what is taken, in `arena`; or else it lasts only while it is being taken */
	struct arena arena;
	bool is_partial; /* PrivateData has kept some from the caller */
};

void recollection_release(struct recollection *recollection);
#define AUTO_RECOLLECTION __attribute__((cleanup(recollection_release)))

/* Has each match taken once, in no particular order. */
int inquire_history(struct contact *contact, const Yh__Recall *request,
		    struct recollection *recollection, struct error *error);

/* For how long a job has run between two moments. Its pauses are taken as evenly spread. */
int64_t annal_run_time(const Yh__Annal__Job *job, int64_t from, int64_t until);
