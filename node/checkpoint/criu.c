/* Running CRIU, being called back by it, and finding out why it has failed. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "node/checkpoint/checkpoint.h"
#include "node/images.h"

#define WORKPLACES "images"
#define LOG_FILE "log"
#define REFUSAL_FILE "refusal"

char *workplace_make(struct error *error)
{
	AUTO_FREE char *path = file_absolute(WORKPLACES "/XXXXXX");

	if (file_make_directories(WORKPLACES, 0700, error) < 0)
		return NULL;
	if (mkdtemp(path))
		return TAKE(path);
	error_set(error, "cannot write in SlurmdSpoolDir: %s", strerror(errno));
	return NULL;
}

void workplace_remove(char **path)
{
	if (*path)
		file_remove_tree(AT_FDCWD, *path);
	free(TAKE(*path));
}

/* The text of the next error in a log, or NULL. */
static const char *find_error(const char *log)
{
	const char *line = strstr(log, "Error (");

	line = line ? strstr(line, "): ") : NULL;
	return line ? line + strlen("): ") : NULL;
}

/* The first error is the cause of the others, unless it is of a program that CRIU only tried. */
static int explain(int result, const char *workplace, struct error *error)
{
	AUTO_CLOSE int directory = open(workplace, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_BUFFER struct buffer text = {0};

	if (file_read(directory, REFUSAL_FILE, MIB, &text) >= 0) {
		error_set(error, "%s", buffer_text(&text));
		return result;
	}
	file_read(directory, LOG_FILE, 16 * MIB, &text);
	const char *cause = find_error(buffer_text(&text));

	while (cause && !strncmp(cause, "exited,", strlen("exited,")) && find_error(cause))
		cause = find_error(cause);
	if (!cause)
		return result;
	const char *gone = strerror(ESRCH);
	size_t length = strcspn(cause, "\n");

	return FAIL(error, memmem(cause, length, gone, strlen(gone)) ? EAGAIN : -result,
		    "CRIU says: %.*s", (int)length, cause);
}

int criu_run(const char *verb, const char *workplace, const struct owner *owner, pid_t root,
	     const struct strings *more, struct error *error)
{
	AUTO_STRINGS struct strings arguments = {0}, environment = {0};
	AUTO_FREE char *self = file_beside_program(IMAGE_PROGRAM);
	AUTO_FREE char *who = owner_format(owner);
	const char *const common[] = {
		"criu",	      verb,	"--no-default-config",	   "--images-dir",    workplace,
		"--log-file", LOG_FILE, "--manage-cgroups=ignore", "--action-script", self};

	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		strings_add(&arguments, xstrdup(common[i]));
	for (size_t i = 0; i < more->count; i++)
		strings_add(&arguments, xstrdup(more->items[i]));
	strings_add(&environment, xasprintf("PATH=%s", getenv("PATH")));
	strings_add(&environment, xasprintf("YH_OWNER=%s", who));
	strings_add(&environment, xasprintf("YH_ROOT=%d", root));
	strings_add(&environment, xasprintf("YH_WORKPLACE=%s", workplace));
	/* The leak checker would have to trace us, as CRIU may be doing. */
	strings_add(&environment, xstrdup("ASAN_OPTIONS=detect_leaks=0"));
	int result = program_run(&(struct program){arguments.items, environment.items, NULL, NULL},
				 NULL, error);

	return result < 0 ? explain(result, workplace, error) : result;
}

int criu_serve_action(const char *action)
{
	AUTO_FREE char *log = xasprintf("%s/" LOG_FILE, getenv("YH_WORKPLACE"));
	struct owner owner;
	struct error error;
	int result = 0;

	if (!owner_parse(getenv("YH_OWNER") ?: "", &owner))
		return -EINVAL;
	if (strcmp(action, "post-dump") == 0)
		result = vet_dumped(&owner, (pid_t)strtol(getenv("YH_ROOT") ?: "", NULL, 10),
				    &error);
	else if (strcmp(action, "post-restore") == 0)
		result = vet_restored(&owner, log, &error);
	if (result < 0) {
		AUTO_FREE char *path = xasprintf("%s/" REFUSAL_FILE, getenv("YH_WORKPLACE"));

		file_write_whole(path, (struct bytes){(uint8_t *)error.text, strlen(error.text)},
				 NULL);
	}
	return result;
}
