/* Rows and parsers for the keys about scheduling. */
#pragma once

#include "conf/conf.h"
#include "conf/syntax/values.h"

extern const struct choice scheduler_types[], priority_types[], preempt_types[];

int scheduling_parse_parameters(const struct setting *setting, struct error *error);
int scheduling_parse_priority_flags(const struct setting *setting, struct error *error);
int scheduling_parse_preempt_mode(const struct setting *setting, struct error *error);
int scheduling_parse_exemption(const struct setting *setting, struct error *error);

#define PREEMPT_MODE(member) \
	.parse = scheduling_parse_preempt_mode, FIELD(member, enum preempt_mode)

/* Reports keys that contradict each other. */
void scheduling_check(const struct conf *conf, struct report *report);
