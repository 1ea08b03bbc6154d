/* Showing a table again and again, as -i asks. */
#pragma once

#include "base/util.h"

/* Writes the line with the date that heads a table under -i or -l. */
void repeat_print_date(void);

/*
 * Calls `show`, which returns an exit code: once if `seconds` is 0, or else at that interval until
 * it fails or stdout does.
 */
int repeat_showing(uint32_t seconds, int (*show)(void *owner), void *owner);
