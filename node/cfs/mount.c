/* Mounts and unmounts the global file system. Doing either twice is harmless. */
#include <mntent.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "node/cfs/task.h"
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

enum { MOST_LINKS = 8 };

/* As realpath, but it reads links without a look at the mount, which hangs if servers are down. */
static char *resolve(const char *path, int links_left)
{
	AUTO_FREE char *first = xstrdup(path), *second = xstrdup(path);
	AUTO_FREE char *parent = realpath(dirname(first), NULL);
	AUTO_FREE char *whole = xasprintf("%s/%s",
					  parent && parent[1] ? parent
					  : parent	      ? ""
							      : first,
					  basename(second));
	char target[PATH_MAX] = "";

	if (!parent || !links_left || readlink(whole, target, sizeof(target) - 1) < 0)
		return TAKE(whole);
	AUTO_FREE char *next = xasprintf("%s/%s", *target == '/' ? "" : parent, target);

	return resolve(next, links_left - 1);
}

static bool is_mounted(const char *path)
{
	AUTO_FREE char *place = resolve(path, MOST_LINKS);
	FILE *table = setmntent("/proc/self/mounts", "r");
	bool is_found = false;

	for (const struct mntent *entry; table && !is_found && (entry = getmntent(table));)
		is_found = strcmp(entry->mnt_dir, place) == 0;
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
