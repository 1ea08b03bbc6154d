/*
 * A SPANK plugin that adds --renice=N, which lowers the priority of a job's tasks.
 *
 *	cc -shared -fPIC $(pkg-config --cflags yhrm) -o renice.so renice.c
 *	echo "required $PWD/renice.so most=15" >>/etc/slurm/plugstack.conf
 */
#include <slurm/spank.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

SPANK_PLUGIN(renice, 1)

static long most = 19, niceness;

static int take_niceness(int val, const char *value, int remote)
{
	char *end;

	(void)val;
	(void)remote;
	niceness = strtol(value, &end, 10);
	if (*value && !*end && niceness >= 0 && niceness <= most)
		return 0;
	slurm_error("renice: give a number from 0 to %ld", most);
	return -1;
}

static struct spank_option option = {"renice", "N", "run the tasks at this niceness",
				     1,	       0,   take_niceness};

int slurm_spank_init(spank_t spank, int argc, char *argv[])
{
	for (int i = 0; i < argc; i++)
		if (strncmp(argv[i], "most=", strlen("most=")) == 0)
			most = strtol(argv[i] + strlen("most="), NULL, 10);
	return spank_option_register(spank, &option);
}

int slurm_spank_task_init(spank_t spank, int argc, char *argv[])
{
	char *value;

	(void)argc;
	(void)argv;
	if (spank_option_getopt(spank, &option, &value) != ESPANK_SUCCESS)
		return 0;
	if (setpriority(PRIO_PROCESS, 0, (int)niceness) < 0) {
		slurm_error("renice: %m");
		return -1;
	}
	return spank_setenv(spank, "RENICED_TO", value, 1);
}
