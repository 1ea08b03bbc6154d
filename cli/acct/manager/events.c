/* Lists the times for which nodes were out of service. */
#include <string.h>

#include "base/set/hostlist.h"
#include "cli/acct/manager/manager.h"
#include "cli/acct/wanted.h"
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
GETTER(get_start, cell_moment(cell, annal->event->began, "Unknown"))
GETTER(get_end, cell_moment(cell, annal->event->ended, "Unknown"))
GETTER(get_state, cell_text_or(cell, annal->event->state, ""))
GETTER(get_reason, cell_text_or(cell, annal->event->reason, ""))
GETTER(get_user, cell_text_or(cell, annal->event->user, ""))
GETTER(get_cpus, cell_number(cell, (int64_t)annal->event->cpus))

static const struct sheet_field fields[] = {
	{"Cluster", 10, .get = get_cluster},
	{"NodeName", -15, .get = get_node},
	{"TimeStart", 19, .get = get_start, .aliases = "Start"},
	{"TimeEnd", 19, .get = get_end, .aliases = "End"},
	{"State", 6, .get = get_state},
	{"Reason", 30, .get = get_reason},
	{"User", 10, .get = get_user},
	{"CPUs", 6, .get = get_cpus},
	{0},
};
/* clang-format on */

struct outages {
	struct hostlist *nodes; /* or NULL for all */
	const Yh__Annal **items;
	size_t count, capacity;
};

static void outages_release(struct outages *outages)
{
	hostlist_destroy(outages->nodes);
	free(outages->items);
}

static void take_event(void *owner, struct annals annals)
{
	struct outages *outages = owner;
	const Yh__Annal *annal = annals.each[0];

	if (annal->body_case != YH__ANNAL__BODY_EVENT ||
	    annal->event->kind != YH__ANNAL__EVENT__KIND__OUTAGE ||
	    (outages->nodes && hostlist_find(outages->nodes, annal->event->name) < 0))
		return;
	RESERVE(outages->items, outages->capacity, outages->count + 1);
	outages->items[outages->count++] = annal;
}

static int by_start(const void *left, const void *right)
{
	const Yh__Annal__Event *a = (*(const Yh__Annal *const *)left)->event;
	const Yh__Annal__Event *b = (*(const Yh__Annal *const *)right)->event;

	return (a->began > b->began) - (a->began < b->began) ?: strverscmp(a->name, b->name);
}

static int read_conditions(struct words *words, Yh__Recall *request, struct strings *clusters,
			   struct outages *outages, struct error *error)
{
	AUTO_FREE char *start = words_take_value(words, "Start", 5),
		       *end = words_take_value(words, "End", 1);
	AUTO_FREE char *nodes = words_take_value(words, "Nodes", 1),
		       *names = words_take_value(words, "Clusters", 2);
	int result = option_set_past_moment(&request->from, start ?: "yesterday", error)
			     ?: option_set_past_moment(&request->until, end ?: "now", error);

	if (result == 0 && nodes)
		result = hostlist_parse(nodes, &outages->nodes, error);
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
			    "Unknown condition: %.64s; events take Start=, End=, Nodes=, Clusters= "
			    "and Format=",
			    *words->items[0]->key ? words->items[0]->key : words->items[0]->value);
	return result;
}

int manager_list_events(struct manager *manager, struct words *words, struct error *error)
{
	__attribute__((cleanup(outages_release))) struct outages outages = {0};
	AUTO_RECOLLECTION struct recollection recollection = {take_event, &outages, .keeps = true};
	AUTO_SHEET struct sheet sheet = {"events", fields, .takes_first_match = true};
	AUTO_FREE char *format = words_take_value(words, "Format", 2);
	AUTO_STRINGS struct strings clusters = {0};
	Yh__Recall request = YH__RECALL__INIT;
	int result = sheet_choose(&sheet, format ?: "Cluster,NodeName,Start,End,State,Reason,User", error)
			     ?: read_conditions(words, &request, &clusters, &outages, error)
			     ?: inquire_history(&manager->contact, &request, &recollection, error);

	if (result < 0)
		return result;
	if (outages.count)
		qsort(outages.items, outages.count, sizeof(void *), by_start);
	sheet_print(&sheet, &manager->style, outages.items, outages.count, sizeof(void *));
	return 0;
}
