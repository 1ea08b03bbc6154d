/*
 * yhhook TIMEOUT RECORD UID PROGRAM [ARGUMENT]... runs one of the site's programs for a daemon, and
 * says on stdout why it failed. The record is locked during the run and then holds the verdict, so
 * a second yhhook with the same record waits for the first and repeats what that found.
 */
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/hook.h"
#include "base/log.h"
#include "base/text/number.h"

/* A record is empty, or has one of these and then, for a failure, the cause. */
#define BEGUN "?"
#define SUCCEEDED "+"
#define FAILED "-"

static void name_group(void)
{
	const char *number = getenv(HOOK_GROUP) ? getenv("SLURM_JOB_GID") : NULL;
	const struct group *group = number ? getgrgid(strtoul(number, NULL, 10)) : NULL;

	if (number)
		setenv(HOOK_GROUP, group ? group->gr_name : number, true);
}

/* The daemon's stderr may be its log, which is not for that user to write. */
static bool change_user(const char *uid)
{
	const struct passwd *entry = getpwuid(strtoul(uid, NULL, 10));
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (!entry || dup2(null, STDERR_FILENO) < 0)
		return false;
	uid_t user = entry->pw_uid;
	gid_t group = entry->pw_gid;

	setenv("HOME", entry->pw_dir, true);
	setenv("USER", entry->pw_name, true);
	setenv("LOGNAME", entry->pw_name, true);
	if (user == geteuid())
		return true;
	return initgroups(getenv("USER"), group) == 0 && setresgid(group, group, group) == 0 &&
	       setresuid(user, user, user) == 0;
}

/* In a group of its own, so that a timeout takes its children too. */
static void become(const char *uid, char **command, const sigset_t *mask)
{
	if (*uid && !change_user(uid))
		_exit(126);
	setpgid(0, 0);
	sigprocmask(SIG_SETMASK, mask, NULL);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	name_group();
	if (chdir("/") == 0)
		execv(*command, command);
	_exit(errno == ENOENT ? 127 : 126);
}

static int judge(const char *program, int status, struct error *error)
{
	if (WIFSIGNALED(status))
		return FAIL(error, ECANCELED, "%s: %s", program, strsignal(WTERMSIG(status)));
	if (status && access(program, X_OK) < 0)
		return FAIL_ERRNO(error, "cannot run %s", program);
	return status ? FAIL(error, ECANCELED, "%s exited with %d", program, WEXITSTATUS(status))
		      : 0;
}

static int run(const char *uid, char **command, uint32_t timeout, struct error *error)
{
	const char *program = *command;
	sigset_t awaited, before;
	int number = 0, status = 0;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGALRM);
	sigaddset(&awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &awaited, &before);
	pid_t pid = fork();

	if (pid < 0)
		return FAIL_ERRNO(error, "cannot run %s", program);
	if (pid == 0)
		become(uid, command, &before);
	setpgid(pid, pid);
	alarm(timeout);
	while (sigwait(&awaited, &number) == 0 && number == SIGCHLD)
		if (waitpid(pid, &status, WNOHANG) == pid)
			return judge(program, status, error);
	/* It is not waited for: it may hang where no signal reaches. */
	kill(-pid, SIGKILL);
	return number == SIGALRM
		       ? FAIL(error, ETIMEDOUT, "%s did not end within %u s", program, timeout)
		       : FAIL(error, EINTR, "%s was interrupted", program);
}

static int repeat_verdict(const char *record, struct error *error)
{
	if (*record == *SUCCEEDED)
		return 0;
	return FAIL(error, ECANCELED, "%s", *record == *FAILED ? record + 1 : "it was interrupted");
}

static int note(int record, const char *mark, const char *cause)
{
	AUTO_FREE char *text = xasprintf("%s%s", mark, cause);

	return file_write_at(record, 0, (struct bytes){(const uint8_t *)text, strlen(text)});
}

/* A full spool must not keep an epilog from clearing up, so it then runs unrecorded. */
static int run_once(const char *path, const char *uid, char **command, uint32_t timeout,
		    struct error *error)
{
	AUTO_CLOSE int record = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	AUTO_BUFFER struct buffer earlier = {0};

	if (record >= 0 && flock(record, LOCK_EX) == 0)
		file_read_all(record, 2 * sizeof(*error), &earlier);
	if (buffer_size(&earlier) || !**command)
		return repeat_verdict(buffer_text(&earlier), error);
	note(record, BEGUN, "");
	int result = run(uid, command, timeout, error);

	note(record, result < 0 ? FAILED : SUCCEEDED, result < 0 ? error->text : "");
	return result;
}

int main(int argc, char **argv)
{
	struct error error;
	uint64_t timeout;

	if (argc < 5 || number_parse(argv[1], 0, UINT32_MAX, &timeout, NULL) < 0) {
		log_error("this program is for yhd and yhctld to start");
		return EXIT_FAILURE;
	}
	setsid();
	if ((*argv[2] ? run_once(argv[2], argv[3], argv + 4, timeout, &error)
		      : run(argv[3], argv + 4, timeout, &error)) == 0)
		return EXIT_SUCCESS;
	fputs(error.text, stdout);
	return EXIT_FAILURE;
}
