/* The options that ask for checkpoints. */
#include "cli/job/checkpoint.h"

#include "base/file.h"
#include "base/text/duration.h"
#include "wire/message.h"
#include "wire/proto/job.pb-c.h"

static int set_interval(void *field, const char *value, struct error *error)
{
	uint32_t seconds = 0;
	int result = duration_parse(value, &seconds, error);

	MESSAGE_SET((Yh__Demand *)field, checkpoint_interval,
		    seconds == DURATION_UNLIMITED ? 0 : seconds);
	return result;
}

static int set_directory(void *field, const char *value, struct error *error UNUSED)
{
	Yh__Demand *demand = field;

	free(demand->checkpoint_directory);
	demand->checkpoint_directory = file_absolute(value);
	return 0;
}

static const struct option_spec options[] = {
	{"checkpoint", 0, "TIME", "take a checkpoint so often, in minutes", .set = set_interval},
	{"checkpoint-dir", 0, "DIRECTORY", "keep the images there", .set = set_directory},
	{0},
};

const struct option_group checkpoint_group = {"Checkpoints", options, OPTIONS_OBEYED};
