/* Names each file of a cargo by its content, on as many threads as help. */
#pragma once

#include "launch/bcast/cargo.h"

/* Fills in the items' digests and checksums, and those of their blocks. */
int hash_cargo(struct cargo *cargo, struct error *error);
