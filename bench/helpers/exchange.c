/*
 * exchange RANKS: one rank of an MPI-like wire-up over PMI-2. It puts an address, enters a fence,
 * then gets and checks the addresses of 16 peers spread over the whole step.
 */
#include <slurm/pmi2.h>
#include <stdio.h>
#include <string.h>

#include "bench/helpers/count.h"

enum { PEERS = 16, ADDRESS_LENGTH = 128 };

struct card {
	char key[PMI2_MAX_KEYLEN];
	char address[ADDRESS_LENGTH + 1];
};

static struct card card_of(int rank)
{
	struct card card;

	snprintf(card.key, sizeof(card.key), "address-%d", rank);
	snprintf(card.address, sizeof(card.address), "%0*d", ADDRESS_LENGTH, rank);
	return card;
}

static void check(int result, const char *call)
{
	if (result != PMI2_SUCCESS)
		errx(EXIT_FAILURE, "%s failed with %d", call, result);
}

static void check_peer(int peer)
{
	struct card card = card_of(peer);
	char address[PMI2_MAX_VALLEN];
	int length;

	check(PMI2_KVS_Get(NULL, peer, card.key, address, sizeof(address), &length), "get");
	if (strcmp(address, card.address) != 0)
		errx(EXIT_FAILURE, "rank %d's address came back as '%s'", peer, address);
}

int main(int argc, char **argv)
{
	int was_spawned, size, rank, application;

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: exchange RANKS");
	check(PMI2_Init(&was_spawned, &size, &rank, &application), "init");
	if (size != parse_count(argv[1]))
		errx(EXIT_FAILURE, "the step has %d ranks, not %s", size, argv[1]);
	struct card own = card_of(rank);

	check(PMI2_KVS_Put(own.key, own.address), "put");
	check(PMI2_KVS_Fence(), "fence");
	for (int i = 0; i < PEERS; i++)
		check_peer((rank + 1 + i * size / PEERS) % size);
	check(PMI2_Finalize(), "finalize");
	return EXIT_SUCCESS;
}
