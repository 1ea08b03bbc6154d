/* "[=========>          ]  45%  9.0 of 20.0 MB  6.2 MB/s  0:02 left" */
#include "launch/bcast/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text/duration.h"

#define REDRAW_PAUSE (100 * MILLISECOND)
#define MEGA 1e6
enum { WIDEST_BAR = 30, USUAL_COLUMNS = 80 };

static int count_columns(void)
{
	struct winsize size;

	return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
									   : USUAL_COLUMNS;
}

static void describe(struct buffer *text, struct sender_progress state, int64_t elapsed)
{
	double rate = (double)state.arrived * SECOND / (double)MAX(elapsed, 1);
	char left[DURATION_TEXT_SIZE];

	buffer_printf(text, " %3d%%  %.1f of %.1f MB  %.1f MB/s",
		      (int)(100 * state.arrived / state.wanted), state.arrived / MEGA,
		      state.wanted / MEGA, rate / MEGA);
	if (state.arrived && state.arrived < state.wanted)
		buffer_printf(
			text, "  %s left",
			duration_format(MIN((state.wanted - state.arrived) / rate + 1, INT32_MAX),
					left));
}

static void draw(struct progress *progress)
{
	struct sender_progress state = sender_progress(progress->sender);
	AUTO_BUFFER struct buffer line = {0};
	int columns = count_columns(), width = MIN(columns / 3, WIDEST_BAR);

	if (!state.wanted)
		return;
	int filled = (int)(width * state.arrived / state.wanted);

	for (int i = -1; i <= width; i++)
		buffer_append(&line, i < 0 ? "[" : i == width ? "]" : i < filled ? "=" : " ", 1);
	describe(&line, state, loop_now(progress->loop) - progress->began);
	dprintf(STDERR_FILENO, "\r%.*s\033[K", columns - 1, buffer_text(&line));
	progress->is_drawn = true;
}

static void on_timer(void *owner)
{
	struct progress *progress = owner;

	draw(progress);
	loop_timer_start(progress->loop, &progress->timer, REDRAW_PAUSE, on_timer, progress);
}

void progress_start(struct progress *progress, struct loop *loop, const struct sender *sender)
{
	if (!isatty(STDERR_FILENO))
		return;
	*progress = (struct progress){.loop = loop, .sender = sender, .began = loop_now(loop)};
	on_timer(progress);
}

void progress_stop(struct progress *progress)
{
	if (!loop_timer_is_active(&progress->timer))
		return;
	loop_timer_stop(progress->loop, &progress->timer);
	draw(progress);
	if (progress->is_drawn)
		dprintf(STDERR_FILENO, "\n");
}
