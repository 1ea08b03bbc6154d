/* The cache is a flat directory, in which DIGEST.note is a symbolic link and DIGEST the hard one.
 */
#include "node/supervisor/bcast/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define NOTE_SUFFIX ".note"
/* What a note counts for, so that the size bounds their number too. */
#define NOTE_COST (64 * KIB)
enum { LONGEST_DIGEST = 32 };

struct names {
	char link[2 * LONGEST_DIGEST + 1];
	char note[2 * LONGEST_DIGEST + sizeof(NOTE_SUFFIX)];
};

static struct names names_of(const Yh__Offer__Entry *entry)
{
	struct names names;

	sodium_bin2hex(names.link, sizeof(names.link), entry->digest.data,
		       MIN(entry->digest.len, LONGEST_DIGEST));
	snprintf(names.note, sizeof(names.note), "%s" NOTE_SUFFIX, names.link);
	return names;
}

/* Anyone could have made that name first, and would then choose what the user gets. */
struct cache cache_open(const Yh__Parcel__Setup *setup)
{
	AUTO_FREE char *path =
		xasprintf("%s/yhrm-cache-%s-%u", setup->cache_directory, setup->node, geteuid());
	struct stat status;

	if (!setup->cache_size || (mkdir(path, 0700) < 0 && errno != EEXIST))
		return (struct cache){.directory = -1};
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &status) < 0 || status.st_uid != geteuid() ||
	    status.st_mode & (S_IRWXG | S_IRWXO))
		return (struct cache){.directory = -1};
	return (struct cache){take_fd(&fd), setup->cache_size};
}

void cache_close(struct cache *cache)
{
	close_fd(&cache->directory);
}

static void drop(const struct cache *cache, const struct names *names)
{
	unlinkat(cache->directory, names->link, 0);
	unlinkat(cache->directory, names->note, 0);
}

void cache_drop(const struct cache *cache, const Yh__Offer__Entry *entry)
{
	struct names names = names_of(entry);

	drop(cache, &names);
}

bool cache_find(const struct cache *cache, const Yh__Offer__Entry *entry, struct cache_hit *hit)
{
	enum { FLAGS = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC };
	struct names names = names_of(entry);
	AUTO_CLOSE int fd = openat(cache->directory, names.link, FLAGS);

	hit->is_held = fd >= 0;
	if (!hit->is_held)
		fd = openat(cache->directory, names.note, FLAGS);
	/* The checksum would not withstand a file that another user has made for the purpose. */
	if (fd < 0 || fstat(fd, &hit->status) < 0 || hit->status.st_uid != geteuid() ||
	    (uint64_t)hit->status.st_size != entry->size)
		return false;
	hit->fd = take_fd(&fd);
	return true;
}

/* gunzip and its kin refuse a file that has another name. */
static bool will_be_unpacked(const char *path)
{
	static const char *const suffixes[] = {".gz",	".tgz", ".Z",	".bz2",	 ".tbz",
					       ".tbz2", ".xz",	".txz", ".lzma", ".lz"};
	const char *suffix = strrchr(path, '.') ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (strcasecmp(suffix, suffixes[i]) == 0)
			return true;
	}
	return false;
}

/* The note comes first and goes last, so that no link is ever without one and overlooked. */
uint64_t cache_add(const struct cache *cache, const Yh__Offer__Entry *entry, const char *path)
{
	struct names names = names_of(entry);

	drop(cache, &names);
	if (symlinkat(path, cache->directory, names.note) < 0)
		return 0;
	bool is_held = entry->size + NOTE_COST <= cache->size && !will_be_unpacked(path) &&
		       linkat(AT_FDCWD, path, cache->directory, names.link, 0) == 0;

	return NOTE_COST + (is_held ? entry->size : 0);
}

struct holding {
	struct names names;
	int64_t used;
	uint64_t cost;
};

static bool read_holding(const struct cache *cache, const char *note, struct holding *holding)
{
	const char *suffix = strstr(note, NOTE_SUFFIX);
	struct names *names = &holding->names;
	struct stat status;

	if (!suffix || strlen(note) >= sizeof(names->note) ||
	    fstatat(cache->directory, note, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return false;
	snprintf(names->link, sizeof(names->link), "%.*s", (int)(suffix - note), note);
	memcpy(names->note, note, strlen(note) + 1);
	holding->used = clock_nanoseconds(status.st_mtim);
	holding->cost = NOTE_COST;
	if (fstatat(cache->directory, names->link, &status, 0) == 0)
		holding->cost += status.st_size;
	return true;
}

static int latest_first(const void *left, const void *right)
{
	const struct holding *a = left, *b = right;

	return (a->used < b->used) - (a->used > b->used);
}

void cache_trim(const struct cache *cache, uint64_t size)
{
	DIR *directory = file_open_directory(cache->directory, ".");
	AUTO_FREE struct holding *holdings = NULL;
	size_t count = 0, capacity = 0;
	uint64_t total = 0;

	if (!directory)
		return;
	for (const struct dirent *file; (file = readdir(directory));) {
		RESERVE(holdings, capacity, count + 1);
		count += read_holding(cache, file->d_name, &holdings[count]);
	}
	closedir(directory);
	if (count)
		qsort(holdings, count, sizeof(*holdings), latest_first);
	for (size_t i = 0; i < count; i++) {
		if ((total += holdings[i].cost) > size)
			drop(cache, &holdings[i].names);
	}
}
