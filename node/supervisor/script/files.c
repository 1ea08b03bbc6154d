/* Names a script's files from their patterns, and opens them. */
#include "node/supervisor/script/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text/pattern.h"

static char *name_file(const struct brief *brief, const struct step *step, const char *pattern)
{
	const Yh__Granted__Job *job = brief->launch->job;
	const Yh__Granted__ArrayTask *task = job->array_task;

	if (!strcasecmp(pattern, "none"))
		return xstrdup("/dev/null");
	return pattern_expand(pattern, &(struct pattern_facts){
					       .job = job->id,
					       .node_name = step->setup->node,
					       .user = job->user,
					       .job_name = job->name,
					       .array = task ? task->array : 0,
					       .array_task = task ? task->task : 0,
					       .is_script = true,
				       });
}

/* Directories are made for an output file, but the working one must not be made by the way. */
static int open_file(const struct step *step, const char *name, int flags, struct error *error)
{
	const char *directory = step->launch->directory;

	if (name[0] != '/' && access(directory, X_OK) < 0)
		return FAIL_ERRNO(error, "cannot enter the working directory %s", directory);
	return file_open_for_task(directory, name, flags, error);
}

static int copy_of(int fd, struct error *error)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	return copy < 0 ? FAIL_ERRNO(error, "cannot copy a descriptor") : copy;
}

/* Stderr comes first, so that it can take the news of the others' failure. */
int files_open(struct script_files *files, const struct brief *brief, const struct step *step,
	       struct task_fds *fds, struct error *error)
{
	const Yh__Batch *batch = brief->launch->request->batch;
	const char *usual = brief->launch->job->array_task ? "slurm-%A_%a.out" : "slurm-%j.out";
	AUTO_FREE char *input = name_file(brief, step, batch->input ?: "none");
	AUTO_FREE char *output = name_file(brief, step, batch->output ?: usual);
	AUTO_FREE char *errors = batch->error ? name_file(brief, step, batch->error) : NULL;
	int writing = O_WRONLY | (brief->appends ? 0 : O_TRUNC);
	int *each = fds->stdio;

	if ((files->error = open_file(step, errors ?: output, writing, error)) < 0)
		return files->error;
	if ((each[2] = copy_of(files->error, error)) < 0)
		return each[2];
	each[1] = errors ? open_file(step, output, writing, error) : copy_of(files->error, error);
	if (each[1] < 0)
		return each[1];
	each[0] = open_file(step, input, O_RDONLY, error);
	return MIN(each[0], 0);
}

void files_complain(const struct script_files *files, const char *text)
{
	if (files->error >= 0)
		dprintf(files->error, "yhstepd: error: %s\n", text);
}

void files_notify(const struct script_files *files, const char *node, const char *text)
{
	if (files->error >= 0)
		dprintf(files->error, "slurmd[%s]: %s\n", node, text);
}

void files_close(struct script_files *files)
{
	close_fd(&files->error);
}
