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

/* '_' and '-' are alike, since a plugin may declare its option with either. */
static bool begins_alike(const char *name, const char *typed, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if ((name[i] == '_' ? '-' : name[i]) != (typed[i] == '_' ? '-' : typed[i]))
			return false;
	return true;
}

static bool is_named(const struct option_spec *option, const char *typed, size_t length)
{
	for (size_t i = 0; spelling(option, i); i++)
		if (begins_alike(spelling(option, i), typed, length))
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

/* A pass over some words. */
struct scan {
	const struct option_binding *bindings;
	char **rest;
	const char *origin;
	struct option_uses *uses;
};

/* Takes the next word if the option needs a value and none came with it. */
static int note(struct scan *scan, struct match match, const char *value, struct error *error)
{
	const struct option_spec *option = match.option;
	struct option_uses *uses = scan->uses;

	if (match.binding->group->support == OPTIONS_REFUSED)
		return FAIL(error, ENOTSUP, "option --%s is not supported", option->name);
	if (value && !option->value)
		return FAIL(error, EINVAL, "--%s=%s is not supported: the option takes no value",
			    option->name, value);
	if (!value && (option_needs_value(option) ||
		       (option->accepts && *scan->rest && option->accepts(*scan->rest)))) {
		if (!*scan->rest)
			return FAIL(error, EINVAL, "option --%s needs a value", option->name);
		value = *scan->rest++;
	}
	RESERVE(uses->items, uses->capacity, uses->count + 1);
	uses->items[uses->count++] =
		(struct option_use){match.binding, option, value, scan->origin};
	return 0;
}

static int scan_long(struct scan *scan, const char *word, struct error *error)
{
	const char *end = strchrnul(word, '=');
	AUTO_FREE char *typed = xstrndup(word, end - word);
	struct match match;

	for (char *c = typed; (c = strchr(c, '_'));)
		*c = '-';

	int result = find_name(scan->bindings, typed, &match, error);

	return result < 0 ? result : note(scan, match, *end ? end + 1 : NULL, error);
}

/* A bundle of flags, the last of which may take a value: "-lN4". */
static int scan_short(struct scan *scan, const char *letters, struct error *error)
{
	for (; *letters; letters++) {
		struct match match = find_letter(scan->bindings, *letters);

		if (!match.option)
			return FAIL(error, EINVAL, "unrecognized option '-%c'; see --help",
				    *letters);
		if (match.option->value)
			return note(scan, match, letters[1] ? letters + 1 : NULL, error);

		int result = note(scan, match, NULL, error);

		if (result < 0)
			return result;
	}
	return 0;
}

int options_scan(const struct option_binding *bindings, enum option_order order, char **words,
		 const char *origin, struct option_uses *uses, struct error *error)
{
	struct scan scan = {bindings, words, origin, uses};
	char **operands = words;
	bool only_operands = false;
	int result = 0;

	while (*scan.rest && result == 0) {
		char *word = *scan.rest++;

		if (only_operands || word[0] != '-' || !word[1]) {
			*operands++ = word;
			only_operands |= order == OPTIONS_FIRST;
		} else if (word[1] != '-') {
			result = scan_short(&scan, word + 1, error);
		} else if (word[2]) {
			result = scan_long(&scan, word + 2, error);
		} else {
			only_operands = true;
		}
	}
	*operands = NULL;
	if (result < 0 && origin)
		error_prefix(error, "%s", origin);
	return result;
}

void option_uses_release(struct option_uses *uses)
{
	free(uses->items);
}

static bool has_topic(const struct option_uses *uses, const char *topic)
{
	for (size_t i = 0; topic && i < uses->count; i++)
		if (strcmp(uses->items[i].option->topic ?: "", topic) == 0)
			return true;
	return false;
}

void options_overrule(struct option_uses *lower, const struct option_uses *higher)
{
	size_t kept = 0;

	for (size_t i = 0; i < lower->count; i++)
		if (!has_topic(higher, lower->items[i].option->topic))
			lower->items[kept++] = lower->items[i];
	lower->count = kept;
}

static int apply(const struct option_use *use, struct error *error)
{
	const struct option_spec *option = use->option;
	const char *origin = use->origin ?: "", *colon = use->origin ? ": " : "";

	if (use->binding->group->support == OPTIONS_IGNORED) {
		log_warning("%s%soption --%s is not supported; going on without it", origin, colon,
			    option->name);
		return 0;
	}
	int result = option->set((char *)use->binding->target + option->offset, use->value, error);

	if (result < 0)
		error_prefix(error, "%s%s--%s", origin, colon, option->name);
	return result;
}

int options_apply(const struct option_uses *uses, struct error *error)
{
	int result = 0;

	for (size_t i = 0; i < uses->count && result == 0; i++)
		result = apply(&uses->items[i], error);
	return result;
}

int options_parse(const struct option_binding *bindings, enum option_order order, char **words,
		  struct error *error)
{
	AUTO_OPTION_USES struct option_uses uses = {0};

	return options_scan(bindings, order, words, NULL, &uses, error)
		       ?: options_apply(&uses, error);
}

char **options_copy_words(char *const *words)
{
	size_t count = 0;

	while (words[count])
		count++;
	return memcpy(xcalloc(count + 1, sizeof(*words)), words, count * sizeof(*words));
}
