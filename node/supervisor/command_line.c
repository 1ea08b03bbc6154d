/* Works out a task's arguments, and the paths at which its program may be. */
#include "node/supervisor/command_line.h"

#include <string.h>

#include "base/file.h"
#include "node/images.h"

/* A rank's place among those of a multi-program line, or -1. */
static int64_t offset_in(const Yh__Launch__Program *program, uint32_t rank)
{
	int64_t before = 0;

	for (size_t word = 0; word + 1 < program->n_ranks; word += 2) {
		if (rank >= program->ranks[word] && rank < program->ranks[word + 1])
			return before + rank - program->ranks[word];
		before += program->ranks[word + 1] - program->ranks[word];
	}
	return -1;
}

/* %t is the rank, and %o its place in its line. */
static char *substitute(const char *word, uint32_t rank, uint32_t offset)
{
	struct buffer text = {0};

	for (; *word; word++) {
		if (word[0] == '%' && (word[1] == 't' || word[1] == 'o'))
			buffer_printf(&text, "%u", *++word == 't' ? rank : offset);
		else
			buffer_append(&text, word, 1);
	}
	return buffer_take_text(&text);
}

static void add_program(struct strings *arguments, const struct step *step, uint32_t rank)
{
	const Yh__Launch *launch = step->launch;

	for (size_t i = 0; i < launch->n_arguments; i++)
		strings_add(arguments,
			    xstrdup(!i && step->program ? step->program : launch->arguments[i]));
	for (size_t line = 0; line < launch->n_programs; line++) {
		const Yh__Launch__Program *program = launch->programs[line];
		int64_t offset = offset_in(program, rank);

		for (size_t i = 0; offset >= 0 && i < program->n_arguments; i++)
			strings_add(arguments, substitute(program->arguments[i], rank, offset));
	}
	if (!arguments->count)
		strings_add(arguments, xstrdup(""));
}

/* yhckpt runs in place of a task that is restored. A script's first argument is its new copy. */
static void add_stand_in(struct strings *arguments, const struct step *step, uint32_t rank)
{
	const Yh__Launch *launch = step->launch;
	const char *directory = launch->restart_directory;

	strings_add(arguments, file_beside_program(IMAGE_PROGRAM));
	strings_add(arguments, xstrdup("resume"));
	strings_add(arguments, xstrdup(step->setup->spool ?: ""));
	strings_add(arguments, launch->restarts_script
				       ? xasprintf("%s/" SCRIPT_IMAGE, directory)
				       : xasprintf("%s/" TASK_IMAGE, directory, rank));
	if (launch->restarts_script && launch->n_arguments)
		strings_add(arguments, xstrdup(launch->arguments[0]));
}

void command_line_add_arguments(struct strings *arguments, const struct step *step, uint32_t rank)
{
	if (step->launch->restart_directory)
		add_stand_in(arguments, step, rank);
	else
		add_program(arguments, step, rank);
}

void command_line_add_paths(struct strings *paths, const char *name, const char *path)
{
	while (*name && !strchr(name, '/') && *path) {
		size_t length = strcspn(path, ":");

		strings_add(paths,
			    xasprintf("%.*s%s%s", (int)length, path, length ? "/" : "", name));
		path += length + (path[length] == ':');
	}
	strings_add(paths, xstrdup(name));
}
