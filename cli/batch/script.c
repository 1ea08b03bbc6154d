/* Finds and reads a script, mends what an editor on Windows did to it, and refuses what is none. */
#include "cli/batch/script.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "wire/limits.h"

void script_release(struct script *script)
{
	free(script->path);
	buffer_release(&script->text);
}

static char *search_path(const char *name)
{
	AUTO_FREE char *directories = xstrdup(getenv("PATH") ?: "");
	struct stat status;

	for (char *rest = directories; rest;) {
		AUTO_FREE char *path = xasprintf("%s/%s", strsep(&rest, ":"), name);

		if (*directories && stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return TAKE(path);
	}
	return NULL;
}

/* Links stay as they are, since the job is named after what the user typed. */
static char *locate(const char *name)
{
	AUTO_FREE char *found = strchr(name, '/') || !access(name, F_OK) ? NULL : search_path(name);
	const char *path = found ?: name;
	AUTO_FREE char *current = *path == '/' ? NULL : getcwd(NULL, 0);

	if (!current)
		return xstrdup(path);
	return xasprintf("%s/%s", current[1] ? current : "",
			 path + (strncmp(path, "./", 2) ? 0 : 2));
}

static int read_text(struct script *script, int fd, struct error *error)
{
	struct stat status;
	bool is_too_large = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
			    (uint64_t)status.st_size > SCRIPT_LIMIT;

	if (isatty(fd))
		log_info("reading the script from the terminal; end it with Ctrl-D");
	int result = is_too_large ? -EFBIG : file_read_all(fd, SCRIPT_LIMIT, &script->text);

	if (result == -EFBIG)
		return FAIL(error, EFBIG,
			    "%s is too large: a script may have %zu MiB. Keep its data in a file "
			    "of its own",
			    script->label, SCRIPT_LIMIT / MIB);
	if (result < 0)
		return FAIL(error, -result, "cannot read %s: %s", script->label, strerror(-result));
	return 0;
}

static bool starts_with(const struct buffer *text, const char *start, size_t size)
{
	return buffer_size(text) >= size && memcmp(buffer_data(text), start, size) == 0;
}
#define STARTS_WITH(text, literal) starts_with(text, literal, sizeof(literal) - 1)

static size_t line_of(const char *text, const char *place)
{
	size_t number = 1;

	for (; text < place; text++)
		number += *text == '\n';
	return number;
}

static int check_is_text(struct script *script, struct error *error)
{
	struct buffer *text = &script->text;
	const char *start = buffer_text(text), *end = start + strlen(start);

	if (STARTS_WITH(text, "\xff\xfe") || STARTS_WITH(text, "\xfe\xff") ||
	    STARTS_WITH(text, "#\0!\0") || STARTS_WITH(text, "\0#\0!"))
		return FAIL(error, EINVAL, "%s is in UTF-16 or UTF-32: save it as UTF-8",
			    script->label);
	if (STARTS_WITH(text, "\177ELF"))
		return FAIL(error, ENOEXEC,
			    "%s is a program, not a script: call it from a script, or with --wrap",
			    script->label);
	if ((size_t)(end - start) < buffer_size(text))
		return FAIL(error, EINVAL, "%s:%zu: the script has a NUL byte, so it is not text",
			    script->label, line_of(start, end));
	return 0;
}

/* A CR within a line is the script's own business, unless no line ends in any other way. */
static void convert_line_ends(struct script *script)
{
	if (!strchr(buffer_text(&script->text), '\r'))
		return;
	AUTO_FREE char *text = buffer_take_text(&script->text);
	bool has_lf = strchr(text, '\n'), changed = false;

	for (const char *rest = text; *rest;) {
		size_t plain = strcspn(rest, "\r"), returns = strspn(rest + plain, "\r");
		const char *next = rest + plain + returns;
		bool ends_line = !has_lf || *next == '\n' || !*next;

		buffer_append(&script->text, rest, ends_line ? plain : plain + returns);
		for (size_t i = 0; !has_lf && i < returns; i++)
			buffer_append_text(&script->text, "\n");
		changed |= ends_line && returns;
		rest = next;
	}
	if (changed)
		log_warning("%s has %s line ends; the job gets a copy with LF", script->label,
			    has_lf ? "DOS (CRLF)" : "CR");
}

static int check_interpreter(struct script *script, struct error *error)
{
	const char *text = buffer_text(&script->text), *first = text + strspn(text, " \t\n");

	if (!*first)
		return FAIL(error, EINVAL, "%s: the batch script is empty", script->label);
	if (strncmp(first, "#!", 2) != 0)
		return FAIL(error, ENOEXEC,
			    "%s:1: this does not look like a batch script: its first line must be "
			    "#! and an interpreter, such as #!/bin/sh",
			    script->label);
	if (first != text)
		return FAIL(error, ENOEXEC,
			    "%s:%zu: #! must be the script's first two characters: remove the "
			    "blank space before it",
			    script->label, line_of(text, first));
	first += 2 + strspn(first + 2, " \t");
	if (!*first || *first == '\n')
		return FAIL(error, ENOEXEC, "%s:1: #! names no interpreter, such as /bin/sh",
			    script->label);
	return 0;
}

static int tidy(struct script *script, struct error *error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	int result = check_is_text(script, error);

	if (result < 0)
		return result;
	if (STARTS_WITH(&script->text, byte_order_mark))
		buffer_consume(&script->text, strlen(byte_order_mark));
	convert_line_ends(script);
	return check_interpreter(script, error);
}

int script_read(struct script *script, const char *name, struct error *error)
{
	/* Where stdin is a socket, /dev/stdin cannot be opened. */
	if (!name || !strcmp(name, "/dev/stdin") || !strcmp(name, "-")) {
		script->label = "stdin";
		script->path = xstrdup(name ? "stdin" : program_invocation_short_name);
		return read_text(script, STDIN_FILENO, error) ?: tidy(script, error);
	}
	script->label = name;
	script->path = locate(name);
	AUTO_CLOSE int fd = *name ? open(script->path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : -1;

	if (!*name)
		return FAIL(error, ENOENT, "the script's name is empty");
	if (fd < 0)
		return FAIL_ERRNO(error, "Unable to open file %s", name);
	return read_text(script, fd, error) ?: tidy(script, error);
}

int script_take(struct script *script, const char *text, struct error *error)
{
	script->label = "script";
	script->path = xstrdup(program_invocation_short_name);
	if (strnlen(text, SCRIPT_LIMIT + 1) > SCRIPT_LIMIT)
		return FAIL(error, EFBIG, "A script may have %zu MiB", SCRIPT_LIMIT / MIB);
	buffer_append_text(&script->text, text);
	return tidy(script, error);
}

void script_wrap(struct script *script, const char *command)
{
	script->label = "--wrap";
	script->path = xstrdup("wrap");
	buffer_printf(&script->text, "#!/bin/sh\n%s\n", command);
}
