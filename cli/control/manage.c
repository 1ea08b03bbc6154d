/* The commands of yhcontrol that change jobs. The controller knows the rules. */
#include "cli/job/manage.h"

#include <string.h>

#include "base/log.h"
#include "cli/control/control.h"

#define ACTION(name) YH__MANAGE_JOBS__ACTION__##name

/* What follows "KEY=" in a word, or NULL. */
static char *value_of(char *word, const char *key)
{
	size_t length = strlen(key);

	return strncasecmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1
									  : NULL;
}

/* Jobs go by id, with or without "JobId=", or all of one name by "JobName=". */
static int act_on(Yh__ManageJobs__Action action, char **words, struct error *error)
{
	AUTO_PETITION struct petition petition = petition_begin(action);
	Yh__JobFilter filter = YH__JOB_FILTER__INIT;
	char *name = NULL;
	int result = 0;

	for (; *words && result == 0; words++) {
		char *named = value_of(*words, "JobName") ?: value_of(*words, "Name");
		char *ids = value_of(*words, "JobId") ?: value_of(*words, "Job");

		if (!named)
			result = petition_add_jobs(&petition, ids ?: *words, error);
		else if (name)
			result = FAIL(error, EINVAL, "only one JobName may be given");
		name = named ?: name;
	}
	filter.names = &name;
	filter.n_names = 1;
	petition.body.filter = name ? &filter : NULL;
	if (result == 0 && !name && !petition.body.n_targets)
		return FAIL(error, EINVAL, "No job identification provided: name the jobs");
	if (result == 0)
		result = petition_present(&petition, error);
	if (result == 0 && name && !petition.matched)
		return FAIL(error, ENOENT, "Invalid job id specified: no job is named '%s'", name);
	return result;
}

#define DEFINE_VERB(name, action)                                                        \
	int control_##name(const struct control_settings *settings UNUSED, char **words, \
			   struct error *error)                                          \
	{                                                                                \
		return act_on(ACTION(action), words, error);                             \
	}

DEFINE_VERB(hold, HOLD)
DEFINE_VERB(hold_for_user, HOLD_FOR_USER)
DEFINE_VERB(release, RELEASE)
DEFINE_VERB(requeue, REQUEUE)
DEFINE_VERB(requeue_and_hold, REQUEUE_AND_HOLD)
DEFINE_VERB(suspend, SUSPEND)
DEFINE_VERB(resume, RESUME)

int control_notify(const struct control_settings *settings UNUSED, char **words,
		   struct error *error)
{
	AUTO_PETITION struct petition petition = petition_begin(ACTION(NOTIFY));
	AUTO_BUFFER struct buffer text = {0};

	if (!words[0] || !words[1])
		return FAIL(error, EINVAL, "notify needs a job and a message");
	for (char **word = words + 1; *word; word++)
		buffer_printf(&text, "%s%s", *word, word[1] ? " " : "");
	petition.body.message = (char *)buffer_text(&text);
	return petition_add_jobs(&petition, words[0], error) ?: petition_present(&petition, error);
}

int control_update_jobs(const struct control_settings *settings UNUSED, char **words,
			struct error *error)
{
	AUTO_PETITION struct petition petition = petition_begin(ACTION(UPDATE));
	const char *steps = value_of(words[0], "StepId");
	int result = petition_add_jobs(&petition, steps ?: value_of(words[0], "JobId"), error);

	for (size_t i = 0; steps && result == 0 && i < petition.body.n_targets; i++)
		if (!petition.body.targets[i]->has_step)
			result = FAIL(error, EINVAL, "'%s' is not of the form JOB.STEP", steps);
	while (result == 0 && *++words)
		result = petition_add_setting(&petition, *words, error);
	return result ?: petition_present(&petition, error);
}
