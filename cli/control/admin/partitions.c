/* yhcontrol create, update and delete PartitionName=... The controller reads the settings. */
#include <string.h>

#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/control/keywords.h"
#include "wire/message.h"

static Yh__EditPartition begin(Yh__EditPartition__Change change, char *named)
{
	Yh__EditPartition body = YH__EDIT_PARTITION__INIT;

	body.change = change;
	body.name = strchr(named, '=') + 1;
	return body;
}

static int submit(Yh__EditPartition *body, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Request request = YH__REQUEST__INIT;

	request.body_case = YH__REQUEST__BODY_EDIT_PARTITION;
	request.edit_partition = body;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}

static int submit_settings(Yh__EditPartition__Change change, char **words, struct error *error)
{
	Yh__EditPartition body = begin(change, words[0]);

	body.settings = words + 1;
	while (body.settings[body.n_settings])
		body.n_settings++;
	return submit(&body, error);
}

int control_create_partition(const struct control_settings *settings UNUSED, char **words,
			     struct error *error)
{
	return submit_settings(YH__EDIT_PARTITION__CHANGE__CREATE, words, error);
}

int control_update_partition(const struct control_settings *settings UNUSED, char **words,
			     struct error *error)
{
	return submit_settings(YH__EDIT_PARTITION__CHANGE__UPDATE, words, error);
}

int control_delete_partition(const struct control_settings *settings UNUSED, char **words,
			     struct error *error)
{
	static const char *const keys[] = {"Force", NULL}, *const answers[] = {"no", "yes", NULL};
	Yh__EditPartition body = begin(YH__EDIT_PARTITION__CHANGE__DELETE, words[0]);

	while (*++words) {
		char *value;
		int answer = keywords_find_pair(KEYWORDS(keys), *words, &value, NULL)
				     ?: keywords_find(KEYWORDS(answers), value, NULL);

		if (answer < 0)
			return FAIL(error, EINVAL,
				    "delete takes Force=yes or Force=no, not '%.64s'", *words);
		MESSAGE_SET(&body, force, answer);
	}
	return submit(&body, error);
}
