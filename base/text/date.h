/* Moments as people write and read them, in local time. */
#pragma once

#include <time.h>

#include "base/error.h"

enum { DATE_TEXT_SIZE = 64 };

/* YYYY-MM-DD[THH:MM[:SS]], MM/DD[/YY], HH:MM[:SS], now[+N[unit]], today, noon, teatime... */
int date_parse(const char *text, time_t now, time_t *moment, struct error *error);

/* YYYY-MM-DDTHH:MM:SS, or as SLURM_TIME_FORMAT says. Returns `text`. */
char *date_format(time_t moment, char text[DATE_TEXT_SIZE]);
