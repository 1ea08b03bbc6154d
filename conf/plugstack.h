/* Fills in the plugins of conf.extensions. */
#pragma once

#include "conf/conf.h"
#include "conf/syntax/report.h"

void plugstack_load(struct conf *conf, struct report *report);
void plugstack_release(struct conf *conf);
