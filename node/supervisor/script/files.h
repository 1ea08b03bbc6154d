/* A script's stdin, stdout and stderr, which are files that it reads and writes itself. */
#pragma once

#include "node/supervisor/recipe.h"
#include "node/supervisor/script/brief.h"

struct script_files {
	int error; /* its stderr, for what the supervisor has to say; or -1 */
};
#define SCRIPT_FILES_INIT ((struct script_files){-1})

/* Fills in fds->stdio, as far as it gets. */
int files_open(struct script_files *files, const struct brief *brief, const struct step *step,
	       struct task_fds *fds, struct error *error);
/* Writes a line to its stderr, if that is open. */
void files_complain(const struct script_files *files, const char *text);
/* Likewise for yhcontrol notify, as in the manual's §10.3.2. */
void files_notify(const struct script_files *files, const char *node, const char *text);
void files_close(struct script_files *files);
