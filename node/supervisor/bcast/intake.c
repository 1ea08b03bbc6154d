/* Fills the stage, from the cache where it can and from chunks where it must. */
#include "node/supervisor/bcast/intake.h"

#include <sys/statvfs.h>

#include "base/file.h"
#include "fanout/bcast/checksum.h"
#include "node/supervisor/bcast/cache.h"
#include "node/supervisor/bcast/install.h"
#include "node/supervisor/bcast/loan.h"

/* A file on its way from the cache to the stage. */
struct reuse {
	struct cache_hit hit; /* its fd is -1 if there is none */
	bool is_in_place;     /* so it is read only to be checked */
	uint64_t offset, checksum;
};

struct intake {
	const Yh__Offer *offer;
	const Yh__Parcel__Setup *setup;
	struct target target;
	struct stage *stage;
	struct cache cache;
	struct buffer scratch;

	uint32_t next; /* the entry to prepare */
	struct reuse reuse;
	struct rangeset wants;

	struct install install;
	size_t next_cached;
	uint64_t cached; /* as cache_add counts */
	bool is_lent;
	struct loan loan;
};

struct intake *intake_create(const Yh__Offer *offer, const Yh__Parcel__Setup *setup, bool is_lent)
{
	struct intake *intake = NEW(struct intake);

	intake->offer = offer;
	intake->setup = setup;
	intake->cache = cache_open(setup);
	intake->is_lent = is_lent;
	intake->reuse.hit.fd = intake->loan.fd = -1;
	return intake;
}

void intake_destroy(struct intake *intake)
{
	if (!intake)
		return;
	loan_end(&intake->loan, &intake->target);
	stage_destroy(intake->stage);
	target_release(&intake->target);
	cache_close(&intake->cache);
	close_fd(&intake->reuse.hit.fd);
	buffer_release(&intake->scratch);
	rangeset_release(&intake->wants);
	install_release(&intake->install);
	free(intake);
}

int intake_begin(struct intake *intake, const struct pattern_facts *facts, struct error *error)
{
	int result = target_find(&intake->target, intake->offer, facts,
				 intake->setup->temporary_directory, error);

	if (result < 0)
		return result;
	intake->stage = stage_create(&intake->target, intake->setup->node);
	if (intake->is_lent)
		intake->loan = loan_begin(&intake->target);
	return 0;
}

/* A file that would only replace itself needs no copy, unless the user has other names for it. */
static bool keep_in_place(struct intake *intake, const struct stat *replaced)
{
	const struct cache_hit *hit = &intake->reuse.hit;

	return replaced->st_dev == hit->status.st_dev && replaced->st_ino == hit->status.st_ino &&
	       hit->status.st_nlink == 1U + hit->is_held &&
	       stage_link(intake->stage, intake->next, hit->fd) == 0;
}

static int begin_entry(struct intake *intake, struct error *error)
{
	const Yh__Offer__Entry *entry = intake->offer->entries[intake->next];
	struct reuse *reuse = &intake->reuse;
	struct stat status;
	int taken = target_inspect(&intake->target, entry, &status, error);

	if (taken < 0)
		return taken;
	if (!entry->size)
		return stage_make(intake->stage, intake->next++, error);
	*reuse = (struct reuse){.hit.fd = -1};
	if (cache_find(&intake->cache, entry, &reuse->hit))
		reuse->is_in_place = taken && keep_in_place(intake, &status);
	else
		rangeset_add(&intake->wants, intake->next++);
	return 0;
}

/* Returns 1 while there is more. */
static int reuse_block(struct intake *intake, const Yh__Offer__Entry *entry)
{
	struct reuse *reuse = &intake->reuse;
	size_t size = MIN(entry->size - reuse->offset, BCAST_BLOCK_SIZE);

	if (!size)
		return reuse->checksum == entry->checksum ? 0 : -ESTALE;
	int result = file_read_at(reuse->hit.fd, reuse->offset, size, &intake->scratch);
	struct bytes block = buffer_bytes(&intake->scratch);

	if (result == 0)
		reuse->checksum = checksum_extend(reuse->checksum, checksum_of_block(block));
	if (result == 0 && !reuse->is_in_place)
		result = stage_write(intake->stage, intake->next, reuse->offset, block, NULL);
	reuse->offset += size;
	return result < 0 ? result : 1;
}

