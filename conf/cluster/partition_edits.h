/*
 * What `yhcontrol create`, `update` and `delete` have done to the partitions. Edits are laid over
 * the lines of slurm.conf, and each lapses once the file's line for its partition changes.
 */
#pragma once

#include "base/text/strings.h"
#include "conf/conf.h"

enum partition_change { PARTITION_CREATE, PARTITION_UPDATE, PARTITION_DELETE };

struct partition_edit {
	char *name;
	uint64_t basis;		      /* a digest of the file's line, or 0 if there was none */
	enum partition_change change; /* an update leaves a created partition so */
	struct strings settings;      /* KEY=VALUE, each key once and by its full name */
};

/* Zeroed, it has none. */
struct partition_edits {
	struct partition_edit *items;
	size_t count, capacity;
};

void partition_edits_release(struct partition_edits *edits);

/* Records a change to `conf`, to which the edits so far have been applied, or refuses it whole. */
int partition_edits_add(struct partition_edits *edits, const struct conf *conf,
			const struct partition_edit *asked, struct error *error);
/* Drops those that have lapsed, and adds a sentence to `news` for each. */
void partition_edits_prune(struct partition_edits *edits, const struct conf *conf,
			   struct strings *news);

/* Makes conf->partitions anew, from the file's lines and the edits that have not lapsed. */
void conf_apply_edits(struct conf *conf, const struct partition_edits *edits);
