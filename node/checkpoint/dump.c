/* Saves a step's tasks, one after another. Each image has another name until all are good. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "node/checkpoint/checkpoint.h"
#include "node/images.h"
#include "node/usage/roll.h"

#define DRAFT ".new"

static void read_proc(pid_t pid, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", pid, name);

	buffer_clear(text);
	file_read(AT_FDCWD, path, 16 * MIB, text);
}

/* A task that was restored runs below a guardian, and what the roll knows only stands in for it. */
static pid_t find_guardian(const char *cgroup, pid_t task)
{
	AUTO_FREE char *pattern = xasprintf("%s/*/cgroup.procs", cgroup);
	AUTO_FREE char *name = xasprintf("Name:\t" GUARDIAN_NAME "\n", task);
	AUTO_BUFFER struct buffer pids = {0}, status = {0};
	glob_t lists = {0};

	glob(pattern, 0, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc; i++)
		file_read(AT_FDCWD, lists.gl_pathv[i], SIZE_MAX, &pids);
	globfree(&lists);
	char *rest = (char *)buffer_text(&pids);

	for (pid_t pid; (pid = (pid_t)strtol(rest, &rest, 10)) > 0;) {
		read_proc(pid, "status", &status);
		if (strstr(buffer_text(&status), name) &&
		    strstr(buffer_text(&status), "\nUid:\t0\t"))
			return pid;
	}
	return 0;
}

static bool join(pid_t guardian, const char *kind)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/ns/%s", guardian, kind);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && setns(fd, 0) == 0;
}

struct outlets {
	struct strings options; /* for CRIU */
	struct buffer lines;
};

static long number_after(const struct buffer *text, const char *label, size_t size)
{
	const char *found = memmem(buffer_data(text), buffer_size(text), label, size);

	return found ? strtol(found + size, NULL, 10) : -1;
}

static void note_outlet(struct outlets *outlets, const struct subject *subject, pid_t pid,
			const char *link, long pmi)
{
	long fd = strtol(strrchr(link, '/') + 1, NULL, 10);
	AUTO_FREE char *info = xasprintf("fdinfo/%ld", fd);
	AUTO_BUFFER struct buffer text = {0};
	char name[PATH_MAX] = "";
	struct stat file;

	if (readlink(link, name, sizeof(name) - 1) < 0 || stat(link, &file) < 0)
		return;
	if (fd <= STDERR_FILENO && strncmp(name, "pipe:", 5) == 0) {
		buffer_printf(&outlets->lines, "%ld %s\n", fd, name);
	} else if (fd == pmi && S_ISSOCK(file.st_mode)) {
		strings_add(&outlets->options, xasprintf("--external=unix[%lu]", file.st_ino));
		buffer_printf(&outlets->lines, "%d %s\n", OUTLET_PMI, name);
	} else if (subject->script &&
		   strncmp(name, subject->script, strlen(subject->script)) == 0) {
		read_proc(pid, info, &text);
		buffer_text(&text);
		snprintf(name, sizeof(name), "file[%lx:%lx]", number_after(&text, "mnt_id:", 7),
			 file.st_ino);
		strings_add(&outlets->options, xasprintf("--external=%s", name));
		buffer_printf(&outlets->lines, "%d %s\n", OUTLET_SCRIPT, name);
	}
}

static void find_outlets(struct outlets *outlets, const struct subject *subject, pid_t pid)
{
	AUTO_FREE char *pattern = xasprintf("/proc/%d/fd/*", pid);
	AUTO_BUFFER struct buffer environment = {0};
	glob_t links = {0};

	read_proc(pid, "environ", &environment);
	buffer_text(&environment);
	long pmi = number_after(&environment, "\0PMI_FD=", 8);

	glob(pattern, 0, NULL, &links);
	for (size_t i = 0; i < links.gl_pathc; i++)
		note_outlet(outlets, subject, pid, links.gl_pathv[i], pmi);
	globfree(&links);
}

static int run_criu(const struct subject *subject, pid_t pid, const char *workplace,
		    struct error *error)
{
	AUTO_FREE char *list = xasprintf("%s/" OUTLETS_FILE, workplace);
	struct outlets outlets = {0};

	find_outlets(&outlets, subject, pid);
	strings_add(&outlets.options, xasprintf("--tree=%d", pid));
	strings_add(&outlets.options, xstrdup("--leave-running"));
	int result = vet_dumped(&subject->owner, pid, error)
			     ?: criu_run("dump", workplace, &subject->owner, pid, &outlets.options,
					 error)
			     ?: vet_image(workplace, error)
			     ?: file_write_whole(list, buffer_bytes(&outlets.lines), error);

