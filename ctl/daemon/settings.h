/* What the daemon, as against its core, takes from the configuration. */
#pragma once

#include "base/text/strings.h"
#include "ctl/daemon/context.h"

/* Opens the log, or opens it anew, and sets its level. */
int settings_open_log(struct controller *controller, struct error *error);
/* Likewise SlurmSchedLogFile. The cluster can run without it, so a failure is a warning. */
void settings_open_sched_log(struct controller *controller, struct strings *warnings);
/* After they have been rotated. Their levels stay. */
void settings_reopen_logs(struct controller *controller);
/* Tells the core whether to note its decisions. */
void settings_set_sched_level(struct controller *controller);
/* Whether anyone needs the names of users' groups. */
bool settings_restrict_groups(const struct conf *conf);
/* Sets DOWN the nodes that the directory has no address for. */
void settings_bar_unlocated(struct controller *controller);

/* Adds those of a new configuration's warnings that are `news`, and a line that counts the rest. */
void settings_sift_warnings(const struct controller *controller, const struct strings *warnings,
			    struct strings *news);

/* Takes a configuration that the core has accepted, and its directory. It frees the old ones. */
void settings_replace(struct controller *controller, struct conf *conf, struct directory *directory,
		      struct strings *warnings);
void settings_log_warnings(const struct strings *warnings);
