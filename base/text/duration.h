/* Lengths of time as people write and read them, in seconds. */
#pragma once

#include "base/error.h"

#define DURATION_UNLIMITED UINT32_MAX
enum { DURATION_TEXT_SIZE = 24 };

/* M, M:S, H:M:S, D-H, D-H:M, D-H:M:S, or UNLIMITED, INFINITE or -1. */
int duration_parse(const char *text, uint32_t *seconds, struct error *error);

/* As tables show it: "0:42", "1:54:04", "69-10:40:00", "UNLIMITED". Returns `text`. */
char *duration_format(uint32_t seconds, char text[DURATION_TEXT_SIZE]);
