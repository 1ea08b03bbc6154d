/* Running another program. */
#include "base/program.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

#define OUTPUT_LIMIT MIB

int program_start(const struct program *program, int output, pid_t *pid, struct error *error)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	if (program->directory)
		posix_spawn_file_actions_addchdir_np(&actions, program->directory);
	if (output >= 0)
		posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	int code = posix_spawnp(pid, program->path ?: program->arguments[0], &actions, &attributes,
				program->arguments, program->environment);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return code ? FAIL(error, code, "cannot run %s: %s", program->arguments[0], strerror(code))
		    : 0;
}

int program_run(const struct program *program, struct buffer *output, struct error *error)
{
	const char *name = program->arguments[0];
	/* A file, since whatever the program left running would hold a pipe open. */
	AUTO_CLOSE int kept = output ? memfd_create("output", MFD_CLOEXEC) : -1;
	int status = 0;
	pid_t pid;

	if (output && kept < 0)
		return FAIL_ERRNO(error, "cannot keep the output of %s", name);
	int result = program_start(program, kept, &pid, error);

	if (result < 0)
		return result;
	waitpid(pid, &status, 0);
	if (WIFSIGNALED(status))
		return FAIL(error, ECANCELED, "%s: %s", name, strsignal(WTERMSIG(status)));
	if (status)
		return FAIL(error, ECANCELED, "%s exited with %d", name, WEXITSTATUS(status));
	if (output &&
	    (lseek(kept, 0, SEEK_SET) < 0 || file_read_all(kept, OUTPUT_LIMIT, output) < 0))
		return FAIL(error, EFBIG, "%s wrote more than %zu KiB", name, OUTPUT_LIMIT / KIB);
	return 0;
}
