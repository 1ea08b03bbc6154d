/* The shared libraries that a program needs, as this host's loader would find them. */
#pragma once

#include "launch/bcast/cargo.h"

/*
 * Adds those of the cargo's first item, but for any under the `excluded` directories: a list with
 * commas, or "none". What is not a dynamic program has none.
 */
int libraries_add(struct cargo *cargo, const char *excluded, struct error *error);
