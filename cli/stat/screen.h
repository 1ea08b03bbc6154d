/* One frame of --watch. */
#pragma once

#include "cli/stat/history.h"

struct screen {
	uint32_t rows, columns;
	bool has_unicode;
	uint32_t job;
	const char *lost; /* nodes that did not answer, or NULL */
};

/* Appends whole lines, for a history that has at least one node. */
void screen_draw(const struct screen *screen, const struct history *history, struct buffer *frame);
