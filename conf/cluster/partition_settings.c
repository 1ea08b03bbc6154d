/* Turns a command's words into lines as the file would have them, and hears what is said of those.
 */
#include "conf/cluster/partition_settings.h"

#include <string.h>

#include "base/text/nearest.h"

/* What a partition would become. */
struct trial {
	const struct conf *conf;
	struct partition_line item;
	struct bitmap *nodes;
	struct pool strings;
	struct report report;
	struct error objection; /* the first, or "" */
};

static void apply(const char *setting, struct partition_line *item, struct pool *pool,
		  struct report *report)
{
	int length = (int)strcspn(setting, "=");
	AUTO_FREE enum key_use *uses = xcalloc(partition_keys.count, sizeof(*uses));
	AUTO_FREE char *text =
		xasprintf("%.*s=\"%s\"", length, setting, setting + length + !!setting[length]);
	struct line line = {.text = text, .place = {"", 0}, .report = report, .pool = pool};

	keys_apply(&partition_keys, &line, item, uses);
}

void partition_settings_apply(const struct strings *settings, struct partition_line *item,
			      struct pool *pool, struct report *report)
{
	for (size_t i = 0; i < settings->count; i++)
		apply(settings->items[i], item, pool, report);
}

static bool begins(const char *name, const char *typed)
{
	return name && strncasecmp(name, typed, strlen(typed)) == 0;
}

/* In any case, and cut to any prefix that only one of the implemented keys has. */
static int find_key(const char *typed, const struct key **found, struct error *error)
{
	struct nearest nearest = {.typed = typed};
	size_t count = 0;

	for (size_t i = 0; i < partition_keys.count; i++) {
		const struct key *key = &partition_keys.keys[i];

		nearest_offer(&nearest, key->name);
		if (!strcasecmp(key->name, typed) || !strcasecmp(key->old_name ?: "=", typed)) {
			*found = key;
			return 0;
		}
		if (key->parse && (begins(key->name, typed) || begins(key->old_name, typed))) {
			*found = key;
			count++;
		}
	}
	if (count > 1)
		return FAIL(error, EINVAL, "The key '%.64s' is ambiguous", typed);
	if (!count && nearest.best)
		return FAIL(error, EINVAL, "A partition has no key '%.64s'; did you mean %s?",
			    typed, nearest.best);
	return count ? 0 : FAIL(error, EINVAL, "A partition has no key '%.64s'", typed);
}

static void hear(void *owner, enum conf_severity severity UNUSED, const char *message)
{
	struct trial *trial = owner;

	if (!*trial->objection.text)
		error_set(&trial->objection, "%s", message + strspn(message, ": "));
}

/* `sign` is '+', '-' or 0. Returns the new value of Nodes. */
static char *try_nodes(struct trial *trial, char sign, const char *value)
{
	const struct conf *conf = trial->conf;
	struct report report = {.listener = trial->report.listener};
	AUTO(bitmap)
	named = node_sets_resolve(conf->inner->node_sets, conf, value, (struct place){"", 0},
				  &report);

	/* In the file they are left out, with a warning. */
	if (report.counts[CONF_WARNING])
		error_prefix(&trial->objection, "Invalid node name specified");
	if (!sign)
		bitmap_and(trial->nodes, named);
	if (sign == '-')
		bitmap_subtract(trial->nodes, named);
	else
		bitmap_or(trial->nodes, named);
	return sign ? conf_format_nodes(conf, trial->nodes) : xstrdup(value);
}

static int check_word(const char *word, struct error *error)
{
	size_t length = strcspn(word, "=");

	if (!length || !word[length])
		return FAIL(error, EINVAL, "'%.64s' is not of the form KEY=VALUE", word);
	for (const char *at = word; *at; at++)
		if ((unsigned char)*at < ' ' || *at == '\x7f' || *at == '"')
			return FAIL(error, EINVAL,
				    "A partition's settings have no quotes or control characters");
	return 0;
}

static int try_word(struct trial *trial, const char *word, struct strings *checked,
		    struct error *error)
{
	const struct key *key = NULL;
	int length = (int)strcspn(word, "="), result = check_word(word, error);

	if (result < 0)
		return result;
	char sign = length > 1 && strchr("+-", word[length - 1]) ? word[length - 1] : 0;
	AUTO_FREE char *typed = xasprintf("%.*s", length - !!sign, word);

	if ((result = find_key(typed, &key, error)) < 0)
		return result;
	bool is_nodes = strcmp(key->name, "Nodes") == 0;

	if (strcmp(key->name, "PartitionName") == 0)
		return FAIL(error, EINVAL, "PartitionName is given twice");
	if (sign && !is_nodes)
		return FAIL(error, EINVAL, "Only Nodes takes %c=", sign);
	AUTO_FREE char *value =
		is_nodes ? try_nodes(trial, sign, word + length + 1) : xstrdup(word + length + 1);

	strings_add(checked, xasprintf("%s=%s", key->name, value));
	apply(checked->items[checked->count - 1], &trial->item, &trial->strings, &trial->report);
	return *trial->objection.text ? FAIL(error, EINVAL, "%s", trial->objection.text) : 0;
}

/* Only what the words have changed is held against them. */
static int check_outcome(const struct conf *conf, const struct conf_partition *before,
			 const struct conf_partition *after, struct error *error)
{
	if (after->min_nodes > after->max_nodes && before->min_nodes <= before->max_nodes)
		return FAIL(error, EINVAL, "MinNodes (%u) would be more than MaxNodes (%u)",
			    after->min_nodes, after->max_nodes);
	if (after->alternate && after->alternate != before->alternate &&
	    conf_find_partition(conf, after->alternate) < 0)
		return FAIL(error, ENOENT, "Alternate: there is no partition %.64s",
			    after->alternate);
	return 0;
}

int partition_settings_check(const struct conf *conf, const char *name, const struct strings *typed,
			     struct strings *checked, bool *takes_default, struct error *error)
{
	int index = conf_find_partition(conf, name), result = 0;
	const struct conf_partition *before =
		index < 0 ? &conf->inner->partition_lines->defaults.partition
			  : &conf->partitions[index];
	AUTO(bitmap)
	nodes = index < 0 ? bitmap_create(conf->node_count) : bitmap_copy(before->nodes);
	struct trial trial = {.conf = conf, .item.partition = *before, .nodes = nodes};
	const struct conf_listener listener = {hear, &trial};

	trial.report.listener = &listener;
	trial.item.partition.is_default = false;
	for (size_t i = 0; result == 0 && i < typed->count; i++)
		result = try_word(&trial, typed->items[i], checked, error);
	if (result == 0)
		result = check_outcome(conf, before, &trial.item.partition, error);
	*takes_default = trial.item.partition.is_default;
	report_release(&trial.report);
	pool_release(&trial.strings);
	return result;
}
