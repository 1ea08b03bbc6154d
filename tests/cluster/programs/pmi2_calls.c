/* Uses libpmi2's attributes and ring, and prints its neighbours' values and its node's leader. */
#include <err.h>
#include <slurm/pmi2.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(EXIT_FAILURE, "not so: %s", #condition))

int main(void)
{
	const char *local = getenv("SLURM_LOCALID");
	int spawned, size, rank, application, found, count, numbers[2];
	char own[16], left[16], right[16], leader[16], cut[3];

	EXPECT(PMI2_Init(&spawned, &size, &rank, &application) == PMI2_SUCCESS);
	snprintf(own, sizeof(own), "%d", rank);
	if (!local || *local == '0')
		EXPECT(PMI2_Info_PutNodeAttr("leader", own) == PMI2_SUCCESS);
	EXPECT(PMI2_Info_GetNodeAttr("leader", leader, sizeof(leader), &found, 1) == PMI2_SUCCESS);
	EXPECT(PMI2_Info_GetNodeAttr("absent", cut, sizeof(cut), &found, 0) == 0 && !found);
	EXPECT(PMI2_Info_GetJobAttrIntArray("universeSize", numbers, 2, &count, &found) == 0);
	EXPECT(found && count == 1 && numbers[0] == size);
	EXPECT(PMI2_KVS_Put("long", "abcdef") == PMI2_SUCCESS);
	EXPECT(PMIX_Ring(own, &rank, &size, left, right, sizeof(left)) == PMI2_SUCCESS);
	EXPECT(PMI2_KVS_Get(NULL, PMI2_ID_NULL, "long", cut, sizeof(cut), &count) == PMI2_SUCCESS);
	EXPECT(count == -6 && cut[2] == '\0');
	printf("%d between %s and %s, led by %s\n", rank, left, right, leader);
	EXPECT(PMI2_Finalize() == PMI2_SUCCESS && !PMI2_Initialized());
	return EXIT_SUCCESS;
}
