/* A batch script, as it will be submitted. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Zeroed, it is empty. */
struct script {
	char *path;	    /* absolute; or for one that has no file, the name that its job gets */
	const char *label;  /* what messages call it */
	struct buffer text; /* with LF for line ends, and no byte order mark or NUL */
};

void script_release(struct script *script);

/* From a file here or on PATH, or from stdin if `name` is NULL. `name` must outlive the script. */
int script_read(struct script *script, const char *name, struct error *error);
/* The same for a text that is at hand. */
int script_take(struct script *script, const char *text, struct error *error);
/* A script that runs a line of sh. */
void script_wrap(struct script *script, const char *command);
