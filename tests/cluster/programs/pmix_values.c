/*
 * pmix_values collect|ask BYTES: each rank publishes so many bytes, and after a fence checks those
 * of every rank. The fence collects them, or else each is asked for. It prints its place, and the
 * ranks that share its node.
 */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pmix_proc_t self;

static void check(pmix_status_t status, const char *what)
{
	if (status == PMIX_SUCCESS)
		return;
	fprintf(stderr, "%s: %s\n", what, PMIx_Error_string(status));
	exit(EXIT_FAILURE);
}

static pmix_value_t *get(pmix_rank_t rank, const char *key)
{
	pmix_proc_t owner = self;
	pmix_value_t *value = NULL;

	owner.rank = rank;
	check(PMIx_Get(&owner, key, NULL, 0, &value), key);
	return value;
}

/* Bytes that do not compress, and differ by rank. */
static void fill(const pmix_byte_object_t *object, pmix_rank_t rank)
{
	uint64_t state = rank;

	for (size_t i = 0; i < object->size; i++) {
		state = state * 6364136223846793005U + 1442695040888963407U;
		object->bytes[i] = (char)(state >> 56);
	}
}

int main(int argc, char **argv)
{
	pmix_value_t own = {.type = PMIX_BYTE_OBJECT};
	pmix_byte_object_t *bytes = &own.data.bo;
	pmix_info_t collect = {0};

	if (argc != 3)
		return EXIT_FAILURE;
	check(PMIx_Init(&self, NULL, 0), "init");
	uint32_t size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE)->data.uint32;

	bytes->size = strtoul(argv[2], NULL, 10);
	bytes->bytes = malloc(bytes->size);
	fill(bytes, self.rank);
	check(PMIx_Put(PMIX_GLOBAL, "bytes", &own), "put");
	check(PMIx_Commit(), "commit");
	PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &(bool){!strcmp(argv[1], "collect")},
		       PMIX_BOOL);
	check(PMIx_Fence(NULL, 0, &collect, 1), "fence");
	for (pmix_rank_t rank = 0; rank < size; rank++) {
		const pmix_byte_object_t *got = &get(rank, "bytes")->data.bo;

		fill(bytes, rank);
		if (got->size != bytes->size || memcmp(got->bytes, bytes->bytes, got->size) != 0)
			check(PMIX_ERROR, "compare");
	}
	check(PMIx_Fence(NULL, 0, NULL, 0), "last fence");
	printf("%u of %u on %s with %s\n", self.rank, size,
	       get(self.rank, PMIX_HOSTNAME)->data.string,
	       get(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS)->data.string);
	free(bytes->bytes);
	check(PMIx_Finalize(NULL, 0), "finalise");
	return EXIT_SUCCESS;
}
