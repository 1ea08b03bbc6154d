/*
 * Finds a request's end in a task's stream, then rewrites it in place as a list of names and
 * values. No field grows in the rewriting, so the writer never overtakes the reader.
 */
#include "pmi/request.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "pmi/limits.h"

#define BLOCK_START "mcmd="
#define BLOCK_END "\nendcmd\n"

struct parser {
	const char *in, *end;
	char *out;
};

/* Rewrites a value and its terminator, or returns false. */
typedef bool value_reader(struct parser *parser, const char *name);

static bool copy_until(struct parser *parser, const char *stop)
{
	if (!stop)
		return false;
	size_t length = (size_t)(stop - parser->in);

	memmove(parser->out, parser->in, length);
	parser->out[length] = '\0';
	parser->out += length + 1;
	parser->in = stop + 1;
	return true;
}

static const char *find(const struct parser *parser, char wanted)
{
	return memchr(parser->in, wanted, (size_t)(parser->end - parser->in));
}

static bool read_name(struct parser *parser)
{
	const char *stop = parser->in;

	while (stop < parser->end && isgraph((uint8_t)*stop) && *stop != '=' && *stop != ';')
		stop++;
	return stop > parser->in && stop < parser->end && *stop == '=' && copy_until(parser, stop);
}

static void skip_blanks(struct parser *parser)
{
	while (parser->in < parser->end && isspace((uint8_t)*parser->in))
		parser->in++;
}

/* On a line, values are words, but for the two that may hold spaces and so come last. */
static bool read_line_value(struct parser *parser, const char *name)
{
	bool takes_rest = strcmp(name, "value") == 0 || strcmp(name, "message") == 0;
	const char *space = takes_rest ? NULL : find(parser, ' ');

	if (!copy_until(parser, space ? space : find(parser, '\n')))
		return false;
	skip_blanks(parser);
	return true;
}

static bool read_block_value(struct parser *parser, const char *name UNUSED)
{
	return copy_until(parser, find(parser, '\n'));
}

static bool read_frame_value(struct parser *parser, const char *name UNUSED)
{
	while (copy_until(parser, find(parser, ';'))) {
		if (parser->in == parser->end || *parser->in != ';')
			return true;
		parser->out[-1] = ';';
		parser->in++;
	}
	return false;
}

static int parse(char *text, size_t size, value_reader *read_value, struct pmi_request *request,
		 struct error *error)
{
	struct parser parser = {.in = text, .end = text + size, .out = text};

	if (memchr(text, '\0', size))
		return FAIL(error, EPROTO, "a PMI request holds a NUL byte");
	while (parser.in < parser.end) {
		const char *name = parser.out;

		if (!read_name(&parser) || !read_value(&parser, name))
			return FAIL(error, EPROTO, "a PMI request is not a list of NAME=VALUE");
	}
	*request = (struct pmi_request){.fields = text, .end = parser.out};
	request->command = pmi_request_field(request, "cmd");
	if (!request->command)
		request->command = pmi_request_field(request, "mcmd");
	if (!request->command)
		return FAIL(error, EPROTO, "a PMI request names no command");
	return 1;
}

static int refuse_long_request(struct error *error)
{
	return FAIL(error, EPROTO, "a PMI request is longer than %zu bytes", PMI_MESSAGE_LIMIT);
}

int pmi1_request_read(struct buffer *stream, struct pmi_request *request, struct error *error)
{
	char *text = (char *)buffer_data(stream);
	size_t size = MIN(buffer_size(stream), PMI_MESSAGE_LIMIT);

	if (!size)
		return 0;
	bool is_block =
		size >= strlen(BLOCK_START) && memcmp(text, BLOCK_START, strlen(BLOCK_START)) == 0;
	const char *terminator = is_block ? BLOCK_END : "\n";
	const char *last_newline = memmem(text, size, terminator, strlen(terminator));

	if (!last_newline)
		return size < PMI_MESSAGE_LIMIT ? 0 : refuse_long_request(error);
	size_t length = (size_t)(last_newline - text);

	buffer_consume(stream, length + strlen(terminator));
	return parse(text, length + 1, is_block ? read_block_value : read_line_value, request,
		     error);
}

/* A decimal number padded with spaces on either side; -1 for anything else. */
static long parse_prefix(const char *text)
{
	char prefix[PMI2_PREFIX_SIZE + 1] = {0};
	char *end;

	memcpy(prefix, text, PMI2_PREFIX_SIZE);
	long length = strtol(prefix, &end, 10);

	return end > prefix && end + strspn(end, " ") == prefix + PMI2_PREFIX_SIZE ? length : -1;
}

int pmi2_request_read(struct buffer *stream, struct pmi_request *request, struct error *error)
{
	char *text = (char *)buffer_data(stream);

	if (buffer_size(stream) < PMI2_PREFIX_SIZE)
		return 0;
	long prefix = parse_prefix(text);
	size_t length = (size_t)prefix;

	if (prefix < 0)
		return FAIL(error, EPROTO, "a PMI-2 request does not begin with its length");
	if (length > PMI_MESSAGE_LIMIT)
		return refuse_long_request(error);
	if (buffer_size(stream) < PMI2_PREFIX_SIZE + length)
		return 0;
	buffer_consume(stream, PMI2_PREFIX_SIZE + length);
	return parse(text + PMI2_PREFIX_SIZE, length, read_frame_value, request, error);
}

const char *pmi_request_field(const struct pmi_request *request, const char *name)
{
	for (const char *field = request->fields; field < request->end;) {
		const char *value = field + strlen(field) + 1;

		if (strcmp(field, name) == 0)
			return value;
		field = value + strlen(value) + 1;
	}
	return NULL;
}

int pmi_request_number(const struct pmi_request *request, const char *name, int fallback)
{
	const char *text = pmi_request_field(request, name);
	char *end;

	if (!text)
		return fallback;
	long long number = strtoll(text, &end, 10);

	return end > text && !*end && number >= INT_MIN && number <= INT_MAX ? (int)number
									     : fallback;
}

int pmi_request_require(const struct pmi_request *request, const char *name, const char **value,
			struct error *error)
{
	*value = pmi_request_field(request, name);
	if (!*value)
		return FAIL(error, EPROTO, "the PMI request '%s' has no %s", request->command,
			    name);
	return 0;
}
