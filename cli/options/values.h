/* The setters that most options use, and the lists that some of them fill. */
#pragma once

#include "base/text/strings.h"
#include "cli/options/parser.h"

/* Appends the items of a comma-separated list, leaving out empty ones. */
void words_split(struct strings *words, const char *list);
bool words_contain(const struct strings *words, const char *word);

option_setter option_set_flag;	       /* bool */
option_setter option_clear_flag;       /* bool */
option_setter option_set_text;	       /* const char *, which is not empty */
option_setter option_set_text_or_none; /* likewise, or NULL if it is: --account="$UNSET" */
option_setter option_set_yes_or_no;    /* bool; true without a value */
option_setter option_set_count;	       /* uint32_t, from 1 to INT32_MAX */
option_setter option_add_list;	       /* struct strings, from comma-separated lists that add up */
option_setter option_add_lower_list;   /* likewise, in lower case */
option_setter option_set_past_moment;  /* int64_t, on the wall's clock */
option_setter option_set_megabytes;    /* uint32_t, from a size such as 512 or 2G */

/* The part of a row that says which field it sets, and how. */
#define SETS(setter, type, member) .set = (setter), .offset = offsetof(type, member)
