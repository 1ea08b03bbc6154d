/* The file of --multi-prog. */
#include <sys/mman.h>

#include "base/file.h"
#include "launch/multi_program.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int file = memfd_create("programs", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", file);
	struct multi_program *programs = NULL;
	Yh__Launch launch = YH__LAUNCH__INIT;
	struct error error = {0};

	file_write_all(file, (struct bytes){data, size});
	if (multi_program_read(path, (char *[]){"more", NULL}, &programs, &error) < 0) {
		assert(*error.text);
		return 0;
	}
	multi_program_assign(programs, multi_program_task_count(programs) ?: 8, &launch, NULL);
	multi_program_destroy(programs);
	return 0;
}
