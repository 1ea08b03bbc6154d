/* The lines of a turn go out in one write, stamped and escaped as in the controller's own log. */
#include "ctl/daemon/admin/sched_log.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "ctl/core/support/text.h"

int sched_log_open(struct sched_log *log, const char *path, struct error *error)
{
	int file = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;

	/* One that root opened for us may be beyond our reach now, and still serve. */
	if (path && file < 0)
		return text_equals(path, log->path)
			       ? 0
			       : FAIL_ERRNO(error, "cannot open SlurmSchedLogFile %s", path);
	if (sched_log_is_open(log))
		close(log->file);
	text_replace(&log->path, path);
	log->file = file;
	return 0;
}

static void add_line(void *lines, const char *line)
{
	log_compose(lines, "sched: ", line);
}

void sched_log_write(const struct sched_log *log, struct core *core)
{
	AUTO_BUFFER struct buffer lines = {0};

	core_take_decisions(core, add_line, &lines);
	if (buffer_size(&lines) && sched_log_is_open(log) &&
	    write(log->file, buffer_data(&lines), buffer_size(&lines)) < 0)
		log_verbose("cannot write to SlurmSchedLogFile %s: %m", log->path);
}
