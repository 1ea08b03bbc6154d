/* Turns a file in Slurm's flat format into amendments, which are made together or not at all. */
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "cli/acct/manager/manager.h"
#include "wire/message.h"

#define LIMIT_FILE (16 * MIB)
#define BLANKS " \t"

struct loader {
	char *cluster, *parent;
	bool renames, cleans;
	uint32_t line;
	struct amendments {
		Yh__Amendment **items;
		size_t count, capacity;
	} amendments;
};

static void loader_release(struct loader *loader)
{
	while (loader->amendments.count)
		message_free(loader->amendments.items[--loader->amendments.count]);
	free(loader->amendments.items);
	free(loader->cluster);
	free(loader->parent);
}

static void amend(struct loader *loader, Yh__Amendment__Verb verb, Yh__Entity__Kind kind,
		  const struct sentence *sentence)
{
	struct amendments *all = &loader->amendments;
	Yh__Amendment *amendment = sentence_to_amendment(sentence, verb, kind);

	MESSAGE_SET(amendment, line, loader->line);
	RESERVE(all->items, all->capacity, all->count + 1);
	all->items[all->count++] = amendment;
}

/* A colon before a digit is part of a time, as in MaxWall=1:00:00. */
static bool ends_item(const char *text)
{
	return !*text || (*text == ':' && !isdigit((unsigned char)text[1])) ||
	       (*text == '#' && strchr(BLANKS, text[-1]));
}

static int read_quoted(const char **cursor, struct buffer *item, struct error *error)
{
	const char *text = *cursor;
	char quote = *text++;

	for (; *text != quote || text[1] == quote; text++) {
		if (!*text)
			return FAIL(error, EINVAL, "a quotation is not closed");
		text += *text == quote;
		buffer_append(item, text, 1);
	}
	*cursor = text + 1;
	return 0;
}

/* NAME or KEY=VALUE, without its quotes and the blanks around its parts. */
static int read_item(const char **cursor, struct buffer *item, struct error *error)
{
	bool is_fresh = true, has_key = false;

	while (!ends_item(*cursor)) {
		const char *text = *cursor, *next = text + strspn(text, BLANKS);

		if (next > text &&
		    (is_fresh || ends_item(next) || (!has_key && strchr("=+-", *next)))) {
			*cursor = next;
		} else if (is_fresh && strchr("'\"", *text)) {
			if (read_quoted(cursor, item, error) < 0)
				return -EINVAL;
			is_fresh = false;
		} else {
			is_fresh = *text == '=' && !has_key;
			has_key |= is_fresh;
			buffer_append(item, (*cursor)++, 1);
		}
	}
	return 0;
}

static int read_items(const char *text, struct words *words, struct error *error)
{
	do {
		AUTO_BUFFER struct buffer item = {0};
		int result = read_item(&text, &item, error);
		const char *read = buffer_text(&item);

		if (result < 0)
			return result;
		if (!words->count)
			words_add(words, "Name", read);
		else if (strchr(read, '=') && *read != '=')
			words_add_typed(words, read);
		else if (*read)
			return FAIL(error, EINVAL, "'%.64s' is not KEY=VALUE", read);
	} while (*text++ == ':');
	return 0;
}

static void take_cluster(struct loader *loader, struct sentence *sentence)
{
	AUTO_FREE char *name = words_take_value(&sentence->where, "Name", 4);
	AUTO_SENTENCE struct sentence bare = {0};

	if (!loader->renames) {
		free(loader->cluster);
		loader->cluster = TAKE(name);
	}
	free(loader->parent);
	loader->parent = xstrdup(ROOT);
	words_add(&bare.where, "Name", loader->cluster);
	words_add(&sentence->where, "Name", loader->cluster);
	if (loader->cleans) {
		amend(loader, VERB(PUT), KIND(CLUSTER), &bare);
		amend(loader, VERB(DELETE), KIND(CLUSTER), &bare);
	}
	amend(loader, VERB(PUT), KIND(CLUSTER), sentence);
}

