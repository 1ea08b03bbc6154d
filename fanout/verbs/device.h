/* Whether this host can use verbs, found without loading their libraries. */
#pragma once

#include "base/error.h"

/* Fails with -ENODEV if there is no device, or with the reason why it is out of reach. */
int verbs_find_device(struct error *error);