	strings_release(&outlets.options);
	buffer_release(&outlets.lines);
	return result;
}

/* Its exit code is an errno. */
static int await_child(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
		return -ECANCELED;
	return -WEXITSTATUS(status);
}

/* It takes a child to join the namespaces, and its child to be in them. */
static int run_criu_beside(const struct subject *subject, pid_t guardian, const char *workplace,
			   struct error *error)
{
	struct error *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	AUTO_BUFFER struct buffer children = {0};

	if (shared == MAP_FAILED)
		return FAIL_ERRNO(error, "cannot reach its restored processes");
	error_set(shared, "cannot reach its restored processes");
	pid_t child = fork();

	if (child == 0) {
		if (!join(guardian, "pid") || !join(guardian, "mnt") || (child = fork()) < 0)
			_exit(ECANCELED);
		if (child)
			_exit(-await_child(child));
		read_proc(1, "task/1/children", &children); /* of which the task is the eldest */
		_exit(-run_criu(subject, (pid_t)strtol(buffer_text(&children), NULL, 10), workplace,
				shared));
	}
	int result = await_child(child);

	*error = *shared;
	munmap(shared, sizeof(*shared));
	return result;
}

static int open_draft(const struct subject *subject, uint32_t rank, struct error *error)
{
	AUTO_FREE char *path =
		subject->script ? xasprintf("%s/" SCRIPT_IMAGE DRAFT, subject->directory)
				: xasprintf("%s/" TASK_IMAGE DRAFT, subject->directory, rank);

	owner_enter(&subject->owner);
	int result = file_make_directories(subject->directory, 0755, error);

	unlink(path);
	if (result == 0 && (result = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400)) < 0)
		result = FAIL_ERRNO(error, "cannot make %s", path);
	owner_leave();
	return result;
}

static int dump_task(const struct subject *subject, const struct roll_line *task,
		     const struct key *key, struct error *error)
{
	if (task->has_exited || task->pid <= 0)
		return FAIL(error, ESRCH, "it is not running");
	AUTO_CLOSE int archive = open_draft(subject, task->rank, error);
	AUTO_WORKPLACE char *workplace = archive < 0 ? NULL : workplace_make(error);
	pid_t guardian = find_guardian(subject->cgroup, task->pid);

	if (!workplace)
		return -EIO;
	return (guardian ? run_criu_beside(subject, guardian, workplace, error)
			 : run_criu(subject, task->pid, workplace, error))
		       ?: archive_write(archive, workplace, key, subject->owner.uid, error);
}

/* CRIU gives up if a process exits just as it is being seized, as a script's children often do. */
static int dump_persistently(const struct subject *subject, const struct roll_line *task,
			     const struct key *key, struct error *error)
{
	int result, tries = 3;

	do
		result = dump_task(subject, task, key, error);
	while (result == -EAGAIN && --tries);
	return result;
}

int dump_tasks(const struct subject *subject, const struct key *key, struct error *error)
{
	AUTO_ROLL struct roll roll = roll_read(subject->roll);
	unsigned dumped = 0;

	for (const struct roll_line *task = roll.lines; task < roll.lines + roll.count; task++) {
		if (!task->pid && !task->has_exited) /* a line that an earlier step has left */
			continue;
		int result = dump_persistently(subject, task, key, error);

		if (result < 0 && !subject->script)
			error_prefix(error, "task %u", task->rank);
		if (result < 0)
			return result;
		dumped++;
	}
	return dumped ? 0 : FAIL(error, ESRCH, "it has not started");
}

/* Other nodes may share the directory, and be doing the same. */
int dump_conclude(const struct subject *subject, bool keeps, struct error *error)
{
	int result = 0;

	owner_enter(&subject->owner);
	DIR *listing = opendir(subject->directory);

	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		const char *draft = entry->d_name, *end = strstr(draft, ".ckpt" DRAFT);
		AUTO_FREE char *name = end ? xstrndup(draft, strlen(draft) - strlen(DRAFT)) : NULL;

		if (name && !keeps)
			unlinkat(dirfd(listing), draft, 0);
		else if (name && renameat(dirfd(listing), draft, dirfd(listing), name) < 0 &&
			 errno != ENOENT)
			result = FAIL_ERRNO(error, "cannot make %s/%s", subject->directory, name);
	}
	if (keeps && (!listing || fsync(dirfd(listing)) < 0))
		result = FAIL_ERRNO(error, "cannot write %s to disk", subject->directory);
	if (listing)
		closedir(listing);
	if (!keeps)
		rmdir(subject->directory);
	owner_leave();
	return result;
}
