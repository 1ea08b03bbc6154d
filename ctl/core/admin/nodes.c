/* The event by which an administrator changes nodes (manual, §10.2). */
#include <string.h>

#include "ctl/core/admin/admin.h"
#include "ctl/core/admin/edits.h"
#include "ctl/core/configure.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/limits.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

#define BIT(number) (1u << (number))
#define STATE(name) YH__UPDATE_NODES__STATE__##name

/* A node has one of the first four, and any of the others. */
enum { IS_UNKNOWN = 1, IS_DOWN = 2, IS_IDLE = 4, IS_ALLOCATED = 8, IS_HELD_BACK = 16, IS_ANY = 31 };

#define SERVICE_MARKS (BIT(MARK_DOWN) | BIT(MARK_DRAIN) | BIT(MARK_FAIL))

struct change {
	const Yh__UpdateNodes *request;
	const char *reason, *by;
};

static void set_down(struct core *core, struct node *node, const struct change *change)
{
	node_take_down(core, node, change->reason ?: "Set down with no reason", change->by);
}

static void drain(struct core *core, struct node *node, const struct change *change)
{
	mark_set(core, node, MARK_DRAIN, change->reason, change->by);
}

static void fail(struct core *core, struct node *node, const struct change *change)
{
	mark_set(core, node, MARK_FAIL, change->reason, change->by);
}

static void silence(struct core *core, struct node *node, const struct change *change UNUSED)
{
	node_presume_silent(core, node);
}

static void power_down(struct core *core, struct node *node, const struct change *change UNUSED)
{
	node_set_power(core, node, POWER_SAVE);
}

static void power_up(struct core *core, struct node *node, const struct change *change UNUSED)
{
	node_set_power(core, node, POWER_UP);
}

static void make_idle(struct core *core, struct node *node, const struct change *change UNUSED)
{
	node_forgive_silence(core, node);
}

/* One that was out of sight gets jobs once it has answered, and is asked at once. */
static void resume(struct core *core, struct node *node, const struct change *change UNUSED)
{
	if (!node_down_reason(node) && node->power == POWER_ON)
		return;
	node_forgive_silence(core, node);
	if (node->slumber.is_managed && node->power != POWER_ON) /* it is woken when it is needed */
		return;
	node_set_power(core, node, POWER_ON);
	node_presume_silent(core, node);
	node_ping_now(core, node);
}

static const struct transition {
	unsigned valid_from;
	const char *refusal;
	void (*make)(struct core *core, struct node *node, const struct change *change);
	unsigned lifts; /* marks, afterwards */
	bool keeps_reason, needs_reason;
} transitions[] = {
	[STATE(NO_RESPOND)] = {IS_ANY, .make = silence},
	[STATE(DRAIN)] = {IS_ANY, .make = drain, .lifts = BIT(MARK_FAIL), .keeps_reason = true,
			  .needs_reason = true},
	[STATE(FAIL)] = {IS_ANY, .make = fail, .lifts = BIT(MARK_DRAIN), .keeps_reason = true,
			 .needs_reason = true},
	[STATE(UNDRAIN)] = {IS_ANY, .lifts = BIT(MARK_DRAIN)},
	[STATE(POWER_DOWN)] = {IS_ANY, .make = power_down},
	[STATE(POWER_UP)] = {IS_ANY, .make = power_up},
	[STATE(DOWN)] = {IS_ANY, .make = set_down, .keeps_reason = true},
	[STATE(RESUME)] = {IS_DOWN | IS_HELD_BACK,
			   "RESUME is for a node that is down or powered down, or is drained or "
			   "failing and has registered",
			   resume, SERVICE_MARKS},
	[STATE(IDLE)] = {IS_DOWN | IS_IDLE, "IDLE is for a node that is down or idle", make_idle,
			 SERVICE_MARKS},
	[STATE(ALLOCATED)] = {IS_ALLOCATED,
			      .refusal = "ALLOCATED is for a node that is so already"},
};

static unsigned classify(const struct node *node)
{
	unsigned powered = node->power != POWER_ON ? IS_HELD_BACK : 0;
	unsigned marked = node_is_drained(node) || node_is_failing(node) ? IS_HELD_BACK : 0;

	if (node_down_reason(node))
		return IS_DOWN;
	if (node->running.users)
		return IS_ALLOCATED | powered | marked;
	return node->known ? IS_IDLE | powered | marked : IS_UNKNOWN | powered;
}

static bool has_all(const char *list, const char *wanted)
{
	AUTO_FREE char *copy = xstrdup(wanted);

	for (char *rest = copy, *word; (word = strsep(&rest, ","));)
		if (*word && !text_list_has(list ?: "", word))
			return false;
	return true;
}

/* Why the change is not valid for this node, or NULL. */
static const char *find_objection(const struct node *node, const Yh__UpdateNodes *request)
{
	const struct transition *transition = &transitions[request->has_state ? request->state : 0];

	if (request->has_state && !(classify(node) & transition->valid_from))
		return transition->refusal;
	if (node->barred && transition->lifts & BIT(MARK_DOWN))
		return "the configuration sets it down: change that, and reconfigure";
	if (request->active_features &&
	    !has_all(request->features ?: node_available_features(node), request->active_features))
		return "ActiveFeatures must be among its AvailableFeatures";
	return NULL;
}

