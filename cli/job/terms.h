/* The options that say when a job may run, on whose account, and who hears of it. */
#pragma once

#include "cli/options/parser.h"
#include "wire/proto/job.pb-c.h"

/* Each fills a Yh__Terms. yhrun lacks the second, and the third is for batch jobs alone. */
extern const struct option_group terms_group, chosen_id_group, batch_terms_group;

void terms_release(Yh__Terms *terms);

/* For a step: its job already runs, so this warns of whatever was meant to delay it. */
void terms_warn_for_step(const Yh__Terms *terms, uint32_t job);
