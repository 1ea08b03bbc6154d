/* The ledger: an array in memory, and a file to which entries are appended. */
#include "node/daemon/steps/ledger.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "node/daemon/steps/chains.h"
#include "wire/frame.h"

enum { SMALLEST_SWEEP = 256 };
#define ENTRY_LIMIT KIB
#define FILE_LIMIT (256 * MIB)

struct line {
	Yh__LedgerEntry entry;
	bool held;
	uint32_t earlier; /* in its chain */
};

struct ledger {
	char *path;
	int fd; /* -1 if the file must be written anew */
	struct line *lines;
	size_t count, capacity;
	struct chains chains;
	size_t sweep_at; /* the count at which expired entries are next dropped */
};

static void remember(struct ledger *ledger, const Yh__LedgerEntry *entry, bool held)
{
	RESERVE(ledger->lines, ledger->capacity, ledger->count + 1);
	struct line *line = &ledger->lines[ledger->count++];

	*line = (struct line){*entry, held, chains_add(&ledger->chains, entry->job, ledger->count)};
	line->entry.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&yh__ledger_entry__descriptor);
}

int ledger_open(const char *path, struct ledger **opened, struct error *error)
{
	AUTO_BUFFER struct buffer contents = {0};
	int result = file_read(AT_FDCWD, path, FILE_LIMIT, &contents);
	struct frame frame;

	if (result < 0 && result != -ENOENT)
		return FAIL(error, -result, "cannot read the ledger: %s", strerror(-result));
	struct ledger *ledger = NEW(struct ledger);

	/* A torn tail is an entry whose step never started, or predates a reboot. */
	while (frame_take(&contents, ENTRY_LIMIT, &frame) > 0) {
		AUTO_MESSAGE Yh__LedgerEntry *entry =
			frame_open(&frame, NULL, &yh__ledger_entry__descriptor);

		if (entry)
			remember(ledger, entry, false);
	}
	ledger->path = xstrdup(path);
	ledger->sweep_at = SMALLEST_SWEEP;
	ledger->fd = buffer_size(&contents)
			     ? -1
			     : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	*opened = ledger;
	return 0;
}

void ledger_destroy(struct ledger *ledger)
{
	if (!ledger)
		return;
	close_fd(&ledger->fd);
	free(ledger->lines);
	free(ledger->path);
	free(ledger);
}

static int write_from(const struct ledger *ledger, size_t first)
{
	AUTO_BUFFER struct buffer frames = {0};

	for (size_t i = first; i < ledger->count; i++)
		frame_write(&frames, NULL, &ledger->lines[i].entry, (struct bytes){0});
	return file_write_all(ledger->fd, buffer_bytes(&frames));
}

static int rewrite(struct ledger *ledger, int64_t now)
{
	AUTO_FREE char *fresh = xasprintf("%s.new", ledger->path);
	size_t count = ledger->count;

	ledger->count = 0;
	ledger->chains = (struct chains){0};
	for (size_t i = 0; i < count; i++) {
		struct line line = ledger->lines[i];

		if (line.held || line.entry.expires >= now)
			remember(ledger, &line.entry, line.held);
	}
	ledger->sweep_at = MAX(2 * ledger->count, SMALLEST_SWEEP);
	close_fd(&ledger->fd);
	ledger->fd = open(fresh, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
	int result = ledger->fd < 0 ? -errno : write_from(ledger, 0);

	return result == 0 && rename(fresh, ledger->path) < 0 ? -errno : result;
}

int ledger_add(struct ledger *ledger, const Yh__LedgerEntry *entry, int64_t now,
	       struct error *error)
{
	remember(ledger, entry, entry->has_slot);
	int result = ledger->fd < 0 || ledger->count >= ledger->sweep_at
			     ? rewrite(ledger, now)
			     : write_from(ledger, ledger->count - 1);

	if (result == 0)
		return 0;
	close_fd(&ledger->fd);
	return FAIL(error, -result, "cannot write in SlurmdSpoolDir: %s", strerror(-result));
}

bool ledger_entry_covers(const Yh__LedgerEntry *entry, uint64_t issuer, const Yh__StepId *id)
{
	return entry->job == id->job && entry->run == id->run && entry->issuer == issuer &&
	       (!entry->has_step || entry->step == id->step);
}

bool ledger_same_job(const Yh__LedgerEntry *a, const Yh__LedgerEntry *b)
{
	return a->job == b->job && a->run == b->run && a->issuer == b->issuer;
}

bool ledger_scope_covers(const Yh__LedgerEntry *scope, const Yh__LedgerEntry *entry)
{
	return ledger_same_job(scope, entry) && (!scope->has_step || scope->step == entry->step);
}

const Yh__LedgerEntry *ledger_find(const struct ledger *ledger, uint64_t issuer,
				   const Yh__StepId *id)
{
	/* A start is never recorded after a revocation, so the last entry is the one. */
	for (uint32_t at = chains_last(&ledger->chains, id->job); at;
	     at = ledger->lines[at - 1].earlier) {
		if (ledger_entry_covers(&ledger->lines[at - 1].entry, issuer, id))
			return &ledger->lines[at - 1].entry;
	}
	return NULL;
}

static const Yh__LedgerEntry *set_held(struct ledger *ledger, uint32_t slot, bool held)
{
	for (size_t i = ledger->count; i--;) {
		struct line *line = &ledger->lines[i];

		if (line->entry.has_slot && line->entry.slot == slot) {
			line->held = held;
			return &line->entry;
		}
	}
	return NULL;
}

const Yh__LedgerEntry *ledger_hold(struct ledger *ledger, uint32_t slot)
{
	return set_held(ledger, slot, true);
}

void ledger_let_go(struct ledger *ledger, uint32_t slot)
{
	set_held(ledger, slot, false);
}

/* The note is about no job. It expires with the step's entry, and so is never dropped before it. */
int ledger_vacate(struct ledger *ledger, const Yh__LedgerEntry *step, int64_t now)
{
	Yh__LedgerEntry note = YH__LEDGER_ENTRY__INIT;

	note.expires = step->expires;
	MESSAGE_SET(&note, slot, step->slot);
	MESSAGE_SET(&note, group, step->group);
	ledger_let_go(ledger, step->slot);
	int result = ledger_add(ledger, &note, now, NULL);

	ledger_let_go(ledger, step->slot);
	return result;
}

uint32_t ledger_next_slot(const struct ledger *ledger)
{
	uint32_t next = 0;

	for (size_t i = 0; i < ledger->count; i++) {
		if (ledger->lines[i].entry.has_slot)
			next = MAX(next, ledger->lines[i].entry.slot + 1);
	}
	return next;
}
