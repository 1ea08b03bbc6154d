/* The keys and values of a process that no launcher started. */
#pragma once

enum space { SPACE_VALUES, SPACE_NODE, SPACE_JOB };

/* Fails with -ENOMEM. */
int alone_put(enum space space, const char *key, const char *value);
/* NULL if there is none. It is valid until alone_clear. */
const char *alone_get(enum space space, const char *key);
void alone_clear(void);
