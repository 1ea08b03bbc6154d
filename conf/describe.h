/* The cluster-wide settings that are in force, as `yhcontrol show config` lists them. */
#pragma once

#include "conf/conf.h"

/* `value` is NULL if there is none. `unit` follows a number, or is NULL. All are borrowed. */
typedef void setting_sink(void *owner, const char *name, const char *value, const char *unit);

/* Passes on each key that has a meaning here, in no order. Anyone may be shown them. */
void conf_describe(const struct conf *conf, setting_sink *sink, void *owner);
