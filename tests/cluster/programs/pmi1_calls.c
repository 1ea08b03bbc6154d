/*
 * pmi1_calls [RANK]: uses libpmi well and badly, and prints its place and its node's ranks.
 * RANK aborts instead.
 */
#include <err.h>
#include <slurm/pmi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(EXIT_FAILURE, "not so: %s", #condition))

static void exchange(const char *name, int rank, int size)
{
	char key[64], value[64], got[64];

	snprintf(key, sizeof(key), "key %d", rank);
	snprintf(value, sizeof(value), ";a=%d b\n;;", rank);
	EXPECT(PMI_KVS_Put(name, key, value) == PMI_SUCCESS);
	EXPECT(PMI_KVS_Commit(name) == PMI_SUCCESS);
	EXPECT(PMI_Barrier() == PMI_SUCCESS);
	for (int peer = 0; peer < size; peer++) {
		snprintf(key, sizeof(key), "key %d", peer);
		snprintf(value, sizeof(value), ";a=%d b\n;;", peer);
		EXPECT(PMI_KVS_Get(name, key, got, sizeof(got)) == PMI_SUCCESS);
		EXPECT(strcmp(got, value) == 0);
	}
}

static void misuse(const char *name)
{
	char text[2000] = {0};

	memset(text, ';', sizeof(text) - 1);
	EXPECT(PMI_KVS_Put(name, text, "v") == PMI_ERR_INVALID_KEY_LENGTH);
	EXPECT(PMI_KVS_Put(name, "k", text) == PMI_ERR_INVALID_VAL_LENGTH);
	EXPECT(PMI_KVS_Put(name, "", "v") == PMI_ERR_INVALID_KEY);
	EXPECT(PMI_KVS_Put("another", "k", "v") == PMI_ERR_INVALID_KVS);
	EXPECT(PMI_KVS_Get(name, "absent", text, sizeof(text)) == PMI_FAIL);
	EXPECT(PMI_KVS_Get(name, "key 0", text, 2) == PMI_ERR_INVALID_LENGTH);
	EXPECT(PMI_Publish_name("service", "port") == PMI_FAIL);
}

int main(int argc, char **argv)
{
	int spawned, rank, size, count, ranks[16];
	char name[256];

	EXPECT(PMI_Get_rank(&rank) == PMI_ERR_INIT);
	EXPECT(PMI_Init(&spawned) == PMI_SUCCESS);
	EXPECT(PMI_Get_rank(&rank) == PMI_SUCCESS && PMI_Get_size(&size) == PMI_SUCCESS);
	EXPECT(PMI_KVS_Get_my_name(name, sizeof(name)) == PMI_SUCCESS);
	if (argc > 1 && rank == strtol(argv[1], NULL, 10))
		PMI_Abort(7, "the mesh is torn");
	exchange(name, rank, size);
	misuse(name);
	EXPECT(PMI_Get_clique_size(&count) == PMI_SUCCESS);
	EXPECT(PMI_Get_clique_ranks(ranks, 16) == PMI_SUCCESS);
	printf("%d of %d with", rank, size);
	for (int i = 0; i < count; i++)
		printf(" %d", ranks[i]);
	printf("\n");
	EXPECT(PMI_Finalize() == PMI_SUCCESS);
	EXPECT(PMI_Barrier() == PMI_ERR_INIT);
	return EXIT_SUCCESS;
}
