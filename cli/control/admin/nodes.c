/* yhcontrol update NodeName=... */
#include <string.h>

#include "base/text/number.h"
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/control/keywords.h"
#include "wire/message.h"

#define STATE(name) YH__UPDATE_NODES__STATE__##name

static int set_state(Yh__UpdateNodes *body, char *value, struct error *error)
{
	static const struct {
		const char *name;
		Yh__UpdateNodes__State state;
	} states[] = {
		{"ALLOCATED", STATE(ALLOCATED)},
		{"DOWN", STATE(DOWN)},
		{"DRAIN", STATE(DRAIN)},
		{"FAIL", STATE(FAIL)},
		{"IDLE", STATE(IDLE)},
		{"NoResp", STATE(NO_RESPOND)},
		{"NO_RESPOND", STATE(NO_RESPOND)},
		{"POWER_DOWN", STATE(POWER_DOWN)},
		{"POWER_UP", STATE(POWER_UP)},
		{"RESUME", STATE(RESUME)},
		{"UNDRAIN", STATE(UNDRAIN)},
		{0},
	};
	int index = keywords_find(KEYWORDS(states), value, error);

	if (index < 0)
		return FAIL(error, EINVAL,
			    "the state '%.64s' is not RESUME, IDLE, DOWN, DRAIN, UNDRAIN, FAIL, "
			    "NoResp, POWER_DOWN, POWER_UP or ALLOCATED",
			    value);
	MESSAGE_SET(body, state, states[index].state);
	return 0;
}

/* Scripts written for Slurm may pass the quotes along. */
static int set_reason(Yh__UpdateNodes *body, char *value, struct error *error UNUSED)
{
	size_t length = strlen(value);
	bool is_quoted = length >= 2 && value[0] == '"' && value[length - 1] == '"';

	if (is_quoted)
		value[length - 1] = '\0';
	body->reason = value + is_quoted;
	return 0;
}

static int set_features(Yh__UpdateNodes *body, char *value, struct error *error UNUSED)
{
	body->features = value;
	return 0;
}

static int set_active_features(Yh__UpdateNodes *body, char *value, struct error *error UNUSED)
{
	body->active_features = value;
	return 0;
}

static int set_weight(Yh__UpdateNodes *body, char *value, struct error *error)
{
	uint64_t weight;

	if (number_parse(value, 0, UINT32_MAX, &weight, error) < 0) {
		error_prefix(error, "Weight");
		return -EINVAL;
	}
	MESSAGE_SET(body, weight, weight);
	return 0;
}

static const struct {
	const char *name;
	int (*set)(Yh__UpdateNodes *body, char *value, struct error *error);
} keys[] = {
	{"State", set_state},
	{"Reason", set_reason},
	{"Features", set_features},
	{"AvailableFeatures", set_features},
	{"ActiveFeatures", set_active_features},
	{"Weight", set_weight},
	{0},
};

int control_update_nodes(const struct control_settings *settings UNUSED, char **words,
			 struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__UpdateNodes body = YH__UPDATE_NODES__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	body.nodes = strchr(words[0], '=') + 1;
	if (!*body.nodes || !words[1])
		return FAIL(error, EINVAL,
			    "update needs NodeName=NODES, and State, Reason, Features or Weight");
	while (*++words) {
		char *value;
		int key = keywords_find_pair(KEYWORDS(keys), *words, &value, error);
		int result = key < 0 ? key : keys[key].set(&body, value, error);

		if (result < 0)
			return result;
	}
	request.body_case = YH__REQUEST__BODY_UPDATE_NODES;
	request.update_nodes = &body;
	return contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}
