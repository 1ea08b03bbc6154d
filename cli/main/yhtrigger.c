/* yhtrigger: sets, lists and clears the programs that run when something happens. */
#include <pwd.h>
#include <stdio.h>
#include <string.h>

#include "base/set/hostlist.h"
#include "base/text/number.h"
#include "cli/command.h"
#include "cli/contact.h"
#include "cli/options/values.h"
#include "conf/conf.h"
#include "wire/message.h"

#define ON(event) YH__TRIGGER__EVENT__##event

/* In the order of their bits. */
enum { DOWN, UP, DRAINED, FAILING, IDLE, FINI, TIME, RECONFIG, EVENTS };
static const char *const event_names[EVENTS] = {"down", "up",	"drained", "fail",
						"idle", "fini", "time",	   "reconfig"};
_Static_assert(ON(RECONFIG) == 1 << RECONFIG && ON(IDLE) == 1 << IDLE, "a name for each bit");

struct options {
	bool sets, gets, clears, no_header, is_permanent, events[EVENTS];
	const char *nodes; /* "" for any */
	const char *program, *user;
	uint32_t job, id;
	int32_t offset;
};

static int set_nodes(void *field, const char *value, struct error *error UNUSED)
{
	*(const char **)field = value ?: "";
	return 0;
}

static int set_offset(void *field, const char *value, struct error *error)
{
	uint64_t seconds = 0;
	int result = number_parse(value + (*value == '-' || *value == '+'), 0, INT32_MAX, &seconds,
				  error);

	*(int32_t *)field = *value == '-' ? -(int32_t)seconds : (int32_t)seconds;
	return result;
}

static int set_flags(void *field, const char *value, struct error *error)
{
	*(bool *)field = true;
	return strcasecmp(value, "PERM") ? FAIL(error, EINVAL, "the only flag is PERM") : 0;
}

#define SET(setter, member) SETS(setter, struct options, member)
#define FLAG(member) SET(option_set_flag, member)

static const struct option_spec actions[] = {
	{"set", 0, NULL, "set a trigger", FLAG(sets)},
	{"get", 0, NULL, "list the triggers that the other options describe", FLAG(gets)},
	{"clear", 0, NULL, "remove triggers by --id, --jobid or --user", FLAG(clears)},
	{0},
};

static const struct option_spec details[] = {
	{"node", 'n', "[NODES]", "about these nodes, or any", SET(set_nodes, nodes)},
	{"jobid", 'j', "JOB", "about this job, or its nodes", SET(option_set_count, job)},
	{"down", 'd', NULL, "when a node goes DOWN", FLAG(events[DOWN])},
	{"up", 'u', NULL, "when a node returns from DOWN", FLAG(events[UP])},
	{"drained", 'D', NULL, "when a drained node has no jobs left", FLAG(events[DRAINED])},
	{"fail", 'F', NULL, "when a node is set to FAIL", FLAG(events[FAILING])},
	{"idle", 'I', NULL, "when a node has been idle for the offset", FLAG(events[IDLE])},
	{"fini", 'f', NULL, "when the job has ended", FLAG(events[FINI])},
	{"time", 't', NULL, "when the job reaches its time limit", FLAG(events[TIME])},
	{"reconfig", 'r', NULL, "when the configuration is read again", FLAG(events[RECONFIG])},
	{"offset", 'o', "SECONDS", "so long after; with --time it may be negative",
	 SET(set_offset, offset)},
	{"program", 'p', "PATH", "what to run on the controller's host",
	 SET(option_set_text, program)},
	{"flags", 0, "PERM", "keep the trigger after it has fired", SET(set_flags, is_permanent)},
	{"id", 'i', "ID", "the trigger with this id", SET(option_set_count, id)},
	{"user", 0, "USER", "this user's triggers", SET(option_set_text, user)},
	{"noheader", 'N', NULL, "leave out the header", FLAG(no_header)},
	{0},
};

static const struct option_group action_group = {"What to do", actions, OPTIONS_OBEYED};
static const struct option_group detail_group = {"Which triggers", details, OPTIONS_OBEYED};

static uint32_t events_of(const struct options *options)
{
	uint32_t events = 0;

	for (int i = 0; i < EVENTS; i++)
		events |= (uint32_t)options->events[i] << i;
	return events;
}

static int set(const struct options *options, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Trigger trigger = YH__TRIGGER__INIT;

	if (!options->program)
		return FAIL(error, EINVAL, "--set needs --program");
	if (options->id || options->user)
		return FAIL(error, EINVAL, "--id and --user go with --get and --clear");
	trigger.events = events_of(options);
	trigger.has_job = options->job;
	trigger.job = options->job;
	trigger.nodes = options->nodes && *options->nodes ? (char *)options->nodes : NULL;
	MESSAGE_SET(&trigger, offset, options->offset);
	MESSAGE_SET(&trigger, is_permanent, options->is_permanent);
	trigger.program = (char *)options->program;
	request.body_case = YH__REQUEST__BODY_SET_TRIGGER;
	request.set_trigger = &trigger;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}

