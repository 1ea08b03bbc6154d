/* Keeps as many requests open as the controller allows, on several connections, for a minute. */
#include <unistd.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/contact.h"

enum { CONNECTIONS = 8, OPEN_REQUESTS = 250, SECONDS = 60 };

static void ask(void *client, const Yh__Reply *reply)
{
	static unsigned answers;
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Diagnose body = YH__DIAGNOSE__INIT;

	if (reply && ++answers == CONNECTIONS * OPEN_REQUESTS)
		log_info("flooding");
	request.body_case = YH__REQUEST__BODY_DIAGNOSE;
	request.diagnose = &body;
	rpc_client_ask(client, &request, ask, client);
}

int main(void)
{
	AUTO_CONTACT struct contact contact = {0};
	struct error error;
	int result = contact_open(&contact, &error);

	if (result < 0)
		return command_finish(result, &error);
	for (int i = 0; i < CONNECTIONS; i++) {
		struct rpc_client *client = rpc_client_create(contact.loop, &contact.target);

		for (int j = 0; j < OPEN_REQUESTS; j++)
			ask(client, NULL);
	}
	alarm(SECONDS);
	loop_run(contact.loop);
	return 0;
}