/* It rewords whatever keeps the node out of service, and is otherwise only a remark. */
static void give_reason(struct core *core, struct node *node, const struct change *change)
{
	bool has_place = false;

	for (int kind = 0; change->reason && kind < MARK_KINDS; kind++) {
		if (SERVICE_MARKS & BIT(kind) && node->marks[kind].reason) {
			mark_set(core, node, kind, change->reason, change->by);
			has_place = true;
		}
	}
	mark_set(core, node, MARK_REMARK, has_place ? NULL : change->reason, change->by);
}

static void change_state(struct core *core, struct node *node, const struct change *change)
{
	const struct transition *transition = &transitions[change->request->state];

	if (transition->make)
		transition->make(core, node, change);
	for (int kind = 0; kind < MARK_KINDS; kind++)
		if (transition->lifts & BIT(kind))
			mark_set(core, node, kind, NULL, NULL);
	mark_set(core, node, MARK_REMARK, transition->keeps_reason ? NULL : change->reason,
		 change->by);
}

static void update(struct core *core, struct node *node, const struct change *change)
{
	const Yh__UpdateNodes *request = change->request;

	if (request->features)
		text_replace(&node->edit.features, request->features);
	if (request->features || request->active_features)
		text_replace(&node->edit.active_features, request->active_features);
	if (request->has_weight) {
		node->edit.has_weight = true;
		node->edit.weight = request->weight;
	}
	if (request->has_state)
		change_state(core, node, change);
	else if (request->reason)
		give_reason(core, node, change);
}

/* No constraint could name a feature that has one of its operators. */
static int check_features(const char *features, struct error *error)
{
	for (const char *at = features ?: ""; *at; at++)
		if ((unsigned char)*at <= ' ' || strchr("&|*[]()\"\x7f", *at))
			return FAIL(error, EINVAL,
				    "Invalid feature specification: features are parted by commas, "
				    "and have no blanks and none of & | * [ ] ( ) \"");
	return text_check_length(features ?: "", LIMIT_PATH, "The list of features", error);
}

static int check(const Yh__UpdateNodes *request, struct error *error)
{
	if (request->has_state && ((size_t)request->state >= ARRAY_SIZE(transitions) ||
				   !transitions[request->state].valid_from))
		return FAIL(error, EINVAL, "Invalid node state specified");
	if (request->has_state && transitions[request->state].needs_reason &&
	    (!request->reason || !*request->reason))
		return FAIL(error, EINVAL,
			    "You must specify a reason when DRAINING or FAILING a node: add "
			    "Reason=TEXT");
	return text_check_length(request->nodes, LIMIT_NODE_LIST, "The list of nodes", error)
		       ?: text_check_length(request->reason ?: "", LIMIT_NAME, "The reason", error)
		       ?: check_features(request->features, error)
		       ?: check_features(request->active_features, error);
}

static int choose(const struct conf *conf, const char *expression, struct bitmap **nodes,
		  struct error *error)
{
	if (strcasecmp(expression, "ALL") == 0 && conf_find_node(conf, expression) < 0) {
		*nodes = bitmap_create(conf->node_count);
		bitmap_set_range(*nodes, 0, conf->node_count);
		return 0;
	}
	int result = conf_parse_nodes(conf, expression, nodes, error);

	if (result < 0)
		error_prefix(error, "Invalid node name specified");
	return result;
}

/* Takes from `nodes` those for which the change is not valid, and says why not. */
static void sift(const struct core *core, const Yh__UpdateNodes *request, struct bitmap *nodes,
		 struct buffer *refusals)
{
	BITMAP_FOR_EACH(first, nodes) {
		const char *objection = find_objection(&core->nodes[first], request);

		if (!objection)
			continue;
		AUTO(bitmap) alike = bitmap_create(core->conf->node_count);

		BITMAP_FOR_EACH(index, nodes)
			if (find_objection(&core->nodes[index], request) == objection)
				bitmap_set(alike, index);
		AUTO_FREE char *names = conf_format_nodes(core->conf, alike);

		buffer_printf(refusals, "%s%.200s: %s", buffer_size(refusals) ? "; " : "", names,
			      objection);
		bitmap_subtract(nodes, alike);
	}
}

static void follow_up(struct core *core, const Yh__UpdateNodes *request, const char *by)
{
	bool has_features = request->features || request->active_features;

	if (!has_features && !request->has_weight)
		return;
	journal_remark(core, "%s changed the features or weight of %s", by, request->nodes);
	journal_save_edits(core);
	if (has_features)
		configure_apply_edits(core);
	else
		configure_reweigh(core);
}

int core_update_nodes(struct core *core, const Yh__UpdateNodes *request, const uint8_t *token,
		      const char *by, struct error *error)
{
	const struct change change = {
		request, request->reason && *request->reason ? request->reason : NULL, by};
	AUTO(bitmap) nodes = NULL;
	AUTO_BUFFER struct buffer refusals = {0};

	if (edits_know_token(core, token))
		return 0;
	int result = check(request, error) ?: choose(core->conf, request->nodes, &nodes, error);

	if (result < 0)
		return result;
	sift(core, request, nodes, &refusals);
	BITMAP_FOR_EACH(index, nodes)
		update(core, &core->nodes[index], &change);
	bool has_changed = bitmap_count(nodes);

	if (has_changed)
		follow_up(core, request, by);
	if (!buffer_size(&refusals)) {
		edits_commit(core, token);
		return 0;
	}
	return FAIL(error, EINVAL, "Invalid %s: %s%s",
		    request->has_state ? "node state specified" : "feature specification",
		    buffer_text(&refusals),
		    has_changed ? ". The other nodes have been changed" : "");
}
