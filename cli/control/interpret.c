/* Follows a command's words through the tables, and writes the help from the same. */
#include "cli/control/interpret.h"

#include <string.h>

#include "base/text/strings.h"
#include "cli/control/keywords.h"
#include "cli/control/verbs.h"

/* Fewer letters would take "N=2" for NodeName. */
enum { SHORTEST_KEY = 3, HELP_COLUMN = 32 };

static bool abbreviates(const char *word, const char *name)
{
	size_t length = strcspn(word, "=");

	return name && length >= SHORTEST_KEY && strncasecmp(word, name, length) == 0;
}

static int act(const struct verb *verb, const struct control_settings *settings, char **words,
	       struct error *error)
{
	if (verb->run_words)
		return verb->run_words(settings, words, error);
	if (!verb->run)
		return FAIL(error, ENOTSUP, "'%s' is not supported", verb->name);
	const char *surplus = words[0] && *verb->operands ? words[1] : words[0];

	if (surplus)
		return FAIL(error, EINVAL, "unexpected argument '%s'", surplus);
	return verb->run(settings, words[0], error);
}

static int find_entity(const struct verb *entities, const char *word, struct error *error)
{
	AUTO_FREE char *name = xasprintf("%.*s", (int)strcspn(word, "="), word);
	int index = keywords_find(KEYWORDS(entities), name, error);

	for (int i = 0; index < 0 && entities[i].name; i++)
		if (abbreviates(name, entities[i].alias))
			return i;
	return index;
}

/* "job 7" and "job=7" are the same. */
static int follow_entity(const struct verb *verb, const struct control_settings *settings,
			 char **words, struct error *error)
{
	if (!words[0])
		return FAIL(error, EINVAL, "a keyword is missing after '%s'; see --help",
			    verb->name);
	int index = find_entity(verb->entities, words[0], error);
	char *equals = strchr(words[0], '=');

	if (index < 0)
		return index;
	if (equals)
		words[0] = equals + 1;
	return act(&verb->entities[index], settings, equals ? words : words + 1, error);
}

/* The word that has the key, or NULL. Only the first may leave its value to the next. */
static char **find_key(const struct verb *key, char **words)
{
	for (char **word = words; *word; word++)
		if (abbreviates(*word, key->name) &&
		    (strchr(*word, '=') || (word == words && word[1] && !strchr(word[1], '='))))
			return word;
	return key->may_lack_value && *words && abbreviates(*words, key->name) ? words : NULL;
}

static int refuse_keys(const struct verb *verb, struct error *error)
{
	AUTO_BUFFER struct buffer names = {0};

	for (const struct verb *key = verb->keys; key->name; key++)
		if (key->run_words)
			buffer_printf(&names, "%s%s=", buffer_size(&names) ? " or " : "",
				      key->name);
	return FAIL(error, EINVAL, "%s needs %s", verb->name, buffer_text(&names));
}

static int follow_key(const struct verb *verb, const struct control_settings *settings,
		      char **words, struct error *error)
{
	const struct verb *key = verb->keys;
	AUTO_STRINGS struct strings ordered = {0};
	char **named = NULL;

	while (key->name && !(named = find_key(key, words)))
		key++;
	if (!named)
		return refuse_keys(verb, error);
	const char *equals = strchr(*named, '=');
	char **value = !equals && named[1] && !strchr(named[1], '=') ? named + 1 : NULL;

	strings_add(&ordered, xasprintf("%s=%s", key->name,
					equals	? equals + 1
					: value ? *value
						: ""));
	for (char **word = words; *word; word++)
		if (word != named && word != value)
			strings_add(&ordered, xstrdup(*word));
	return act(key, settings, ordered.items, error);
}

int control_interpret(const struct control_settings *settings, char **words, struct error *error)
{
	int index = keywords_find(KEYWORDS(control_verbs), words[0], error);

	if (index < 0)
		return index;
	const struct verb *verb = &control_verbs[index];

	if (verb->needs_full_name && strcasecmp(words[0], verb->name) != 0)
		return FAIL(error, EINVAL, "'%s' must be typed in full", verb->name);
	if (verb->entities)
		return follow_entity(verb, settings, words + 1, error);
	if (verb->keys)
		return follow_key(verb, settings, words + 1, error);
	return act(verb, settings, words + 1, error);
}

static void describe(const struct verb *parent, const struct verb *verb, struct buffer *help)
{
	if (!verb->run && !verb->run_words)
		return;
	AUTO_FREE char *usage =
		xasprintf("  %s%s%s%c%s", parent ? parent->name : "", parent ? " " : "", verb->name,
			  parent && parent->keys ? '=' : ' ', verb->operands);

	if (strlen(usage) < HELP_COLUMN)
		buffer_printf(help, "%-*s%s\n", HELP_COLUMN, usage, verb->help);
	else
		buffer_printf(help, "%s\n%*s%s\n", usage, HELP_COLUMN, "", verb->help);
}

void control_describe(struct buffer *help)
{
	for (const struct verb *verb = control_verbs; verb->name; verb++) {
		describe(NULL, verb, help);
		for (const struct verb *each = verb->entities ?: verb->keys; each && each->name;
		     each++)
			describe(verb, each, help);
	}
}
