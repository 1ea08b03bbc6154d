/* yhbatch's own options and variables, and the two passes in which it reads them. */
#include "cli/batch/submission.h"

#include <string.h>

#include "cli/command.h"
#include "cli/job/binding.h"
#include "cli/job/checkpoint.h"
#include "cli/job/plugins.h"
#include "cli/job/rehearsal.h"
#include "cli/job/resources.h"
#include "cli/job/step.h"
#include "cli/job/terms.h"
#include "cli/lacking.h"

#define SETS_OWN(setter, member) SETS(setter, struct submission, member)
#define SETS_SCRIPT(setter, member) SETS(setter, struct submission, job.launch.step.member)

/* [SECONDS][S|L]. The seconds bound Slurm's wait for the shell; here the job's time limit does. */
static int set_user_environment(void *field, const char *value, struct error *error)
{
	const char *mode = value ? value + strspn(value, "0123456789") : "";

	if (*mode && (mode[1] || !strchr("SsLl", *mode)))
		return FAIL(error, EINVAL, "'%s' is not L, for a login shell, or S", value);
	*(enum user_environment *)field = strcasecmp(mode, "S") ? USER_ENV_LOGIN : USER_ENV_SHORT;
	return 0;
}

/* With neither, a first run truncates and a requeued one appends. */
static int set_open_mode(void *field, const char *value, struct error *error)
{
	struct submission *submission = field;
	int result = step_set_open_mode(&submission->job.launch.step.append, value, error);

	submission->batch.truncates = !submission->job.launch.step.append;
	return result;
}

/* An empty command is a script too. */
static int set_wrap(void *field, const char *value, struct error *error UNUSED)
{
	*(const char **)field = value;
	return 0;
}

static const struct option_spec options[] = {
	{"wrap", 0, "COMMAND", "run this in sh, in place of a script", SETS_OWN(set_wrap, wrap)},
	{"array", 'a', "TASKS", "submit an array of jobs, such as 0-15:3%2",
	 SETS_OWN(option_set_text_or_none, batch.array)},
	{"parsable", 0, NULL, "print only the job's id", SETS_OWN(option_set_flag, is_parsable)},
	{"wait", 'W', NULL, "wait for its end, and exit as it did",
	 SETS_OWN(option_set_flag, waits)},
	{"output", 'o', "PATTERN", "the file for stdout; by default slurm-%j.out",
	 SETS_SCRIPT(option_set_text_or_none, output)},
	{"error", 'e', "PATTERN", "the file for stderr; by default the same",
	 SETS_SCRIPT(option_set_text_or_none, error)},
	{"input", 'i', "PATTERN", "the file for stdin", SETS_SCRIPT(option_set_text, input)},
	{"open-mode", 0, "MODE", "append to output files, or truncate them", .set = set_open_mode},
	{"export", 0, "LIST", "variables to pass on: ALL, NONE, NAME, NAME=VALUE",
	 SETS_SCRIPT(option_set_text_or_none, export)},
	{"export-file", 0, "FILE|FD", "take the variables from there, each ending with NUL",
	 SETS_OWN(option_set_text, batch.export_file)},
	{"get-user-env", 0, "[L|S]", "add the variables of your login shell on the node",
	 SETS_OWN(set_user_environment, batch.get_user_env)},
	{"propagate", 0, "[LIMITS]", "resource limits to pass on: ALL, NONE, STACK...",
	 SETS_OWN(step_set_propagate, job.launch.step), .accepts = step_is_list_of_limits},
	{"ignore-pbs", 0, NULL, "do not warn of #PBS and #BSUB lines",
	 SETS_OWN(option_set_flag, ignores_pbs)},
	{0},
};

static const struct option_group batch_group = {"The script", options, OPTIONS_OBEYED};

static const struct option_variable variables[] = {
	JOB_VARIABLES("SBATCH_"),
	ALLOCATION_VARIABLES("SBATCH_"),
	{"SBATCH_ARRAY_INX", "array", false},
	{"SBATCH_DISTRIBUTION", "distribution", false},
	{"SBATCH_ERROR", "error", false},
	{"SBATCH_EXPORT", "export", false},
	{"SBATCH_GET_USER_ENV", "get-user-env", true},
	{"SBATCH_IGNORE_PBS", "ignore-pbs", true},
	{"SBATCH_INPUT", "input", false},
	{"SBATCH_JOB_NAME", "job-name", false},
	{"SBATCH_NO_REQUEUE", "no-requeue", true},
	{"SBATCH_OPEN_MODE", "open-mode", false},
	{"SBATCH_OUTPUT", "output", false},
	{"SBATCH_REQUEUE", "requeue", true},
	{"SBATCH_WAIT", "wait", true},
	{0},
};

