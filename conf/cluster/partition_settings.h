/* The KEY=VALUE words of `yhcontrol update PartitionName=`, read by the table of slurm.conf. */
#pragma once

#include "base/text/strings.h"
#include "conf/cluster/partitions.h"

/*
 * Refuses whatever would draw so much as a warning in the file. `checked` gets the words with their
 * keys in full, and with Nodes+= and Nodes-= worked out. The partition need not exist.
 */
int partition_settings_check(const struct conf *conf, const char *name, const struct strings *typed,
			     struct strings *checked, bool *takes_default, struct error *error);
/* Stores words that have been checked. */
void partition_settings_apply(const struct strings *settings, struct partition_line *item,
			      struct pool *pool, struct report *report);
