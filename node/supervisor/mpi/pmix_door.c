/* All that a step pays for PMIx if its tasks never use it. */
#include "node/supervisor/mpi/pmix_door.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/socket.h"
#include "node/pmix_note.h"
#include "wire/launch.h"

enum { OPEN_DIRECTORIES = 16 };

void pmix_door_open(struct pmix_door *door)
{
	AUTO_FREE char *path = file_beside_program("yhpmixd");
	union address address = {0};

	door->program = open(path, O_PATH | O_CLOEXEC);
	if (door->program < 0)
		door->program = -errno;
	door->listener = socket_listen("127.0.0.1", 0, NULL);
	if (door->listener >= 0)
		getsockname(door->listener, &address.any, &(socklen_t){sizeof(address)});
	door->port = ntohs(address.v4.sin_port);
}

void pmix_door_close(struct pmix_door *door)
{
	close_fd(&door->listener);
	close_fd(&door->program);
}

char *pmix_door_name(const struct step *step)
{
	return xasprintf("yhrm.%u.%u", step->credential->id->job, step->credential->id->step);
}

char *pmix_door_make_directory(void)
{
	char in_memory[] = "/dev/shm" LAUNCH_DIRECTORY_STEM "XXXXXX";
	char on_disk[] = "/tmp" LAUNCH_DIRECTORY_STEM "XXXXXX";

	return xstrdup(mkdtemp(in_memory) ?: mkdtemp(on_disk));
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
			struct FTW *place UNUSED)
{
	remove(path);
	return 0;
}

void pmix_door_remove_directory(const char *path)
{
	if (rmdir(path) < 0)
		nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool user_has_set(const Yh__Launch *launch, const char *prefix)
{
	for (size_t i = 0; i < launch->n_environment; i++) {
		if (!strncmp(launch->environment[i], prefix, strlen(prefix)))
			return true;
	}
	return false;
}

void pmix_door_describe(const struct pmix_door *door, const struct step *step,
			const char *directory, struct strings *variables)
{
	static const char *const versions[] = {"2", "21", "3", "4", "41"};
	AUTO_FREE char *name = pmix_door_name(step);

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
		strings_add(variables,
			    xasprintf("PMIX_SERVER_URI%s=%s.%u;tcp4://127.0.0.1:%u", versions[i],
				      NOTE_SERVER_NAME, step->node, door->port));
	strings_add(variables, xasprintf("PMIX_NAMESPACE=%s", name));
	strings_add(variables, xasprintf("PMIX_HOSTNAME=%s", step->setup->node));
	strings_add(variables, xstrdup("PMIX_SECURITY_MODE=native"));
	strings_add(variables, xstrdup("PMIX_GDS_MODULE=hash"));
	strings_add(variables, xstrdup("PMIX_BFROP_BUFFER_TYPE=PMIX_BFROP_BUFFER_NON_DESC"));
	/* Otherwise Open MPI names these files by host, and killed ranks leave them behind. */
	if (!user_has_set(step->launch, LAUNCH_SEGMENTS_VARIABLE "="))
		strings_add(variables, xasprintf(LAUNCH_SEGMENTS_VARIABLE "=%s", directory));
}
