/* Parsers for TaskPlugin and TaskPluginParam, which set how steps are bound by default. */
#pragma once

#include "conf/syntax/keys.h"

/* The field of each is a struct conf_binding. */
int task_plugin_parse(const struct setting *setting, struct error *error);
int task_plugin_parse_parameters(const struct setting *setting, struct error *error);
