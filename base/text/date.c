/* Reads and writes moments in the notations of Slurm's commands. */
#include "base/text/date.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text/number.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY, TM_BASE_YEAR = 1900 };

struct word {
	const char *name;
	int value;
};

static const struct word named_days[] = {{"today", 0}, {"tomorrow", 1}, {"yesterday", -1}};
static const struct word named_hours[] = {
	{"midnight", 0}, {"elevenses", 11}, {"noon", 12}, {"fika", 15}, {"teatime", 16},
};
static const struct word half_days[] = {{"AM", 0}, {"PM", 12}, {" AM", 0}, {" PM", 12}};
static const struct word units[] = {
	{"seconds", 1}, {"minutes", MINUTE}, {"hours", HOUR}, {"days", DAY}, {"weeks", WEEK},
};

/* What a text says, laid over today's midnight. */
struct reading {
	struct tm fields;
	int days_ahead;
	bool has_day, has_time, lacks_year;
};

/* Each of the read_ functions moves the cursor only if it finds what it reads. */

static const struct word *read_word(const char **cursor, const struct word *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t length = strlen(words[i].name);

		if (strncasecmp(*cursor, words[i].name, length) == 0) {
			*cursor += length;
			return &words[i];
		}
	}
	return NULL;
}

/* In `pattern`, a digit stands for a number of that many digits and '#' for one of one or two. */
static bool read_pattern(const char **cursor, const char *pattern, int *numbers)
{
	const char *text = *cursor;

	for (; *pattern; pattern++) {
		if (*pattern != '#' && !isdigit((unsigned char)*pattern)) {
			if (*text++ != *pattern)
				return false;
			continue;
		}
		int most = *pattern == '#' ? 2 : *pattern - '0', digits = 0;

		for (*numbers = 0; digits < most && isdigit((unsigned char)*text); digits++)
			*numbers = *numbers * 10 + (*text++ - '0');
		if (digits < (*pattern == '#' ? 1 : most))
			return false;
		numbers++;
	}
	if (isdigit((unsigned char)*text))
		return false;
	*cursor = text;
	return true;
}

static void set_day(struct reading *reading, int year, int month, int day)
{
	if (!reading->lacks_year)
		reading->fields.tm_year = year - TM_BASE_YEAR;
	reading->fields.tm_mon = month - 1;
	reading->fields.tm_mday = day;
}

static bool read_day(const char **cursor, struct reading *reading)
{
	static const struct {
		const char *pattern;
		int century; /* to add to the year, or -1 if it has none */
	} month_first[] = {
		{"#/#/4", 0},	 {"#/#/2", 2000}, {"#/#", -1},	 {"#.#.4", 0},
		{"#.#.2", 2000}, {"#.#", -1},	  {"222", 2000}, {"22", -1},
	};
	const struct word *named = read_word(cursor, named_days, ARRAY_SIZE(named_days));
	int numbers[3] = {0};

	if (named) {
		reading->days_ahead = named->value;
		return true;
	}
	if (read_pattern(cursor, "4-#-#", numbers)) {
		set_day(reading, numbers[0], numbers[1], numbers[2]);
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(month_first); i++) {
		if (!read_pattern(cursor, month_first[i].pattern, numbers))
			continue;
		reading->lacks_year = month_first[i].century < 0;
		set_day(reading, month_first[i].century + numbers[2], numbers[0], numbers[1]);
		return true;
	}
	return false;
}

static bool read_time(const char **cursor, struct tm *fields)
{
	const struct word *named = read_word(cursor, named_hours, ARRAY_SIZE(named_hours));
	const char *text = *cursor;
	int numbers[3] = {0};

	if (named) {
		fields->tm_hour = named->value;
		return true;
	}
	bool has_minutes =
		read_pattern(&text, "#:2:2", numbers) || read_pattern(&text, "#:2", numbers);

	if (!has_minutes && !read_pattern(&text, "#", numbers))
		return false;
	const struct word *half = read_word(&text, half_days, ARRAY_SIZE(half_days));

	if (half ? numbers[0] < 1 || numbers[0] > 12 : !has_minutes)
		return false;
	fields->tm_hour = half ? numbers[0] % 12 + half->value : numbers[0];
	fields->tm_min = numbers[1];
	fields->tm_sec = numbers[2];
	*cursor = text;
	return true;
}

