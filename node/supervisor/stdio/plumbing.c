/* Follows the launch request's three routes for each task. */
#include "node/supervisor/stdio/plumbing.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text/pattern.h"
#include "wire/launch.h"

static int open_null(int flags, struct error *error)
{
	int fd = open("/dev/null", flags | O_CLOEXEC);

	return fd < 0 ? FAIL_ERRNO(error, "cannot open /dev/null") : fd;
}

static char *name_file(const struct step *step, const char *pattern, uint32_t task)
{
	const Yh__Credential *credential = step->credential;

	return pattern_expand(pattern, &(struct pattern_facts){
					       .job = credential->id->job,
					       .step = credential->id->step,
					       .task = step->ranks[task],
					       .node = step->node,
					       .node_name = step->setup->node,
					       .user = credential->identity->user,
					       .job_name = step->launch->job_name,
					       .array = step->launch->array,
					       .array_task = step->launch->array_task,
				       });
}

static int make_pipe(int ends[2], struct error *error)
{
	return pipe2(ends, O_CLOEXEC) < 0 ? FAIL_ERRNO(error, "cannot make a pipe") : 0;
}

static int connect_input(struct plumbing *plumbing, uint32_t task, struct error *error)
{
	const struct step *step = plumbing->step;
	const Yh__Launch__Route *route = step->launch->input;
	int ends[2];

	if (route->kind == YH__LAUNCH__ROUTE__KIND__FILES && route->pattern) {
		AUTO_FREE char *name = name_file(step, route->pattern, task);

		return file_open_for_task(step->launch->directory, name, O_RDONLY, error);
	}
	if (!route_carries(route, step->ranks[task]))
		return open_null(O_RDONLY, error);
	if (make_pipe(ends, error) < 0)
		return -EMFILE;
	input_connect(plumbing->input, task, ends[1]);
	return ends[0];
}

static int open_output_file(struct plumbing *plumbing, const char *pattern, uint32_t task,
			    struct error *error)
{
	const Yh__Launch *launch = plumbing->step->launch;
	AUTO_FREE char *name = name_file(plumbing->step, pattern, task);
	bool keep = launch->append;

	for (size_t i = 0; i < plumbing->truncated.count; i++)
		keep |= strcmp(plumbing->truncated.items[i], name) == 0;
	int fd =
		file_open_for_task(launch->directory, name, O_WRONLY | (keep ? 0 : O_TRUNC), error);

	if (!keep)
		strings_add(&plumbing->truncated, TAKE(name));
	return fd;
}

static int connect_output(struct plumbing *plumbing, uint32_t task, Yh__StepTag tag,
			  struct error *error)
{
	const Yh__Launch *launch = plumbing->step->launch;
	const Yh__Launch__Route *route =
		tag == YH__STEP_TAG__TAG_STDOUT ? launch->output : launch->error;
	AUTO_CLOSE int file = -1;
	int ends[2];

	if (route->kind == YH__LAUNCH__ROUTE__KIND__FILES && route->pattern) {
		file = open_output_file(plumbing, route->pattern, task, error);
		/* With no label to add and no lines to keep apart, the task writes it directly. */
		if (file < 0 || (!launch->label && pattern_uses(route->pattern, "t")))
			return take_fd(&file);
	} else if (!route_carries(route, plumbing->step->ranks[task])) {
		return open_null(O_WRONLY, error);
	}
	if (make_pipe(ends, error) < 0)
		return -EMFILE;
	output_connect(plumbing->output, task, tag, ends[0], take_fd(&file));
	return ends[1];
}

static int copy_of(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

static int connect_terminal(struct plumbing *plumbing, uint32_t task, struct task_fds *fds,
			    struct error *error)
{
	int master = plumbing->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	if (master < 0 || unlockpt(master) < 0)
		return FAIL_ERRNO(error, "cannot make a terminal");
	plumbing_resize(plumbing, plumbing->step->launch->terminal);
	for (size_t i = 0; i < ARRAY_SIZE(fds->stdio); i++)
		fds->stdio[i] = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	AUTO_CLOSE int keyboard = copy_of(master);
	int screen = fds->stdio[2] < 0 || keyboard < 0 ? -1 : copy_of(master);

	if (screen < 0)
		return FAIL_ERRNO(error, "cannot open a terminal");
	fds->is_terminal = true;
	input_connect(plumbing->input, task, take_fd(&keyboard));
	output_connect(plumbing->output, task, YH__STEP_TAG__TAG_STDOUT, screen, -1);
	return 0;
}

int plumbing_connect(struct plumbing *plumbing, uint32_t task, struct task_fds *fds,
		     struct error *error)
{
	int *each = fds->stdio;

	if (plumbing->step->launch->terminal && plumbing->step->ranks[task] == 0)
		return connect_terminal(plumbing, task, fds, error);
	each[0] = connect_input(plumbing, task, error);
	if (each[0] < 0)
		return each[0];
	each[1] = connect_output(plumbing, task, YH__STEP_TAG__TAG_STDOUT, error);
	if (each[1] < 0)
		return each[1];
	each[2] = connect_output(plumbing, task, YH__STEP_TAG__TAG_STDERR, error);
	return MIN(each[2], 0);
}

void plumbing_resize(const struct plumbing *plumbing, const Yh__Launch__Window *window)
{
	if (plumbing->terminal >= 0)
		ioctl(plumbing->terminal, TIOCSWINSZ,
		      &(struct winsize){.ws_row = window->rows, .ws_col = window->columns});
}

void plumbing_init(struct plumbing *plumbing, const struct step *step, loop_callback *drained,
		   void *owner)
{
	*plumbing = (struct plumbing){
		.step = step,
		.input = input_create(step),
		.output = output_create(step, drained, owner),
		.terminal = -1,
	};
}

void plumbing_release(struct plumbing *plumbing)
{
	if (!plumbing->step)
		return;
	input_destroy(plumbing->input);
	output_destroy(plumbing->output);
	strings_release(&plumbing->truncated);
	close_fd(&plumbing->terminal);
	*plumbing = (struct plumbing){0};
}
