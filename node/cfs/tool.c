/* Runs mount or lctl, and keeps its complaint. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "node/cfs/task.h"

int tool_run(char *const *arguments, struct buffer *output, struct error *error)
{
	AUTO_CLOSE int complaints = memfd_create("complaints", MFD_CLOEXEC);
	AUTO_BUFFER struct buffer text = {0}, unwanted = {0};

	dup2(complaints, STDERR_FILENO);
	int result = program_run(&(struct program){.arguments = arguments, .environment = environ},
				 output ?: &unwanted, error);

	if (result < 0 && lseek(complaints, 0, SEEK_SET) == 0 &&
	    file_read_all(complaints, MIB, &text) >= 0 && buffer_size(&text))
		error_set(error, "%.*s", (int)strcspn(buffer_text(&text), "\n"),
			  buffer_text(&text));
	return result;
}