static struct command describe_command(struct submission *submission)
{
	struct launch_options *launch = &submission->job.launch;

	return job_plugins_extend((struct command){
		.operands = "[: [OPTION]...]... [SCRIPT [ARGUMENT]...]",
		.description =
			"Submit a script, by default from stdin, to run on the cluster.\n"
			"Its #SBATCH lines give options too. A ':' or a line '#SBATCH hetjob'\n"
			"begins a further component of a heterogeneous job.\n",
		.order = OPTIONS_FIRST,
		.asks_for_job = true,
		.groups = {{&batch_group, submission},
			   {&job_group, launch},
			   {&rehearsal_group, &submission->job},
			   {&terms_group, &launch->terms},
			   {&chosen_id_group, &launch->terms},
			   {&batch_terms_group, &launch->terms},
			   {&resource_group, &launch->demand},
			   {&checkpoint_group, &launch->demand},
			   {&job_binding_group, &launch->binding},
			   {&job_ignored, NULL},
			   {&job_refused, NULL},
			   {&batch_ignored, NULL},
			   {&batch_refused, NULL}},
		.variables = variables,
	});
}

void source_release(struct source *source)
{
	script_release(&source->script);
	directives_release(&source->directives);
	parts_release(&source->parts);
	free(source->arguments);
}

int source_read(struct source *source, char **argv, struct error *error)
{
	struct submission untouched = SUBMISSION_INIT;
	struct command command = describe_command(&untouched);
	struct script *script = &source->script;
	struct parts *parts = &source->parts;
	const char *wrap = NULL;
	int result = parts_split(parts, &command, argv, "wrap", error);

	if (result < 0)
		return result;
	char **operands = parts->each->operands;

	for (size_t i = 0; i < parts->count; i++)
		wrap = wrap ?: parts->each[i].previewed;
	if (wrap && operands[0])
		return FAIL(error, EINVAL,
			    "--wrap takes the place of a script, so '%s' is too much: quote the "
			    "whole command",
			    operands[0]);
	if (wrap)
		script_wrap(script, wrap);
	else
		result = script_read(script, operands[0], error)
				 ?: directives_read(&source->directives, buffer_text(&script->text),
						    script->label, error);
	source->arguments = options_copy_words(operands[0] ? operands : (char *[]){"", NULL});
	source->arguments[0] = script->path;
	return result
		       ?: parts_add_lines(parts, source->directives.lines, source->directives.count,
					  error)
		      ?: parts_inherit(parts, &command, error);
}

void submission_release(struct submission *submission)
{
	job_request_release(&submission->job);
}

static int complete(struct submission *submission, struct source *source, struct error *error)
{
	struct launch_options *launch = &submission->job.launch;

	if (submission->wrap && source->directives.count)
		return FAIL(error, EINVAL, "%s: --wrap cannot be a directive",
			    source->script.label);
	if (launch->immediate)
		return FAIL(error, ENOTSUP,
			    "--immediate is for yhrun and yhalloc; a batch job has --deadline");
	submission->batch.script = buffer_bytes(&source->script.text);
	int result = job_request_complete(&submission->job, source->arguments, error);

	if (result == 0)
		step_options_inherit(&launch->step, launch->conf);
	return result;
}

static int read_component(struct submission *submission, struct source *source,
			  const struct part *part, struct error *error)
{
	struct command_line line = part_start(part, describe_command(submission));

	submission->verbosity = line.verbosity;
	submission->names_cluster = line.names_cluster;
	return complete(submission, source, error);
}

int submission_read(struct submission *submission, struct source *source, struct error *error)
{
	const struct parts *parts = &source->parts;
	int result = 0;

	for (size_t i = 0; i < parts->count && result == 0; i++) {
		struct submission further = SUBMISSION_INIT;

		result = read_component(i ? &further : submission, source, &parts->each[i], error);
		parts_blame(parts, i, result, error);
		if (i)
			*job_request_extend(&submission->job) = further.job;
	}
	return result;
}

int submission_compose(struct submission *submission, struct source *source, const char *text,
		       char *const *words, struct error *error)
{
	struct command command = describe_command(submission);
	struct script *script = &source->script;
	int result = script_take(script, text, error)
			     ?: directives_read(&source->directives, buffer_text(&script->text),
						script->label, error);

	source->arguments = options_copy_words((char *[]){script->path, NULL});
	submission->job.launch.binding.is_for_library = true;
	command.lines = source->directives.lines;
	command.line_count = source->directives.count;
	if (result < 0 || (result = command_read(&command, words, error)) < 0)
		return result;
	if (submission->wrap || submission->waits || submission->job.is_rehearsal)
		return FAIL(error, EINVAL, "--wrap, --wait and --test-only are for yhbatch");
	return complete(submission, source, error);
}
