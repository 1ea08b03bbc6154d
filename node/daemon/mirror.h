/* For --conf-server: the node's copy of the controller's configuration files. */
#pragma once

#include "base/error.h"
#include "node/node.h"

/* Of the copy of slurm.conf, from the root, for the caller to free. */
char *mirror_path(const struct node_choices *choices);
/* Fetches the files, and puts them beside `path`. It blocks. -EINVAL if the choices are bad. */
int mirror_refresh(const struct node_choices *choices, const char *path, struct error *error);
