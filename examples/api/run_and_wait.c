/*
 * Submits a job with the options that it is given, says where it ran, and exits as the job did.
 *
 *	cc -o run_and_wait run_and_wait.c $(pkg-config --cflags --libs yhrm)
 */
#include <stdio.h>
#include <stdlib.h>
#include <yhrm.h>

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "%s\n", yhrm_error());
		exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	struct yhrm_table *table;
	char id[16], **nodes;
	uint32_t job;
	int exit_code;

	check(yhrm_submit("#!/bin/sh\nyhrun hostname\n", (const char *const *)argv + (argc > 0),
			  &job));
	snprintf(id, sizeof(id), "%u", job);
	check(yhrm_wait(id, &exit_code));
	check(yhrm_query(YHRM_JOBS, id, &table));
	const char *list = yhrm_table_get(table, 0, "NodeList");

	check(yhrm_hosts_expand(list ? list : "", &nodes));
	for (char **node = nodes; *node; node++)
		printf("%s on %s\n", yhrm_table_get(table, 0, "JobState"), *node);
	free(nodes);
	yhrm_table_free(table);
	return exit_code;
}
