/* How tasks find PMIx: a loopback port, a temporary directory, and the variables that name them. */
#pragma once

#include "node/supervisor/step.h"

/* What is made while the supervisor is a spare. A descriptor that could not be had is -errno. */
struct pmix_door {
	int listener;
	uint32_t port;
	int program; /* yhpmixd, which the user may be unable to reach by its path */
};

void pmix_door_open(struct pmix_door *door);
void pmix_door_close(struct pmix_door *door);

/* The step's namespace, for the caller to free. */
char *pmix_door_name(const struct step *step);
/* Returns its path, for the caller to free, or NULL with errno set. */
char *pmix_door_make_directory(void);
void pmix_door_remove_directory(const char *path);
/* Adds the variables that all the node's tasks share. */
void pmix_door_describe(const struct pmix_door *door, const struct step *step,
			const char *directory, struct strings *variables);
