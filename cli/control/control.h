/* What yhcontrol does. Each action gets the word that follows its keyword, or NULL. */
#pragma once

#include "base/error.h"

struct control_settings {
	bool one_line, json, all;
};

typedef int control_action(const struct control_settings *settings, const char *argument,
			   struct error *error);

control_action control_ping, control_reconfigure;
control_action control_show_nodes, control_show_steps;
/* These need no configuration. */
control_action control_show_hostnames, control_show_hostlist, control_show_sorted;

/* This one gets all the words that follow. */
int control_update(char **arguments, struct error *error);
