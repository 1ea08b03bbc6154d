/* Signals as events of the loop. */
#pragma once

#include "base/io/loop.h"

struct signals;

/* Blocks the signals in `numbers`, which ends with 0, and calls `caught` for each that comes. */
struct signals *signals_create(struct loop *loop, const int *numbers,
			       void (*caught)(void *owner, int number), void *owner);
/* They stay blocked. */
void signals_destroy(struct signals *signals);

/* Blocks one signal. Unlike ignoring it, this leaves nothing for a child to undo but its mask. */
void signals_block(int number);
