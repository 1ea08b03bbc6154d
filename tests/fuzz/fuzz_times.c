/* Dates, durations and amounts. */
#include "base/text/date.h"
#include "base/text/duration.h"
#include "base/text/number.h"
#include "tests/fuzz/fuzz.h"

enum { NOW = 1700000000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	char written[DATE_TEXT_SIZE];
	uint32_t seconds, again;
	time_t moment;

	if (date_parse(text, NOW, &moment, NULL) == 0)
		date_format(moment, written);
	date_parse_past(text, NOW, &moment, NULL);
	number_parse_megabytes(text, &(uint64_t){0}, NULL);
	if (duration_parse(text, &seconds, NULL) < 0)
		return 0;
	int result = duration_parse(duration_format(seconds, written), &again, NULL);

	assert(result == 0 && again == seconds);
	return 0;
}
