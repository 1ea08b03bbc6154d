/*
 * Task prologs and epilogs (manual, §5.1.9). They need a process that may wait and parse, so this
 * program runs again, in the task's place:
 *
 *   yhstepd --prolog FIRST SECOND PROGRAM [ARGUMENT]...     then becomes the program
 *   yhstepd --epilog FIRST SECOND
 *
 * Either hook may be "". A step that has none pays nothing. --get-user-env works the same way:
 *
 *   yhstepd --login-shell|--plain-shell SCRIPT [ARGUMENT]...
 */
#pragma once

#define HOOKS_PROGRAM "/proc/self/exe"
#define HOOKS_PROLOG "--prolog"
#define HOOKS_EPILOG "--epilog"
#define HOOKS_LOGIN_SHELL "--login-shell"
#define HOOKS_PLAIN_SHELL "--plain-shell"
enum { HOOKS_ARGUMENTS = 4 };

/* Does not return if the arguments are one of the above. */
void hooks_run_if_asked(int argc, char **argv);