static bool read_day_and_time(const char *text, struct reading *reading)
{
	for (;;) {
		if (!reading->has_day && read_day(&text, reading))
			reading->has_day = true;
		else if (!reading->has_time && read_time(&text, &reading->fields))
			reading->has_time = true;
		else
			return false;
		if (!*text)
			return true;
		if (!strchr("Tt- ", *text++))
			return false;
	}
}

static bool exists(const struct tm *fields)
{
	struct tm normal = *fields;

	timegm(&normal);
	return fields->tm_year >= 1970 - TM_BASE_YEAR && normal.tm_mon == fields->tm_mon &&
	       normal.tm_mday == fields->tm_mday && normal.tm_hour == fields->tm_hour &&
	       normal.tm_min == fields->tm_min && normal.tm_sec == fields->tm_sec;
}

/* Days are counted on the calendar, since some have 23 or 25 hours. */
static time_t moment_of(const struct reading *reading)
{
	struct tm fields = reading->fields;

	fields.tm_mday += reading->days_ahead;
	fields.tm_isdst = -1;
	return mktime(&fields);
}

/* Reads what follows "now". A unit may be cut short. */
static bool parse_offset(const char *text, time_t *seconds)
{
	int sign = *text == '-' ? -1 : 1;
	uint64_t count;

	*seconds = 0;
	if (!*text)
		return true;
	if (!strchr("+-", *text++) || !number_scan(&text, &count) || count > UINT32_MAX)
		return false;
	text += strspn(text, " ");
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strncasecmp(text, units[i].name, strlen(text)) == 0) {
			*seconds = sign * (time_t)count * units[i].value;
			return true;
		}
	}
	return false;
}

static int parse(const char *text, time_t now, bool looks_back, time_t *moment, struct error *error)
{
	struct reading reading = {0};
	time_t offset;

	if (strncasecmp(text, "now", 3) == 0 && parse_offset(text + 3, &offset)) {
		*moment = now + offset;
		return 0;
	}
	localtime_r(&now, &reading.fields);
	reading.fields.tm_hour = reading.fields.tm_min = reading.fields.tm_sec = 0;
	if (!read_day_and_time(text, &reading))
		return FAIL(error, EINVAL,
			    "\"%.64s\" is not a date or time: give YYYY-MM-DD[THH:MM[:SS]], "
			    "MM/DD[/YY], HH:MM[:SS], now+COUNT[minutes|hours|days|weeks], today, "
			    "tomorrow, midnight, noon or teatime",
			    text);
	if (!looks_back && moment_of(&reading) < now) {
		reading.days_ahead += !reading.has_day;
		reading.fields.tm_year += reading.lacks_year;
	}
	if (!exists(&reading.fields))
		return FAIL(error, ERANGE,
			    "there is no such date or time as \"%.64s\" (the month goes before the "
			    "day, and years start at 1970)",
			    text);
	*moment = moment_of(&reading);
	return 0;
}

int date_parse(const char *text, time_t now, time_t *moment, struct error *error)
{
	return parse(text, now, false, moment, error);
}

int date_parse_past(const char *text, time_t now, time_t *moment, struct error *error)
{
	return parse(text, now, true, moment, error);
}

/* The format for SLURM_TIME_FORMAT=relative: the nearer the day, the less is said of it. */
static const char *relative_format(struct tm then)
{
	time_t now = time(NULL);
	struct tm today;

	localtime_r(&now, &today);
	bool same_year = then.tm_year == today.tm_year;
	time_t days = timegm(&then) / DAY - timegm(&today) / DAY;

	if (days == 0)
		return "%H:%M:%S";
	if (days == -1)
		return "Ystday %H:%M";
	if (days == 1)
		return "Tomorr %H:%M";
	if (days > 1 && days < 7)
		return "%a %H:%M";
	return same_year ? "%-d %b %H:%M" : "%-d %b %Y";
}

char *date_format(time_t moment, char text[DATE_TEXT_SIZE])
{
	const char *format = getenv("SLURM_TIME_FORMAT");
	struct tm fields;

	if (!localtime_r(&moment, &fields))
		return memcpy(text, "Unknown", sizeof("Unknown"));
	if (format && strcasecmp(format, "relative") == 0)
		format = relative_format(fields);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* the user chooses it */
	if (format && strchr(format, '%') && strftime(text, DATE_TEXT_SIZE, format, &fields))
		return text;
#pragma GCC diagnostic pop
	strftime(text, DATE_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &fields);
	return text;
}
