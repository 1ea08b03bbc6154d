/* yhrun's own terminal under --pty, which passes every key on to the task's. */
#pragma once

#include "wire/proto/step.pb-c.h"

/* 24 by 80 if there is no terminal. */
Yh__Launch__Window terminal_size(void);

/* Does nothing unless stdin is a terminal. It is restored at exit, if not before. */
void terminal_make_raw(void);
void terminal_restore(void);
