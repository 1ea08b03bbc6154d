/* Showing a table again and again. */
#include "cli/table/repeat.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

void repeat_print_date(void)
{
	time_t now = time(NULL);
	struct tm fields;
	char text[64];

	if (localtime_r(&now, &fields) && strftime(text, sizeof(text), "%a %b %d %T %Y", &fields))
		puts(text);
}

int repeat_showing(uint32_t seconds, int (*show)(void *owner), void *owner)
{
	for (;; sleep(seconds)) {
		int code = show(owner);

		if (code || !seconds)
			return code;
		if (putchar('\n') == EOF || fflush(stdout) != 0)
			return EXIT_FAILURE;
	}
}
