/* Host lists. What is written reads back as the same list. */
#include "base/set/hostlist.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	AUTO(hostlist) list = NULL;
	AUTO(hostlist) again = NULL;
	char name[HOST_NAME_SIZE], other[HOST_NAME_SIZE];

	if (hostlist_parse(text, &list, NULL) < 0 || !hostlist_count(list))
		return 0;
	AUTO_FREE char *written = hostlist_format(list);
	uint32_t place = size % hostlist_count(list);
	int result = hostlist_parse(written, &again, NULL);

	assert(result == 0 && hostlist_count(again) == hostlist_count(list));
	hostlist_name(list, place, name);
	hostlist_name(again, place, other);
	assert(strcmp(name, other) == 0);
	hostlist_sort_unique(list);
	assert(hostlist_find(list, name) >= 0);
	return 0;
}
