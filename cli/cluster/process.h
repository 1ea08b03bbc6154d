/* What yhcluster changes about its own process, and gives back to those that it starts. */
#pragma once

#include <signal.h>

#include "base/error.h"

/* Sets the umask, raises the limit on files, and holds back the signals that would end it. */
void process_prepare(void);
/* In a child: undoes that. */
void process_restore(void);
/* As execvp, but it also looks in /usr/sbin, which an ordinary PATH lacks. */
void process_execute_system_program(char **arguments);

/* -EINTR if one of those signals has come. */
int process_check_interrupt(struct error *error);
/* Waits for one of them or for SIGCHLD. False if `timeout`, which may be NULL, passes first. */
bool process_await_signal(siginfo_t *signal, const struct timespec *timeout);
