/* The events that a job may ask to have mail about, by name. */
#pragma once

#include "base/error.h"

/* Adds those of a list such as "BEGIN,FAIL" to a sum of Terms.Mail. */
int mail_types_parse(const char *list, uint32_t *types, struct error *error);
