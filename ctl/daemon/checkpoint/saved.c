/* Writes and reads a job's file. */
#include "ctl/daemon/checkpoint/saved.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/store/epoch.h"
#include "wire/limits.h"
#include "wire/message.h"

static char *directory_of(const struct conf *conf)
{
	return conf->checkpoint_directory ? xstrdup(conf->checkpoint_directory)
					  : xasprintf("%s/checkpoints", conf->state_directory);
}

int saved_write(const struct conf *conf, uint32_t id, const Yh__Store__SavedJob *saved,
		struct error *error)
{
	AUTO_FREE char *directory = directory_of(conf);
	AUTO_FREE char *path = xasprintf("%s/%u.ckpt", directory, id);
	AUTO_BUFFER struct buffer packed = {0};

	message_pack(saved, &packed);
	return file_make_directories(directory, 0700, error)
		       ?: file_replace_durably(path, buffer_bytes(&packed), error);
}

int saved_read(const struct conf *conf, uint32_t id, Yh__Store__SavedJob **saved,
	       struct error *error)
{
	AUTO_FREE char *directory = directory_of(conf);
	AUTO_FREE char *path = xasprintf("%s/%u.ckpt", directory, id);
	AUTO_BUFFER struct buffer packed = {0};
	int result = file_read(AT_FDCWD, path, 2 * RPC_REQUEST_LIMIT, &packed);

	if (result < 0)
		return FAIL(error, -result, "Job %u has no checkpoint as a batch job: %s: %s", id,
			    path, strerror(-result));
	/* It says whose the job is. */
	result = epoch_check_private(path, error);
	if (result < 0)
		return result;
	*saved = message_unpack(&yh__store__saved_job__descriptor, buffer_bytes(&packed));
	return *saved && (*saved)->request->batch ? 0 : FAIL(error, EBADMSG, "%s is damaged", path);
}
