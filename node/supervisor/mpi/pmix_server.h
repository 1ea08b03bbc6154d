/* yhpmixd as a child process, and the notes to and from it. */
#pragma once

#include "node/pmix_note.h"
#include "node/supervisor/step.h"

struct pmix_server_setup {
	const struct step *step;
	int program, cgroup;
	const char *directory;
	/* If it ends unbidden, that comes as a FAILED note. */
	void (*heard)(void *owner, const Yh__PmixNote *note);
	void *owner;
};

struct pmix_server;

int pmix_server_start(const struct pmix_server_setup *setup, struct pmix_server **started);
/* Hangs up, at which it exits. This and the next accept NULL. */
void pmix_server_stop(struct pmix_server *server);
/* Only once it has been stopped and reaped. */
void pmix_server_destroy(struct pmix_server *server);

pid_t pmix_server_process(const struct pmix_server *server);
void pmix_server_send(struct pmix_server *server, const Yh__PmixNote *note);
/* Hears at once all that it has said so far. */
void pmix_server_catch_up(struct pmix_server *server);
