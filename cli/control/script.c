/* yhcontrol write batch_script. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/control/keywords.h"
#include "cli/job/id.h"
#include "wire/message.h"

/* A new file is for its owner alone, as the script was. */
static int save(const char *path, ProtobufCBinaryData script, struct error *error)
{
	int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (file < 0)
		return FAIL_ERRNO(error, "cannot create %s", path);
	int result = file_write_all(file, field_bytes(script));

	if (close(file) < 0 && result == 0)
		result = -errno;
	if (result < 0)
		return FAIL(error, -result, "cannot write %s: %s", path, strerror(-result));
	return 0;
}

int control_write(const struct control_settings *settings, char **words, struct error *error)
{
	static const char *const kinds[] = {"batch_script", NULL};
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__FetchScript body = YH__FETCH_SCRIPT__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	if (!words[0] || !words[1] || (words[2] && words[3]))
		return FAIL(error, EINVAL,
			    "write takes batch_script, a job, and perhaps a file or -");
	request.body_case = YH__REQUEST__BODY_FETCH_SCRIPT;
	request.fetch_script = &body;
	int kind = keywords_find(KEYWORDS(kinds), words[0], error);

	if (kind < 0)
		return kind;
	int result = job_id_parse(words[1], &body.job, error);

	if (result >= 0)
		result = contact_consult(&request, YH__REPLY__BODY_SCRIPT, &reply, error);

	if (result < 0)
		return result;
	AUTO_FREE char *path = words[2] ? xstrdup(words[2]) : xasprintf("slurm-%u.sh", body.job);

	if (strcmp(path, "-") == 0) {
		fwrite(reply->script.data, 1, reply->script.len, stdout);
		return 0;
	}
	result = save(path, reply->script, error);
	if (result == 0 && !settings->quiet)
		printf("batch script for job %u written to %s\n", body.job, path);
	return result;
}
