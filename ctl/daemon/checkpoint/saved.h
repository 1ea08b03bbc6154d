/* JobCheckpointDir/ID.ckpt: all that it takes to queue a job again. The files are small. */
#pragma once

#include "conf/conf.h"
#include "ctl/store/records.pb-c.h"

/* The old file stays whole until the new one is. */
int saved_write(const struct conf *conf, uint32_t id, const Yh__Store__SavedJob *saved,
		struct error *error);
/* For message_free. */
int saved_read(const struct conf *conf, uint32_t id, Yh__Store__SavedJob **saved,
	       struct error *error);
