/* The result of timing the fan-out, on stdout. It has at least one point. */
#pragma once

#include "wire/proto/tuning.pb-c.h"

/* The curve, the nodes that need a look, and the advice. */
void times_draw(const Yh__FanoutTimes *times);
void times_print_json(const Yh__FanoutTimes *times);