static void take_user(struct loader *loader, struct sentence *sentence)
{
	AUTO_FREE char *accounts = words_take_value(&sentence->where, "Coordinator", 3);
	AUTO_SENTENCE struct sentence role = {0};

	words_add(&sentence->where, "Account", loader->parent);
	amend(loader, VERB(PUT), KIND(USER), sentence);
	if (!accounts)
		return;
	words_add(&role.where, "Name", sentence->where.items[0]->value);
	words_add(&role.where, "Account", accounts);
	amend(loader, VERB(PUT), KIND(COORDINATOR), &role);
}

static int take_member(struct loader *loader, const char *title, struct sentence *sentence,
		       struct error *error)
{
	if (!loader->parent)
		return FAIL(error, EINVAL, "a Cluster line must come first");
	if (strcasecmp(title, "Parent") == 0) {
		free(loader->parent);
		loader->parent = xstrdup(sentence->where.items[0]->value);
		return sentence->where.count > 1
			       ? FAIL(error, EINVAL, "a Parent line has only a name")
			       : 0;
	}
	words_add(&sentence->where, "Cluster", loader->cluster);
	if (strcasecmp(title, "User") == 0) {
		take_user(loader, sentence);
		return 0;
	}
	words_add(&sentence->where, "Parent", loader->parent);
	amend(loader, VERB(PUT), KIND(ACCOUNT), sentence);
	return 0;
}

static int take_line(struct loader *loader, const char *line, struct error *error)
{
	AUTO_FREE char *title = xstrndup(line, strcspn(line, BLANKS "-"));
	const char *dash = line + strlen(title) + strspn(line + strlen(title), BLANKS);
	AUTO_SENTENCE struct sentence sentence = {0};
	bool is_member = !strcasecmp(title, "Parent") || !strcasecmp(title, "Account") ||
			 !strcasecmp(title, "User");

	if (*dash != '-' ||
	    (!is_member && strcasecmp(title, "Cluster") != 0 && strcasecmp(title, "QOS") != 0))
		return FAIL(error, EINVAL,
			    "it must begin with Cluster, Parent, Account, User or QOS, and a dash");
	int result = read_items(dash + 1, &sentence.where, error);

	if (result < 0 || is_member)
		return result ?: take_member(loader, title, &sentence, error);
	if (strcasecmp(title, "QOS") == 0)
		amend(loader, VERB(PUT), KIND(QOS), &sentence);
	else
		take_cluster(loader, &sentence);
	return 0;
}

static int read_file(struct loader *loader, const char *path, struct error *error)
{
	AUTO_FREE char *text = NULL;
	int result = file_read_text(path, LIMIT_FILE, &text, error);

	for (char *rest = text, *line; result == 0 && (line = strsep(&rest, "\n"));) {
		loader->line++;
		line += strspn(line, BLANKS);
		if (*line && *line != '#' && (result = take_line(loader, line, error)) < 0)
			error_prefix(error, "%s: line %u", path, loader->line);
	}
	if (result == 0 && !loader->amendments.count)
		return FAIL(error, EINVAL, "%s has no Cluster line", path);
	return result;
}

int manager_load(struct manager *manager, struct words *words, struct error *error)
{
	__attribute__((cleanup(loader_release))) struct loader loader = {
		.cluster = words_take_value(words, "Cluster", 3),
		.cleans = words_take_flag(words, "clean", 5),
	};
	AUTO_FREE char *path = words_take_value(words, "File", 1) ?: words_take_name(words);

	loader.renames = loader.cluster;
	if (!path || words->count)
		return FAIL(error, EINVAL, "say 'load FILE [Cluster=NAME] [clean]'");
	int result = read_file(&loader, path, error);

	if (result < 0)
		return result;
	result = manager_amend(manager, loader.amendments.items, loader.amendments.count, NULL,
			       error);
	if (result < 0 && result != -ECANCELED)
		error_prefix(error, "%s", path);
	return result;
}
