/* Each tally has a record of its own, so a job's does not grow with the number of its steps. */
#include "ctl/core/job/tally.h"

#include "base/set/hostlist.h"
#include "ctl/core/effects/journal.h"

/* From the end, where the steps that have only just ended are. */
static struct tally *find(const struct job *job, uint32_t step)
{
	for (struct list_item *item = job->tallies.last; item; item = item->previous) {
		struct tally *tally = CONTAINER_OF(item, struct tally, item);

		if (tally->step == step)
			return tally;
	}
	return NULL;
}

static struct tally *add(struct job *job, uint32_t step, int64_t key)
{
	struct tally *tally = NEW(struct tally);

	tally->job = job->id;
	tally->run = job->run;
	tally->step = step;
	tally->record = (struct record){.key = key, .kind = RECORD_TALLY};
	list_append(&job->tallies, &tally->item);
	return tally;
}

static void keep(struct tally *tally, const Yh__Usage *usage)
{
	AUTO_BUFFER struct buffer packed = {0};

	message_pack(usage, &packed);
	free((void *)tally->usage.data);
	tally->usage.size = buffer_size(&packed);
	tally->usage.data = xmemdup(buffer_data(&packed), tally->usage.size);
}

Yh__Usage *tally_read(const struct tally *tally)
{
	return tally->usage.size ? message_unpack(&yh__usage__descriptor, tally->usage) : NULL;
}

void core_count_usage(struct core *core, const struct order *release, uint32_t place,
		      const Yh__Usage *usage)
{
	struct job *job = core_find_run(core, release->job, release->run);

	if (!job || !job_has_had_step(job, usage->step))
		return;
	struct tally *tally =
		find(job, usage->step) ?: add(job, usage->step, core->journal.next_key++);

	if (!rangeset_add(&tally->nodes, release->nodes[place]))
		return;
	AUTO_MESSAGE Yh__Usage *sum = tally_read(tally);

	usage_merge(&sum, usage);
	keep(tally, sum);
	/* It is stored no later than the node's release, which is repeated if both are lost. */
	journal_save(core, &tally->record, CHANGES_LAZY);
}

char *tally_format_nodes(const struct core *core, const struct rangeset *nodes)
{
	AUTO(hostlist) names = hostlist_create();

	RANGESET_FOR_EACH(node, nodes)
		hostlist_append(names, core->nodes[node].conf->name);
	return hostlist_format(names);
}

void tally_save(const struct core *core, const struct tally *tally, record_sink *sink, void *owner)
{
	AUTO_FREE char *names = tally_format_nodes(core, &tally->nodes);
	Yh__Store__Tally message = YH__STORE__TALLY__INIT;
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	message.job = tally->job;
	message.run = tally->run;
	message.has_run = tally->run;
	message.node_names = names;
	message.usage = bytes_field(tally->usage);
	record.body_case = YH__STORE__RECORD__BODY_TALLY;
	record.tally = &message;
	sink(owner, tally->record.key, &record);
}

int tally_restore(struct core *core, int64_t key, const Yh__Store__Tally *stored)
{
	AUTO_MESSAGE Yh__Usage *usage =
		message_unpack(&yh__usage__descriptor, field_bytes(stored->usage));
	struct job *job = core_find_run(core, stored->job, stored->run);
	struct rangeset nodes;

	if (!usage || !usage_is_whole(usage) ||
	    rangeset_view(&nodes, stored->nodes, stored->n_nodes, UINT32_MAX) < 0)
		return -EBADMSG;
	if (!job) { /* it was discarded */
		journal_delete(core, &(struct record){.key = key, .stored = true}, CHANGES_LAZY);
		return 0;
	}
	struct tally *tally = add(job, usage->step, key);

	tally->record.stored = true;
	rangeset_add_within(&tally->nodes, &nodes, (struct range){0, core->conf->node_count});
	if (stored->node_names)
		core_find_nodes(core, stored->node_names, &tally->nodes);
	keep(tally, usage);
	return 0;
}

void tallies_delete(struct core *core, struct list *tallies)
{
	LIST_FOR_EACH(struct tally, tally, tallies, item)
		journal_delete(core, &tally->record, CHANGES_LAZY);
}

void tallies_release(struct list *tallies)
{
	LIST_FOR_EACH(struct tally, tally, tallies, item) {
		rangeset_release(&tally->nodes);
		free((void *)tally->usage.data);
		free(tally);
	}
	*tallies = (struct list){0};
}
