/* Reads and writes lengths of time in Slurm's notation, where a lone number is minutes. */
#include "base/text/duration.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text/number.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MAX_FIELDS = 4 };

static const struct form {
	const char *separators;
	uint32_t units[MAX_FIELDS];
} forms[] = {
	{"", {MINUTE}},	    {":", {MINUTE, 1}},		 {"::", {HOUR, MINUTE, 1}},
	{"-", {DAY, HOUR}}, {"-:", {DAY, HOUR, MINUTE}}, {"-::", {DAY, HOUR, MINUTE, 1}},
};

/* Reads the numbers into `fields` and returns the form that they are in, or NULL. */
static const struct form *read_fields(const char *text, uint64_t fields[MAX_FIELDS])
{
	char separators[MAX_FIELDS] = "";

	for (size_t i = 0;; i++) {
		if (!number_scan(&text, &fields[i]))
			return NULL;
		if (!*text)
			break;
		if (i == MAX_FIELDS - 1)
			return NULL;
		separators[i] = *text++;
	}
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (strcmp(separators, forms[i].separators) == 0)
			return &forms[i];
	return NULL;
}

int duration_parse(const char *text, uint32_t *seconds, struct error *error)
{
	if (!strcasecmp(text, "UNLIMITED") || !strcasecmp(text, "INFINITE") ||
	    !strcmp(text, "-1")) {
		*seconds = DURATION_UNLIMITED;
		return 0;
	}
	uint64_t fields[MAX_FIELDS] = {0}, total = 0;
	const struct form *form = read_fields(text, fields);

	if (!form)
		return FAIL(error, EINVAL,
			    "\"%.64s\" is not a length of time: give minutes, minutes:seconds, "
			    "hours:minutes:seconds, days-hours[:minutes[:seconds]] or UNLIMITED",
			    text);
	for (size_t i = 0; i < MAX_FIELDS; i++)
		total += MIN(fields[i], DURATION_UNLIMITED) * form->units[i];
	if (total >= DURATION_UNLIMITED)
		return FAIL(error, ERANGE, "\"%.64s\" is over %u days: for no limit give UNLIMITED",
			    text, DURATION_UNLIMITED / DAY);
	*seconds = total;
	return 0;
}

char *duration_format(uint32_t seconds, char text[DURATION_TEXT_SIZE])
{
	unsigned days = seconds / DAY, hours = seconds % DAY / HOUR;
	unsigned minutes = seconds % HOUR / MINUTE, rest = seconds % MINUTE;

	if (seconds == DURATION_UNLIMITED)
		snprintf(text, DURATION_TEXT_SIZE, "UNLIMITED");
	else if (days)
		snprintf(text, DURATION_TEXT_SIZE, "%u-%02u:%02u:%02u", days, hours, minutes, rest);
	else if (hours)
		snprintf(text, DURATION_TEXT_SIZE, "%u:%02u:%02u", hours, minutes, rest);
	else
		snprintf(text, DURATION_TEXT_SIZE, "%u:%02u", minutes, rest);
	return text;
}
