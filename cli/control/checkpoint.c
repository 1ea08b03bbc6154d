/* yhcontrol checkpoint create|vacate|restart. */
#include <string.h>

#include "base/file.h"
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/control/keywords.h"
#include "cli/job/id.h"
#include "cli/options/values.h"
#include "wire/message.h"

enum { CREATE, VACATE, RESTART };
enum { IMAGE_DIRECTORY, MAX_WAIT, STICK_TO_NODES };

struct wishes {
	char *directory;
	uint32_t patience;
	bool sticks;
};

static int read_wish(char *word, int action, struct wishes *wishes, struct error *error)
{
	static const char *const keys[] = {"ImageDir", "MaxWait", "StickToNodes", NULL};
	const char *name = strsep(&word, "=");
	int key = keywords_find(KEYWORDS(keys), name, error);

	if (key < 0)
		return key;
	if (key == (action == RESTART ? MAX_WAIT : STICK_TO_NODES))
		return FAIL(error, EINVAL, "%s does not go with that action", keys[key]);
	if (key == STICK_TO_NODES)
		return option_set_yes_or_no(&wishes->sticks, word, error);
	if (!word || !*word)
		return FAIL(error, EINVAL, "%s needs a value", keys[key]);
	if (key == MAX_WAIT)
		return option_set_count(&wishes->patience, word, error);
	free(wishes->directory);
	wishes->directory = file_absolute(word);
	return 0;
}

static int ask(int action, struct job_id id, const struct wishes *wishes, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Checkpoint checkpoint = YH__CHECKPOINT__INIT;
	Yh__Restart restart = YH__RESTART__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	checkpoint.job = restart.job = id.job;
	checkpoint.directory = restart.directory = wishes->directory;
	if (action == RESTART && id.has_step)
		return FAIL(error, EINVAL, "a step is restarted with yhrun --restart-dir");
	if (action == RESTART) {
		MESSAGE_SET(&restart, sticks_to_nodes, wishes->sticks);
		request.body_case = YH__REQUEST__BODY_RESTART;
		request.restart = &restart;
		return contact_consult(&request, YH__REPLY__BODY_QUEUED, &reply, error);
	}
	checkpoint.has_step = id.has_step && id.step != YH__STEP_NUMBER__BATCH_STEP;
	checkpoint.step = id.step;
	MESSAGE_SET(&checkpoint, vacates, action == VACATE);
	if (wishes->patience)
		MESSAGE_SET(&checkpoint, patience, wishes->patience);
	request.body_case = YH__REQUEST__BODY_CHECKPOINT;
	request.checkpoint = &checkpoint;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}

int control_checkpoint(const struct control_settings *settings UNUSED, char **words,
		       struct error *error)
{
	static const char *const actions[] = {"create", "vacate", "restart", NULL};
	struct wishes wishes = {0};
	struct job_id id = {0};

	if (!words[0] || !words[1])
		return FAIL(error, EINVAL, "checkpoint needs create, vacate or restart, and a job");
	int action = keywords_find(KEYWORDS(actions), words[0], error);
	int result = action < 0 ? action : job_id_parse_with_step(words[1], &id, error);

	for (char **word = words + 2; result == 0 && *word; word++)
		result = read_wish(*word, action, &wishes, error);
	result = result ?: ask(action, id, &wishes, error);
	free(wishes.directory);
	return result;
}
