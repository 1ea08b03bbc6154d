/* yhdbd: keeps the accounting of several clusters in MariaDB. */
#pragma once

#include "base/daemon.h"
#include "conf/accounting.h"

/* Returns once it has been told to stop, or has failed to start. */
int dbd_run(const struct daemon_options *options, struct error *error);

/*
 * Copies a stopped controller's own database into MariaDB. `path` is that file, or the controller's
 * StateSaveLocation. Repeating it is harmless.
 */
int dbd_import(const struct conf_dbd *conf, const char *path, uint64_t *count, struct error *error);
