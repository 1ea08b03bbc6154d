/* The keys that hold for the whole cluster. Their record is a struct conf_private. */
#pragma once

#include "conf/private.h"
#include "conf/syntax/keys.h"

extern const struct key_table global_keys;
/* By enum log_level. */
extern const char *const global_log_levels[];

/* Parsers for the keys whose values have a syntax of their own. */
int global_parse_controller_port(const struct setting *setting, struct error *error);
int global_parse_log_level(const struct setting *setting, struct error *error);
int global_parse_sampling(const struct setting *setting, struct error *error);
int global_parse_limits(const struct setting *setting, struct error *error);
int global_parse_auth_info(const struct setting *setting, struct error *error);
int global_parse_communication(const struct setting *setting, struct error *error);
int global_parse_broadcast(const struct setting *setting, struct error *error);
int global_parse_memory(const struct setting *setting, struct error *error);
int global_parse_select_parameters(const struct setting *setting, struct error *error);
int global_parse_filters(const struct setting *setting, struct error *error);
int global_refuse_midline(const struct setting *setting, struct error *error);

/* identity.c */
int global_parse_controller(const struct setting *setting, struct error *error);
/* Settles what depends on several keys, once all are read. */
void global_finish(struct conf_private *inner, struct report *report);

/* For a table's row: one of a pair of keys, which partitions have too. The later of them counts. */
#define MEMORY(member, per_cpu) \
	.parse = global_parse_memory, FIELD(member, struct conf_memory), .least = (per_cpu)
