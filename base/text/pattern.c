/* File name patterns. */
#include "base/text/pattern.h"

#include <string.h>

#include "base/buffer.h"

enum { WIDEST = 10 };
/* What Slurm gives a job that is in no array. */
#define NO_TASK (UINT32_MAX - 1)

/* Returns the letter of the field that starts at `percent`. */
static const char *read_field(const char *percent, int *width)
{
	const char *letter = percent + 1;

	for (*width = 0; *letter >= '0' && *letter <= '9'; letter++)
		*width = MIN(*width * 10 + *letter - '0', WIDEST);
	return letter;
}

static bool append_field(struct buffer *name, char letter, int width,
			 const struct pattern_facts *facts)
{
	const struct {
		char letter;
		uint32_t number;
		const char *text;
	} fields[] = {
		{'j', facts->job, NULL},
		{'J', facts->job, NULL},
		{'A', facts->array ?: facts->job, NULL},
		{'s', facts->step, facts->is_script ? "batch" : NULL},
		{'t', facts->task, NULL},
		{'n', facts->node, NULL},
		{'N', 0, facts->node_name},
		{'u', 0, facts->user},
		{'x', 0, facts->job_name},
		{'%', 0, "%"},
		{'a', facts->array ? facts->array_task : NO_TASK, NULL},
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (fields[i].letter != letter)
			continue;
		if (fields[i].text)
			buffer_append_text(name, fields[i].text);
		else
			buffer_printf(name, "%0*u", width, fields[i].number);
		if (letter == 'J' && !facts->is_script)
			buffer_printf(name, ".%u", facts->step);
		return true;
	}
	return false;
}

char *pattern_expand(const char *pattern, const struct pattern_facts *facts)
{
	bool literal = strchr(pattern, '\\');
	struct buffer name = {0};

	for (const char *at = pattern; *at; at++) {
		int width;
		const char *letter = *at == '%' && !literal ? read_field(at, &width) : NULL;

		if (letter && append_field(&name, *letter, width, facts))
			at = letter;
		else if (*at != '\\')
			buffer_append(&name, at, 1);
	}
	return buffer_take_text(&name);
}

char *pattern_expand_only(const char *pattern, const char *letters,
			  const struct pattern_facts *facts)
{
	struct buffer name = {0};

	for (const char *at = pattern; *at; at++) {
		bool is_field = at[0] == '%' && at[1] && (at[1] == '%' || strchr(letters, at[1]));

		if (is_field)
			append_field(&name, *++at, 0, facts);
		else
			buffer_append(&name, at, 1);
	}
	return buffer_take_text(&name);
}

bool pattern_uses(const char *pattern, const char *letters)
{
	int width;

	for (const char *at = strchr(pattern, '\\') ? "" : pattern; (at = strchr(at, '%')); at++) {
		at = read_field(at, &width);
		if (!*at || strchr(letters, *at))
			return *at;
	}
	return false;
}
