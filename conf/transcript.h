/* Fills in conf.transcripts. */
#pragma once

#include "conf/conf.h"
#include "conf/syntax/report.h"

void transcripts_take(struct conf *conf, struct report *report);
