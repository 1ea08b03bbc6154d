/* The table of a job's terms, and how their values are read. */
#include "cli/job/terms.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text/date.h"
#include "base/text/names.h"
#include "base/text/number.h"
#include "cli/job/id.h"
#include "cli/options/values.h"
#include "wire/mail.h"
#include "wire/message.h"

enum { USUAL_NICE = 100, MOST_NICE = INT32_MAX - 2, USUAL_WARNING = 60, LONGEST_WARNING = 65535 };
#define TOP_PRIORITY (UINT32_MAX - 2)

void terms_release(Yh__Terms *terms)
{
	free(TAKE(terms->warning));
}

static int read_moment(const char *value, int64_t *field, struct error *error)
{
	time_t moment = 0;
	int result = date_parse(value, time(NULL), &moment, error);

	*field = MIN(MAX(moment, 1), INT64_MAX / SECOND) * SECOND;
	return result;
}

static int set_begin(void *field, const char *value, struct error *error)
{
	Yh__Terms *terms = field;

	terms->has_begin = true;
	return read_moment(value, &terms->begin, error);
}

static int set_deadline(void *field, const char *value, struct error *error)
{
	Yh__Terms *terms = field;

	terms->has_deadline = true;
	return read_moment(value, &terms->deadline, error);
}

static int set_hold(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	MESSAGE_SET((Yh__Terms *)field, hold, true);
	return 0;
}

static bool read_nice(const char *word, int32_t *nice)
{
	uint64_t size = 0;

	if (number_parse(word + (*word == '-' || *word == '+'), 0, MOST_NICE, &size, NULL) < 0)
		return false;
	*nice = *word == '-' ? -(int32_t)size : (int32_t)size;
	return true;
}

static bool is_nice(const char *word)
{
	return read_nice(word, &(int32_t){0});
}

static int set_nice(void *field, const char *value, struct error *error)
{
	Yh__Terms *terms = field;

	MESSAGE_SET(terms, nice, USUAL_NICE);
	if (!value || read_nice(value, &terms->nice))
		return 0;
	return FAIL(error, EINVAL, "'%s' is not a whole number from -%d to %d", value, MOST_NICE,
		    MOST_NICE);
}

static int set_priority(void *field, const char *value, struct error *error)
{
	uint64_t priority = TOP_PRIORITY;
	int result = strcasecmp(value, "top") == 0
			     ? 0
			     : number_parse(value, 0, TOP_PRIORITY, &priority, error);

	/* As everywhere, a priority of 0 is a hold. */
	if (!priority)
		return set_hold(field, NULL, error);
	MESSAGE_SET((Yh__Terms *)field, priority, priority);
	return result;
}

static int set_no_kill(void *field, const char *value, struct error *error)
{
	bool wanted = true;
	int result = option_set_yes_or_no(&wanted, value, error);

	MESSAGE_SET((Yh__Terms *)field, no_kill, wanted);
	return result;
}

static int add_mail_types(void *field, const char *value, struct error *error)
{
	Yh__Terms *terms = field;

	terms->has_mail_types = true;
	return mail_types_parse(value, &terms->mail_types, error);
}

/* [B:]SIGNAL[@SECONDS]. R:, which would let a job overlap a reservation, is passed over. */
static int set_warning(void *field, const char *value, struct error *error)
{
	Yh__Terms *terms = field;
	size_t flags = strspn(value, "BRbr");
	const char *name = value[flags] == ':' ? value + flags + 1 : value;
	const char *at = strchrnul(name, '@');
	AUTO_FREE char *signal = xstrndup(name, at - name);
	uint64_t seconds = USUAL_WARNING;
	int number = 0;
	int result = names_parse_signal(signal, &number, error);

	if (result == 0 && *at)
		result = number_parse(at + 1, 0, LONGEST_WARNING, &seconds, error);
	if (result < 0)
		return result;
	terms->warning = terms->warning ?: NEW(Yh__Terms__Warning);
	yh__terms__warning__init(terms->warning);
	terms->warning->number = number;
	terms->warning->seconds = seconds;
	if (name != value && strcspn(value, "Bb") < flags)
		MESSAGE_SET(terms->warning, for_script, true);
	return 0;
}

static bool read_id(const char *value, uint64_t *id)
{
	return number_parse(value, 0, UINT32_MAX - 1, id, NULL) == 0;
}

static int set_user(void *field, const char *value, struct error *error)
{
	Yh__Terms *terms = field;
	const struct passwd *user = getpwnam(value);
	uint64_t uid;

	if (!user && read_id(value, &uid))
		user = getpwuid(uid);
	if (!user)
		return FAIL(error, ENOENT, "there is no user '%s'", value);
	MESSAGE_SET(terms, uid, user->pw_uid);
	if (!terms->has_gid)
		MESSAGE_SET(terms, gid, user->pw_gid);
	return 0;
}

