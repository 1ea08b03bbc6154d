/* Looks for a verbs device where the kernel lists them. */
#include "fanout/verbs/device.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#define DEVICES "/sys/class/infiniband_verbs"
#define DEVICE_PREFIX "uverbs"
#define CONNECTION_MANAGER "/dev/infiniband/rdma_cm"

static bool is_any_listed(void)
{
	DIR *folder = opendir(DEVICES);
	bool found = false;

	if (!folder)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(folder));)
		found = !strncmp(entry->d_name, DEVICE_PREFIX, strlen(DEVICE_PREFIX));
	closedir(folder);
	return found;
}

int verbs_find_device(struct error *error)
{
	if (!is_any_listed())
		return FAIL(error, ENODEV, "there is no verbs device");
	if (access(CONNECTION_MANAGER, R_OK | W_OK) < 0)
		return FAIL_ERRNO(error, "cannot use %s, of the kernel module rdma_ucm",
				  CONNECTION_MANAGER);
	return 0;
}
