/* Messages for people, on stderr, in a file or in syslog. */
#include "base/log.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <syslog.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

static struct {
	int level;
	int file;
	char *path; /* of that, from the root */
	bool stamped, to_stderr, to_syslog;
} sink = {.level = LOG_LEVEL_INFO, .file = -1, .to_stderr = true};

void log_set_level(int level)
{
	sink.level = level;
}

static int open_file(const char *path)
{
	return open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
}

void log_reopen(void)
{
	if (sink.file < 0)
		return;
	AUTO_CLOSE int file = open_file(sink.path);

	if (file < 0 || dup3(file, sink.file, O_CLOEXEC) < 0)
		log_warning("cannot open the log file %s anew: %m", sink.path);
}

int log_open(const char *path, bool foreground, struct error *error)
{
	int file = path ? open_file(path) : -1;

	if (path && file < 0)
		return FAIL_ERRNO(error, "cannot open the log file %s", path);
	close_fd(&sink.file);
	sink.file = file;
	free(sink.path);
	sink.path = path ? file_absolute(path) : NULL;
	sink.stamped = true;
	sink.to_stderr = foreground;
	sink.to_syslog = !path && !foreground;
	if (sink.to_syslog)
		openlog(program_invocation_short_name, LOG_PID, LOG_DAEMON);
	return 0;
}

static void append_stamp(struct buffer *line)
{
	int64_t now = clock_wall();
	time_t seconds = now / SECOND;
	struct tm local;
	char date[32];

	strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%S", localtime_r(&seconds, &local));
	buffer_printf(line, "[%s.%03d] ", date, (int)(now % SECOND / MILLISECOND));
}

static void append_escaped(struct buffer *line, const char *text)
{
	for (const uint8_t *c = (const uint8_t *)text; *c; c++) {
		if ((*c < ' ' && *c != '\t') || *c == 0x7f)
			buffer_printf(line, "\\x%02x", *c);
		else
			buffer_append(line, c, 1);
	}
}

static void put(int fd, const struct buffer *line)
{
	/* A log that cannot be written has nowhere to say so. */
	ssize_t ignored UNUSED = write(fd, buffer_data(line), buffer_size(line));
}

void log_compose(struct buffer *line, const char *label, const char *text)
{
	if (!sink.stamped)
		buffer_printf(line, "%s: ", program_invocation_short_name);
	else if (!sink.to_syslog)
		append_stamp(line);
	buffer_append_text(line, label);
	append_escaped(line, text);
	buffer_append_text(line, "\n");
}

static void emit(int level, const char *label, const char *text)
{
	AUTO_BUFFER struct buffer line = {0};

	log_compose(&line, label, text);
	if (sink.to_syslog)
		syslog(level <= LOG_LEVEL_ERROR ? LOG_ERR : LOG_INFO, "%s", buffer_text(&line));
	if (sink.file >= 0)
		put(sink.file, &line);
	if (sink.to_stderr)
		put(STDERR_FILENO, &line);
}

#define DEFINE_LOGGER(name, message_level, label)               \
	void name(const char *format, ...)                      \
	{                                                       \
		int saved = errno;                              \
		va_list arguments;                              \
		char *text;                                     \
                                                                \
		if (sink.level < (message_level))               \
			return;                                 \
		va_start(arguments, format);                    \
		if (vasprintf(&text, format, arguments) >= 0) { \
			emit(message_level, label, text);       \
			free(text);                             \
		}                                               \
		va_end(arguments);                              \
		errno = saved;                                  \
	}

DEFINE_LOGGER(log_error, LOG_LEVEL_ERROR, "error: ")
DEFINE_LOGGER(log_warning, LOG_LEVEL_ERROR, "warning: ")
DEFINE_LOGGER(log_info, LOG_LEVEL_INFO, "")
DEFINE_LOGGER(log_verbose, LOG_LEVEL_VERBOSE, "")
DEFINE_LOGGER(log_debug, LOG_LEVEL_DEBUG, "debug: ")
