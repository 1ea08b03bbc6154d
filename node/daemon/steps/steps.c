/* The node's steps: giving each a supervisor, and keeping one spare. */
#include <dirent.h>
#include <string.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text/number.h"
#include "fanout/tree.h"
#include "node/daemon/batch/scripts.h"
#include "node/daemon/life/health.h"
#include "node/daemon/life/jobs.h"
#include "node/reaper.h"

/* How long running tasks have the node to themselves before the next supervisor is prepared. */
#define SPARE_PAUSE SECOND

static bool has_step(const struct slot *slot)
{
	return slot->step.has_step;
}

/* `group` is NULL for a job that has none yet. A vacant berth brings its own. */
static int create_slot(struct node *node, const uint32_t *group, struct slot **slot,
		       struct error *error)
{
	struct berth berth = !group && node->vacant_count ? node->vacant[--node->vacant_count]
							  : (struct berth){node->next_slot++, -1};
	const struct node_settings *settings = &node->settings;
	Yh__Parcel__Setup setup = YH__PARCEL__SETUP__INIT;

	setup.node = settings->name;
	setup.addresses = node->book;
	setup.patience = settings->message_timeout;
	setup.long_patience = tree_long_patience(settings->message_timeout, settings->node_timeout);
	setup.kill_wait = settings->kill_wait;
	setup.task_prolog = settings->task_prolog;
	setup.task_epilog = settings->task_epilog;
	setup.temporary_directory = settings->temporary_directory;
	setup.cache_directory = settings->cache_directory;
	setup.cache_size = settings->cache_size;
	setup.hardware = node->hardware;
	setup.inventory = settings->inventory;
	setup.spool = node->spool;
	setup.plugins = settings->plugins;
	setup.n_plugins = settings->plugin_count;
	setup.conf_copy = node->choices->conf_server ? settings->conf_path : NULL;
	setup.file_limit = settings->file_limit;
	meter_brief(node->meter, berth.number, &setup);
	int result = slot_create(&node->slot_context, berth, group ? *group : berth.number, &setup,
				 slot, error);

	if (result < 0)
		return result;
	list_append(&node->slots, &(*slot)->item);
	meter_prepare(node->meter, *slot);
	return 0;
}

static void make_spare(void *owner)
{
	struct node *node = owner;
	struct error error;

	if (!node->spare && node->book && !node->stopping &&
	    create_slot(node, NULL, &node->spare, &error) < 0)
		log_error("%s", error.text);
}

static void want_spare(struct node *node, int64_t delay)
{
	if (!node->spare)
		loop_timer_start(node->loop, &node->spare_timer, delay, make_spare, node);
}

void steps_renew_spare(struct node *node)
{
	steps_kill(node, false);
	want_spare(node, 0);
}

/* A supervisor or a hook, which something else is there to reap. */
static bool is_watched(void *owner, pid_t child)
{
	const struct node *node = owner;

	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (slot->pid == child)
			return true;
	}
	return node->has_hook(node, child);
}

void steps_reap_strays(struct node *node)
{
	/* A dead supervisor is for its slot to reap, and we come here again when it has. */
	for (siginfo_t info = {0}; waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
				   info.si_pid && !is_watched(node, info.si_pid);)
		waitpid(info.si_pid, NULL, 0);
	node->has_strays = reaper_kill_children(is_watched, node);
}

static void on_slot_closing(void *owner, struct slot *slot)
{
	struct node *node = owner;

	meter_finish(node->meter, slot);
}

static bool on_slot_vacated(void *owner, const struct slot *slot, struct berth berth)
{
	struct node *node = owner;

	if (node->stopping || !has_step(slot) || node->vacant_count == ARRAY_SIZE(node->vacant) ||
	    ledger_vacate(node->ledger, &slot->step, clock_wall()) < 0)
		return false;
	node->vacant[node->vacant_count++] = berth;
	return true;
}

static void on_slot_changed(void *owner, struct slot *slot)
{
	struct node *node = owner;

	meter_review(node->meter, slot);
	/*
	 * The next spare waits until the launch is over, so as not to compete with it. A spare
	 * that dies is not replaced, since the next might die too.
	 */
	if (has_step(slot) && (slot->settled || slot->gone))
		want_spare(node, slot->gone ? 0 : SPARE_PAUSE);
	enclosure_review(node, slot);
	scripts_review(node, slot);
	if (slot->gone) {
		if (node->spare == slot)
			node->spare = NULL;
		ledger_let_go(node->ledger, slot->number);
		list_remove(&node->slots, &slot->item);
		slot_destroy(slot);
		if (!node->slot_context.cgroup)
			steps_reap_strays(node);
	}
	node->steps_changed(node);
}

int steps_recover(struct node *node, struct error *error)
{
	int result = file_make_directories(SLOT_DIRECTORY, 0700, error);
	DIR *directory = result < 0 ? NULL : opendir(SLOT_DIRECTORY);
	uint64_t number;

	if (!directory)
		return result < 0 ? result : FAIL_ERRNO(error, "cannot read " SLOT_DIRECTORY);
	node->slot_context.changed = on_slot_changed;
	node->slot_context.closing = on_slot_closing;
	node->slot_context.vacated = on_slot_vacated;
	node->slot_context.owner = node;
	node->next_slot = ledger_next_slot(node->ledger);
	for (const struct dirent *file; (file = readdir(directory));) {
		if (number_parse(file->d_name, 0, UINT32_MAX - 1, &number, NULL) < 0)
			continue;
		const Yh__LedgerEntry *entry = ledger_hold(node->ledger, number);
		struct slot *slot =
			slot_recover(&node->slot_context, number, entry ? entry->group : number,
				     entry ? entry->pid : 0);

		if (entry)
			slot->step = *entry;
		enclosure_watch(node, slot);
		if (slot->pid)
			log_info("step %u.%u is still running", slot->step.job, slot->step.step);
		list_append(&node->slots, &slot->item);
		node->next_slot = MAX(node->next_slot, number + 1);
	}
	closedir(directory);
	return enclosure_survey(node, false, error);
}

