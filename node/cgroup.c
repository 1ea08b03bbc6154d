/* Making, delegating, freezing, killing and removing a step's cgroups. */
#include "node/cgroup.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "node/spawn.h"

#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
/* A process that hangs in the kernel never freezes, but it does not get to fork either. */
#define FREEZE_PATIENCE (200 * MILLISECOND)

enum { LINKS_WITH_ONE_LEAF = 3 };

static const char *const leaves[] = {"tasks", "supervisor"};

static const char *find_mount(void)
{
	static const char *const places[] = {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"};
	struct statfs status;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (statfs(places[i], &status) == 0 && status.f_type == CGROUP2_SUPER_MAGIC)
			return places[i];
	}
	return NULL;
}

char *cgroup_find_home(const char *chosen)
{
	AUTO_BUFFER struct buffer lines = {0};
	const char *mount = find_mount();

	if (mount && chosen)
		return xasprintf("%s%s", mount, chosen);
	buffer_append_text(&lines, "\n");
	file_read(AT_FDCWD, "/proc/self/cgroup", MIB, &lines);
	const char *path = strstr(buffer_text(&lines), "\n0::/");

	if (!mount || !path)
		return NULL;
	path += strlen("\n0::/");
	return xasprintf("%s%s%.*s", mount, *path == '\n' ? "" : "/", (int)strcspn(path, "\n"),
			 path);
}

static bool may_write(const char *group, const char *file)
{
	AUTO_FREE char *path = xasprintf("%s/%s", group, file);

	return access(path, W_OK) == 0;
}

char *cgroup_name_node(const char *own, const char *node, const char *spool)
{
	struct stat status;

	if (stat(spool, &status) < 0)
		return NULL;
	return xasprintf("%s/yhrm-%s-%jx.%jx", own, node, (uintmax_t)status.st_dev,
			 (uintmax_t)status.st_ino);
}

static int make_node_group(const char *home, const char *node, const char *spool, char **path,
			   struct error *error)
{
	AUTO_FREE char *own = cgroup_find_home(home);

	if (!own)
		return FAIL(error, ENOENT, "no cgroup v2 tree is mounted");
	if (!spawn_can_enter_cgroups())
		return FAIL(error, ENOSYS, "the clone3 system call is not available");
	AUTO_FREE char *group = cgroup_name_node(own, node, spool);

	if (!group || !may_write(own, "cgroup.procs"))
		return FAIL_ERRNO(error, "cannot manage %s", own);
	if (mkdir(group, 0755) < 0 && errno != EEXIST)
		return FAIL_ERRNO(error, "cannot make %s", group);
	if (!may_write(group, "cgroup.kill")) {
		rmdir(group);
		return FAIL(error, ENOSYS, "cgroup.kill needs Linux 5.14");
	}
	*path = TAKE(group);
	return 0;
}

/* A group that is still there has steps in it, even if yhd was restarted from somewhere else. */
int cgroup_prepare_node(const char *home, const char *node, const char *spool, char **path,
			struct error *error)
{
	AUTO_FREE char *link = xasprintf("%s/cgroup", spool);
	AUTO_FREE char *former = realpath(link, NULL);

	if (former && may_write(former, "cgroup.kill")) {
		*path = TAKE(former);
		return 0;
	}
	unlink(link);
	int result = make_node_group(home, node, spool, path, error);

	if (result == 0 && symlink(*path, link) < 0)
		log_warning("cannot note the node's cgroup in SlurmdSpoolDir: %m");
	return result;
}

int cgroup_create_job(const char *path, const char *controllers, struct error *error)
{
	AUTO_FREE char *file = xasprintf("%s/cgroup.subtree_control", path);

	if ((mkdir(path, 0755) < 0 && errno != EEXIST) ||
	    (controllers && file_put(AT_FDCWD, file, controllers) < 0))
		return FAIL_ERRNO(error, "cannot make the cgroup %s", path);
	return 0;
}

int cgroup_create_step(const char *path, struct error *error)
{
	AUTO_CLOSE int step = mkdir(path, 0755) < 0 ? -1 : open(path, DIRECTORY_FLAGS);

	if (step < 0)
		return FAIL_ERRNO(error, "cannot make the cgroup %s", path);
	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++) {
		if (mkdirat(step, leaves[i], 0755) < 0)
			return FAIL_ERRNO(error, "cannot make the cgroup %s/%s", path, leaves[i]);
	}
	int leaf = openat(step, "supervisor", DIRECTORY_FLAGS);

	return leaf < 0 ? FAIL_ERRNO(error, "cannot open the cgroup %s/supervisor", path) : leaf;
}

/* The list of processes is taken back first, so that nobody can enter after the check. */
bool cgroup_vacate_step(const char *path)
{
	AUTO_CLOSE int step = open(path, DIRECTORY_FLAGS);
	AUTO_BUFFER struct buffer events = {0};
	struct stat status;

	return step >= 0 && fchownat(step, "cgroup.procs", geteuid(), getegid(), 0) == 0 &&
	       fchmodat(step, "cgroup.procs", 0644, 0) == 0 &&
	       unlinkat(step, "tasks", AT_REMOVEDIR) == 0 && fstat(step, &status) == 0 &&
	       status.st_nlink == LINKS_WITH_ONE_LEAF &&
	       file_read(step, "cgroup.events", KIB, &events) >= 0 &&
	       strstr(buffer_text(&events), "populated 0");
}

