/*
 * scale NODES TASKS_PER_NODE WIDTH LATENCY RATE ADMIT_COST CALL_COST TASK_COST: simulates one
 * launch, and prints the result as JSON. launch.h gives the units.
 */
#include <inttypes.h>
#include <stdio.h>

#include "bench/helpers/count.h"
#include "bench/simulation/launch.h"

int main(int argc, char **argv)
{
	if (argc != 9)
		errx(EXIT_FAILURE, "usage: scale NODES TASKS_PER_NODE WIDTH LATENCY RATE "
				   "ADMIT_COST CALL_COST TASK_COST");

	const struct simulation simulation = {
		.nodes = parse_count(argv[1]),
		.tasks_per_node = parse_count(argv[2]),
		.width = parse_count(argv[3]),
		.latency = parse_count(argv[4]),
		.rate = parse_count(argv[5]),
		.admit_cost = parse_count(argv[6]),
		.call_cost = parse_count(argv[7]),
		.task_cost = parse_count(argv[8]),
	};
	struct simulation_result result;
	struct error error;

	if (simulate_launch(&simulation, &result, &error) < 0)
		errx(EXIT_FAILURE, "%s", error.text);
	printf("{\"depth\": %u, \"root_calls\": %u, \"payload_bytes\": %" PRIu64 ", ", result.depth,
	       result.root_calls, result.payload_bytes);
	printf("\"bytes_out\": %" PRIu64 ", \"bytes_in\": %" PRIu64 ", \"name_bytes\": %" PRIu64
	       ", ",
	       result.bytes_out, result.bytes_in, result.name_bytes);
	printf("\"reached\": %" PRId64 ", \"gathered\": %" PRId64 "}\n", result.reached,
	       result.gathered);
	return EXIT_SUCCESS;
}
