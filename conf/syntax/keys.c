/* Looks each pair of a line up in a table of keys, and stores it or says why it has no effect. */
#include "conf/syntax/keys.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#include "base/text/nearest.h"

void keys_initialize(const struct key_table *table, void *record, struct pool *pool)
{
	const struct line nowhere = {.pool = pool};

	for (const struct key *key = table->keys; key < table->keys + table->count; key++) {
		if (!key->initial)
			continue;
		struct setting setting = {
			key,	 key->name, key->initial, record, (char *)record + key->offset,
			&nowhere};
		UNUSED int result = key->parse(&setting, NULL);

		assert(result == 0);
	}
}

/* Finds the key that the line goes on with, and which of its names is used. */
static const struct key *find_key(const struct key_table *table, const struct line *line,
				  const char **name)
{
	for (const struct key *key = table->keys; key < table->keys + table->count; key++) {
		*name = key->name;
		if (line_starts_with(line, *name))
			return key;
		*name = key->old_name;
		if (*name && line_starts_with(line, *name))
			return key;
	}
	return NULL;
}

/* In "Nodes= Default=YES" the value is empty, but in "AuthInfo= socket=/run/munge" it is not. */
static const char *take_value(const struct key_table *table, struct line *line)
{
	bool follows_blank = line->text[-1] != '=' && line->text[-1] != '\0';
	const char *name;

	if (follows_blank && line->text[line_key_length(line)] == '=' &&
	    find_key(table, line, &name))
		return "";
	return line_take_value(line);
}

static void report_unknown(const struct key_table *table, const struct line *line, const char *word)
{
	struct nearest nearest = {.typed = word};

	if (!report_is_heard(line->report, CONF_WARNING))
		return;
	for (const struct key *key = table->keys; key < table->keys + table->count; key++) {
		nearest_offer(&nearest, key->name);
		if (key->old_name)
			nearest_offer(&nearest, key->old_name);
	}
	if (nearest.best)
		report_at(line->report, CONF_WARNING, line->place,
			  "unknown key \"%.64s\" is ignored; did you mean %s?", word, nearest.best);
	else
		report_at(line->report, CONF_WARNING, line->place,
			  "unknown key \"%.64s\" is ignored", word);
}

static bool is_honoured(const struct setting *setting)
{
	size_t length = strlen(setting->value);

	for (const char *each = setting->key->honoured; each && *each;) {
		const char *end = strchrnul(each, '|');

		if ((size_t)(end - each) == length && !strncasecmp(each, setting->value, length))
			return true;
		each = *end ? end + 1 : end;
	}
	return length == 0;
}

void setting_unimplemented(const struct setting *setting, const char *part)
{
	report_once(setting->line->report, CONF_WARNING, setting->line->place,
		    "%s=%.64s is not implemented", setting->name, part);
}

/* The value is left out unless some other would do: it may be a password. */
static void report_unused(const struct setting *setting)
{
	const struct line *line = setting->line;

	if (setting->key->meaningless)
		report_once(line->report, CONF_NOTE, line->place, "%s has no meaning here: %s",
			    setting->name, setting->key->meaningless);
	else if (setting->key->honoured)
		setting_unimplemented(setting, setting->value);
	else
		report_once(line->report, CONF_WARNING, line->place, "%s is not implemented",
			    setting->name);
}

/* Notes that a key was given, and returns whether this value is to be stored. */
static bool admit(const struct setting *setting, enum key_use *earlier)
{
	const struct key *key = setting->key;
	const struct line *line = setting->line;
	enum key_use use = setting->name == key->name ? KEY_BY_NAME : KEY_BY_OLD_NAME;

	if (*earlier == use && !key->repeats)
		report_once(line->report, CONF_WARNING, line->place,
			    "%s is given again; the last value counts", setting->name);
	else if (*earlier != use && *earlier != KEY_UNUSED)
		report_once(line->report, CONF_WARNING, line->place,
			    "%s is ignored, since %s is given too", key->old_name, key->name);
	*earlier = MAX(*earlier, use);
	return *earlier == use;
}

static void remember(const struct setting *setting, size_t index)
{
	const struct line *line = setting->line;

	if (line->given)
		line->given[index] = *setting->value ? pool_copy(line->pool, setting->value) : NULL;
}

static int apply(const struct setting *setting, size_t index, enum key_use *uses,
		 struct error *error)
{
	if (!setting->value)
		return FAIL(error, EINVAL, "the closing quote is missing");
	if (!setting->key->parse) {
		if (is_honoured(setting))
			remember(setting, index);
		else
			report_unused(setting);
		return 0;
	}
	if (!admit(setting, &uses[index]))
		return 0;
	remember(setting, index);
	return setting->key->parse(setting, error);
}

static bool apply_next_pair(const struct key_table *table, struct line *line, void *record,
			    enum key_use *uses)
{
	struct setting setting = {.record = record, .line = line};
	const struct key *key = find_key(table, line, &setting.name);
	bool has_equals;
	const char *word = line_take_key(line, &has_equals);
	struct error error;

	if (!has_equals) {
		report_at(line->report, CONF_WARNING, line->place,
			  "\"%.64s\" is ignored: it is not of the form KEY=VALUE", word);
		return true;
	}
	setting.value = take_value(table, line);
	if (!key) {
		report_unknown(table, line, word);
		return true;
	}
	setting.key = key;
	setting.field = (char *)record + key->offset;
	if (apply(&setting, key - table->keys, uses, &error) == 0 ||
	    (line->report->brief && !key->for_commands))
		return true;
	report_at(line->report, CONF_ERROR, line->place, "%s: %s", setting.name, error.text);
	return false;
}

bool keys_apply(const struct key_table *table, struct line *line, void *record, enum key_use *uses)
{
	bool is_valid = true;

	while (*line->text)
		is_valid &= apply_next_pair(table, line, record, uses);
	return is_valid;
}
