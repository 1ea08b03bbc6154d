/* The options that all programs share, and their common start and end. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "cli/clusters.h"
#include "cli/options/help.h"
#include "cli/options/manual.h"
#include "launch/exit_codes.h"
#include "wire/variables.h"

enum { EXIT_BAD_JOB_OPTION = 255 };

struct standard {
	int verbosity;
	bool help, version;
	enum { USAGE_NONE, USAGE_BRIEF, USAGE_MANUAL, USAGE_WORDS } usage;
	const char *clusters;
};

static int raise_verbosity(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	++*(int *)field;
	return 0;
}

static int silence(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	*(int *)field = LOG_LEVEL_ERROR - LOG_LEVEL_INFO;
	return 0;
}

static int choose_usage(void *field, const char *value, struct error *error)
{
	struct standard *standard = field;

	if (value && strcmp(value, "man") != 0 && strcmp(value, "words") != 0)
		return FAIL(error, EINVAL, "'%s' is neither man nor words", value);
	standard->usage = !value ? USAGE_BRIEF : *value == 'm' ? USAGE_MANUAL : USAGE_WORDS;
	return 0;
}

static const struct option_spec standard_options[] = {
	{"verbose", 'v', NULL, "say more; repeat it for still more",
	 SETS(raise_verbosity, struct standard, verbosity)},
	{"quiet", 'Q', NULL, "report only errors and warnings",
	 SETS(silence, struct standard, verbosity)},
	{"help", 'h', NULL, "show this help", SETS(option_set_flag, struct standard, help)},
	{"usage", 0, "[man|words]", "list the options briefly, as a manual page or for completion",
	 .set = choose_usage},
	{"version", 'V', NULL, "show the version", SETS(option_set_flag, struct standard, version)},
	{0},
};

static const struct option_group standard_group = {"General", standard_options, OPTIONS_OBEYED};

/* Our own names start with "yh", and all of Slurm's with 's'. */
const char *command_version_line(const char *name)
{
	return name[0] == 's' ? "slurm " SLURM_VERSION " (yhrm " YH_VERSION ")\n"
			      : "yhrm " YH_VERSION "\n";
}

static void explain(const struct command *command, const struct option_binding *bindings,
		    const struct standard *asked)
{
	AUTO_FREE char *name = xasprintf("%s%s%s", program_invocation_short_name,
					 command->name ? " " : "", command->name ?: "");
	AUTO_BUFFER struct buffer text = {0};

	if (asked->help) {
		buffer_printf(&text, "Usage: %s [OPTION]...%s%s\n%s", name,
			      command->operands ? " " : "", command->operands ?: "",
			      command->description);
		help_describe(bindings, &text);
	} else if (asked->usage == USAGE_MANUAL) {
		manual_write(bindings,
			     &(struct manual){name, command->operands, command->description,
					      command->variables},
			     &text);
	} else if (asked->usage == USAGE_WORDS) {
		help_list_words(bindings, &text);
	} else if (asked->usage) {
		help_summarize(bindings, name, command->operands, &text);
	} else {
		buffer_append_text(&text, command_version_line(name));
	}
	fputs(buffer_text(&text), stdout);
}

/* Room for the two groups that are added here, and for the end. */
enum { BINDING_COUNT = COMMAND_MAX_GROUPS + 3 };

static void bind_groups(const struct command *command, struct standard *standard,
			struct option_binding bindings[BINDING_COUNT])
{
	size_t count = 0;

	for (; count < COMMAND_MAX_GROUPS && command->groups[count].group; count++)
		bindings[count] = command->groups[count];
	bindings[count++] = (struct option_binding){&standard_group, standard};
	if (!command->is_no_client)
		bindings[count++] = (struct option_binding){&clusters_group, &standard->clusters};
	bindings[count] = (struct option_binding){0};
}

static void leave_if_done(const struct command *command, const struct option_binding *bindings,
			  const struct standard *standard, int result, const struct error *error)
{
	if (result < 0) {
		int code = command_finish(result, error);

		if (command->asks_for_job)
			code = exit_code_for_error(result == -EINVAL ? EXIT_BAD_JOB_OPTION : code);
		exit(code);
	}
	if (standard->help || standard->usage || standard->version) {
		explain(command, bindings, standard);
		exit(command_finish(0, NULL));
	}
}

