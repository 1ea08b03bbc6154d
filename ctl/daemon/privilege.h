/* Running as SlurmUser. */
#pragma once

#include "ctl/daemon/context.h"

/* Finds whom the configuration trusts, and fails unless this process is or can be SlurmUser. */
int privilege_find(const struct conf *conf, struct trust *trust, struct error *error);
/* If the process is root's and `uid` is not, becomes it. It gets `directory`, if that is missing.
 */
int privilege_drop(const char *directory, uid_t uid, struct error *error);
/* The name of a user, or else the number, for the caller to free. Not for use beside threads. */
char *privilege_name(uid_t uid);
