/* Keeps the list of edits, and builds the table of partitions with them. */
#include "conf/cluster/partition_edits.h"

#include <string.h>

#include "conf/cluster/partition_settings.h"

static const struct partition_line *find_line(const struct conf *conf, const char *name)
{
	const struct partition_lines *lines = conf->inner->partition_lines;

	for (size_t i = 0; i < lines->count; i++)
		if (strcmp(lines->items[i].partition.name, name) == 0)
			return &lines->items[i];
	return NULL;
}

static uint64_t find_basis(const struct conf *conf, const char *name)
{
	const struct partition_line *line = find_line(conf, name);

	return line ? line->digest : 0;
}

static bool has_lapsed(const struct partition_edit *edit, const struct conf *conf)
{
	return edit->basis != find_basis(conf, edit->name);
}

static struct partition_edit *find_edit(const struct partition_edits *edits, const char *name)
{
	for (size_t i = 0; i < edits->count; i++)
		if (strcmp(edits->items[i].name, name) == 0)
			return &edits->items[i];
	return NULL;
}

static void drop(struct partition_edits *edits, struct partition_edit *edit)
{
	free(edit->name);
	strings_release(&edit->settings);
	memmove(edit, edit + 1, (edits->items + --edits->count - edit) * sizeof(*edit));
}

void partition_edits_release(struct partition_edits *edits)
{
	while (edits->count)
		drop(edits, &edits->items[edits->count - 1]);
	free(edits->items);
	*edits = (struct partition_edits){0};
}

void partition_edits_prune(struct partition_edits *edits, const struct conf *conf,
			   struct strings *news)
{
	for (size_t i = edits->count; i--;) {
		if (!has_lapsed(&edits->items[i], conf))
			continue;
		strings_add(news, xasprintf("the line of partition %s has changed, which undoes "
					    "what yhcontrol did to it",
					    edits->items[i].name));
		drop(edits, &edits->items[i]);
	}
}

/* The place of the setting with the same key, or else the count. */
static size_t find_setting(const struct strings *settings, const char *like)
{
	size_t place = 0;

	while (place < settings->count &&
	       strncmp(settings->items[place], like, strcspn(like, "=") + 1) != 0)
		place++;
	return place;
}

static void unset(struct strings *settings, const char *like)
{
	size_t place = find_setting(settings, like);

	if (place >= settings->count)
		return;
	free(settings->items[place]);
	memmove(&settings->items[place], &settings->items[place + 1],
		(settings->count-- - place) * sizeof(char *));
}

static int check_name(const char *name, struct error *error)
{
	for (const char *at = name; *at; at++)
		if ((unsigned char)*at <= ' ' || strchr(",\"#=\x7f", *at))
			return FAIL(error, EINVAL,
				    "A partition's name has no blanks, and none of , \" # =");
	if (!*name || strcasecmp(name, "DEFAULT") == 0)
		return FAIL(error, EINVAL, "A partition needs a name, and not DEFAULT");
	return 0;
}

static int check_change(const struct conf *conf, const struct partition_edit *asked,
			struct error *error)
{
	bool exists = conf_find_partition(conf, asked->name) >= 0;

	if (asked->change != PARTITION_CREATE)
		return exists ? 0
			      : FAIL(error, ENOENT, "Invalid partition name specified: %s",
				     asked->name);
	if (exists)
		return FAIL(error, EEXIST, "Partition %s already exists", asked->name);
	if (conf->partition_count >= CONF_MAX_PARTITIONS)
		return FAIL(error, E2BIG, "There may be at most %d partitions",
			    CONF_MAX_PARTITIONS);
	return check_name(asked->name, error);
}

