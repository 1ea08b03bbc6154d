/* yhcontrol reconfigure. */
#include "base/log.h"
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/table/json.h"
#include "wire/message.h"

static json_t *list_texts(char *const *texts, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_from_text(texts[i]));
	return list;
}

static int report(const Yh__Reconfigured *outcome, bool as_json, struct error *error)
{
	if (as_json)
		json_print(json_pack("{sb so so}", "applied", outcome->applied, "warnings",
				     list_texts(outcome->warnings, outcome->n_warnings), "errors",
				     list_texts(outcome->errors, outcome->n_errors)));
	for (size_t i = 0; !as_json && i < outcome->n_warnings; i++)
		log_warning("%s", outcome->warnings[i]);
	for (size_t i = 0; !as_json && i < outcome->n_errors; i++)
		log_error("%s", outcome->errors[i]);
	if (!outcome->applied)
		return FAIL(error, EINVAL, "the old configuration stays");
	if (outcome->n_errors)
		return FAIL(error, EINVAL, "the controller and any other nodes have the new one");
	return 0;
}

int control_reconfigure(const struct control_settings *settings, const char *argument UNUSED,
			struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Reconfigure body = YH__RECONFIGURE__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	request.body_case = YH__REQUEST__BODY_RECONFIGURE;
	request.reconfigure = &body;
	int result = contact_consult(&request, YH__REPLY__BODY_RECONFIGURED, &reply, error);

	return result < 0 ? result : report(reply->reconfigured, settings->json, error);
}
