/* Raw mode, and the window's size. */
#include "launch/step/terminal.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static struct termios before;
static bool is_raw;

Yh__Launch__Window terminal_size(void)
{
	Yh__Launch__Window window = YH__LAUNCH__WINDOW__INIT;
	struct winsize size = {0};

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0)
		ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
	window.rows = size.ws_row ? size.ws_row : 24;
	window.columns = size.ws_col ? size.ws_col : 80;
	return window;
}

void terminal_make_raw(void)
{
	if (tcgetattr(STDIN_FILENO, &before) < 0)
		return;
	struct termios raw = before;

	cfmakeraw(&raw);
	is_raw = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
	atexit(terminal_restore);
}

void terminal_restore(void)
{
	if (is_raw)
		tcsetattr(STDIN_FILENO, TCSANOW, &before);
	is_raw = false;
}
