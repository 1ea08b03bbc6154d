/*
 * Running one of the site's programs beside the loop. It runs under yhhook, which times it and
 * outlives the daemon, so that a restarted daemon can still learn how it ended.
 */
#pragma once

#include <sys/types.h>

#include "base/io/loop.h"
#include "base/text/strings.h"

/* Where this variable is there but empty, yhhook fills it in, so that no daemon waits for NSS. */
#define HOOK_GROUP "SLURM_JOB_GROUP"

struct hook_plan {
	const char *program; /* or NULL, only to wait for the run that `record` tells of */
	const char *record;  /* a file by which it runs only once; or NULL */
	char *const *environment;
	uint32_t timeout;	/* seconds, or 0 for none */
	char *const *arguments; /* after its name; or NULL */
	const char *user;	/* a uid in decimal, or NULL. Only root can give another's */
};

/* `failure` is NULL if it has succeeded. The hook has been destroyed. */
typedef void hook_done(void *owner, const char *failure);

/* Never calls `done` before it has returned. */
struct hook *hook_start(struct loop *loop, const struct hook_plan *plan, hook_done *done,
			void *owner);
/* Lets go, and leaves the program running. These three accept NULL. */
void hook_destroy(struct hook *hook);
/* Kills the program, which then counts as failed. */
void hook_kill(struct hook *hook);
bool hook_is_process(const struct hook *hook, pid_t pid);

/* What every hook's environment starts with. `context` is as in SLURM_SCRIPT_CONTEXT. */
void hook_begin_environment(struct strings *environment, const char *context, const char *cluster,
			    const char *conf_path);
/* Adds a job's id and user, under the manual's names and today's. */
void hook_add_job(struct strings *environment, uint32_t job, const char *user, uid_t uid,
		  gid_t gid);
void hook_add_label(struct strings *environment, const char *name, const char *partition);
