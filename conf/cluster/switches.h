/* The SwitchName lines of topology.conf. */
#pragma once

#include "conf/private.h"
#include "conf/syntax/line.h"

struct switch_lines;

struct switch_lines *switch_lines_create(void);
void switch_lines_destroy(struct switch_lines *lines);
DEFINE_AUTO(switch_lines)

void switch_lines_take(struct switch_lines *lines, struct line *line);
/* Builds conf.switches, and puts each node under the first switch that lists it. */
void switch_lines_finish(struct switch_lines *lines, struct conf *conf, struct report *report);
