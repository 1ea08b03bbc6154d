/* One record holds all edits. Each goes with what the file said then, and lapses if that changes.
 */
#include "ctl/core/admin/edits.h"

#include <string.h>

#include "ctl/core/configure.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

/* Far more than are made while one caller is retrying. */
enum { TOKENS_KEPT = 256 };

typedef Yh__Store__Edits__Partition StoredPartition;
typedef Yh__Store__Edits__Nodes StoredNodes;

bool edits_know_token(const struct core *core, const uint8_t *token)
{
	struct bytes tokens = buffer_bytes(&core->edits.tokens);

	for (size_t at = 0; at + RPC_TOKEN_SIZE <= tokens.size; at += RPC_TOKEN_SIZE)
		if (memcmp(tokens.data + at, token, RPC_TOKEN_SIZE) == 0)
			return true;
	return false;
}

void edits_commit(struct core *core, const uint8_t *token)
{
	if (buffer_size(&core->edits.tokens) >= (size_t)TOKENS_KEPT * RPC_TOKEN_SIZE)
		buffer_consume(&core->edits.tokens, RPC_TOKEN_SIZE);
	buffer_append(&core->edits.tokens, token, RPC_TOKEN_SIZE);
	journal_save_edits(core);
}

static StoredPartition *describe_partition(const struct partition_edit *edit)
{
	StoredPartition *stored = NEW(StoredPartition);

	yh__store__edits__partition__init(stored);
	stored->name = edit->name;
	stored->basis = edit->basis;
	stored->change = (Yh__EditPartition__Change)edit->change;
	stored->settings = edit->settings.items;
	stored->n_settings = edit->settings.count;
	return stored;
}

static bool is_edited(const struct node *node)
{
	return node->edit.features || node->edit.active_features || node->edit.has_weight ||
	       node->power != POWER_ON;
}

static bool are_alike(const struct node *a, const struct node *b)
{
	if (!is_edited(a) || !is_edited(b))
		return is_edited(a) == is_edited(b);
	return text_equals(a->edit.features, b->edit.features) &&
	       text_equals(a->edit.active_features, b->edit.active_features) &&
	       text_equals(a->conf->features, b->conf->features) &&
	       a->edit.has_weight == b->edit.has_weight && node_weight(a) == node_weight(b) &&
	       a->conf->weight == b->conf->weight && a->power == b->power &&
	       a->slumber.program_is_due == b->slumber.program_is_due;
}

static StoredNodes *describe_nodes(const struct node *node, char *names)
{
	StoredNodes *stored = NEW(StoredNodes);

	yh__store__edits__nodes__init(stored);
	stored->nodes = names;
	stored->power = node->power;
	MESSAGE_SET(stored, program_is_due, node->slumber.program_is_due);
	stored->features = node->edit.features;
	stored->active_features = node->edit.active_features;
	stored->has_weight = node->edit.has_weight;
	stored->weight = node->edit.weight;
	stored->file_features = node->conf->features;
	stored->file_weight = node->conf->weight;
	return stored;
}

void edits_save(const struct core *core, record_sink *sink, void *owner)
{
	const struct partition_edits *partitions = &core->edits.partitions;
	Yh__Store__Edits message = YH__STORE__EDITS__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;
	size_t capacity = 0;

	message.tokens = bytes_field(buffer_bytes(&core->edits.tokens));
	message.partitions = xcalloc(partitions->count, sizeof(StoredPartition *));
	for (size_t i = 0; i < partitions->count; i++)
		message.partitions[message.n_partitions++] =
			describe_partition(&partitions->items[i]);
	for (uint32_t first = 0; first < core->conf->node_count;) {
		const struct node *node = &core->nodes[first];
		AUTO_FREE char *names = NULL;

		first = core_group_nodes(core, first, are_alike, &names);
		RESERVE(message.nodes, capacity, message.n_nodes + 1);
		if (is_edited(node))
			message.nodes[message.n_nodes++] = describe_nodes(node, TAKE(names));
	}
	record.body_case = YH__STORE__RECORD__BODY_EDITS;
	record.edits = &message;
	sink(owner, YH__STORE__KEY__KEY_EDITS, &record);

	for (size_t i = 0; i < message.n_partitions; i++)
		free(message.partitions[i]);
	for (size_t i = 0; i < message.n_nodes; i++) {
		free(message.nodes[i]->nodes);
		free(message.nodes[i]);
	}
	free(message.partitions);
	free(message.nodes);
}

static void restore_partition(struct partition_edits *edits, const StoredPartition *stored)
{
	struct partition_edit edit = {.name = xstrdup(stored->name),
				      .basis = stored->basis,
				      .change = (enum partition_change)stored->change};

	for (size_t i = 0; i < stored->n_settings; i++)
		strings_add(&edit.settings, xstrdup(stored->settings[i]));
	RESERVE(edits->items, edits->capacity, edits->count + 1);
	edits->items[edits->count++] = edit;
}

static void restore_node(const struct core *core, struct node *node, const StoredNodes *stored)
{
	const struct conf_node then = {.features = stored->file_features,
				       .weight = stored->file_weight};
	const struct conf_power *power = &core->conf->power;
	bool is_waking = stored->power == POWER_UP && !stored->program_is_due;

	node->power = stored->power;
	node->slumber.program_is_due = stored->program_is_due && node->slumber.is_managed;
	/* Its timeout begins again. */
	if (node->power != POWER_ON)
		node->slumber.deadline =
			core->now.steady +
			(is_waking ? power->resume_timeout : power->suspend_timeout) * SECOND;
	text_replace(&node->edit.features, stored->features);
	text_replace(&node->edit.active_features, stored->active_features);
	node->edit.has_weight = stored->has_weight;
	node->edit.weight = stored->weight;
	node_edit_lapse(&node->edit, &then, node->conf);
}

static int restore_nodes(struct core *core, const StoredNodes *stored)
{
	AUTO_RANGESET struct rangeset nodes = {0};

	if (stored->power > POWER_UP || core_find_nodes(core, stored->nodes, &nodes) < 0)
		return -EBADMSG;
	RANGESET_FOR_EACH(node, &nodes)
		restore_node(core, &core->nodes[node], stored);
	return 0;
}

int edits_restore(struct core *core, const Yh__Store__Edits *stored, bool keep)
{
	if (!keep) {
		journal_save_edits(core);
		return 0;
	}
	buffer_append(&core->edits.tokens, stored->tokens.data, stored->tokens.len);
	for (size_t i = 0; i < stored->n_nodes; i++)
		if (restore_nodes(core, stored->nodes[i]) < 0)
			return -EBADMSG;
	for (size_t i = 0; i < stored->n_partitions; i++)
		restore_partition(&core->edits.partitions, stored->partitions[i]);
	configure_prune_edits(core);
	configure_apply_edits(core);
	return 0;
}
