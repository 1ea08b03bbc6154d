/* Host lists as commands take them. */
#pragma once

#include "base/set/hostlist.h"

/* An expression, or if it has a '/' in it a file of them, where '#' starts a comment. */
int hosts_read(const char *text, struct hostlist **hosts, struct error *error);
int hosts_read_file(const char *path, struct hostlist **hosts, struct error *error);
