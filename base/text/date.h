/* Moments as people write and read them, in local time. */
#pragma once

#include <time.h>

#include "base/error.h"

enum { DATE_TEXT_SIZE = 64 };

/*
 * now[{+|-}N[unit]], or a day, a time of day or both, parted by T, '-' or a space:
 *   days    YYYY-MM-DD, MM/DD[/YY], MM.DD[.YY], MMDD[YY], today, tomorrow, yesterday
 *   times   HH:MM[:SS][AM|PM], HH{AM|PM}, midnight, elevenses, noon, fika, teatime
 * A time without a day, or a day without a year, is the next one to come.
 */
int date_parse(const char *text, time_t now, time_t *moment, struct error *error);
/* The same, but that one is today, or this year. */
int date_parse_past(const char *text, time_t now, time_t *moment, struct error *error);

/* YYYY-MM-DDTHH:MM:SS, or as SLURM_TIME_FORMAT says. Returns `text`. */
char *date_format(time_t moment, char text[DATE_TEXT_SIZE]);
