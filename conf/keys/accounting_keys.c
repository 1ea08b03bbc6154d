/* The values of the keys about accounting. */
#include "conf/keys/accounting_keys.h"

#include <string.h>

#include "base/text/number.h"

const struct choice accounting_storage_types[] = {
	{"accounting_storage/none", .value = false},
	{"accounting_storage/slurmdbd", .value = true},
	{"accounting_storage/filetxt", .unimplemented = true},
	{"accounting_storage/mysql", .unimplemented = true},
	{"accounting_storage/pgsql", .unimplemented = true},
	{"accounting_storage/ctld_relay", .unimplemented = true},
	{0},
};

const struct choice accounting_reset_periods[] = {
	{"NONE", .value = RESET_NEVER},	     {"NOW", .value = RESET_AT_START},
	{"DAILY", .value = RESET_DAILY},     {"WEEKLY", .value = RESET_WEEKLY},
	{"MONTHLY", .value = RESET_MONTHLY}, {"QUARTERLY", .value = RESET_QUARTERLY},
	{"YEARLY", .value = RESET_YEARLY},   {0},
};

static int parse_enforced(const struct setting *item, struct error *error)
{
	enum { LIMITS = ENFORCE_ASSOCIATIONS | ENFORCE_LIMITS };
	static const struct choice kinds[] = {
		{"associations", .value = ENFORCE_ASSOCIATIONS},
		{"limits", .value = LIMITS},
		{"safe", .value = LIMITS | ENFORCE_SAFETY},
		{"qos", .value = ENFORCE_ASSOCIATIONS | ENFORCE_QOS},
		{"wckeys", .value = ENFORCE_ASSOCIATIONS | ENFORCE_WCKEYS},
		{"wckey", .value = ENFORCE_ASSOCIATIONS | ENFORCE_WCKEYS},
		{"all", .value = LIMITS | ENFORCE_SAFETY | ENFORCE_QOS | ENFORCE_WCKEYS},
		{"none", .value = 0},
		{"0", .value = 0},
		{"1", .value = ENFORCE_ASSOCIATIONS},
		{"2", .value = LIMITS},
		{"nojobs", .unimplemented = true},
		{"nosteps", .unimplemented = true},
		{0},
	};

	return value_add_choice(item, kinds, error);
}

int accounting_parse_enforcement(const struct setting *setting, struct error *error)
{
	*(uint32_t *)setting->field = 0;
	return value_each_item(setting, parse_enforced, error);
}

static int parse_private(const struct setting *item, struct error *error)
{
	static const struct choice kinds[] = {
		{"jobs", .value = PRIVATE_JOBS},
		{"usage", .value = PRIVATE_USAGE},
		{"users", .value = PRIVATE_USERS},
		{"accounts", .value = PRIVATE_ACCOUNTS},
		{"events", .value = PRIVATE_EVENTS},
		{"nodes", .value = PRIVATE_NODES},
		{"partitions", .value = PRIVATE_NODES},
		{"reservations", .value = PRIVATE_RESERVATIONS},
		{"none", .value = 0},
		{"cloud", .unimplemented = true},
		{0},
	};

	return value_add_choice(item, kinds, error);
}

int accounting_parse_privacy(const struct setting *setting, struct error *error)
{
	*(uint32_t *)setting->field = 0;
	return value_each_item(setting, parse_private, error);
}

/* "12", which is months, "36hours" or "30days". A month is 31 days, so that nothing goes early. */
int accounting_parse_age(const struct setting *setting, struct error *error)
{
	static const struct choice units[] = {
		{"months", .value = 31 * 24}, {"days", .value = 24}, {"hours", .value = 1}, {0}};
	const char *word = setting->value;
	const struct choice *unit = units;
	uint64_t count = 0;

	if (strcasecmp(word, "NONE") == 0) {
		*(uint32_t *)setting->field = 0;
		return 0;
	}
	bool has_count = number_scan(&word, &count) && count <= UINT16_MAX;

	while (unit->word && strncasecmp(unit->word, word, strlen(word)) != 0)
		unit++;
	if (!has_count || !unit->word)
		return FAIL(error, EINVAL,
			    "\"%.64s\" is not an age such as 12months, 30days or 48hours",
			    setting->value);
	*(uint32_t *)setting->field = count * unit->value;
	return 0;
}

static int parse_resource(const struct setting *item, struct error *error UNUSED)
{
	static const char *const counted[] = {"cpu", "mem", "node", "gres/gpu"};

	for (size_t i = 0; i < ARRAY_SIZE(counted); i++)
		if (strcasecmp(item->value, counted[i]) == 0)
			return 0;
	setting_unimplemented(item, item->value);
	return 0;
}

int accounting_parse_resources(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_resource, error);
}

void accounting_check_retention(const struct conf_retention *retention, const char *path,
				struct report *report)
{
	bool archives = false;

	for (int kind = 0; kind < CHRONICLE_KINDS; kind++)
		archives |= retention->archives[kind];
	if (archives && (!retention->directory || *retention->directory != '/'))
		report_at(report, CONF_ERROR, (struct place){path, 0},
			  "history is to be archived, so ArchiveDir needs an absolute path");
}