static struct slot *find_running(const struct node *node, const Yh__StepId *id)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (has_step(slot) && slot->pid &&
		    ledger_entry_covers(&slot->step, gate_issuer(&node->gate), id))
			return slot;
	}
	return NULL;
}

/* The spare comes with a new cgroup for a job, so a job that has one needs a slot made now. */
static int take_slot(struct node *node, const Yh__LedgerEntry *step, struct slot **slot,
		     struct error *error)
{
	uint32_t group;

	if (enclosure_find(node, step, &group)) {
		LIST_FOR_EACH(struct slot, other, &node->slots, item)
			other->is_marked |= other->group == group;
		return create_slot(node, &group, slot, error);
	}
	if (!node->spare)
		return create_slot(node, NULL, slot, error);
	*slot = TAKE(node->spare);
	return 0;
}

static int occupy_slot(struct node *node, Yh__LedgerEntry entry, const Yh__Credential *credential,
		       struct slot **started, struct error *error)
{
	int result = take_slot(node, &entry, started, error);

	if (result < 0)
		return result;
	struct slot *slot = *started;

	MESSAGE_SET(&entry, slot, slot->number);
	MESSAGE_SET(&entry, group, slot->group);
	MESSAGE_SET(&entry, pid, slot->pid);
	slot->step = entry;
	meter_start(node->meter, slot);
	log_verbose("starting step %u.%u for %s", entry.job, entry.step,
		    credential->identity->user);
	result = enclosure_confine(node, slot, credential, error)
			 ?: ledger_add(node->ledger, &slot->step, clock_wall(), error);
	if (result < 0)
		slot_kill(slot);
	return result;
}

static int start_step(struct node *node, const Yh__Credential *credential, struct slot **started,
		      struct error *error)
{
	Yh__LedgerEntry entry = YH__LEDGER_ENTRY__INIT;
	int64_t now = clock_wall();

	entry.issuer = gate_issuer(&node->gate);
	entry.job = credential->id->job;
	entry.run = credential->id->run;
	entry.expires = credential->expires;
	MESSAGE_SET(&entry, step, credential->id->step);
	node->gate.booted = now - clock_read(CLOCK_BOOTTIME); /* afresh: the clock may be reset */
	int result = admit_start(&node->gate, credential, now, error);
	bool is_script = step_is_script(&entry);

	if (result < 0)
		return result;
	if (is_script && scripts_find(node, &entry))
		return FAIL(error, EALREADY, "the script has already run there");
	result = (is_script ? scripts_add(node, &entry, error) : 0)
			 ?: jobs_admit(node, credential, error)
			 ?: occupy_slot(node, entry, credential, started, error);
	if (result < 0 && is_script) {
		scripts_fail(node, &entry, YH__SCRIPT_END__KIND__NODE_FAILED, error->text);
		node->steps_changed(node);
	}
	return result;
}

static int hand_over(const struct node *node, struct slot *slot, Yh__Credential *credential,
		     struct key *key, const Yh__Opening *opening, struct stream *stream)
{
	Yh__Parcel__Handover handover = YH__PARCEL__HANDOVER__INIT;
	AUTO_FREE char *script =
		step_is_script(&slot->step) ? scripts_path(node, &slot->step) : NULL;

	handover.script = script;
	handover.credential = credential;
	handover.key = (ProtobufCBinaryData){KEY_SIZE, key->bytes};
	handover.opening = (Yh__Opening *)opening;
	handover.unread = bytes_field(buffer_bytes(&stream->input));
	handover.has_awaits_leave = handover.awaits_leave = jobs_in_prolog(node, &slot->step);
	return slot_hand_over(slot, &handover, socket_of(stream));
}

static int admit(struct node *node, const Yh__Opening *opening, struct stream *stream,
		 struct error *error)
{
	AUTO_MESSAGE Yh__Credential *credential = NULL;
	struct key key;
	int result = admit_caller(&node->gate, opening, clock_wall(), &credential, &key, error);

	if (result < 0)
		return result;
	struct slot *slot = find_running(node, credential->id);

	if (!slot)
		result = start_step(node, credential, &slot, error);
	if (result == 0 && (result = hand_over(node, slot, credential, &key, opening, stream)) < 0)
		error_set(error, "cannot reach the step's supervisor: %s", strerror(-result));
	return result;
}

void steps_accept(struct node *node, const Yh__Opening *opening, struct stream *stream)
{
	struct error error;
	int result = admit(node, opening, stream, &error);

	if (result == 0) {
		stream_close(stream); /* our copy of its socket */
		return;
	}
	health_note_write(node, result);
	log_error("refused a launch: %s", error.text);
	opening_refuse(stream, error.text, false);
}

void steps_release(struct node *node)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item)
		slot_destroy(slot);
	while (node->vacant_count)
		berth_remove(&node->vacant[--node->vacant_count], node->slot_context.cgroup);
	loop_timer_stop(node->loop, &node->spare_timer);
}
