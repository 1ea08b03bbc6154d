/* yhcontrol update NodeName=... */
#include <string.h>

#include "cli/contact.h"
#include "cli/control/control.h"
#include "wire/message.h"

struct words {
	char *nodes, *state, *reason;
};

/* Keys may be in any case, and cut short. */
static int take_word(struct words *words, char *word, struct error *error)
{
	const struct {
		const char *name;
		char **value;
	} keys[] = {
		{"NodeName", &words->nodes},
		{"State", &words->state},
		{"Reason", &words->reason},
	};
	size_t length = strcspn(word, "=");

	if (!length || !word[length])
		return FAIL(error, EINVAL, "'%s' is not of the form KEY=VALUE", word);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strncasecmp(word, keys[i].name, length) == 0) {
			*keys[i].value = word + length + 1;
			return 0;
		}
	}
	return FAIL(error, ENOTSUP,
		    "updating '%.*s' is not supported: only NodeName, with State and Reason",
		    (int)length, word);
}

static int parse_state(const char *word, Yh__UpdateNodes__State *state, struct error *error)
{
	static const struct {
		const char *name;
		Yh__UpdateNodes__State state;
	} states[] = {
		{"RESUME", YH__UPDATE_NODES__STATE__RESUME},
		{"IDLE", YH__UPDATE_NODES__STATE__RESUME},
		{"DOWN", YH__UPDATE_NODES__STATE__DOWN},
		{"DRAIN", YH__UPDATE_NODES__STATE__DRAIN},
		{"UNDRAIN", YH__UPDATE_NODES__STATE__UNDRAIN},
	};

	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		if (strcasecmp(word, states[i].name) == 0) {
			*state = states[i].state;
			return 0;
		}
	}
	return FAIL(error, EINVAL, "the state '%s' is not RESUME, IDLE, DOWN, DRAIN or UNDRAIN",
		    word);
}

int control_update_nodes(const struct control_settings *settings UNUSED, char **arguments,
			 struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__UpdateNodes body = YH__UPDATE_NODES__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	struct words words = {0};

	for (; *arguments; arguments++) {
		int result = take_word(&words, *arguments, error);

		if (result < 0)
			return result;
	}
	if (!words.nodes || !*words.nodes || !words.state)
		return FAIL(error, EINVAL, "update needs NodeName=NODES and State=STATE");
	body.nodes = words.nodes;
	body.reason = words.reason;
	request.body_case = YH__REQUEST__BODY_UPDATE_NODES;
	request.update_nodes = &body;
	return parse_state(words.state, &body.state, error)
		       ?: contact_consult(&request, YH__REPLY__BODY__NOT_SET, &reply, error);
}
