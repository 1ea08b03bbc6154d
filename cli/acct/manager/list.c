/* Lists entities, each alone or once for each of its associations. */
#include <string.h>

#include "cli/acct/manager/manager.h"
#include "ctl/acct/registry/choice.h"

#define LIMITS_OF_JOBS "MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS"

static const struct layout {
	const char *noun, *usual, *with_associations;
} layouts[] = {
	[KIND(CLUSTER)] = {"clusters",
			   "Cluster,ControlHost,ControlPort,RPC,Fairshare,GrpJobs,GrpNodes,"
			   "GrpSubmit,MaxJobs,MaxNodes,MaxSubmit,MaxWall,QOS",
			   NULL},
	[KIND(QOS)] = {"qos",
		       "Name,Priority,Preempt,GrpJobs,GrpNodes,GrpSubmit,MaxJobs,MaxNodes,"
		       "MaxSubmit,MaxWall",
		       NULL},
	[KIND(ACCOUNT)] = {"accounts", "Account,Description,Organization",
			   "Cluster,Parent,User,Fairshare,GrpJobs,GrpNodes,GrpCPUs,GrpSubmit,"
			   "GrpWall,GrpCPUMins," LIMITS_OF_JOBS},
	[KIND(USER)] = {"users", "User,DefaultAccount,DefaultWCKey,AdminLevel",
			"Cluster,Account,Partition,Fairshare," LIMITS_OF_JOBS},
	[KIND(ASSOCIATION)] =
		{"associations",
		 "Cluster,Account,User,Partition,Fairshare,GrpJobs,GrpTRES,GrpSubmit,GrpWall,"
		 "GrpTRESMins,MaxJobs,MaxTRES,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS",
		 NULL},
	[KIND(COORDINATOR)] = {"coordinators", "Account,User", NULL},
	[KIND(WCKEY)] = {"wckeys", "WCKey,Cluster,User", NULL},
};

struct row {
	const struct registry *registry;
	const Yh__Entity *own, *association; /* the second may be NULL, or the same */
	size_t place;
	bool is_indented;
};

/* The field's `subject` is the offset of a part of a key. */
static void get_key(const struct sheet_field *field, const void *any, struct cell *cell)
{
	const struct row *row = any;
	const char *own = *(char *const *)((const char *)row->own + field->subject);

	if (row->is_indented && field->subject == offsetof(Yh__Entity, account))
		buffer_printf(&cell->text, "%*s",
			      (int)association_depth(row->registry, row->association), "");
	if (*own || !row->association)
		cell_text_or(cell, own, "");
	else
		cell_text_or(cell,
			     *(char *const *)((const char *)row->association + field->subject), "");
}

static void get_attribute(const struct sheet_field *field, const void *any, struct cell *cell)
{
	const struct row *row = any;
	const struct attribute *attribute = field->detail;
	const Yh__Entity *entity =
		attribute->kinds & 1u << row->own->kind ? row->own : row->association;
	AUTO_FREE char *text = entity ? entity_show(row->registry, entity, attribute) : NULL;

	if (text && *text && !text[strspn(text, "0123456789")] && attribute->type != AS_TEXT &&
	    attribute->type != AS_NAME && attribute->type != AS_NAMES)
		cell_number(cell, strtoll(text, NULL, 10));
	else
		cell_text_or(cell, text, "");
}

static void get_coordinators(const struct sheet_field *field UNUSED, const void *any,
			     struct cell *cell)
{
	const struct row *row = any;
	AUTO_FREE char *names =
		row->own->kind == KIND(USER)
			? user_list_coordinated(row->registry, row->own->user)
			: account_list_coordinators(row->registry, row->own->account);

	cell_text_or(cell, names, "");
}

static void get_wckeys(const struct sheet_field *field UNUSED, const void *any, struct cell *cell)
{
	const struct row *row = any;
	AUTO_FREE char *names = user_list_wckeys(
		row->registry, row->association ? row->association->cluster : NULL, row->own->user);

	cell_text_or(cell, names, "");
}

