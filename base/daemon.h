/* What yhctld and yhd do alike as they start. */
#pragma once

#include "base/error.h"

/* From the command line. */
struct daemon_options {
	const char *conf_path; /* or NULL */
	const char *log_file;  /* overrides the configuration's, if not NULL */
	bool foreground;
	int verbosity; /* added to the configured log level */
};

struct daemon {
	int ready_pipe;
	int pid_fd;
	char *pid_file;
};
#define DAEMON_INIT                            \
	{                                      \
		.ready_pipe = -1, .pid_fd = -1 \
	}

/*
 * Moves into the background, unless `foreground`; call it before making a loop or a thread. The
 * command that was typed stays until daemon_ready, so it still shows start-up errors on stderr
 * and fails if the daemon does. Then locks and writes `pid_file`, and raises the limit on files.
 */
int daemon_start(struct daemon *daemon, bool foreground, const char *pid_file, struct error *error);
/* Tells whoever has started us, be it a shell or systemd. */
void daemon_ready(struct daemon *daemon);
/* Removes the pid file. */
void daemon_finish(struct daemon *daemon);