/* Whatever goes wrong, the file can still be sent. */
static void go_on_reusing(struct intake *intake)
{
	const Yh__Offer__Entry *entry = intake->offer->entries[intake->next];
	int result = reuse_block(intake, entry);

	if (result > 0)
		return;
	if (result < 0) {
		stage_forget(intake->stage, intake->next);
		cache_drop(&intake->cache, entry);
		rangeset_add(&intake->wants, intake->next);
	}
	close_fd(&intake->reuse.hit.fd);
	intake->next++;
}

/* As much as there could be, where the file system does not say. */
static uint64_t find_room(const struct intake *intake)
{
	struct statvfs system;

	if (fstatvfs(intake->target.parent, &system) < 0 || !system.f_blocks)
		return UINT64_MAX;
	return (uint64_t)system.f_bavail * system.f_frsize;
}

/* The cache must never be why a file does not fit. If it still does not, a write will say so. */
static void make_room(const struct intake *intake)
{
	struct stat cache, target;
	uint64_t needed = 0;

	RANGESET_FOR_EACH(index, &intake->wants)
		needed += intake->offer->entries[index]->size;
	if (needed > find_room(intake) / 2 && fstat(intake->cache.directory, &cache) == 0 &&
	    fstat(intake->target.parent, &target) == 0 && cache.st_dev == target.st_dev)
		cache_trim(&intake->cache, 0);
}

int intake_prepare(struct intake *intake, struct error *error)
{
	if (intake->next == intake->offer->n_entries) {
		make_room(intake);
		return 0;
	}
	if (intake->reuse.hit.fd < 0)
		return begin_entry(intake, error) ?: 1;
	go_on_reusing(intake);
	return 1;
}

const struct rangeset *intake_wants(const struct intake *intake)
{
	return &intake->wants;
}

int intake_write(struct intake *intake, struct chunk *chunk, struct error *error)
{
	if (!rangeset_contains(&intake->wants, chunk->entry))
		return 0;
	uint64_t size = intake->offer->entries[chunk->entry]->size;

	if (chunk->offset > size || chunk->size > size - chunk->offset)
		return FAIL(error, EBADMSG, "a chunk lies outside its file");
	buffer_clear(&intake->scratch);
	int result = chunk_expand(chunk, &intake->scratch, error);

	if (result == 0)
		result =
			stage_write(intake->stage, chunk->entry, chunk->offset, chunk->data, error);
	if (result > 0)
		rangeset_remove(&intake->wants, chunk->entry);
	return MIN(result, 0);
}

/* Returns 1 while there is more. */
static int fill_cache(struct intake *intake)
{
	if (intake->next_cached == intake->offer->n_entries ||
	    intake->cached >= intake->cache.size) {
		cache_trim(&intake->cache, intake->cache.size);
		return 0;
	}
	const Yh__Offer__Entry *entry = intake->offer->entries[intake->next_cached++];
	AUTO_FREE char *path = xasprintf("%s%s", intake->target.path, entry->path);

	if (entry->size)
		intake->cached += cache_add(&intake->cache, entry, path);
	return 1;
}

int intake_install(struct intake *intake, struct error *error)
{
	if (!intake->stage)
		return fill_cache(intake);
	if (intake->is_lent && !intake->install.steps)
		loan_hold(&intake->loan, &intake->target, intake->stage);
	int result = install_go_on(&intake->install, &intake->target, intake->stage, error);

	if (result == 0)
		stage_destroy(TAKE(intake->stage));
	return result ?: 1;
}

const char *intake_path(const struct intake *intake)
{
	return intake->target.path;
}
