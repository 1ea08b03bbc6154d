/* Lists the times for which nodes were out of service, or reservations under way. */
#include <string.h>

#include "base/set/hostlist.h"
#include "cli/acct/manager/manager.h"
#include "cli/options/values.h"
#include "wire/message.h"

#define GETTER(name, body)                                                        \
	static void name(const struct sheet_field *field UNUSED, const void *row, \
			 struct cell *cell)                                       \
	{                                                                         \
		const Yh__Annal *annal = *(const Yh__Annal *const *)row;          \
		body;                                                             \
	}

/* clang-format off */
GETTER(get_cluster, cell_text_or(cell, annal->cluster, ""))
GETTER(get_node, cell_text(cell, annal->event->name))
GETTER(get_reservation, cell_text(cell, annal->event->name + 1))
GETTER(get_start, cell_moment(cell, annal->event->began, "Unknown"))
GETTER(get_end, cell_moment(cell, annal->event->ended, "Unknown"))
GETTER(get_state, cell_text_or(cell, annal->event->state, ""))
GETTER(get_reason, cell_text_or(cell, annal->event->reason, ""))
GETTER(get_user, cell_text_or(cell, annal->event->user, ""))
GETTER(get_cpus, cell_number(cell, (int64_t)annal->event->cpus))

static const struct sheet_field of_outages[] = {
	{"Cluster", 10, .get = get_cluster},
	{"NodeName", -15, .get = get_node},
	{"TimeStart", 19, .get = get_start, .aliases = "Start"},
	{"TimeEnd", 19, .get = get_end, .aliases = "End"},
	{"State", 6, .get = get_state},
	{"Reason", 30, .get = get_reason},
	{"User", 10, .get = get_user},
	{"CPUs", 6, .get = get_cpus},
	{0},
}, of_reservations[] = {
	{"Cluster", 10, .get = get_cluster},
	{"Name", 15, .get = get_reservation},
	{"TimeStart", 19, .get = get_start, .aliases = "Start"},
	{"TimeEnd", 19, .get = get_end, .aliases = "End"},
	{"State", 8, .get = get_state},
	{"CPUs", 6, .get = get_cpus},
	{"Users", 15, .get = get_user},
	{"Accounts", 15, .get = get_reason},
	{0},
};

static const struct layout {
	const char *noun, *usual;
	const char *key; /* of the condition on an event's name */
	const struct sheet_field *fields;
} layouts[] = {
	[YH__ANNAL__EVENT__KIND__OUTAGE] =
		{"events", "Cluster,NodeName,Start,End,State,Reason,User", "Nodes", of_outages},
	[YH__ANNAL__EVENT__KIND__RESERVATION] =
		{"reservations", "Cluster,Name,Start,End,State,CPUs,Users,Accounts", "Names", of_reservations},
};
/* clang-format on */

struct chosen {
	Yh__Annal__Event__Kind kind;
	struct hostlist *nodes;	     /* or NULL for all */
	struct strings reservations; /* or none for all */
	const Yh__Annal **items;
	size_t count, capacity;
};

static void chosen_release(struct chosen *chosen)
{
	hostlist_destroy(chosen->nodes);
	strings_release(&chosen->reservations);
	free(chosen->items);
}

static void take_event(void *owner, struct annals annals)
{
	struct chosen *chosen = owner;
	const Yh__Annal *annal = annals.each[0];

	if (annal->body_case != YH__ANNAL__BODY_EVENT || annal->event->kind != chosen->kind ||
	    (chosen->reservations.count &&
	     !words_contain(&chosen->reservations, annal->event->name + 1)) ||
	    (chosen->nodes && hostlist_find(chosen->nodes, annal->event->name) < 0))
		return;
	RESERVE(chosen->items, chosen->capacity, chosen->count + 1);
	chosen->items[chosen->count++] = annal;
}

static int by_start(const void *left, const void *right)
{
	const Yh__Annal__Event *a = (*(const Yh__Annal *const *)left)->event;
	const Yh__Annal__Event *b = (*(const Yh__Annal *const *)right)->event;

	return (a->began > b->began) - (a->began < b->began) ?: strverscmp(a->name, b->name);
}

static int read_conditions(struct words *words, Yh__Recall *request, struct strings *clusters,
			   struct chosen *chosen, struct error *error)
{
	AUTO_FREE char *start = words_take_value(words, "Start", 5),
		       *end = words_take_value(words, "End", 1);
	AUTO_FREE char *which = words_take_value(words, layouts[chosen->kind].key, 1),
		       *names = words_take_value(words, "Clusters", 2);
	int result = option_set_past_moment(&request->from, start ?: "yesterday", error)
			     ?: option_set_past_moment(&request->until, end ?: "now", error);

	if (result == 0 && which)
		result = chosen->kind == YH__ANNAL__EVENT__KIND__OUTAGE
				 ? hostlist_parse(which, &chosen->nodes, error)
				 : option_add_list(&chosen->reservations, which, error);
	if (result == 0 && names)
		result = option_add_lower_list(clusters, names, error);
	MESSAGE_SET(request, all_clusters, words_take_flag(words, "All_Clusters", 5));
	MESSAGE_SET(request, of_events, true);
	request->has_from = !words_take_flag(words, "All_Time", 5);
	request->has_until = end != NULL;
	request->clusters = clusters->items;
	request->n_clusters = clusters->count;
	if (result == 0 && words->count)
		return FAIL(error, EINVAL,
			    "Unknown condition: %.64s; %s take Start=, End=, %s=, Clusters= "
			    "and Format=",
			    *words->items[0]->key ? words->items[0]->key : words->items[0]->value,
			    layouts[chosen->kind].noun, layouts[chosen->kind].key);
	return result;
}

int manager_list_events(struct manager *manager, Yh__Annal__Event__Kind kind, struct words *words,
			struct error *error)
{
	__attribute__((cleanup(chosen_release))) struct chosen chosen = {.kind = kind};
	AUTO_RECOLLECTION struct recollection recollection = {take_event, &chosen, .keeps = true};
	AUTO_SHEET struct sheet sheet = {layouts[kind].noun, layouts[kind].fields,
					 .takes_first_match = true};
	AUTO_FREE char *format = words_take_value(words, "Format", 2);
	AUTO_STRINGS struct strings clusters = {0};
	Yh__Recall request = YH__RECALL__INIT;
	int result = sheet_choose(&sheet, format ?: layouts[kind].usual, error)
			     ?: read_conditions(words, &request, &clusters, &chosen, error)
			     ?: inquire_history(&manager->contact, &request, &recollection, error);

	if (result < 0)
		return result;
	if (recollection.is_partial && kind == YH__ANNAL__EVENT__KIND__RESERVATION)
		return FAIL(error, EACCES, "Access/permission denied: reservations are private");
	if (chosen.count)
		qsort(chosen.items, chosen.count, sizeof(void *), by_start);
	sheet_print(&sheet, &manager->style, chosen.items, chosen.count, sizeof(void *));
	return 0;
}
