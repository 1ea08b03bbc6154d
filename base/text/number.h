/* Numbers as people write them. An error quotes the text and says what would do. */
#pragma once

#include "base/error.h"

/* A whole decimal number from `least` to `most`. */
int number_parse(const char *text, uint64_t least, uint64_t most, uint64_t *number,
		 struct error *error);

/* An amount of memory: megabytes, or with K, M, G or T (and an optional B). Rounds up. */
int number_parse_megabytes(const char *text, uint64_t *megabytes, struct error *error);

/* For parsers: moves past the digits at *cursor and says how many. Stops counting at UINT64_MAX. */
size_t number_scan(const char **cursor, uint64_t *number);
