/*
 * yhckpt saves and restores tasks. Its arguments depend on who starts it:
 *
 *   yhd      dump OWNER DIRECTORY ROLL CGROUP [SCRIPTS]   says on stdout why it fails
 *   yhd      keep|discard OWNER DIRECTORY                 likewise
 *   yhd      serve CGROUP                                 has a task's call as its stdout
 *   a task   resume SPOOL ARCHIVE [SCRIPT]
 *   CRIU     none, as its action script
 */
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "node/checkpoint/checkpoint.h"
#include "node/images.h"

static bool take_key(struct key *key)
{
	char *text = getenv(IMAGE_KEY_VARIABLE);
	size_t size = 0;

	if (!text)
		return false;
	sodium_hex2bin((uint8_t *)key, sizeof(*key), text, strlen(text), NULL, &size, NULL);
	explicit_bzero(text, strlen(text));
	return size == sizeof(*key);
}

static int save(int argc, char **argv, const struct key *key, struct error *error)
{
	struct subject subject = {.directory = argv[3]};

	if (!owner_parse(argv[2], &subject.owner))
		return FAIL(error, EINVAL, "the owner is malformed");
	if (argc < 6)
		return dump_conclude(&subject, strcmp(argv[1], "keep") == 0, error);
	subject.roll = argv[4];
	subject.cgroup = argv[5];
	subject.script = argv[6];
	return dump_tasks(&subject, key, error);
}

/* The leak checker cannot work once we have made a PID namespace, hence _exit. */
int main(int argc, char **argv)
{
	const char *action = getenv("CRTOOLS_SCRIPT_ACTION");
	struct error error;
	struct key key;

	if (argc == 1 && action)
		_exit(criu_serve_action(action) < 0);
	if (argc >= 4 && strcmp(argv[1], "resume") == 0) {
		int result = resume_task(argv[2], argv[3], argv[4], &error);

		if (result < 0)
			log_error("cannot restore %s: %s", argv[3], error.text);
		_exit(result < 0 ? EXIT_FAILURE : result);
	}
	if (argc < 3 || !take_key(&key)) {
		log_error("this program is for yhd to start");
		return EXIT_FAILURE;
	}
	int answer = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	seal_init();
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (argc == 3)
		restore_serve(answer, argv[2], &key);
	else if (save(argc, argv, &key, &error) < 0)
		_exit(dprintf(answer, "%s", error.text) != 0);
	_exit(EXIT_SUCCESS);
}
