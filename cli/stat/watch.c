/*
 * Samples and redraws. It sets no mode of the terminal, so an interrupt needs no handler and the
 * last frame stays. Into a pipe or file, frames follow one another and show every node.
 */
#include "cli/stat/watch.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/stat/query.h"
#include "cli/stat/screen.h"

#define CURSOR_HOME "\033[H"
#define ERASE_LINE "\033[K"
#define ERASE_BELOW "\033[J"

static bool wants_unicode(void)
{
	static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *locale = getenv(names[i]);

		if (locale && *locale)
			return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
	}
	return false;
}

/* Over the last frame rather than on a cleared screen, which would flicker. */
static void paint(char *frame)
{
	fputs(CURSOR_HOME, stdout);
	while (*frame)
		printf("%s" ERASE_LINE "\n", strsep(&frame, "\n"));
	fputs(ERASE_BELOW, stdout);
}

static void show(const struct history *history, uint32_t job, const char *lost)
{
	struct winsize size = {0};
	bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
	const struct screen screen = {
		.rows = size.ws_row ?: UINT32_MAX,
		.columns = size.ws_col ?: 80,
		.has_unicode = wants_unicode(),
		.job = job,
		.lost = lost,
	};
	AUTO_BUFFER struct buffer frame = {0};

	screen_draw(&screen, history, &frame);
	if (is_terminal)
		paint((char *)buffer_text(&frame));
	else
		puts(buffer_text(&frame));
}

static int choose_step(struct contact *contact, struct job_id *id, struct error *error)
{
	AUTO_QUERY struct query query = {0};
	int result = query_ask(&query, contact, *id, QUERY_ONE_STEP, error);

	if (result < 0)
		return result;
	id->has_step = true;
	id->step = query.rows[0].usage->step;
	if (!query.rows[0].usage->running_tasks)
		return FAIL(error, ESRCH,
			    "step %u.%s is over; without --watch, its figures are shown", id->job,
			    step_name(id->step, (char[STEP_NAME_SIZE]){0}));
	return 0;
}

/* Returns whether the step goes on. */
static int refresh(struct contact *contact, struct job_id id, struct history *history,
		   struct error *error)
{
	AUTO_QUERY struct query query = {0};
	int result = query_ask(&query, contact, id, QUERY_BY_NODE, error);

	if (result == -EHOSTUNREACH && history->sum) /* as when a yhd restarts: the step goes on */
		result = 0;
	if (result < 0) /* these two mean that its nodes have been released */
		return result == -ENODATA || result == -ENOENT ? false : result;
	history_add(history, query.rows, query.count, clock_monotonic());
	show(history, id.job, query.lost);
	if (fflush(stdout) == EOF)
		return FAIL_ERRNO(error, "cannot write");
	return history->sum->running_tasks > 0;
}

int watch_step(struct contact *contact, struct job_id id, uint32_t seconds, struct error *error)
{
	AUTO_HISTORY struct history history = {0};
	int result = choose_step(contact, &id, error);

	if (result < 0)
		return result;
	while ((result = refresh(contact, id, &history, error)) > 0)
		sleep(seconds);
	if (result == 0)
		printf("Step %u.%s has ended.\n", id.job,
		       step_name(id.step, (char[STEP_NAME_SIZE]){0}));
	return result;
}
