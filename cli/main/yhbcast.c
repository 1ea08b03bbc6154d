/* yhbcast: copies a file or a directory to the nodes of a job. */
#include <string.h>
#include <unistd.h>

#include "base/text/number.h"
#include "cli/command.h"
#include "cli/contact.h"
#include "cli/job/bcast.h"
#include "cli/job/id.h"
#include "launch/launch.h"

struct request {
	struct bcast_request files;
	struct job_id id;
	uint32_t timeout;
};

static int set_job(void *field, const char *value, struct error *error)
{
	return job_id_parse_with_step(value, field, error);
}

/* Any size will do: the nearest that chunks can have is taken. */
static int set_size(void *field, const char *value, struct error *error)
{
	const char *unit = value;
	uint64_t number = 0;
	size_t digits = number_scan(&unit, &number);
	uint64_t scale = !*unit			  ? 1
			 : !strcasecmp(unit, "k") ? KIB
			 : !strcasecmp(unit, "m") ? MIB
						  : 0;

	if (!digits || !number || !scale)
		return FAIL(error, EINVAL, "'%s' is not a size such as 65536, 64k or 1m", value);
	*(uint32_t *)field = MIN(MIN(number, UINT32_MAX) * scale, UINT32_MAX);
	return 0;
}

/* As in Slurm, 0 asks for the default. */
static int set_count(void *field, const char *value, struct error *error)
{
	*(uint32_t *)field = 0;
	return strcmp(value, "0") == 0 ? 0 : option_set_count(field, value, error);
}

static int set_fanout(void *field, const char *value, struct error *error)
{
	return set_count(field, strcasecmp(value, "off") == 0 ? "65535" : value, error);
}

#define SETS_FILES(setter, member) SETS(setter, struct request, files.options.member)

static const struct option_spec send_options[] = {
	{"jobid", 'j', "JOB[.STEP]", "send to its nodes; by default $SLURM_JOB_ID",
	 SETS(set_job, struct request, id)},
	{"force", 'f', NULL, "replace files that are there", SETS_FILES(option_set_flag, force)},
	{"preserve", 'p', NULL, "keep the times, and the modes whatever the umask",
	 SETS_FILES(option_set_flag, preserve)},
	{"recursive", 'r', NULL, "send a directory and all that is in it",
	 SETS_FILES(option_set_flag, recursive)},
	{"send-libs", 0, "[yes|no]", "also send a program's libraries, to DEST_libs",
	 SETS(bcast_set_libraries, struct request, files)},
	{"exclude", 0, "DIRECTORIES", "whose libraries are not sent; or NONE",
	 SETS(bcast_set_excluded, struct request, files)},
	{"compress", 'C', "[lz4|zstd]", "compress whatever gains by it",
	 SETS(bcast_set_codec, struct request, files)},
	{"fanout", 'F', "WIDTH", "send down a tree of this width; 1 is a chain",
	 SETS_FILES(set_fanout, fanout), .aliases = {"treewidth", "tree-width"}},
	{"size", 's', "BYTES", "of a chunk, from 4k to 128k", SETS_FILES(set_size, chunk_size)},
	{"timeout", 't', "SECONDS", "after which a silent node is given up",
	 SETS(set_count, struct request, timeout)},
	{0},
};

static const struct option_group send_group = {"Sending", send_options, OPTIONS_OBEYED};

static const struct option_variable variables[] = {
	{"SBCAST_COMPRESS", "compress", false},	  {"SBCAST_EXCLUDE", "exclude", false},
	{"SBCAST_FANOUT", "fanout", false},	  {"SBCAST_FORCE", "force", true},
	{"SBCAST_PRESERVE", "preserve", true},	  {"SBCAST_RECURSIVE", "recursive", true},
	{"SBCAST_SEND_LIBS", "send-libs", false}, {"SBCAST_SIZE", "size", false},
	{"SBCAST_TIMEOUT", "timeout", false},	  {0},
};

static int read_operands(struct request *request, char **operands, struct error *error)
{
	if (!operands[0] || !operands[1] || operands[2] || !*operands[0] || !*operands[1])
		return FAIL(error, EINVAL, "name one SOURCE and its DEST; see --help");
	request->files.options.source = operands[0];
	request->files.options.destination = operands[1];
	int result = job_id_find_enclosing(&request->id.job, error);

	if (result == 0 && !request->id.job)
		return FAIL(error, EINVAL, "this is not inside a job: name one with -j");
	return result;
}

int main(int argc UNUSED, char **argv)
{
	struct request request = {0};
	AUTO_CONTACT struct contact contact = {0};
	const struct command command = {
		.operands = "SOURCE DEST",
		.description = "Copy a file to each node of a job.\n"
			       "In DEST, %N is the node's name, %j the job's id and %u its user.\n",
		.groups = {{&send_group, &request}},
		.variables = variables,
	};
	struct command_line line = command_start(&command, argv);
	AUTO_FREE char *current = getcwd(NULL, 0);
	struct error error;
	int result = read_operands(&request, line.operands, &error);

	if (result >= 0)
		result = contact_configure(&contact, NULL, &error);
	if (result < 0)
		return command_finish(result, &error);
	struct broadcast_options options = {
		.conf = contact.conf,
		.controller = contact.target,
		.job = request.id.job,
		.step = request.id.step,
		.has_step = request.id.has_step,
		.timeout = request.timeout ?: contact.conf->message_timeout,
		.shows_progress = line.verbosity >= 0,
		.files = bcast_request_complete(&request.files, contact.conf),
	};

	options.files.directory = options.files.directory ?: current;
	if (!options.files.directory && *options.files.destination != '/')
		return command_finish(FAIL(&error, ENOENT, "cannot find the current directory"),
				      &error);
	return launch_broadcast(&options);
}
