/* A change is rehearsed and shown first. It is then made only if the registry is still the same. */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/acct/manager/manager.h"
#include "wire/limits.h"
#include "wire/message.h"

enum { SECONDS_TO_DECIDE = 30 };

static int send_amend(struct manager *manager, Yh__Amend *amend, Yh__AccountingReply **reply,
		      struct error *error)
{
	Yh__AccountingRequest request = YH__ACCOUNTING_REQUEST__INIT;

	request.body_case = YH__ACCOUNTING_REQUEST__BODY_AMEND;
	request.amend = amend;
	if (protobuf_c_message_get_packed_size(&request.base) > RPC_REQUEST_LIMIT - KIB)
		return FAIL(error, E2BIG, "one change may take %zu MiB: split the file",
			    RPC_REQUEST_LIMIT / MIB);
	return inquire(&manager->contact, &request, YH__ACCOUNTING_REPLY__BODY_AMENDED, reply,
		       error);
}

/* It takes one line and no more, so that the next command of a script finds its own. */
static bool is_confirmed(void)
{
	struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
	char first = '\0', letter = '\0';

	printf("Would you like to commit changes? (You have %d seconds to decide)\n(N/y): ",
	       SECONDS_TO_DECIDE);
	fflush(stdout);
	while (letter != '\n' && poll(&input, 1, SECONDS_TO_DECIDE * 1000) > 0 &&
	       read(STDIN_FILENO, &letter, 1) == 1)
		if (!first && letter != ' ')
			first = letter;
	if (letter != '\n' || !isatty(STDIN_FILENO))
		putchar('\n');
	return first == 'y' || first == 'Y';
}

int manager_check_writable(const struct manager *manager, struct error *error)
{
	return manager->is_read_only ? FAIL(error, EROFS, "nothing can be changed with --readonly")
				     : 0;
}

int manager_amend(struct manager *manager, Yh__Amendment **amendments, size_t count,
		  const char *nothing, struct error *error)
{
	AUTO_MESSAGE Yh__AccountingReply *first = NULL, *second = NULL;
	Yh__Amend amend = YH__AMEND__INIT;

	amend.amendments = amendments;
	amend.n_amendments = count;
	MESSAGE_SET(&amend, is_rehearsal, !manager->is_immediate);
	int result = manager_check_writable(manager, error)
			     ?: send_amend(manager, &amend, &first, error);

	if (result)
		return result;
	if (!*first->amended->report && nothing)
		return FAIL(error, EEXIST, "%s", nothing);
	if (!manager->is_quiet || !manager->is_immediate)
		fputs(*first->amended->report ? first->amended->report : " Nothing new added.\n",
		      stdout);
	if (manager->is_immediate || !*first->amended->report)
		return 0;
	if (!is_confirmed())
		return FAIL(error, ECANCELED, "Changes Discarded");
	MESSAGE_SET(&amend, is_rehearsal, false);
	MESSAGE_SET(&amend, version, first->amended->version);
	return send_amend(manager, &amend, &second, error);
}
