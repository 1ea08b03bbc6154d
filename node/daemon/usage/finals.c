/* An array in memory, and a file of frames to which entries are appended. */
#include "node/daemon/usage/finals.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "node/daemon/steps/chains.h"
#include "wire/frame.h"

#define SWEEP_PAUSE (15 * SECOND)
#define ENTRY_LIMIT (16 * KIB)
enum { SWEEPS_SURVIVED = 2 };

struct final {
	uint64_t issuer;
	uint32_t job, run, step;
	uint32_t earlier; /* in its chain */
	bool is_released;
	uint8_t sweeps;	    /* since it was last asked for */
	struct bytes usage; /* packed, which takes a fifth of the room */
};

struct finals {
	const struct ledger *ledger;
	char *path;
	int fd;
	struct final *each;
	size_t count, capacity;
	struct chains chains;
	int64_t swept_at;
};

static Yh__StepId id_of(const struct final *final)
{
	return (Yh__StepId){.job = final->job, .run = final->run, .step = final->step};
}

static void append(struct finals *finals, struct final final)
{
	RESERVE(finals->each, finals->capacity, finals->count + 1);
	final.earlier = chains_add(&finals->chains, final.job, finals->count + 1);
	finals->each[finals->count++] = final;
}

static void remember(struct finals *finals, const Yh__LedgerEntry *step, struct bytes usage)
{
	struct final final = {
		.issuer = step->issuer,
		.job = step->job,
		.run = step->run,
		.step = step->step,
		.usage = {xmemdup(usage.data, usage.size), usage.size},
	};
	Yh__StepId id = id_of(&final);
	const Yh__LedgerEntry *latest = ledger_find(finals->ledger, final.issuer, &id);

	final.is_released = latest && !latest->has_slot;
	append(finals, final);
}

static int write_from(const struct finals *finals, size_t first, int fd)
{
	AUTO_BUFFER struct buffer frames = {0};

	for (const struct final *final = finals->each + first; first++ < finals->count; final++) {
		Yh__LedgerEntry step = YH__LEDGER_ENTRY__INIT;

		step.issuer = final->issuer;
		step.job = final->job;
		step.run = final->run;
		MESSAGE_SET(&step, step, final->step);
		frame_write(&frames, NULL, &step, final->usage);
	}
	return file_write_all(fd, buffer_bytes(&frames));
}

static void complain(int result)
{
	if (result < 0)
		log_error("cannot keep steps' usage in SlurmdSpoolDir: %s", strerror(-result));
}

/* On a full disk the old file stays, which is better than a part of the new. */
static int rewrite(struct finals *finals)
{
	AUTO_FREE char *fresh = xasprintf("%s.new", finals->path);
	AUTO_CLOSE int fd = open(fresh, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
	int result = fd < 0 ? -errno : finals->count ? write_from(finals, 0, fd) : 0;

	if (result < 0 || rename(fresh, finals->path) < 0)
		return result ?: -errno;
	close_fd(&finals->fd);
	finals->fd = take_fd(&fd);
	return 0;
}

struct finals *finals_open(const char *path, const struct ledger *ledger)
{
	struct finals *finals = NEW(struct finals);
	AUTO_BUFFER struct buffer contents = {0};
	struct frame frame;

	*finals = (struct finals){.ledger = ledger, .path = xstrdup(path), .fd = -1};
	file_read(AT_FDCWD, path, SIZE_MAX, &contents);
	while (frame_take(&contents, ENTRY_LIMIT, &frame) > 0) {
		AUTO_MESSAGE Yh__LedgerEntry *step =
			frame_open(&frame, NULL, &yh__ledger_entry__descriptor);

		if (step)
			remember(finals, step, frame.body);
	}
	complain(rewrite(finals)); /* without any torn tail */
	return finals;
}

void finals_destroy(struct finals *finals)
{
	if (!finals)
		return;
	for (size_t i = 0; i < finals->count; i++)
		free((void *)finals->each[i].usage.data);
	close_fd(&finals->fd);
	free(finals->each);
	free(finals->path);
	free(finals);
}

void finals_add(struct finals *finals, const Yh__LedgerEntry *step, const Yh__Usage *usage)
{
	AUTO_BUFFER struct buffer packed = {0};

	message_pack(usage, &packed);
	remember(finals, step, buffer_bytes(&packed));
	complain(write_from(finals, finals->count - 1, finals->fd));
}

void finals_show(struct finals *finals, const Yh__LedgerEntry *scope, bool is_release,
		 usage_sink *sink, void *owner)
{
	AUTO_RANGESET struct rangeset covered = {0}; /* so that the oldest comes first */

	for (uint32_t at = chains_last(&finals->chains, scope->job); at;
	     at = finals->each[at - 1].earlier) {
		Yh__StepId id = id_of(&finals->each[at - 1]);

		if (ledger_entry_covers(scope, finals->each[at - 1].issuer, &id))
			rangeset_add(&covered, at - 1);
	}
	RANGESET_FOR_EACH(i, &covered) {
		struct final *final = &finals->each[i];
		AUTO_MESSAGE Yh__Usage *usage =
			message_unpack(&yh__usage__descriptor, final->usage);

		if (usage)
			sink(owner, usage);
		if (is_release) {
			final->is_released = true;
			final->sweeps = 0;
		}
	}
}

void finals_age(struct finals *finals, uint64_t issuer, int64_t now)
{
	size_t count = finals->count;

	if (now - finals->swept_at < SWEEP_PAUSE)
		return;
	finals->swept_at = now;
	finals->count = 0;
	finals->chains = (struct chains){0};
	for (size_t i = 0; i < count; i++) {
		struct final final = finals->each[i];

		final.sweeps += final.is_released || final.issuer != issuer;
		if (final.sweeps <= SWEEPS_SURVIVED)
			append(finals, final);
		else
			free((void *) final.usage.data);
	}
	if (finals->count < count)
		complain(rewrite(finals));
}
