/* Rows and parsers for the keys that slurm.conf and slurmdbd.conf both have. */
#pragma once

#include "conf/accounting.h"
#include "conf/syntax/values.h"

int accounting_parse_enforcement(const struct setting *setting, struct error *error);
int accounting_parse_privacy(const struct setting *setting, struct error *error);
int accounting_parse_age(const struct setting *setting, struct error *error);
int accounting_parse_resources(const struct setting *setting, struct error *error);

extern const struct choice accounting_storage_types[], accounting_reset_periods[];

#define PRIVACY(member) .parse = accounting_parse_privacy, FIELD(member, uint32_t)
#define AGE(member) .parse = accounting_parse_age, FIELD(member, uint32_t)

/* clang-format off */
#define RETENTION_KEYS(retention) \
	{"PurgeJobAfter", AGE(retention.hours[CHRONICLE_JOBS]), .initial = "NONE"}, \
	{"PurgeStepAfter", AGE(retention.hours[CHRONICLE_STEPS]), .initial = "NONE"}, \
	{"PurgeEventAfter", AGE(retention.hours[CHRONICLE_EVENTS]), .initial = "NONE"}, \
	{"ArchiveJobs", FLAG(retention.archives[CHRONICLE_JOBS])}, \
	{"ArchiveSteps", FLAG(retention.archives[CHRONICLE_STEPS])}, \
	{"ArchiveEvents", FLAG(retention.archives[CHRONICLE_EVENTS])}, \
	{"ArchiveDir", TEXT(retention.directory)}
/* clang-format on */

/* Reports archives that have nowhere to go. */
void accounting_check_retention(const struct conf_retention *retention, const char *path,
				struct report *report);
