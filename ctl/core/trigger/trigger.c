/* Keeping and storing triggers. */
#include "ctl/core/trigger/trigger.h"

#include "ctl/core/effects/journal.h"
#include "wire/message.h"

struct triggers *triggers_create(void)
{
	struct triggers *triggers = NEW(struct triggers);

	triggers->record =
		(struct record){.key = YH__STORE__KEY__KEY_TRIGGERS, .kind = RECORD_TRIGGERS};
	triggers->alarm.kind = ALARM_TRIGGERS;
	return triggers;
}

static void destroy(struct trigger *trigger)
{
	message_free(trigger->facts);
	hostlist_destroy(trigger->nodes);
	free(trigger);
}

void triggers_destroy(struct triggers *triggers)
{
	LIST_FOR_EACH(struct trigger, trigger, &triggers->all, item)
		destroy(trigger);
	free(triggers);
}

int trigger_add(struct core *core, const Yh__Trigger *facts)
{
	AUTO(hostlist) nodes = NULL;

	if (facts->nodes && hostlist_parse(facts->nodes, &nodes, NULL) < 0)
		return -EBADMSG;
	if (nodes)
		hostlist_sort_unique(nodes);
	struct trigger *trigger = NEW(struct trigger);

	trigger->facts = message_copy(facts);
	trigger->nodes = TAKE(nodes);
	trigger->armed = trigger->swept = core->now.steady;
	list_append(&core->triggers->all, &trigger->item);
	core->triggers->count++;
	core->triggers->have_news = true;
	return 0;
}

void trigger_remove(struct core *core, struct trigger *trigger)
{
	list_remove(&core->triggers->all, &trigger->item);
	core->triggers->count--;
	destroy(trigger);
	journal_save(core, &core->triggers->record, CHANGES_URGENT);
}

Yh__TriggerList triggers_list(const struct core *core)
{
	Yh__TriggerList list = YH__TRIGGER_LIST__INIT;

	list.each = xcalloc(core->triggers->count, sizeof(void *));
	LIST_FOR_EACH(struct trigger, trigger, &core->triggers->all, item)
		list.each[list.n_each++] = trigger->facts;
	return list;
}

void triggers_save(const struct core *core, record_sink *sink, void *owner)
{
	Yh__TriggerList list = triggers_list(core);
	Yh__Store__Record record = YH__STORE__RECORD__INIT;

	MESSAGE_SET(&list, latest_id, core->triggers->latest_id);
	record.body_case = YH__STORE__RECORD__BODY_TRIGGERS;
	record.triggers = &list;
	sink(owner, core->triggers->record.key, &record);
	free(list.each);
}

int triggers_restore(struct core *core, const Yh__TriggerList *stored, bool keep)
{
	int result = 0;

	core->triggers->latest_id = stored->latest_id;
	for (size_t i = 0; keep && result == 0 && i < stored->n_each; i++)
		result = trigger_add(core, stored->each[i]);
	if (!keep)
		journal_save(core, &core->triggers->record, CHANGES_URGENT);
	return result;
}
