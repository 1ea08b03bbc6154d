/* yhrun's stdin, on its way from the tree to each task. */
#pragma once

#include "node/supervisor/step.h"

struct input;

struct input *input_create(const struct step *step);
void input_destroy(struct input *input);

/* Takes the descriptor to which a task's stdin is to be written. */
void input_connect(struct input *input, uint32_t task, int fd);
/* The task has ended, or never started: stop waiting for it to read. */
void input_disconnect(struct input *input, uint32_t task);
/* A record of the bulk lane. An empty one is the end. */
void input_feed(struct input *input, struct bytes bytes);