static int read_options(const struct command *command, const struct option_binding *bindings,
			char **words, struct error *error)
{
	AUTO_OPTION_USES struct option_uses written = {0}, inherited = {0}, typed = {0};
	int result = options_scan(bindings, command->order, words, NULL, &typed, error)
			     ?: options_scan_lines(bindings, command->lines, command->line_count,
						   &written, error);

	if (result == 0 && !command->is_no_client)
		result = options_scan_variables(bindings, clusters_variables, &inherited, error);
	if (result == 0 && command->variables)
		result = options_scan_variables(bindings, command->variables, &inherited, error);
	if (result < 0)
		return result;
	options_overrule(&written, &inherited);
	options_overrule(&written, &typed);
	options_overrule(&inherited, &typed);
	return options_apply(&written, error)
		       ?: options_apply(&inherited, error) ?: options_apply(&typed, error);
}

struct command_line command_start(const struct command *command, char **argv)
{
	struct option_binding bindings[BINDING_COUNT];
	char **words = argv[0] ? argv + 1 : argv;
	struct standard standard = {0};
	struct error error;

	bind_groups(command, &standard, bindings);
	int result = read_options(command, bindings, words, &error);

	if (result == 0 && words[0] && !command->operands)
		result = FAIL(&error, EINVAL, "unexpected argument '%s'; see --help", words[0]);
	leave_if_done(command, bindings, &standard, result, &error);
	log_set_level(MIN(LOG_LEVEL_INFO + standard.verbosity, LOG_LEVEL_LAST));
	if (standard.clusters && (result = clusters_check(standard.clusters, &error)) < 0)
		exit((command->asks_for_job ? command_finish_job : command_finish)(result, &error));
	return (struct command_line){words, standard.verbosity, standard.clusters};
}

int command_read(const struct command *command, char *const *words, struct error *error)
{
	struct option_binding bindings[BINDING_COUNT];
	AUTO_FREE char **rest = options_copy_words(words);
	struct standard standard = {0};

	bind_groups(command, &standard, bindings);
	int result = read_options(command, bindings, rest, error);

	if (result == 0 && rest[0])
		return FAIL(error, EINVAL, "'%s' is not an option", rest[0]);
	if (result == 0 && (standard.help || standard.usage || standard.version))
		return FAIL(error, EINVAL, "--help, --usage and --version are for commands");
	return result ?: standard.clusters ? clusters_check(standard.clusters, error) : 0;
}

char **command_preview(const struct command *command, char **argv, const char *name,
		       const char **value)
{
	struct option_binding bindings[BINDING_COUNT];
	char **operands = argv[0] ? argv + 1 : argv;
	AUTO_FREE char **words = options_copy_words(operands);
	AUTO_OPTION_USES struct option_uses uses = {0};
	struct standard standard = {0};
	struct error error;

	bind_groups(command, &standard, bindings);
	int result = options_scan(bindings, OPTIONS_FIRST, words, NULL, &uses, &error);

	for (size_t i = 0; i < uses.count && result == 0; i++) {
		struct option_use *use = &uses.items[i];

		if (use->binding->group == &standard_group)
			result = options_apply(&(struct option_uses){use, 1, 1}, &error);
		else if (strcmp(use->option->name, name) == 0)
			*value = use->value;
	}
	leave_if_done(command, bindings, &standard, result, &error);
	while (*operands != words[0])
		operands++;
	return operands;
}

void command_survey(const struct command *command, char **argv,
		    void (*visit)(void *owner, const struct option_use *use), void *owner)
{
	struct option_binding bindings[BINDING_COUNT];
	AUTO_FREE char **words = options_copy_words(argv + 1);
	AUTO_OPTION_USES struct option_uses uses = {0};
	struct standard standard = {0};
	struct error error;

	bind_groups(command, &standard, bindings);
	int result =
		options_scan_lines(bindings, command->lines, command->line_count, &uses, &error)
			?: options_scan(bindings, command->order, words, NULL, &uses, &error);

	leave_if_done(command, bindings, &standard, result, &error);
	for (size_t i = 0; i < uses.count; i++)
		visit(owner, &uses.items[i]);
}

int command_finish(int result, const struct error *error)
{
	bool written = fflush(stdout) == 0 && !ferror(stdout);

	if (!written)
		log_error("cannot write the output: %m");
	if (result < 0 && error->text[0])
		log_error("%s", error->text);
	return written && result >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_finish_job(int result, const struct error *error)
{
	int code = command_finish(result, error);

	return code ? exit_code_for_error(code) : code;
}

char *command_shell(void)
{
	char *shell = getenv("SHELL");

	return shell && *shell ? shell : "/bin/sh";
}
