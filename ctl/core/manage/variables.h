/* A job as the controller's own programs are told of it: prolog, epilog and MailProg. */
#pragma once

#include "base/text/strings.h"
#include "ctl/core/model.h"

/* `context` is as in SLURM_SCRIPT_CONTEXT. */
void job_add_variables(const struct conf *conf, const struct job *job, const char *context,
		       struct strings *environment);
