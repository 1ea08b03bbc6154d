/* Asks ldd, which alone knows every rule of the search. */
#include "launch/bcast/libraries.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/program.h"
#include "wire/launch.h"

static bool is_elf(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_BUFFER struct buffer magic = {0};

	return fd >= 0 && file_read_at(fd, 0, SELFMAG, &magic) == 0 &&
	       memcmp(buffer_data(&magic), ELFMAG, SELFMAG) == 0;
}

static bool is_excluded(const char *path, const char *excluded)
{
	for (size_t length; *excluded; excluded += length + (excluded[length] == ',')) {
		size_t stem = length = strcspn(excluded, ",");

		while (stem && excluded[stem - 1] == '/')
			stem--;
		if (*excluded == '/' && strncmp(path, excluded, stem) == 0 && path[stem] == '/')
			return true;
	}
	return false;
}

/* "\tNAME => PATH (ADDRESS)". Lines without an arrow are the loader's own, and the kernel's. */
static int add_line(struct cargo *cargo, char *line, const char *excluded, struct error *error)
{
	static const char arrow[] = " => ";
	char *name = line + strspn(line, " \t"), *path = strstr(name, arrow);

	if (!path)
		return 0;
	*path = '\0';
	path += strlen(arrow);
	char *address = strrchr(path, '(');

	if (!address) {
		log_warning("%s needs %s, which is not found here and so is not sent",
			    cargo->items[0].source, name);
		return 0;
	}
	address[-1] = '\0';
	if (strchr(name, '/') || is_excluded(path, excluded))
		return 0;
	AUTO_FREE char *inner = xasprintf(LAUNCH_LIBRARIES_SUFFIX "/%s", name);

	if (cargo->count == 1)
		cargo_add_directory(cargo, LAUNCH_LIBRARIES_SUFFIX);
	log_verbose("sending the library %s", path);
	return cargo_add(cargo, path, inner, false, error);
}

int libraries_add(struct cargo *cargo, const char *excluded, struct error *error)
{
	const char *source = cargo->items[0].source;
	AUTO_FREE char *program = xasprintf("%s%s", *source == '/' ? "" : "./", source);
	/* It fails for a static program, and would say so on our stderr. */
	char *arguments[] = {"sh", "-c", "ldd \"$0\" 2>/dev/null || [ $? = 1 ]", program, NULL};
	AUTO_BUFFER struct buffer output = {0};

	if (!is_elf(source))
		return 0;
	if (program_run(&(struct program){arguments, environ, NULL, NULL}, &output, NULL) < 0)
		return FAIL(error, ENOEXEC, "cannot run ldd to find the libraries of %s", source);
	int result = 0;

	for (char *rest = (char *)buffer_text(&output); rest && result == 0;)
		result = add_line(cargo, strsep(&rest, "\n"), excluded, error);
	return result;
}
