/* JSON that is no table. */
#pragma once

#include <jansson.h>

/* With U+FFFD for each byte that is not UTF-8, or null for NULL. */
json_t *json_from_text(const char *text);
/* Writes it to stdout, and frees it. */
void json_print(json_t *value);
