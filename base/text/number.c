/* Reads whole numbers and amounts of memory, strictly: no signs, spaces or other bases. */
#include "base/text/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Returns false if the number does not fit. */
static bool scan_digits(const char **cursor, uint64_t *number)
{
	bool overflowed = false;

	for (*number = 0; isdigit((unsigned char)**cursor); (*cursor)++) {
		overflowed |= __builtin_mul_overflow(*number, 10, number);
		overflowed |= __builtin_add_overflow(*number, **cursor - '0', number);
	}
	return !overflowed;
}

size_t number_scan(const char **cursor, uint64_t *number)
{
	const char *start = *cursor;

	if (!scan_digits(cursor, number))
		*number = UINT64_MAX;
	return *cursor - start;
}

int number_parse(const char *text, uint64_t least, uint64_t most, uint64_t *number,
		 struct error *error)
{
	const char *end = text;
	uint64_t value;
	bool fits = scan_digits(&end, &value);
	bool is_number = end > text && !*end;

	if (!is_number || !fits || value < least || value > most)
		return FAIL(error, is_number ? ERANGE : EINVAL,
			    "\"%.64s\" is not a whole number from %" PRIu64 " to %" PRIu64, text,
			    least, most);
	*number = value;
	return 0;
}

/* The kilobytes in a unit, or 0 if there is no such unit. */
static uint64_t kilobytes_in(const char *unit)
{
	static const char letters[] = "KMGT";

	if (!*unit)
		return 1024;
	const char *letter = strchr(letters, toupper((unsigned char)*unit));

	if (!letter || (unit[1] && strcasecmp(unit + 1, "B") != 0))
		return 0;
	return UINT64_C(1) << 10 * (letter - letters);
}

int number_parse_megabytes(const char *text, uint64_t *megabytes, struct error *error)
{
	const char *unit = text;
	uint64_t amount, kilobytes;
	bool fits = scan_digits(&unit, &amount);

	if (unit == text || !kilobytes_in(unit))
		return FAIL(error, EINVAL,
			    "\"%.64s\" is not an amount of memory: give whole megabytes, "
			    "or a whole number with K, M, G or T",
			    text);
	if (!fits || __builtin_mul_overflow(amount, kilobytes_in(unit), &kilobytes))
		return FAIL(error, ERANGE, "\"%.64s\" is more memory than can be counted", text);
	*megabytes = kilobytes / 1024 + (kilobytes % 1024 != 0);
	return 0;
}