static int set_group(void *field, const char *value, struct error *error)
{
	const struct group *group = getgrnam(value);
	uint64_t gid = group ? group->gr_gid : 0;

	if (!group && !read_id(value, &gid))
		return FAIL(error, ENOENT, "there is no group '%s'", value);
	MESSAGE_SET((Yh__Terms *)field, gid, gid);
	return 0;
}

#define SETS_TEXT(member) SETS(option_set_text_or_none, Yh__Terms, member)

static const struct option_spec options[] = {
	{"hold", 'H', NULL, "wait for yhcontrol release", .set = set_hold},
	{"dependency", 'd', "LIST", "wait for other jobs, as in afterok:7:8,singleton",
	 SETS_TEXT(dependency)},
	{"begin", 'b', "WHEN", "start no sooner: 16:00, now+1hour, 2030-01-31", .set = set_begin},
	{"deadline", 0, "WHEN", "give up if it cannot end by then", .set = set_deadline},
	{"nice", 0, "[AMOUNT]", "lower its priority, by default by 100", .set = set_nice,
	 .accepts = is_nice},
	{"priority", 0, "NUMBER", "its priority, or TOP; for administrators", .set = set_priority},
	{"licenses", 'L', "LIST", "the licenses that it needs: NAME[:COUNT],...",
	 SETS_TEXT(licenses), .aliases = {"license"}},
	{"reservation", 0, "NAME", "run in this reservation", SETS_TEXT(reservation)},
	{"account", 'A', "NAME", "the account to charge", SETS_TEXT(account)},
	{"qos", 'q', "NAME", "its quality of service", SETS_TEXT(qos)},
	{"wckey", 0, "NAME", "the kind of work to record", SETS_TEXT(wckey)},
	{"comment", 0, "TEXT", "a remark to record", SETS_TEXT(comment)},
	{"no-kill", 'k', "[off]", "go on if one of its nodes fails", .set = set_no_kill},
	{"signal", 0, "SIG[@SECONDS]", "signal its steps before the limit; B:SIG its script",
	 .set = set_warning},
	{"mail-type", 0, "EVENTS", "send mail at BEGIN, END, FAIL, REQUEUE, ALL...",
	 .set = add_mail_types, .topic = "mail-type"},
	{"mail-user", 0, "ADDRESS", "to this address, not to the job's user", SETS_TEXT(mail_user)},
	{"uid", 0, "USER", "run as this user; for root", .set = set_user},
	{"gid", 0, "GROUP", "run with this group; for root", .set = set_group},
	{0},
};

const struct option_group terms_group = {"When, and for whom", options, OPTIONS_OBEYED};

static int set_requeue(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	MESSAGE_SET((Yh__Terms *)field, requeue, true);
	return 0;
}

static int set_no_requeue(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	MESSAGE_SET((Yh__Terms *)field, requeue, false);
	return 0;
}

static int set_kill_on_invalid(void *field, const char *value, struct error *error)
{
	bool wanted = false;
	int result = option_set_yes_or_no(&wanted, value, error);

	MESSAGE_SET((Yh__Terms *)field, kill_on_invalid_dependency, wanted);
	return result;
}

static int set_job_id(void *field, const char *value, struct error *error)
{
	Yh__Terms *terms = field;

	terms->has_job_id = true;
	return job_id_parse(value, &terms->job_id, error);
}

static const struct option_spec id_options[] = {
	{"jobid", 0, "ID", "take this id, which no job has had; for root", .set = set_job_id},
	{0},
};

const struct option_group chosen_id_group = {NULL, id_options, OPTIONS_OBEYED};

static const struct option_spec batch_options[] = {
	{"requeue", 0, NULL, "let it run again, as after a node's failure", .set = set_requeue},
	{"no-requeue", 0, NULL, "never run it again", .set = set_no_requeue},
	{"kill-on-invalid-dep", 0, "yes|no", "cancel it if its dependency can never be met",
	 .set = set_kill_on_invalid},
	{0},
};

const struct option_group batch_terms_group = {NULL, batch_options, OPTIONS_OBEYED};

/* The others only describe a job, and scripts repeat them on their yhrun lines out of habit. */
void terms_warn_for_step(const Yh__Terms *terms, uint32_t job)
{
	const struct {
		const char *name;
		bool is_given;
	} idle[] = {
		{"hold", terms->hold},
		{"dependency", terms->dependency},
		{"begin", terms->has_begin},
		{"deadline", terms->has_deadline},
		{"signal", terms->warning},
		{"uid or --gid", terms->has_gid},
		{"nice below 0", terms->nice < 0},
	};

	for (size_t i = 0; i < ARRAY_SIZE(idle); i++)
		if (idle[i].is_given)
			log_warning("--%s has no effect on a step: job %u is already running",
				    idle[i].name, job);
}
