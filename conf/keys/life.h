/* Parsers for the keys of struct conf_life that have a syntax of their own. */
#pragma once

#include "conf/syntax/keys.h"

/* A program's absolute path, as a text. */
int life_parse_program(const struct setting *setting, struct error *error);
int life_parse_health_states(const struct setting *setting, struct error *error);
int life_parse_node_parameters(const struct setting *setting, struct error *error);
