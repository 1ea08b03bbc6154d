/* The #SBATCH lines of a script. */
#include "cli/batch/directives.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	AUTO_DIRECTIVES struct directives directives = {0};
	struct error error = {0};

	if (directives_read(&directives, text, "script", &error) < 0)
		assert(*error.text);
	return 0;
}