int cgroup_renew_step(const char *path, struct error *error)
{
	AUTO_CLOSE int step = open(path, DIRECTORY_FLAGS);
	int leaf = step < 0 || mkdirat(step, "tasks", 0755) < 0
			   ? -1
			   : openat(step, "supervisor", DIRECTORY_FLAGS);

	return leaf < 0 ? FAIL_ERRNO(error, "cannot make the cgroup %s/tasks", path) : leaf;
}

void cgroup_kill_step(const char *path)
{
	AUTO_FREE char *file = xasprintf("%s/cgroup.kill", path);

	file_put(AT_FDCWD, file, "1");
}

static int remove_at(int parent, const char *name)
{
	if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
		return 0;
	int fd = openat(parent, name, DIRECTORY_FLAGS);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory) {
		close_fd(&fd);
		return -EBUSY;
	}
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			remove_at(fd, entry->d_name);
	}
	closedir(directory);
	return unlinkat(parent, name, AT_REMOVEDIR) < 0 ? -errno : 0;
}

int cgroup_remove(const char *path)
{
	/* Trying the usual leaves first spares reading the directory. */
	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++) {
		AUTO_FREE char *leaf = xasprintf("%s/%s", path, leaves[i]);

		rmdir(leaf);
	}
	return remove_at(AT_FDCWD, path);
}

/* Naming a process, even our own, would stall for milliseconds. */
int cgroup_join_v1(const char *path, struct error *error)
{
	AUTO_FREE char *file = xasprintf("%s/tasks", path);
	int result = file_put(AT_FDCWD, file, "0");

	return result < 0 ? FAIL(error, -result, "cannot enter %s: %s", path, strerror(-result))
			  : 0;
}

int task_cgroup_open(struct task_cgroup *cgroup, const char *path, struct error *error)
{
	*cgroup = TASK_CGROUP_NONE;
	if (!path)
		return 0;
	cgroup->step = open(path, DIRECTORY_FLAGS);
	if (cgroup->step >= 0)
		cgroup->tasks = openat(cgroup->step, "tasks", DIRECTORY_FLAGS);
	if (cgroup->tasks >= 0)
		cgroup->kill = openat(cgroup->tasks, "cgroup.kill", O_WRONLY | O_CLOEXEC);
	if (cgroup->kill >= 0)
		cgroup->freeze = openat(cgroup->tasks, "cgroup.freeze", O_WRONLY | O_CLOEXEC);
	return cgroup->freeze < 0 ? FAIL_ERRNO(error, "cannot open the cgroup %s", path) : 0;
}

void task_cgroup_close(struct task_cgroup *cgroup)
{
	close_fd(&cgroup->step);
	close_fd(&cgroup->tasks);
	close_fd(&cgroup->kill);
	close_fd(&cgroup->freeze);
}

/* The kernel asks for the right to write the target's list and the common ancestor's. */
int task_cgroup_delegate(const struct task_cgroup *cgroup, uid_t uid, struct error *error)
{
	if (cgroup->step >= 0 && (fchownat(cgroup->step, "cgroup.procs", uid, -1, 0) < 0 ||
				  fchownat(cgroup->tasks, "cgroup.procs", uid, -1, 0) < 0))
		return FAIL_ERRNO(error, "cannot delegate the step's cgroup");
	return 0;
}

static bool put_switch(int file, uint8_t digit)
{
	return file >= 0 && file_write_all(file, (struct bytes){&digit, 1}) == 0;
}

void task_cgroup_kill(const struct task_cgroup *cgroup)
{
	put_switch(cgroup->kill, '1');
}

static bool is_freezing(const struct task_cgroup *cgroup)
{
	AUTO_BUFFER struct buffer events = {0};

	file_read(cgroup->tasks, "cgroup.events", KIB, &events);
	return strstr(buffer_text(&events), "frozen 0");
}

void task_cgroup_freeze(const struct task_cgroup *cgroup)
{
	int64_t deadline = clock_monotonic() + FREEZE_PATIENCE;

	if (!put_switch(cgroup->freeze, '1'))
		return;
	/* The kernel's notice of this may come 10 ms late, so we look instead. */
	while (is_freezing(cgroup) && clock_monotonic() < deadline)
		usleep(MILLISECOND / 2);
}

void task_cgroup_thaw(const struct task_cgroup *cgroup)
{
	put_switch(cgroup->freeze, '0');
}

void task_cgroup_list(const struct task_cgroup *cgroup, struct rangeset *processes)
{
	AUTO_BUFFER struct buffer list = {0};

	if (cgroup->tasks >= 0)
		file_read(cgroup->tasks, "cgroup.procs", SIZE_MAX, &list);
	char *rest = (char *)buffer_text(&list);

	for (uint32_t process; (process = strtoul(rest, &rest, 10));)
		rangeset_add(processes, process);
}
