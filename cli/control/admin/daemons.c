/* yhcontrol setdebug, schedloglevel, shutdown, abort, takeover and backup. */
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/control/keywords.h"
#include "wire/message.h"

static int set_levels(Yh__SetLogLevels *levels, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Request request = YH__REQUEST__INIT;

	request.body_case = YH__REQUEST__BODY_SET_LOG_LEVELS;
	request.set_log_levels = levels;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}

int control_set_debug(const struct control_settings *settings UNUSED, const char *argument,
		      struct error *error)
{
	Yh__SetLogLevels levels = YH__SET_LOG_LEVELS__INIT;

	if (!argument)
		return FAIL(error, EINVAL,
			    "setdebug needs a level: 0 to 9, or a name such as info");
	levels.has_controller = true;
	return conf_parse_log_level(argument, &levels.controller, error)
		       ?: set_levels(&levels, error);
}

int control_update_debug(const struct control_settings *settings, char **words, struct error *error)
{
	if (words[1])
		return FAIL(error, EINVAL, "unexpected argument '%s'", words[1]);
	return control_set_debug(settings, strchr(words[0], '=') + 1, error);
}

int control_set_sched_log(const struct control_settings *settings UNUSED, const char *argument,
			  struct error *error)
{
	static const char *const names[] = {"0", "1", "disable", "enable", NULL};
	Yh__SetLogLevels levels = YH__SET_LOG_LEVELS__INIT;
	int index = keywords_find(KEYWORDS(names), argument ?: "", NULL);

	if (index < 0)
		return FAIL(error, EINVAL, "schedloglevel takes 0, 1, disable or enable");
	MESSAGE_SET(&levels, scheduler, index % 2);
	return set_levels(&levels, error);
}

static int stop(Yh__Stop__Way way, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Stop body = YH__STOP__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	body.way = way;
	request.body_case = YH__REQUEST__BODY_STOP;
	request.stop = &body;
	int result = contact_consult(&request, YH__REPLY__BODY_STOPPING, &reply, error);

	if (result == 0 && reply->stopping->unreached)
		log_warning("no answer from %s: stop any yhd there by hand",
			    reply->stopping->unreached);
	return result;
}

/* Or it would take over. One that cannot be reached is not running, for all that we know. */
static int stop_standby(struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	Yh__Stop body = YH__STOP__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	int result = contact_configure(&contact, NULL, error);

	if (result < 0 || !contact.conf->backup_host)
		return result;
	body.way = YH__STOP__WAY__STANDBY;
	request.body_case = YH__REQUEST__BODY_STOP;
	request.stop = &body;
	contact.target.impatient = true;
	result = contact_tell_one(&contact, contact.conf->backup_address, &request, error);
	return result == -EACCES ? result : 0;
}

int control_shut_down(const struct control_settings *settings UNUSED, const char *argument,
		      struct error *error)
{
	static const char *const names[] = {"slurmctld", "controller", "yhctld", NULL};

	if (argument && keywords_find(KEYWORDS(names), argument, NULL) < 0)
		return FAIL(error, EINVAL, "shutdown takes slurmctld or nothing, not '%.64s'",
			    argument);
	return stop_standby(error)
		       ?: stop(argument ? YH__STOP__WAY__CONTROLLER : YH__STOP__WAY__ALL_DAEMONS,
			       error);
}

int control_abort(const struct control_settings *settings UNUSED, const char *argument UNUSED,
		  struct error *error)
{
	return stop(YH__STOP__WAY__ABORT, error);
}

int control_take_over(const struct control_settings *settings UNUSED, const char *argument,
		      struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	Yh__Takeover body = YH__TAKEOVER__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	int result = contact_configure(&contact, NULL, error);

	if (result < 0)
		return result;
	if (!contact.conf->backup_host)
		return FAIL(error, ENOENT,
			    "there is no backup controller: %s has one SlurmctldHost",
			    contact.conf->path);
	if (argument && strcmp(argument, "1") != 0)
		return FAIL(error, EINVAL,
			    "the only backup controller has the index 1, not '%.64s'", argument);
	request.body_case = YH__REQUEST__BODY_TAKEOVER;
	request.takeover = &body;
	return contact_tell_one(&contact, contact.conf->backup_address, &request, error);
}

int control_back_up(const struct control_settings *settings UNUSED, const char *argument,
		    struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__BackUp body = YH__BACK_UP__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	if (!argument || !*argument)
		return FAIL(error, EINVAL, "backup needs a new directory on the controller's host");
	AUTO_FREE char *path = file_absolute(argument);

	body.directory = path;
	request.body_case = YH__REQUEST__BODY_BACK_UP;
	request.back_up = &body;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}