/* A partition that is created or deleted keeps nothing of what was done to it before. */
static struct partition_edit *open_edit(struct partition_edits *edits, const struct conf *conf,
					const struct partition_edit *asked)
{
	struct partition_edit *edit = find_edit(edits, asked->name);

	if (edit && asked->change == PARTITION_UPDATE)
		return edit;
	if (edit)
		drop(edits, edit);
	RESERVE(edits->items, edits->capacity, edits->count + 1);
	edit = &edits->items[edits->count++];
	*edit = (struct partition_edit){.name = xstrdup(asked->name),
					.basis = find_basis(conf, asked->name),
					.change = asked->change};
	return edit;
}

/* So at most one edit claims to be the default. */
static void unseat_default(struct partition_edits *edits, const struct conf *conf)
{
	int index = conf_find_partition(conf, NULL);
	struct partition_edit *edit =
		index < 0 ? NULL : find_edit(edits, conf->partitions[index].name);

	if (edit)
		unset(&edit->settings, "Default=");
}

int partition_edits_add(struct partition_edits *edits, const struct conf *conf,
			const struct partition_edit *asked, struct error *error)
{
	AUTO_STRINGS struct strings settings = {0};
	bool takes_default = false;
	int result = check_change(conf, asked, error)
			     ?: partition_settings_check(conf, asked->name, &asked->settings,
							 &settings, &takes_default, error);

	if (result < 0)
		return result;
	if (takes_default)
		unseat_default(edits, conf);
	struct partition_edit *edit = open_edit(edits, conf, asked);

	for (size_t i = 0; i < settings.count; i++) {
		unset(&edit->settings, settings.items[i]);
		strings_add(&edit->settings, xstrdup(settings.items[i]));
	}
	if (edit->change == PARTITION_DELETE && !edit->basis)
		drop(edits, edit);
	return 0;
}

/* `edit` may be NULL. Returns whether it makes this partition the default. */
static bool add_partition(struct conf *conf, struct partition_line line,
			  const struct partition_edit *edit)
{
	/* Whatever is amiss in the file has been said, and an edit's nodes may since have gone. */
	struct report unheard = {0};

	if (edit)
		partition_settings_apply(&edit->settings, &line, &conf->inner->edited_strings,
					 &unheard);
	conf->partitions[conf->partition_count++] = partition_line_resolve(&line, conf, &unheard);
	report_release(&unheard);
	return edit && line.partition.is_default &&
	       find_setting(&edit->settings, "Default=") < edit->settings.count;
}

static struct partition_line start_line(struct conf *conf, const char *name)
{
	struct partition_line line = conf->inner->partition_lines->defaults;

	line.partition.name = pool_copy(&conf->inner->edited_strings, name);
	line.partition.is_default = false;
	line.place = (struct place){conf->path, 0};
	return line;
}

/* `chosen` is the partition that an edit has made the default, or -1 for the file's last. */
static void keep_one_default(struct conf *conf, int chosen)
{
	for (int i = (int)conf->partition_count - 1; i >= 0; i--) {
		if (chosen < 0 && conf->partitions[i].is_default)
			chosen = i;
		conf->partitions[i].is_default = i == chosen;
	}
}

void conf_apply_edits(struct conf *conf, const struct partition_edits *edits)
{
	const struct partition_lines *lines = conf->inner->partition_lines;
	int chosen = -1;

	partitions_release(conf);
	conf->partitions = xcalloc(lines->count + edits->count, sizeof(*conf->partitions));
	for (const struct partition_line *line = lines->items; line < lines->items + lines->count;
	     line++) {
		const struct partition_edit *edit = find_edit(edits, line->partition.name);

		if (edit && edit->basis != line->digest)
			edit = NULL;
		if ((!edit || edit->change == PARTITION_UPDATE) && add_partition(conf, *line, edit))
			chosen = (int)conf->partition_count - 1;
	}
	for (size_t i = 0; i < edits->count; i++) {
		const struct partition_edit *edit = &edits->items[i];

		if (edit->change == PARTITION_CREATE && !has_lapsed(edit, conf) &&
		    add_partition(conf, start_line(conf, edit->name), edit))
			chosen = (int)conf->partition_count - 1;
	}
	keep_one_default(conf, chosen);
}
