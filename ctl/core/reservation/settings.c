/* The table of what can be set of a reservation (manual, §13.2). */
#include <ctype.h>
#include <string.h>

#include "base/text/duration.h"
#include "base/text/nearest.h"
#include "base/text/number.h"
#include "ctl/acct/registry/names.h"
#include "ctl/core/limits.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "ctl/sched/fit/constraint.h"

enum { MOST_SETTINGS = 64 };

typedef Yh__ManageJobs__Setting Setting;
typedef int setter(struct reservation_draft *draft, const Setting *setting, struct error *error);

static char *text_or_none(const Setting *setting)
{
	return *setting->value ? setting->value : NULL;
}

static int read_moment(const Setting *setting, int64_t *moment, struct error *error)
{
	/* The year 9999. */
	const int64_t last = 253370764800 * SECOND;

	if (!setting->has_moment || setting->moment <= 0 || setting->moment > last)
		return FAIL(error, EINVAL,
			    "'%.64s' is not a time such as now, noon or 2030-01-31T08:00",
			    setting->value);
	*moment = setting->moment;
	return 0;
}

static int set_start(struct reservation_draft *draft, const Setting *setting, struct error *error)
{
	draft->has_start = true;
	return read_moment(setting, &draft->facts->start, error);
}

static int set_end(struct reservation_draft *draft, const Setting *setting, struct error *error)
{
	draft->has_end = true;
	return read_moment(setting, &draft->facts->end, error);
}

static int set_duration(struct reservation_draft *draft, const Setting *setting,
			struct error *error)
{
	const Yh__Reservation *facts = draft->facts;
	uint32_t seconds = 0;
	int result = duration_parse(setting->value, &seconds, error);

	if (result)
		return result;
	draft->duration = seconds == DURATION_UNLIMITED ? NEVER : seconds * SECOND;
	if (setting->sign && (!facts->end || draft->duration == NEVER))
		return FAIL(error, EINVAL, "nothing can be added to UNLIMITED, or taken from it");
	if (setting->sign)
		draft->duration =
			facts->end - facts->start + (setting->sign > 0 ? 1 : -1) * draft->duration;
	return draft->duration > 0 ? 0 : FAIL(error, EINVAL, "no time would be left");
}

static int read_nodes(const struct conf *conf, const char *list, struct bitmap **nodes,
		      struct error *error)
{
	bool is_all = strcasecmp(list, "ALL") == 0;

	if (*list && !is_all)
		return conf_parse_nodes(conf, list, nodes, error);
	*nodes = bitmap_create(conf->node_count);
	bitmap_set_range(*nodes, 0, is_all ? conf->node_count : 0);
	return 0;
}

static int set_nodes(struct reservation_draft *draft, const Setting *setting, struct error *error)
{
	const struct conf *conf = draft->core->conf;
	AUTO(bitmap) named = NULL;
	AUTO(bitmap) nodes = NULL;
	int result = read_nodes(conf, setting->value, &named, error)
			     ?: read_nodes(conf, setting->sign ? draft->facts->nodes : "", &nodes,
					   error);

	if (result)
		return result;
	(setting->sign < 0 ? bitmap_subtract : bitmap_or)(nodes, named);
	free(draft->facts->nodes);
	draft->facts->nodes = !setting->sign && strcasecmp(setting->value, "ALL") == 0
				      ? xstrdup("ALL")
				      : conf_format_nodes(conf, nodes);
	draft->has_nodes = true;
	return 0;
}

static int set_node_count(struct reservation_draft *draft, const Setting *setting,
			  struct error *error)
{
	uint64_t count = 0;
	int result = number_parse(setting->value, 1, CONF_MAX_NODES, &count, error);

	draft->node_count = count;
	return result;
}

static int set_partition(struct reservation_draft *draft, const Setting *setting,
			 struct error *error)
{
	if (*setting->value && conf_find_partition(draft->core->conf, setting->value) < 0)
		return FAIL(error, ENOENT, "there is no partition %.64s", setting->value);
	text_replace(&draft->facts->partition, text_or_none(setting));
	return 0;
}

static int set_features(struct reservation_draft *draft, const Setting *setting,
			struct error *error)
{
	struct constraint constraint;
	int result = constraint_parse(setting->value, &constraint, error);

	if (result == 0 && (constraint.quota_count || constraint.alternative_count))
		return FAIL(error, EINVAL, "a reservation's features have no counts or brackets");
	text_replace(&draft->facts->features, text_or_none(setting));
	return result;
}

/* As the manual has it, their number is not held against the cluster's. */
static int set_licenses(struct reservation_draft *draft, const Setting *setting,
			struct error *error)
{
	AUTO_LICENSE_LIST struct license_list list = {0};
	int result = license_list_parse(text_or_none(setting), &list, error);

	for (size_t i = 0; result == 0 && i < list.count; i++)
		if (license_list_find(&draft->core->licenses, list.items[i].name) < 0)
			return FAIL(error, ENOENT, "the cluster has no license '%.64s'",
				    list.items[i].name);
	text_replace(&draft->facts->licenses, text_or_none(setting));
	return result;
}

