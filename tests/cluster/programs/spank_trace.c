/* A SPANK plugin that notes each hook in the file of its first argument, and fails in its second.
 */
#include <fcntl.h>
#include <slurm/spank.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

SPANK_PLUGIN(trace, 1)

struct spank_option spank_options[] = {{"mark", "TEXT", "a mark", 2, 0, NULL},
				       SPANK_OPTIONS_TABLE_END};

static int note(spank_t spank, const char *hook, int argc, char **argv)
{
	const char *place = spank_remote(spank)		     ? "node"
			    : spank_context() == S_CTX_LOCAL ? "run"
							     : "allocator";
	int file = open(argv[0], O_WRONLY | O_APPEND), status = -1;
	uint32_t job = 0, rank = 9;
	char name[64];

	spank_get_item(spank, S_JOB_ID, &job);
	spank_get_item(spank, S_TASK_GLOBAL_ID, &rank);
	spank_get_item(spank, S_TASK_EXIT_STATUS, &status);
	dprintf(file, "%s %s uid=%u job=%u rank=%u status=%d\n", place, hook, geteuid(), job, rank,
		status);
	close(file);
	snprintf(name, sizeof(name), "SET_IN_%s", hook);
	spank_setenv(spank, name, "1", 1);
	spank_unsetenv(spank, "UNWANTED");
	spank_job_control_setenv(spank, "COLOUR", "red", 1);
	snprintf(name, sizeof(name), "%s:%s", place, hook);
	if (argc < 2 || strcmp(argv[1], name) != 0)
		return 0;
	slurm_error("not today");
	return -1;
}

#define HOOK(name)                                                   \
	int slurm_spank_##name(spank_t spank, int argc, char **argv) \
	{                                                            \
		return note(spank, #name, argc, argv);               \
	}

HOOK(init)
HOOK(init_post_opt)
HOOK(local_user_init)
HOOK(user_init)
HOOK(task_init)
HOOK(task_post_fork)
HOOK(task_exit)
HOOK(exit)
#ifdef PRIVILEGED
HOOK(task_init_privileged)
#endif
