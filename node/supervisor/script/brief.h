/* From what the controller sends for a script to the launch request of a step of one task. */
#pragma once

#include "node/supervisor/step.h"
#include "wire/proto/script.pb-c.h"

/* It starts zeroed. */
struct brief {
	Yh__ScriptLaunch *launch;
	const char *path; /* of the script */
	bool appends;	  /* to its output files */
};

/* Has `step` learn its launch request. False if the payload makes no sense. It borrows `path`. */
bool brief_read(struct brief *brief, struct bytes payload, const char *path, struct step *step);
void brief_release(struct brief *brief);

/* Why the script has not started, in terms of what its user wrote. The caller frees it. */
char *brief_explain(const struct brief *brief, const char *failure);
