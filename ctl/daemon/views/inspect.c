/* The request for reservations, licences, switches, shares or weights. */
#include "base/set/hostlist.h"
#include "ctl/acct/registry/lineage.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

/* Appends a copy of a message to a repeated field, whose room is a power of two. */
#define ADD(inspection, field, message)                                                           \
	do {                                                                                      \
		size_t count_ = (inspection)->n_##field++;                                        \
		if (!(count_ & (count_ - 1)))                                                     \
			(inspection)->field =                                                     \
				xrealloc((inspection)->field, (2 * count_ + 1) * sizeof(void *)); \
		(inspection)->field[count_] = message_copy(message);                              \
	} while (0)

typedef void inspector(const struct client *client, const struct core *core, Yh__Inspection *found);

static bool shows_reservation(const struct client *client, const Yh__Reservation *facts)
{
	return !access_is_restricted(client, PRIVATE_RESERVATIONS) || access_is_operator(client) ||
	       (facts->users && text_list_has(facts->users, client->name));
}

static void list_reservations(const struct client *client, const struct core *core,
			      Yh__Inspection *found)
{
	FOR_EACH_RESERVATION(each, core) {
		Yh__Reservation row = *each->facts;

		row.start = each->current.from;
		row.end = row.end ? each->current.until : 0;
		MESSAGE_SET(&row, is_active, each->is_active);
		row.has_node_count = row.has_cpu_count = true;
		if (each->nodes)
			BITMAP_FOR_EACH(node, each->nodes) {
				row.node_count++;
				row.cpu_count += core->conf->nodes[node].cpus;
			}
		if (shows_reservation(client, &row))
			ADD(found, reservations, &row);
	}
}

static void list_licenses(const struct client *client UNUSED, const struct core *core,
			  Yh__Inspection *found)
{
	for (size_t i = 0; i < core->licenses.count; i++) {
		Yh__Inspection__License row = YH__INSPECTION__LICENSE__INIT;

		row.name = (char *)core->licenses.items[i].name;
		row.total = core->licenses.items[i].count;
		row.used = core->licenses_used[i];
		FOR_EACH_RESERVATION(each, core) {
			int place = reservation_find_license(each, row.name);

			row.reserved += place >= 0 && each->is_active
						? each->licenses.items[place].count
						: 0;
		}
		ADD(found, licenses, &row);
	}
}

static void list_switches(const struct client *client UNUSED, const struct core *core,
			  Yh__Inspection *found)
{
	const struct conf *conf = core->conf;

	for (const struct conf_switch *each = conf->switches;
	     each && each < conf->switches + conf->switch_count; each++) {
		Yh__Inspection__Switch row = YH__INSPECTION__SWITCH__INIT;
		AUTO(bitmap) nodes = bitmap_create(conf->node_count);
		AUTO(hostlist) children = hostlist_create();

		RANGESET_FOR_EACH(node, &each->nodes)
			bitmap_set(nodes, node);
		RANGESET_FOR_EACH(child, &each->children)
			hostlist_append(children, conf->switches[child].name);
		AUTO_FREE char *node_names = row.nodes = conf_format_nodes(conf, nodes);
		AUTO_FREE char *switch_names = row.switches =
			each->level ? hostlist_format(children) : NULL;

		row.name = each->name;
		row.level = each->level;
		row.link_speed = each->link_speed;
		ADD(found, switches, &row);
	}
}

struct share_walk {
	const struct core *core;
	const struct shares *shares;
	const struct viewer *viewer; /* or NULL if all are shown */
	Yh__Inspection *found;
};

static void add_share(const struct share_walk *walk, const struct shareholder *holder,
		      uint32_t depth)
{
	const Yh__Entity *association =
		walk->shares->associations.items[holder - walk->shares->holders];
	Yh__Inspection__Share row = YH__INSPECTION__SHARE__INIT;
	bool is_tree = walk->core->conf->scheduling.priority.uses_fair_tree;

	row.account = association->account;
	row.user = association->user;
	row.partition = association->partition;
	row.depth = depth;
	row.has_shares = !holder->follows_parent;
	row.shares = holder->shares;
	row.normal_shares = holder->normal_shares;
	row.usage = holder->usage;
	row.normal_usage = holder->normal_usage;
	row.effective_usage = holder->effective_usage;
	row.has_factor = holder->is_user || !is_tree;
	row.factor = holder->factor;
	row.has_level = is_tree && depth;
	row.level = holder->level;
	row.cpu_minutes = limit_get(association, SPAN(GROUP_SPENDS), RESOURCE(CPUS));
	row.has_cpu_minutes = row.cpu_minutes != NO_LIMIT;
	if (!walk->viewer ||
	    viewer_sees_work(walk->viewer, association->cluster, row.account, row.user))
		ADD(walk->found, shares, &row);
	for (int users = 1; users >= 0; users--)
		for (const struct shareholder *child = holder->first_child; child;
		     child = child->next_sibling)
			if (child->is_user == users)
				add_share(walk, child, depth + 1);
}

static void list_shares(const struct client *client, const struct core *core, Yh__Inspection *found)
{
	AUTO(shares) shares = shares_reckon(core);
	struct share_walk walk = {core, shares, .found = found};
	struct viewer viewer;

	if (access_is_restricted(client, PRIVATE_USAGE)) {
		viewer = viewer_find(&core->policy->registry, client->name, false);
		walk.viewer = &viewer;
	}
	if (shares->root)
		add_share(&walk, shares->root, 0);
}

static void list_weights(const struct client *client UNUSED, const struct core *core,
			 Yh__Inspection *found)
{
	const struct conf_priority *conf = &core->conf->scheduling.priority;

	if (!priority_is_weighted(conf))
		return;
	found->weights = xmemdup(conf->weights, sizeof(conf->weights));
	found->n_weights = FACTOR_COUNT;
}

int handle_inspect(struct call *call, const Yh__Request *request, struct error *error)
{
	static inspector *const inspectors[] = {
		[YH__INSPECT__SUBJECT__RESERVATIONS] = list_reservations,
		[YH__INSPECT__SUBJECT__LICENSES] = list_licenses,
		[YH__INSPECT__SUBJECT__SWITCHES] = list_switches,
		[YH__INSPECT__SUBJECT__SHARES] = list_shares,
		[YH__INSPECT__SUBJECT__WEIGHTS] = list_weights,
	};
	AUTO_MESSAGE Yh__Inspection *found = message_copy(&(Yh__Inspection)YH__INSPECTION__INIT);
	Yh__Reply reply = YH__REPLY__INIT;

	if ((size_t)request->inspect->subject >= ARRAY_SIZE(inspectors))
		return FAIL(error, EOPNOTSUPP, "The controller does not know this subject");
	inspectors[request->inspect->subject](call->client,
					      controller_core(call->client->controller), found);
	reply.body_case = YH__REPLY__BODY_INSPECTION;
	reply.inspection = found;
	call_reply(call, &reply);
	return 0;
}
