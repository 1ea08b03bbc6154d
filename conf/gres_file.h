/* gres.conf: the device files behind each node's generic resources. */
#pragma once

#include "base/text/strings.h"
#include "conf/private.h"
#include "conf/syntax/report.h"

/* Which variables name a task's GPUs. */
enum { GRES_CUDA = 1, GRES_ROCM = 2, GRES_LEVEL_ZERO = 4, GRES_OPENCL = 8, GRES_NO_VARIABLE = 16 };

struct gres_line {
	char *name, *type;	/* the type may be NULL */
	struct hostlist *nodes; /* or NULL for all */
	struct strings files;
	bool files_are_one;    /* MultipleFiles: they make one resource, not one each */
	struct rangeset cores; /* the nearest; empty if not given */
	uint32_t variables;    /* 0 if not given */
};

/* Reads the file beside slurm.conf, if it is there, into inner->gres_lines. */
void gres_file_load(struct conf_private *inner, struct report *report);
void gres_file_release(struct conf_private *inner);

bool gres_line_is_for(const struct gres_line *line, const struct conf_node *node);
