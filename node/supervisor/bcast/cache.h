/*
 * One user's files on this node, by content. It never copies one. For each it has a note of where a
 * broadcast put it and, where that is on the cache's own file system, a hard link that outlasts its
 * removal. That file is the user's to alter, and a write through a mapping need leave no trace, so
 * whoever takes one must check it as they read.
 *
 * Nothing here fails: a cache that cannot be used is empty. Several processes may share one.
 */
#pragma once

#include <sys/stat.h>

#include "base/util.h"
#include "node/node.pb-c.h"
#include "wire/proto/bcast.pb-c.h"

/* It has nothing, and keeps nothing, where `directory` is -1. */
struct cache {
	int directory;
	uint64_t size;
};

/* As the user. */
struct cache cache_open(const Yh__Parcel__Setup *setup);
void cache_close(struct cache *cache);

struct cache_hit {
	int fd;
	struct stat status;
	bool is_held; /* one of its names is the cache's */
};

bool cache_find(const struct cache *cache, const Yh__Offer__Entry *entry, struct cache_hit *hit);
void cache_drop(const struct cache *cache, const Yh__Offer__Entry *entry);

/* Call cache_trim after the last. Returns how much of the cache's size this takes. */
uint64_t cache_add(const struct cache *cache, const Yh__Offer__Entry *entry, const char *path);
/* Drops the least recently used until the rest take no more than `size`. */
void cache_trim(const struct cache *cache, uint64_t size);
