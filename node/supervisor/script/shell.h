/* --get-user-env: what the user's own shell would set on this node. */
#pragma once

#include <stdbool.h>

/* Adds to our environment those of its variables that we lack. It waits for the shell. */
void shell_lend_variables(bool is_login);
