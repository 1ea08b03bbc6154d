/* Reads the three I/O options, and opens the files that are yhrun's to write or read. */
#include "launch/step/routes.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text/number.h"
#include "base/text/pattern.h"
#include "wire/message.h"

struct surroundings {
	const struct place *place;
	struct pattern_facts facts;
	uint32_t task_count;
};

static int choose(const struct surroundings *step, const char *text, int flags,
		  Yh__Launch__Route *route, int *fd, struct error *error)
{
	uint64_t task;

	yh__launch__route__init(route);
	route->kind = YH__LAUNCH__ROUTE__KIND__ALL;
	if (!text || !strcasecmp(text, "all") || !strcmp(text, "-"))
		return 0;
	if (!strcasecmp(text, "none")) {
		route->kind = YH__LAUNCH__ROUTE__KIND__NONE;
	} else if (number_parse(text, 0, UINT32_MAX, &task, NULL) == 0) {
		if (task >= step->task_count)
			return FAIL(error, EINVAL, "there is no task %s to %s: the step has %u",
				    text, flags == O_RDONLY ? "send input to" : "take output from",
				    step->task_count);
		route->kind = YH__LAUNCH__ROUTE__KIND__ONE;
		MESSAGE_SET(route, task, task);
	} else if (pattern_uses(text, "tnN")) {
		route->kind = YH__LAUNCH__ROUTE__KIND__FILES;
		route->pattern = (char *)text;
	} else {
		AUTO_FREE char *name = pattern_expand(text, &step->facts);

		*fd = file_open_for_task(step->place->directory, name, flags, error);
		if (*fd < 0)
			error_prefix(error, "%s", step->place->host);
	}
	return MIN(*fd, 0);
}

static bool is_null_device(int fd)
{
	struct stat status;

	return fstat(fd, &status) < 0 ||
	       (S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3));
}

int routes_open(struct routes *routes, const struct launch_options *options,
		const struct place *place, const Yh__Granted__Job *job,
		const Yh__Credential *credential, struct error *error)
{
	const struct step_options *asked = &options->step;
	struct runs tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node);
	struct surroundings step = {
		.place = place,
		.facts = {job->id, credential->id->step, .user = job->user, .job_name = job->name},
		.task_count = runs_sum(&tasks),
	};
	int writing = O_WRONLY | (asked->append ? 0 : O_TRUNC);
	const char *only = asked->pty ? "0" : NULL;

	if (job->array_task) {
		step.facts.array = job->array_task->array;
		step.facts.array_task = job->array_task->task;
	}
	*routes = (struct routes){.output_fd = STDOUT_FILENO, .error_fd = STDERR_FILENO};
	int result = choose(&step, asked->input ?: only, O_RDONLY, &routes->input,
			    &routes->input_fd, error);

	if (result == 0)
		result = choose(&step, asked->output ?: only, writing, &routes->output,
				&routes->output_fd, error);
	if (result < 0)
		return result;
	if (routes->input.kind != YH__LAUNCH__ROUTE__KIND__FILES && !asked->pty &&
	    is_null_device(routes->input_fd))
		routes->input.kind =
			YH__LAUNCH__ROUTE__KIND__NONE; /* which spares each task a pipe */
	if (asked->error)
		return choose(&step, asked->error, writing, &routes->error, &routes->error_fd,
			      error);
	routes->error = routes->output;
	if (routes->output_fd != STDOUT_FILENO)
		routes->error_fd = routes->output_fd;
	return 0;
}
