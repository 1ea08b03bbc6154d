/* Telling whether a node and the controller have read the same configuration. */
#pragma once

#include "base/text/strings.h"
#include "conf/conf.h"

/* Adds "Key=value" for each cluster-wide key with a plain value, in a form only for comparing. */
void conf_list_settings(const struct conf *conf, struct strings *settings);
/* Changes with those, and with what any node is said to have. */
uint64_t conf_digest(const struct conf *conf);
/* Names the keys to which another such list gives other values; or NULL. The caller frees it. */
char *conf_name_differences(const struct conf *conf, char *const *settings, size_t count);
/* Of a line, however it is spaced. It is stored, and is never 0. */
uint64_t conf_digest_words(const char *text);
