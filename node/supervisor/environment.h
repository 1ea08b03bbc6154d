/* What a task's exec needs: its variables, and the paths at which its program may be. */
#pragma once

#include "node/supervisor/step.h"

/* What a node's tasks have in common. */
struct environment;

struct environment *environment_create(const struct step *step);
void environment_destroy(struct environment *environment);

/* The program by way of PATH, and then in the working directory. Ends with NULL. */
char *const *environment_programs(const struct environment *environment);
char *const *environment_arguments(const struct environment *environment);

/*
 * One task's variables, in one block to free. *pid_text is the room, of SPAWN_PID_SIZE, for the
 * value of SLURM_TASK_PID.
 */
char **environment_for_task(const struct environment *environment, uint32_t task, int pmi_fd,
			    char **pid_text);
