/* Traces in the Standard Workload Format. */
#include "cli/sim/sim.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	struct workload workload = {0};

	if (workload_parse_trace(&workload, "trace", text, NULL) == 0)
		for (size_t i = 0; i < workload.count; i++)
			assert(workload.jobs[i].cpus);
	workload_release(&workload);
	return 0;
}
