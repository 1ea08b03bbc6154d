/* Mounts and unmounts the global file system. Doing either twice is harmless. */
#include <mntent.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "node/cfs/task.h"

/* By the kernel's table, since a look at a mount whose servers are down would hang. */
static bool is_mounted(const char *path)
{
	FILE *table = setmntent("/proc/self/mounts", "r");
	size_t length = strlen(path);
	bool is_found = false;

	while (length > 1 && path[length - 1] == '/')
		length--;
	for (const struct mntent *entry; table && !is_found && (entry = getmntent(table));)
		is_found = strlen(entry->mnt_dir) == length &&
			   strncmp(entry->mnt_dir, path, length) == 0;
	if (table)
		endmntent(table);
	return is_found;
}

static int check_mount_point(const struct task *task, struct error *error)
{
	return *task->mount_point == '/'
		       ? 0
		       : FAIL(error, EINVAL, "set CfsMountPoint in slurm.conf to an absolute path");
}

/* Without a device, /etc/fstab says what goes there. */
int task_mount(const struct task *task, struct buffer *answer, struct error *error)
{
	char *const by_table[] = {"mount", "--target", task->mount_point, NULL};
	char *const spelt_out[] = {"mount",
				   "-t",
				   task->type,
				   "-o",
				   *task->options ? task->options : "defaults",
				   "--source",
				   task->device,
				   "--target",
				   task->mount_point,
				   NULL};
	int result = check_mount_point(task, error);

	if (result < 0)
		return result;
	if (is_mounted(task->mount_point)) {
		buffer_append_text(answer, "already mounted");
		return 0;
	}
	buffer_append_text(answer, "mounted");
	return file_make_directories(task->mount_point, 0755, error)
		       ?: tool_run(*task->device ? spelt_out : by_table, NULL, error);
}

int task_unmount(const struct task *task, struct buffer *answer, struct error *error)
{
	int result = check_mount_point(task, error);
	bool is_due = result == 0 && is_mounted(task->mount_point);

	buffer_append_text(answer, is_due ? "unmounted" : "not mounted");
	return is_due ? tool_run((char *const[]){"umount", task->mount_point, NULL}, NULL, error)
		      : result;
}