static struct sheet_field *list_fields(Yh__Entity__Kind kind, bool is_tree)
{
	const unsigned associated = OF(CLUSTER) | OF(ACCOUNT) | OF(USER) | OF(ASSOCIATION);
#define PART(member) .get = get_key, .subject = offsetof(Yh__Entity, member)
	const struct {
		unsigned kinds;
		struct sheet_field field;
	} keys[] = {
		{associated | OF(COORDINATOR), {"Account", is_tree ? -20 : 10, PART(account)}},
		{associated | OF(WCKEY), {"Cluster", 10, PART(cluster)}},
		{associated | OF(COORDINATOR) | OF(WCKEY), {"User", 10, PART(user)}},
		{associated, {"Partition", 10, PART(partition)}},
		{OF(QOS), {"Name", 10, PART(name)}},
		{OF(WCKEY), {"WCKey", 10, PART(name), .aliases = "Name"}},
		{OF(ACCOUNT) | OF(USER), {"Coordinators", 20, .get = get_coordinators}},
		{OF(USER), {"WCKeys", 20, .get = get_wckeys}},
	};
	struct sheet_fields fields = {0};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].kinds & 1u << kind)
			sheet_fields_add(&fields, keys[i].field);
	for (const struct attribute *each = attributes; each->name; each++)
		if (each->kinds & kinds_with(kind))
			sheet_fields_add(&fields,
					 (struct sheet_field){each->name, each->width,
							      .get = get_attribute, .detail = each,
							      each->header, each->aliases});
	return fields.items;
}

struct listing {
	Yh__Entity__Kind kind;
	bool with_associations, with_coordinators, is_tree;
	struct registry registry;
	struct row *rows;
	size_t count, capacity;
};

static void listing_release(struct listing *listing)
{
	registry_release(&listing->registry);
	free(listing->rows);
}

static void add_row(struct listing *listing, const Yh__Entity *own, const Yh__Entity *association)
{
	RESERVE(listing->rows, listing->capacity, listing->count + 1);
	listing->rows[listing->count] =
		(struct row){&listing->registry, own, association, listing->count,
			     listing->is_tree && association};
	listing->count++;
}

static int by_owner(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return entity_compare(a->own, b->own) ?: (a->place > b->place) - (a->place < b->place);
}

static int find_rows(struct listing *listing, const struct words *words, struct error *error)
{
	const struct registry *registry = &listing->registry;
	AUTO_CHOICE struct choice_of_entities choice = {0};
	AUTO_ENTITIES struct entities own = {0}, associations = {0};
	Yh__Entity__Kind kind = listing->kind;
	int result = choice_read(&choice, kind, words->items, words->count, error)
			     ?: choice_find(&choice, registry, kind, &own, &associations, error);

	if (result < 0)
		return result;
	if (!listing->with_associations) {
		if (choice_is_of_associations(&choice, kind))
			choice_keep_owners(&own, &associations);
		for (size_t i = 0; i < own.count; i++)
			add_row(listing, own.items[i], NULL);
		return 0;
	}
	associations_sort(registry, &associations);
	for (size_t i = 0; i < associations.count; i++)
		add_row(listing, association_owner(registry, kind, associations.items[i]),
			associations.items[i]);
	if (kind != KIND(ASSOCIATION) && !listing->is_tree && listing->count)
		qsort(listing->rows, listing->count, sizeof(*listing->rows), by_owner);
	return 0;
}

/* Where no wckey is in use, today's scripts expect no column for one. */
static int choose_usual(const struct listing *listing, struct sheet *sheet, struct error *error)
{
	const struct layout *layout = &layouts[listing->kind];
	bool lacks_wckeys =
		listing->kind == KIND(USER) && !registry_from(&listing->registry, KEY(WCKEY));
	int result = sheet_choose(
		sheet, lacks_wckeys ? "User,DefaultAccount,AdminLevel" : layout->usual, error);

	if (result == 0 && listing->with_associations && layout->with_associations)
		result = sheet_choose(sheet, layout->with_associations, error);
	if (result == 0 && listing->with_coordinators)
		result = sheet_choose(sheet, "Coordinators", error);
	return result;
}

int manager_list(struct manager *manager, Yh__Entity__Kind kind, struct words *words,
		 struct error *error)
{
	bool is_asked = words_take_flag(words, "WithAssociations", 5) || manager->with_associations;
	__attribute__((cleanup(listing_release))) struct listing listing = {
		.kind = kind,
		.with_associations = kinds_with(kind) & OF(ASSOCIATION) &&
				     (is_asked || !layouts[kind].with_associations),
		.with_coordinators = words_take_flag(words, "WithCoordinators", 5),
		.is_tree = words_take_flag(words, "Tree", 4),
	};
	AUTO_FREE char *format = words_take_value(words, "Format", 2);
	AUTO_FREE struct sheet_field *fields = list_fields(kind, listing.is_tree);
	AUTO_SHEET struct sheet sheet = {layouts[kind].noun, fields, .takes_first_match = true};
	int result = inquire_registry(&manager->contact, &listing.registry, error);

	if (result == 0)
		result = format || manager->style.json
				 ? sheet_choose(&sheet, format ?: "all", error)
				 : choose_usual(&listing, &sheet, error);
	result = result ?: find_rows(&listing, words, error);
	if (result == 0)
		sheet_print(&sheet, &manager->style, listing.rows, listing.count,
			    sizeof(*listing.rows));
	return result;
}
