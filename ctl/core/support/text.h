/* Strings that may be NULL, or may come from a stranger. */
#pragma once

#include "base/error.h"
#include "base/set/rangeset.h"
#include "base/text/strings.h"

/* Makes *slot a copy of `text`, and returns whether that changed it. */
bool text_replace(char **slot, const char *text);

/* Refuses a text of more than `limit` bytes. `what` begins the sentence: "The job's name". */
int text_check_length(const char *text, size_t limit, const char *what, struct error *error);
/* Turns control characters into question marks, so that a terminal can be shown it. */
void text_make_printable(char *text);

/* Whether a comma-separated list has the word. */
bool text_list_has(const char *list, const char *word);
/* "job 7" or "jobs 7-9,12", cut short if there are many. The caller frees it. */
char *text_name_jobs(const struct rangeset *ids);

/* The verb of "2 nodes were asked for". */
static inline const char *was_or_were(uint64_t count)
{
	return count == 1 ? "was" : "were";
}
