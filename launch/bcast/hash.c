/* A file's digest is the BLAKE2b of its blocks' BLAKE2b, so that threads can share one file. */
#include "launch/bcast/hash.h"

#include <pthread.h>
#include <sched.h>
#include <sodium.h>
#include <stdatomic.h>

enum { MOST_THREADS = 16 };

struct hashing {
	struct cargo *cargo;
	size_t block_count;
	uint8_t (*digests)[CARGO_DIGEST_SIZE];
	atomic_size_t next;
};

struct hasher {
	struct hashing *hashing;
	pthread_t thread;
	int result;
	struct error error;
};

static size_t count_blocks(const struct cargo_item *item)
{
	return howmany(item->size, BCAST_BLOCK_SIZE);
}

static void *hash_blocks(void *argument)
{
	struct hasher *hasher = argument;
	struct hashing *hashing = hasher->hashing;
	const struct cargo_item *item = hashing->cargo->items;
	struct cargo_cursor cursor = CARGO_CURSOR_INIT;

	for (size_t block; (block = hashing->next++) < hashing->block_count;) {
		while (block >= item->first_block + count_blocks(item))
			item++;
		hasher->result =
			cargo_read(&cursor, item, (block - item->first_block) * BCAST_BLOCK_SIZE,
				   &hasher->error);
		if (hasher->result < 0) {
			hashing->next = hashing->block_count;
			break;
		}
		struct bytes bytes = buffer_bytes(&cursor.block);

		hashing->cargo->block_checksums[block] = checksum_of_block(bytes);
		crypto_generichash(hashing->digests[block], CARGO_DIGEST_SIZE, bytes.data,
				   bytes.size, NULL, 0);
	}
	cargo_cursor_release(&cursor);
	return NULL;
}

static size_t count_threads(size_t block_count)
{
	cpu_set_t cpus;
	size_t available =
		sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : MOST_THREADS;

	return MIN(MIN(available, MOST_THREADS), block_count);
}

/* This thread is the first, so any number of the others may fail to start. */
static int hash_all_blocks(struct hashing *hashing, struct error *error)
{
	struct hasher hashers[MOST_THREADS] = {{.hashing = hashing}};
	size_t wanted = count_threads(hashing->block_count), started = 1;
	int result = 0;

	for (; started < wanted; started++) {
		hashers[started].hashing = hashing;
		if (pthread_create(&hashers[started].thread, NULL, hash_blocks, &hashers[started]))
			break;
	}
	hash_blocks(&hashers[0]);
	for (size_t i = 0; i < started; i++) {
		if (i > 0)
			pthread_join(hashers[i].thread, NULL);
		if (hashers[i].result < 0)
			result = FAIL(error, -hashers[i].result, "%s", hashers[i].error.text);
	}
	return result;
}

static void hash_item(const struct hashing *hashing, struct cargo_item *item)
{
	const uint64_t *checksums = hashing->cargo->block_checksums + item->first_block;

	crypto_generichash(item->digest, CARGO_DIGEST_SIZE, hashing->digests[item->first_block],
			   count_blocks(item) * CARGO_DIGEST_SIZE, NULL, 0);
	for (size_t i = 0; i < count_blocks(item); i++)
		item->checksum = checksum_extend(item->checksum, checksums[i]);
}

int hash_cargo(struct cargo *cargo, struct error *error)
{
	struct hashing hashing = {.cargo = cargo};

	for (size_t i = 0; i < cargo->count; i++) {
		cargo->items[i].first_block = hashing.block_count;
		hashing.block_count += count_blocks(&cargo->items[i]);
	}
	AUTO_FREE void *digests = xcalloc(hashing.block_count + 1, CARGO_DIGEST_SIZE);

	hashing.digests = digests;
	cargo->block_checksums = xcalloc(hashing.block_count + 1, sizeof(uint64_t));
	int result = hash_all_blocks(&hashing, error);

	for (size_t i = 0; result == 0 && i < cargo->count; i++)
		hash_item(&hashing, &cargo->items[i]);
	return result < 0 ? result : cargo_check(cargo, error);
}
