/*
 * Turns files into lines: drops comments, joins continuations and follows Include. Every command
 * runs this over every line of the node table, so a file passes through one small buffer that
 * stays in the cache, and an ordinary line is handed on from there without being copied.
 */
#include "conf/syntax/reader.h"

#include <ctype.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

enum { CHUNK_SIZE = 16 * KIB };

/* A file that is being read. */
struct source {
	struct reader *reader;
	const struct source *includer; /* or NULL */
	unsigned depth;
	struct stat status;
	struct place place;   /* of the physical line in hand */
	struct buffer joined; /* lines that ended in a backslash */
	uint32_t first_line;  /* of the logical line in hand; 0 between lines */
};

static void read_file(struct reader *reader, const struct source *includer, const char *path);

static void fail(struct reader *reader, struct place place, int code, const struct error *error)
{
	report_at(reader->report, CONF_ERROR, place, "%s", error->text);
	if (!reader->failure)
		reader->failure = code;
}

/* Appends the directory of the including file, with anything that glob would act on escaped. */
static void append_directory(struct buffer *path, const char *file, bool escaped)
{
	for (const char *end = strrchr(file, '/'); file <= end; file++) {
		if (escaped && strchr("*?[\\", *file))
			buffer_append_text(path, "\\");
		buffer_append(path, file, 1);
	}
}

static int append_name(struct buffer *path, const char *name, const char *cluster_name,
		       struct error *error)
{
	for (const char *mark; (mark = strstr(name, "%c")); name = mark + 2) {
		if (!cluster_name)
			return FAIL(error, EINVAL, "Include uses %%c: set ClusterName before it");
		buffer_append(path, name, mark - name);
		buffer_append_text(path, cluster_name);
		if (buffer_size(path) > PATH_MAX)
			return FAIL(error, ENAMETOOLONG, "the name after Include is too long");
	}
	buffer_append_text(path, name);
	return 0;
}

static int stop_unless_absent(const char *directory UNUSED, int code)
{
	return code != ENOENT && code != ENOTDIR;
}

/* `pattern` is `name` made absolute. */
static int include_matches(const struct source *source, const char *name, const char *pattern,
			   struct error *error)
{
	struct reader *reader = source->reader;
	glob_t matches = {0};
	int result = glob(pattern, 0, stop_unless_absent, &matches);

	if (result == GLOB_NOMATCH)
		report_at(reader->report, CONF_NOTE, source->place, "no file matches %s", name);
	for (size_t i = 0; result == 0 && i < matches.gl_pathc; i++)
		read_file(reader, source, matches.gl_pathv[i]);
	globfree(&matches);
	if (result != 0 && result != GLOB_NOMATCH)
		return FAIL(error, EACCES, "cannot list the files that match %s", name);
	return 0;
}

static int include(const struct source *source, struct line *line, struct error *error)
{
	AUTO_BUFFER struct buffer path = {0};
	bool has_equals;

	line_take_key(line, &has_equals);
	const char *name = line_take_value(line);

	if (!name || !*name || *line->text)
		return FAIL(error, EINVAL,
			    "Include takes one file name, in quotes if it has spaces");
	bool is_pattern = strpbrk(name, "*?[");

	if (*name != '/')
		append_directory(&path, source->place.file, is_pattern);
	int result = append_name(&path, name, *source->reader->cluster_name, error);

	if (result < 0)
		return result;
	if (is_pattern)
		return include_matches(source, name, buffer_text(&path), error);
	read_file(source->reader, source, buffer_text(&path));
	return 0;
}

static void take_logical_line(struct source *source, char *text)
{
	struct reader *reader = source->reader;
	struct line line = {
		text, {source->place.file, source->first_line}, reader->report, reader->pool, NULL};
	struct error error;

	source->first_line = 0;
	line_skip_blanks(&line);
	if (line_starts_with(&line, "Include")) {
		int result = include(source, &line, &error);

		if (result < 0)
			fail(reader, line.place, result, &error);
	} else if (*line.text) {
		reader->take(reader->owner, &line);
	}
}

/* Returns the length that is left. A '#' between quotes or after a backslash starts no comment. */
static size_t drop_comment(char *text, size_t length)
{
	const char *closing_quote = NULL;
	size_t kept = 0;

	if (!memchr(text, '#', length))
		return length;
	for (size_t i = 0; i < length && (text[i] != '#' || closing_quote); i++) {
		if (text[i] == '"')
			closing_quote =
				closing_quote ? NULL : memchr(text + i + 1, '"', length - i - 1);
		else if (text[i] == '\\' && i + 1 < length && text[i + 1] == '#')
			i++;
		text[kept++] = text[i];
	}
	return kept;
}

/* A list that is broken after a comma may go on indented. */
static void join(struct buffer *joined, const char *text)
{
	if (buffer_size(joined) && buffer_data(joined)[buffer_size(joined) - 1] == ',') {
		const char *word = text + strspn(text, " \t");

		if (word[strcspn(word, " \t=")] != '=')
			text = word;
	}
	buffer_append_text(joined, text);
}

