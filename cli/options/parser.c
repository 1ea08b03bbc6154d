/* Finds the options that words name, and applies them. */
#include "cli/options/parser.h"

#include <string.h>

#include "base/buffer.h"
#include "base/log.h"
#include "base/text/nearest.h"

/* An option, with the group that it is in. It also serves to walk over all of them. */
struct match {
	const struct option_binding *binding;
	const struct option_spec *option;
};

static bool next_option(struct match *at)
{
	if (at->option && (++at->option)->name)
		return true;
	if (at->option)
		at->binding++;
	at->option = at->binding->group ? at->binding->group->options : NULL;
	return at->option;
}

static struct match find_letter(const struct option_binding *bindings, char letter)
{
	struct match at = {.binding = bindings};

	while (next_option(&at) && at.option->letter != letter)
		;
	return at;
}

const struct option_spec *options_find_letter(const struct option_binding *bindings, char letter)
{
	return find_letter(bindings, letter).option;
}

/* An option's name and then its aliases; NULL after the last. */
static const char *spelling(const struct option_spec *option, size_t index)
{
	if (index == 0)
		return option->name;
	return index <= ARRAY_SIZE(option->aliases) ? option->aliases[index - 1] : NULL;
}

static bool is_named(const struct option_spec *option, const char *typed, size_t length)
{
	for (size_t i = 0; spelling(option, i); i++)
		if (strncmp(spelling(option, i), typed, length) == 0)
			return true;
	return false;
}

static bool find_exact(const struct option_binding *bindings, const char *name, struct match *found)
{
	size_t size = strlen(name) + 1;

	for (*found = (struct match){.binding = bindings}; next_option(found);)
		if (is_named(found->option, name, size))
			return true;
	return false;
}

static int fail_unknown(const struct option_binding *bindings, const char *typed,
			struct error *error)
{
	struct nearest nearest = {.typed = typed};

	for (struct match at = {.binding = bindings}; next_option(&at);)
		nearest_offer(&nearest, at.option->name);
	if (nearest.best)
		return FAIL(error, EINVAL, "unrecognized option '--%s'; did you mean --%s?", typed,
			    nearest.best);
	return FAIL(error, EINVAL, "unrecognized option '--%s'; see --help", typed);
}

/* Options that we lack count as well, so that a prefix keeps its meaning when they arrive. */
static int find_name(const struct option_binding *bindings, const char *typed, struct match *found,
		     struct error *error)
{
	AUTO_BUFFER struct buffer candidates = {0};
	size_t count = 0;
	struct match first;

	if (find_exact(bindings, typed, found))
		return 0;
	for (struct match at = {.binding = bindings}; *typed && next_option(&at);) {
		if (!is_named(at.option, typed, strlen(typed)))
			continue;
		if (find_exact(bindings, at.option->name, &first) && first.option != at.option)
			continue;
		buffer_printf(&candidates, "%s--%s", count++ ? ", " : "", at.option->name);
		*found = at;
	}
	if (count > 1)
		return FAIL(error, EINVAL, "option '--%s' is ambiguous: %s", typed,
			    buffer_text(&candidates));
	return count ? 0 : fail_unknown(bindings, typed, error);
}

/* Takes the next word from `*rest` if the option needs a value and none came with it. */
static int apply(struct match match, const char *value, char ***rest, struct error *error)
{
	const struct option_spec *option = match.option;
	enum option_support support = match.binding->group->support;

	if (support == OPTIONS_REFUSED)
		return FAIL(error, ENOTSUP, "option --%s is not supported", option->name);
	if (value && !option->value)
		return FAIL(error, EINVAL, "--%s=%s is not supported: the option takes no value",
			    option->name, value);
	if (!value && (option_needs_value(option) ||
		       (option->accepts && **rest && option->accepts(**rest)))) {
		if (!**rest)
			return FAIL(error, EINVAL, "option --%s needs a value", option->name);
		value = *(*rest)++;
	}
	if (support == OPTIONS_IGNORED) {
		log_warning("option --%s is not supported; going on without it", option->name);
		return 0;
	}

	int result = option->set((char *)match.binding->target + option->offset, value, error);

	if (result < 0)
		error_prefix(error, "--%s", option->name);
	return result;
}

static int parse_long(const struct option_binding *bindings, const char *word, char ***rest,
		      struct error *error)
{
	const char *end = strchrnul(word, '=');
	AUTO_FREE char *typed = xstrndup(word, end - word);
	struct match match;

	for (char *c = typed; (c = strchr(c, '_'));)
		*c = '-';

	int result = find_name(bindings, typed, &match, error);

	return result < 0 ? result : apply(match, *end ? end + 1 : NULL, rest, error);
}

/* A bundle of flags, the last of which may take a value: "-lN4". */
static int parse_short(const struct option_binding *bindings, const char *letters, char ***rest,
		       struct error *error)
{
	for (; *letters; letters++) {
		struct match match = find_letter(bindings, *letters);

		if (!match.option)
			return FAIL(error, EINVAL, "unrecognized option '-%c'; see --help",
				    *letters);
		if (match.option->value)
			return apply(match, letters[1] ? letters + 1 : NULL, rest, error);

		int result = apply(match, NULL, rest, error);

		if (result < 0)
			return result;
	}
	return 0;
}

int options_parse(const struct option_binding *bindings, enum option_order order, char **words,
		  struct error *error)
{
	char **rest = words, **operands = words;
	bool only_operands = false;
	int result = 0;

	while (*rest && result == 0) {
		char *word = *rest++;

		if (only_operands || word[0] != '-' || !word[1]) {
			*operands++ = word;
			only_operands |= order == OPTIONS_FIRST;
		} else if (word[1] != '-') {
			result = parse_short(bindings, word + 1, &rest, error);
		} else if (word[2]) {
			result = parse_long(bindings, word + 2, &rest, error);
		} else {
			only_operands = true;
		}
	}
	*operands = NULL;
	return result;
}