/* A list is changed, and not replaced, if its key or its first item has a sign. */
static bool is_relative(const Setting *setting)
{
	return setting->sign || *setting->value == '+' || *setting->value == '-';
}

static bool is_removed(const Setting *setting, const char *item)
{
	return *item == '-' || (setting->sign < 0 && *item != '+');
}

static int change_names(char **list, const Setting *setting, struct error *error)
{
	AUTO_STRINGS struct strings items = {0};

	if (strlen(setting->value) + strlen(*list ?: "") > LIMIT_TEXT)
		return FAIL(error, E2BIG, "the list is longer than %d bytes", LIMIT_TEXT);
	names_split(&items, setting->value);
	if (!is_relative(setting))
		free(TAKE(*list));
	for (size_t i = 0; i < items.count; i++) {
		const char *name = name_without_sign(items.items[i]);
		bool is_listed = *list && text_list_has(*list, name);
		AUTO_FREE char *old = TAKE(*list);

		if (!*name || (is_removed(setting, items.items[i]) && !is_listed))
			return FAIL(error, EINVAL, "'%.64s' is not among them", name);
		if (is_removed(setting, items.items[i]))
			*list = names_forget(old, name);
		else
			*list = is_listed ? TAKE(old)
					  : xasprintf("%s%s%s", old ?: "", old ? "," : "", name);
	}
	return 0;
}

static int set_users(struct reservation_draft *draft, const Setting *setting, struct error *error)
{
	return change_names(&draft->facts->users, setting, error);
}

static int set_accounts(struct reservation_draft *draft, const Setting *setting,
			struct error *error)
{
	for (char *letter = setting->value; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return change_names(&draft->facts->accounts, setting, error);
}

static uint32_t find_flag(const char *word)
{
	const ProtobufCEnumDescriptor *flags = &yh__reservation__flag__descriptor;

	if (strcasecmp(word, "MAINTENANCE") == 0)
		return RESERVED(MAINT);
	for (unsigned i = 0; i < flags->n_values; i++)
		if (strcasecmp(word, flags->values[i].name) == 0)
			return flags->values[i].value;
	return 0;
}

/* As in Slurm, flags are added to those that it has. */
static int set_flags(struct reservation_draft *draft, const Setting *setting, struct error *error)
{
	AUTO_STRINGS struct strings items = {0};

	names_split(&items, setting->value);
	for (size_t i = 0; i < items.count; i++) {
		const char *word = name_without_sign(items.items[i]);
		uint32_t flag = find_flag(word);

		if (!flag && strcasecmp(word, "LICENSE_ONLY") != 0)
			return FAIL(
				error, EINVAL,
				"'%.64s' is not one of MAINT, OVERLAP, IGNORE_JOBS, DAILY, WEEKLY",
				word);
		draft->facts->flags &= ~flag;
		draft->facts->flags |= is_removed(setting, items.items[i]) ? 0 : flag;
	}
	return 0;
}

/* Where a beginning fits several, the first has it. */
static const struct field {
	const char *name;
	setter *set;
	bool takes_sign;
} fields[] = {
	{"StartTime", set_start, false},	 {"EndTime", set_end, false},
	{"Duration", set_duration, true},	 {"Nodes", set_nodes, true},
	{"NodeCnt", set_node_count, false},	 {"NodeCount", set_node_count, false},
	{"PartitionName", set_partition, false}, {"Features", set_features, false},
	{"Licenses", set_licenses, false},	 {"Users", set_users, true},
	{"Accounts", set_accounts, true},	 {"Flags", set_flags, true},
};

static int apply(struct reservation_draft *draft, const Setting *setting, struct error *error)
{
	struct nearest nearest = {.typed = setting->key};
	size_t length = strlen(setting->key);

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		nearest_offer(&nearest, field->name);
		if (length < 2 || strncasecmp(field->name, setting->key, length) != 0)
			continue;
		int result = text_check_length(setting->value, LIMIT_NODE_LIST, "it", error);

		for (const char *at = setting->value; result == 0 && *at; at++)
			if ((unsigned char)*at <= ' ' && field->set != set_start &&
			    field->set != set_end)
				result = FAIL(error, EINVAL,
					      "it has a blank or a control character");
		if (result == 0 && setting->sign && !field->takes_sign)
			result = FAIL(error, EINVAL, "it takes no += or -=");
		if ((result = result ?: field->set(draft, setting, error)) < 0)
			error_prefix(error, "Invalid %s value", field->name);
		return result;
	}
	if (nearest.best)
		return FAIL(error, EINVAL, "A reservation has no key '%.64s'; did you mean %s?",
			    setting->key, nearest.best);
	return FAIL(error, EINVAL, "A reservation has no key '%.64s'", setting->key);
}

int reservation_draft_apply(struct reservation_draft *draft, const Yh__EditReservation *request,
			    struct error *error)
{
	int result = 0;

	if (request->n_settings > MOST_SETTINGS)
		return FAIL(error, E2BIG, "A reservation may have %d settings", MOST_SETTINGS);
	for (size_t i = 0; result == 0 && i < request->n_settings; i++)
		result = apply(draft, request->settings[i], error);
	return result;
}