static int clear(const struct options *options, uid_t uid, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Request request = YH__REQUEST__INIT;
	Yh__ClearTriggers body = YH__CLEAR_TRIGGERS__INIT;

	if (events_of(options) || options->nodes || options->program || options->offset ||
	    options->is_permanent)
		return FAIL(error, EINVAL, "--clear goes only by --id, --jobid and --user");
	body.has_id = options->id;
	body.id = options->id;
	body.has_job = options->job;
	body.job = options->job;
	body.has_uid = options->user != NULL;
	body.uid = uid;
	request.body_case = YH__REQUEST__BODY_CLEAR_TRIGGERS;
	request.clear_triggers = &body;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}

static bool covers_any(const Yh__Trigger *trigger, const struct hostlist *wanted)
{
	AUTO(hostlist) own = NULL;
	char name[HOST_NAME_SIZE];

	if (trigger->has_job || trigger->events == ON(RECONFIG))
		return false;
	if (!trigger->nodes || !hostlist_count(wanted))
		return true;
	hostlist_parse(trigger->nodes, &own, NULL);
	for (uint32_t i = 0; own && i < hostlist_count(wanted); i++)
		if (hostlist_find(own, hostlist_name(wanted, i, name)) >= 0)
			return true;
	return false;
}

static bool is_wanted(const struct options *options, uid_t uid, const Yh__Trigger *trigger)
{
	return (!options->id || trigger->id == options->id) &&
	       (!options->job || trigger->job == options->job) &&
	       (!options->user || trigger->uid == uid) &&
	       (!events_of(options) || trigger->events & events_of(options)) &&
	       (!options->offset || trigger->offset == options->offset) &&
	       (!options->is_permanent || trigger->is_permanent) &&
	       (!options->program || strcmp(trigger->program, options->program) == 0);
}

#define ROW "%7s %-9s %7s %-35s %6s %-8s %-5s %s\n"

static void print_trigger(const Yh__Trigger *trigger)
{
	const struct passwd *owner = getpwuid(trigger->uid);
	AUTO_FREE char *id = xasprintf("%u", trigger->id);
	AUTO_FREE char *job = xasprintf("%u", trigger->job);
	AUTO_FREE char *offset = xasprintf("%d", trigger->offset);
	AUTO_FREE char *uid = xasprintf("%u", trigger->uid);
	AUTO_BUFFER struct buffer events = {0};
	const char *kind = trigger->events == ON(RECONFIG) ? "slurmctld" : "node";

	for (int i = 0; i < EVENTS; i++)
		if (trigger->events & 1u << i)
			buffer_printf(&events, "%s%s", buffer_size(&events) ? "," : "",
				      event_names[i]);
	printf(ROW, id, trigger->has_job ? "job" : kind,
	       trigger->has_job ? job : (trigger->nodes ?: "*"), buffer_text(&events), offset,
	       owner ? owner->pw_name : uid, trigger->is_permanent ? "PERM" : "", trigger->program);
}

static int get(const struct options *options, uid_t uid, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	AUTO(hostlist) nodes = NULL;
	Yh__Request request = YH__REQUEST__INIT;
	Yh__ListTriggers body = YH__LIST_TRIGGERS__INIT;

	request.body_case = YH__REQUEST__BODY_LIST_TRIGGERS;
	request.list_triggers = &body;
	int result = hostlist_parse(options->nodes ?: "", &nodes, error)
			     ?: contact_consult(&request, YH__REPLY__BODY_TRIGGERS, &reply, error);

	if (result)
		return result;
	if (!options->no_header)
		printf(ROW, "TRIG_ID", "RES_TYPE", "RES_ID", "TYPE", "OFFSET", "USER", "FLAGS",
		       "PROGRAM");
	for (size_t i = 0; i < reply->triggers->n_each; i++) {
		const Yh__Trigger *trigger = reply->triggers->each[i];

		if (is_wanted(options, uid, trigger) &&
		    (!options->nodes || covers_any(trigger, nodes)))
			print_trigger(trigger);
	}
	return 0;
}

static int act(const struct options *options, struct error *error)
{
	uid_t uid = 0;

	if (options->sets + options->gets + options->clears != 1)
		return FAIL(error, EINVAL, "give one of --set, --get and --clear");
	if (options->user && conf_find_uid("--user", options->user, &uid, error) < 0)
		return -ENOENT;
	if (options->sets)
		return set(options, error);
	return (options->gets ? get : clear)(options, uid, error);
}

int main(int argc UNUSED, char **argv)
{
	struct options options = {0};
	const struct command command = {
		.description =
			"Have the controller run a program when something happens to nodes,\n"
			"a job or the configuration.\n",
		.groups = {{&action_group, &options}, {&detail_group, &options}},
	};
	struct error error;

	command_start(&command, argv);
	return command_finish(act(&options, &error), &error);
}