/* `text[length]` is the line's end, and may be overwritten. */
static void take_physical_line(struct source *source, char *text, size_t length)
{
	if (!source->first_line)
		source->first_line = source->place.line;
	length = drop_comment(text, length);
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	bool continues = length && text[length - 1] == '\\';

	text[length - continues] = '\0';
	if (!continues && !buffer_size(&source->joined)) {
		take_logical_line(source, text);
		return;
	}
	join(&source->joined, text);
	if (!continues) {
		AUTO_FREE char *whole = buffer_take_text(&source->joined);

		take_logical_line(source, whole);
	}
}

/* Takes the complete lines in `pending`, whose first `searched` bytes hold no line end. */
static int take_lines(struct source *source, struct buffer *pending, size_t searched,
		      struct error *error)
{
	char *start = (char *)buffer_data(pending), *end = start + buffer_size(pending);
	char *text = start;

	for (char *from = start + searched;; from = text, source->place.line++) {
		char *newline = memchr(from, '\n', end - from);
		size_t length = (newline ? newline : end) - text;

		if (length + buffer_size(&source->joined) > READER_MAX_LINE)
			return FAIL(error, E2BIG, "the line is longer than %zu MiB",
				    READER_MAX_LINE / MIB);
		if (!newline)
			break;
		take_physical_line(source, text, length);
		text = newline + 1;
	}
	buffer_consume(pending, text - start);
	return 0;
}

/* Returns the count of bytes added to `pending`. */
static int read_chunk(int fd, struct buffer *pending, struct error *error)
{
	uint8_t *chunk = buffer_reserve(pending, CHUNK_SIZE);
	ssize_t size = TEMP_FAILURE_RETRY(read(fd, chunk, CHUNK_SIZE));

	if (size < 0)
		return FAIL_ERRNO(error, "cannot read the file");
	if (memchr(chunk, '\0', size))
		return FAIL(error, EILSEQ, "the file holds zero bytes: save it as text in UTF-8");
	if (size && !memchr(chunk, '\n', size) && memchr(chunk, '\r', size - 1))
		return FAIL(error, EILSEQ, "lines end in CR alone: save the file with LF or CRLF");
	buffer_commit(pending, size);
	return (int)size;
}

static int read_lines(struct source *source, int fd, struct error *error)
{
	AUTO_BUFFER struct buffer pending = {0};

	for (int size = 1; size && !report_is_hopeless(source->reader->report);) {
		size_t searched = buffer_size(&pending);

		size = read_chunk(fd, &pending, error);
		if (size < 0)
			return size;
		if (size == 0) /* ends a last line that lacks its newline, even a continued one */
			buffer_append_text(&pending, "\n\n");
		int result = take_lines(source, &pending, searched, error);

		if (result < 0)
			return result;
	}
	return 0;
}

static int check_file(struct source *source, int fd, struct error *error)
{
	struct reader *reader = source->reader;
	const struct stat *status = &source->status;

	if (fd < 0 || fstat(fd, &source->status) < 0) {
		int code = errno;

		return FAIL(error, code, "%s", strerror(code));
	}
	if (!S_ISREG(status->st_mode))
		return FAIL(error, EINVAL, "it is not a regular file");
	for (const struct source *outer = source->includer; outer; outer = outer->includer)
		if (outer->status.st_dev == status->st_dev &&
		    outer->status.st_ino == status->st_ino)
			return FAIL(error, ELOOP, "it would include itself");
	if (source->depth > READER_MAX_DEPTH)
		return FAIL(error, ELOOP, "files are included more than %d deep", READER_MAX_DEPTH);
	if (++reader->file_count > READER_MAX_FILES)
		return FAIL(error, E2BIG, "the configuration has more than %d files",
			    READER_MAX_FILES);
	if ((size_t)status->st_size > READER_MAX_BYTES - reader->byte_count)
		return FAIL(error, EFBIG, "the configuration is larger than %zu MiB",
			    READER_MAX_BYTES / MIB);
	reader->byte_count += status->st_size;
	return 0;
}

static void read_file(struct reader *reader, const struct source *includer, const char *path)
{
	struct source source = {
		.reader = reader,
		.includer = includer,
		.depth = includer ? includer->depth + 1 : 0,
		.place = {pool_copy(reader->pool, path), 1},
	};
	/* Without O_NONBLOCK, a named pipe would hang here instead of being refused. */
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct error error;
	int result = check_file(&source, fd, &error);

	if (result < 0) {
		if (includer)
			error_prefix(&error, "cannot include %s", path);
		else
			error_prefix(&error, "cannot read the configuration");
		fail(reader, includer ? includer->place : (struct place){path, 0}, result, &error);
		return;
	}
	if (!includer)
		reader->file_owner = source.status.st_uid;
	result = read_lines(&source, fd, &error);
	if (result < 0)
		fail(reader, source.place, result, &error);
	buffer_release(&source.joined);
}

int reader_read(struct reader *reader, const char *path)
{
	read_file(reader, NULL, path);
	return reader->failure;
}

int reader_read_text(struct reader *reader, const char *name, const char *text)
{
	struct source source = {.reader = reader, .place = {pool_copy(reader->pool, name), 1}};
	AUTO_BUFFER struct buffer pending = {0};
	struct error error;

	buffer_printf(&pending, "%s\n\n", text);
	int result = take_lines(&source, &pending, 0, &error);

	if (result < 0)
		fail(reader, source.place, result, &error);
	buffer_release(&source.joined);
	return reader->failure;
}
