/* The helpers' one kind of argument. */
#pragma once

#include <err.h>
#include <stdlib.h>

/* Ends the program unless `text` is a number above 0. */
static inline long parse_count(const char *text)
{
	char *end;
	long count = strtol(text, &end, 10);

	if (*end || count < 1)
		errx(EXIT_FAILURE, "'%s' is not a count", text);
	return count;
}
