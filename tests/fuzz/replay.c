/* In place of libFuzzer: feeds a target each file of a folder, and then seeded mutations of it. */
#include <stdio.h>

#include "base/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/unit.h"

enum { MUTATIONS = 1000 };

static void feed(struct bytes input)
{
	AUTO_FREE uint8_t *exact = xmemdup(input.data, input.size);

	LLVMFuzzerTestOneInput(exact, input.size);
}

/* Puts a piece of the seed, or one telling byte, in place of another piece. */
static void mutate(struct bytes seed, uint64_t *random)
{
	static const uint8_t telling[] = "\0\n\r\t \"'\\,;:=-[]()%*#09\x7f\x80\xff";
	size_t cut = test_random(random, seed.size), from = test_random(random, seed.size);
	size_t dropped = test_random(random, 4), taken = test_random(random, 16);
	size_t rest = MIN(cut + dropped, seed.size);
	AUTO_BUFFER struct buffer input = {0};

	buffer_append(&input, seed.data, cut);
	if (test_random(random, 2))
		buffer_append(&input, seed.data + from, MIN(taken, seed.size - from));
	else
		buffer_append(&input, &telling[test_random(random, sizeof(telling))], 1);
	buffer_append(&input, seed.data + rest, seed.size - rest);
	feed(buffer_bytes(&input));
}

int main(int argc, char **argv)
{
	DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
	unsigned count = 0;

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		AUTO_BUFFER struct buffer seed = {0};
		uint64_t random = 1;

		if (file_read(dirfd(folder), entry->d_name, MIB, &seed) < 0 || !buffer_size(&seed))
			continue;
		count++;
		feed(buffer_bytes(&seed));
		for (int i = 0; i < MUTATIONS; i++)
			mutate(buffer_bytes(&seed), &random);
	}
	if (folder)
		closedir(folder);
	printf("%u seeds\n", count);
	return count ? EXIT_SUCCESS : EXIT_FAILURE;
}
