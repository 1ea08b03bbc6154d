/*
 * pmi2_rounds ROUNDS [RANK]: in each round, every rank puts a value, enters a fence, and checks the
 * values of all the ranks. Then it prints its place and the process mapping. RANK aborts instead.
 */
#include <err.h>
#include <slurm/pmi2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
	char key[PMI2_MAX_KEYLEN];
	char value[PMI2_MAX_VALLEN];
};

static struct entry entry_of(int round, int rank)
{
	struct entry entry;

	snprintf(entry.key, sizeof(entry.key), "key-%d-%d", round, rank);
	snprintf(entry.value, sizeof(entry.value), "a=%d; b=%0900d", round, rank);
	return entry;
}

static void check(int result, const char *call)
{
	if (result != PMI2_SUCCESS)
		errx(EXIT_FAILURE, "%s failed with %d", call, result);
}

static void exchange(int round, int rank, int size)
{
	struct entry own = entry_of(round, rank);

	check(PMI2_KVS_Put(own.key, own.value), "put");
	check(PMI2_KVS_Fence(), "fence");
	for (int peer = 0; peer < size; peer++) {
		struct entry entry = entry_of(round, peer);
		char value[PMI2_MAX_VALLEN];
		int length;

		check(PMI2_KVS_Get(NULL, peer, entry.key, value, sizeof(value), &length), "get");
		if (strcmp(value, entry.value) != 0)
			errx(EXIT_FAILURE, "%s came back as '%s'", entry.key, value);
	}
}

int main(int argc, char **argv)
{
	int was_spawned, size, rank, application, found;
	char mapping[PMI2_MAX_VALLEN];

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: pmi2_rounds ROUNDS [RANK]");
	check(PMI2_Init(&was_spawned, &size, &rank, &application), "init");
	if (argc > 2 && rank == strtol(argv[2], NULL, 10))
		PMI2_Abort(1, "the mesh is torn");
	for (int round = 0; round < strtol(argv[1], NULL, 10); round++)
		exchange(round, rank, size);
	check(PMI2_Info_GetJobAttr("PMI_process_mapping", mapping, sizeof(mapping), &found),
	      "asking for the mapping");
	printf("%d of %d, %s\n", rank, size, found ? mapping : "no mapping");
	check(PMI2_Finalize(), "finalize");
	return EXIT_SUCCESS;
}
