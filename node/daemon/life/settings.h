/* The part of yhd's settings that is for the site's programs and for checking the node. */
#pragma once

#include "base/text/strings.h"
#include "conf/conf.h"

struct life_settings {
	char *cluster_name;
	char *prolog, *epilog, *health_program, *unkillable_program; /* or NULL */
	uint32_t hook_timeout, unkillable_timeout;		     /* seconds */
	struct strings compared;				     /* as in Register.settings */
	uint64_t digest;
	uint32_t temporary_disk; /* MB, as found */
};

/* Also measures TmpFS, which may block. */
void life_settings_load(struct life_settings *life, const struct conf *conf,
			const char *temporary_directory);
void life_settings_release(struct life_settings *life);
