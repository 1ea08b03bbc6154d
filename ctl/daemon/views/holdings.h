/* What a job has of each node, for `yhcontrol -d show job`. */
#pragma once

#include "ctl/core/model.h"

void holdings_describe(const struct core *core, const struct job *job, Yh__JobList__Job *row);
void holdings_release(Yh__JobList__Job *row);
