/* yhbatch has prepared all that does not depend on the job's id or nodes. This adds the rest. */
#include "node/supervisor/script/brief.h"

#include <string.h>

#include "node/supervisor/hooks.h"
#include "wire/het_variables.h"
#include "wire/message.h"
#include "wire/variables.h"

static void set_time(struct strings *variables, const char *name, bool is_known, int64_t time)
{
	variables_set_if(variables, name, is_known, time / SECOND);
}

static void add_variables(struct strings *variables, const Yh__ScriptLaunch *sent,
			  const Yh__Launch *prepared, const Yh__Identity *user)
{
	for (size_t i = 0; i < prepared->n_environment; i++)
		strings_add(variables, xstrdup(prepared->environment[i]));
	variables_describe_job(variables, sent->request->demand, sent->job);
	het_variables_describe(variables, sent->job);
	variables_describe_allocation(variables, sent->request->demand, sent->job);
	variables_set_number(variables, "SLURM_JOB_UID", user->uid);
	variables_set_number(variables, "SLURM_JOB_GID", user->gid);
	set_time(variables, "SLURM_JOB_START_TIME", true, sent->started);
	set_time(variables, "SLURM_JOB_END_TIME", sent->has_ends, sent->ends);
	variables_set(variables, "ENVIRONMENT", "BATCH");
	variables_set(variables, "PWD", sent->request->work_directory);
}

static void add_arguments(struct strings *arguments, const Yh__Surroundings *surroundings,
			  const char *path)
{
	const Yh__Launch *prepared = surroundings->launch;

	if (surroundings->shell) {
		strings_add(arguments, xstrdup(HOOKS_PROGRAM));
		strings_add(arguments,
			    xstrdup(surroundings->shell == YH__SURROUNDINGS__SHELL__LOGIN_SHELL
					    ? HOOKS_LOGIN_SHELL
					    : HOOKS_PLAIN_SHELL));
	}
	strings_add(arguments, xstrdup(path));
	for (size_t i = 0; i < prepared->n_arguments; i++)
		strings_add(arguments, xstrdup(prepared->arguments[i]));
}

bool brief_read(struct brief *brief, struct bytes payload, const char *path, struct step *step)
{
	const Yh__ScriptLaunch *sent = brief->launch =
		message_unpack(&yh__script_launch__descriptor, payload);
	AUTO_MESSAGE Yh__Surroundings *surroundings =
		sent ? message_unpack(&yh__surroundings__descriptor,
				      field_bytes(sent->surroundings))
		     : NULL;
	AUTO_STRINGS struct strings variables = {0}, arguments = {0};
	AUTO_BUFFER struct buffer packed = {0};

	if (!surroundings || !sent->request->batch || !step->credential->n_cpus_per_node)
		return false;
	Yh__Launch launch = *surroundings->launch;

	brief->path = path;
	brief->appends = launch.append || (sent->job->restarts && !surroundings->truncates);
	add_variables(&variables, sent, &launch, step->credential->identity);
	launch.restart_directory = sent->job->restart_directory;
	launch.has_restarts_script = launch.restarts_script = launch.restart_directory != NULL;
	if (launch.restarts_script) {
		brief->appends = true;
		surroundings->shell = YH__SURROUNDINGS__SHELL__NO_SHELL;
	}
	add_arguments(&arguments, surroundings, path);
	launch.environment = variables.items;
	launch.n_environment = variables.count;
	launch.arguments = arguments.items;
	launch.n_arguments = arguments.count;
	launch.directory = sent->request->work_directory;
	launch.job_name = sent->job->name;
	launch.cpus_per_task = step->credential->cpus_per_node[0];
	message_pack(&launch, &packed);
	return step_learn(step, buffer_bytes(&packed));
}

void brief_release(struct brief *brief)
{
	message_free(brief->launch);
}

/* The kernel blames the script for what is wrong with its interpreter. */
char *brief_explain(const struct brief *brief, const char *failure)
{
	enum { LONGEST_LINE = 256 };
	struct bytes text = field_bytes(brief->launch->script);
	const char *path = strstr(failure, brief->path);

	if (!path || !text.size)
		return xstrdup(failure);
	AUTO_FREE char *line = xstrndup((const char *)text.data, MIN(text.size, LONGEST_LINE));

	return xasprintf("cannot run %s, which begins \"%.*s\"%s", brief->path,
			 (int)strcspn(line, "\n"), line, path + strlen(brief->path));
}
