/* Running as SlurmUser. */
#pragma once

#include "ctl/daemon/context.h"

/* Finds whom the configuration trusts, and fails unless this process is or can be SlurmUser. */
int privilege_find(const struct conf *conf, struct trust *trust, struct error *error);
/* If the process is root's and `uid` is not, gives it a missing StateSaveLocation and becomes it.
 */
int privilege_drop(const struct conf *conf, uid_t uid, struct error *error);
/* The name of a user, or else the number, for the caller to free. Not for use beside threads. */
char *privilege_name(uid_t uid);
