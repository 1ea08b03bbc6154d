/* yhacctmgr archive: has old history purged, or brings an archive of it back. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "cli/acct/manager/manager.h"
#include "wire/limits.h"
#include "wire/message.h"

static int purge(struct manager *manager, struct error *error)
{
	Yh__AccountingRequest request = YH__ACCOUNTING_REQUEST__INIT;
	uint64_t count = 0;

	request.body_case = YH__ACCOUNTING_REQUEST__BODY_PURGE;
	request.purge = &(Yh__Purge)YH__PURGE__INIT;
	for (bool has_more = true; has_more;) {
		AUTO_MESSAGE Yh__AccountingReply *reply = NULL;
		int result = inquire(&manager->contact, &request, YH__ACCOUNTING_REPLY__BODY_PURGED,
				     &reply, error);

		if (result)
			return result;
		count += reply->purged->count;
		has_more = reply->purged->has_more;
	}
	printf(" Purged %" PRIu64 " record%s\n", count, plural(count));
	return 0;
}

static int load_archive(struct manager *manager, const char *path, struct error *error)
{
	AUTO_MESSAGE Yh__AccountingReply *reply = NULL;
	AUTO_BUFFER struct buffer contents = {0};
	Yh__AccountingRequest request = YH__ACCOUNTING_REQUEST__INIT;
	Yh__Chronicle chronicle = YH__CHRONICLE__INIT;
	int result = file_read(AT_FDCWD, path, RPC_REQUEST_LIMIT - KIB, &contents);

	if (result < 0)
		return FAIL(error, -result, "cannot read %s: %s", path, strerror(-result));
	ProtobufCBinaryData annals = bytes_field(buffer_bytes(&contents));

	chronicle.annals = &annals;
	chronicle.n_annals = 1;
	request.body_case = YH__ACCOUNTING_REQUEST__BODY_CHRONICLE;
	request.chronicle = &chronicle;
	result = inquire(&manager->contact, &request, YH__ACCOUNTING_REPLY__BODY__NOT_SET, &reply,
			 error);
	if (result < 0)
		error_prefix(error, "%s", path);
	return result;
}

int manager_archive(struct manager *manager, const char *action, struct words *words,
		    struct error *error)
{
	AUTO_FREE char *path = words_take_value(words, "File", 1) ?: words_take_name(words);
	int result = manager_check_writable(manager, error);

	if (result < 0)
		return result;
	if (action && word_means(action, "dump", 1) && !path && !words->count)
		return purge(manager, error);
	if (action && word_means(action, "load", 1) && path && !words->count)
		return load_archive(manager, path, error);
	return FAIL(error, EINVAL,
		    "say 'archive load FILE', or 'archive dump', which goes by the configuration's "
		    "Purge and Archive keys");
}
