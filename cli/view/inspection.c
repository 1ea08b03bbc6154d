/* Asks the controller for one subject. */
#include "cli/view/inspection.h"

int inspection_fetch(Yh__Inspect__Subject subject, Yh__Reply **reply, struct error *error)
{
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Inspect body = YH__INSPECT__INIT;

	body.subject = subject;
	request.body_case = YH__REQUEST__BODY_INSPECT;
	request.inspect = &body;
	return contact_consult(&request, YH__REPLY__BODY_INSPECTION, reply, error);
}
