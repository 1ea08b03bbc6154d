/* Submits a batch job, with all that its script is to inherit from this process. */
#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/text/number.h"
#include "launch/components.h"
#include "launch/step/binding.h"
#include "launch/step/request.h"
#include "wire/batch.h"
#include "wire/message.h"
#include "wire/proto/script.pb-c.h"
#include "wire/variables.h"

/* Linux starts no program with a longer argument or variable. */
#define STRING_LIMIT (128 * KIB)
/* Of the command line, as it is shown. */
#define COMMAND_LIMIT (4 * KIB)

static Yh__Surroundings__Shell choose_shell(const struct launch_options *options,
					    const struct batch_options *batch)
{
	if (batch->get_user_env == USER_ENV_SHORT)
		return YH__SURROUNDINGS__SHELL__PLAIN_SHELL;
	return batch->get_user_env || variables_want_login(options->step.export)
		       ? YH__SURROUNDINGS__SHELL__LOGIN_SHELL
		       : YH__SURROUNDINGS__SHELL__NO_SHELL;
}

static int check_variables(const struct strings *variables, struct error *error)
{
	for (size_t i = 0; i < variables->count; i++) {
		const char *variable = variables->items[i];

		if (strlen(variable) >= STRING_LIMIT)
			return FAIL(error, E2BIG, "The variable %.*s is longer than %zu KiB",
				    (int)MIN(strcspn(variable, "="), 64), variable,
				    STRING_LIMIT / KIB);
	}
	return 0;
}

/* Its variables end with NULs, so that any other byte may be in one. */
static int read_export_file(const char *name, struct strings *variables, struct error *error)
{
	AUTO_BUFFER struct buffer contents = {0};
	uint64_t fd;
	int result = number_parse(name, 0, INT32_MAX, &fd, NULL) == 0
			     ? file_read_all((int)fd, SURROUNDINGS_LIMIT, &contents)
			     : file_read(AT_FDCWD, name, SURROUNDINGS_LIMIT, &contents);

	if (result < 0)
		return FAIL(error, -result, "cannot read --export-file %s: %s", name,
			    strerror(-result));
	const char *text = buffer_text(&contents), *end = text + buffer_size(&contents);

	for (; text < end; text += strlen(text) + 1) {
		if (*text && (*text == '=' || !strchr(text, '=')))
			return FAIL(error, EINVAL,
				    "--export-file %s has '%.40s', which is no NAME=VALUE", name,
				    text);
		if (*text)
			strings_add(variables, xstrdup(text));
	}
	return 0;
}

static int choose_variables(struct strings *variables, const struct launch_options *options,
			    const struct batch_options *batch, const struct place *place,
			    struct error *error)
{
	AUTO_STRINGS struct strings from_file = {0};
	char **own = environ, *none[] = {NULL};
	int result =
		batch->export_file ? read_export_file(batch->export_file, &from_file, error) : 0;

	if (result < 0)
		return result;
	if (batch->export_file)
		environ = from_file.items ?: none;
	variables_for_script(variables, options, place);
	environ = own;
	if (options->step.append || batch->truncates) /* for the files of its steps too */
		variables_set(variables, "SLURM_OPEN_MODE", options->step.append ? "a" : "t");
	return check_variables(variables, error);
}

static int pack_surroundings(const struct launch_options *options,
			     const struct batch_options *batch, const struct place *place,
			     struct buffer *packed, struct error *error)
{
	AUTO_STRINGS struct strings variables = {0};
	Yh__Surroundings surroundings = YH__SURROUNDINGS__INIT;
	Yh__Launch__Route files = YH__LAUNCH__ROUTE__INIT;
	Yh__Launch launch = YH__LAUNCH__INIT;
	struct request_limits limits;
	struct step_binding binding;
	int result = choose_variables(&variables, options, batch, place, error);

	if (result < 0)
		return result;
	request_add_process(&launch, options, place, &limits);
	launch.arguments++; /* the script has another name on its node */
	launch.n_arguments--;
	launch.directory = launch.job_name = "";
	launch.environment = variables.items;
	launch.n_environment = variables.count;
	files.kind = YH__LAUNCH__ROUTE__KIND__FILES;
	launch.input = launch.output = launch.error = &files;
	launch.distribution = DISTRIBUTION_BLOCK;
	launch.binding = step_binding_for_script(&binding, options);
	MESSAGE_SET(&launch, append, options->step.append);
	surroundings.launch = &launch;
	MESSAGE_SET(&surroundings, shell, choose_shell(options, batch));
	MESSAGE_SET(&surroundings, truncates, batch->truncates);
	message_pack(&surroundings, packed);
	return batch_check_sizes(batch->script.size, buffer_size(packed), error);
}

static char *describe_command(char *const *arguments)
{
	struct buffer text = {0};

	for (char *const *word = arguments; *word && buffer_size(&text) < COMMAND_LIMIT; word++)
		buffer_printf(&text, "%s%.*s", word == arguments ? "" : " ", (int)COMMAND_LIMIT,
			      *word);
	return buffer_take_text(&text);
}

static void on_submitted(void *id, const Yh__Reply *reply)
{
	if (reply->body_case == YH__REPLY__BODY_QUEUED)
		*(uint32_t *)id = reply->queued->job;
}

int launch_batch(const struct launch_options *options, const struct batch_options *batch,
		 struct rpc_client *controller, uint32_t *id, struct error *error)
{
	__attribute__((cleanup(place_release))) struct place place;
	AUTO_BUFFER struct buffer surroundings = {0};
	int result = place_find(&place, options, error)
			     ?: pack_surroundings(options, batch, &place, &surroundings, error);

	if (result < 0)
		return result;
	AUTO_FREE char *command = describe_command(options->arguments);
	Yh__Allocate body = lease_describe_job(options, &place);
	AUTO_MESSAGE Yh__Components *further = body.further = components_of_job(options);
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Batch message = YH__BATCH__INIT;

	message.command = command;
	message.input = (char *)options->step.input;
	message.output = (char *)options->step.output;
	message.error = (char *)options->step.error;
	message.array = (char *)batch->array;
	MESSAGE_SET(&message, script, bytes_field(batch->script));
	MESSAGE_SET(&message, surroundings, bytes_field(buffer_bytes(&surroundings)));
	body.batch = &message;
	request.body_case = YH__REQUEST__BODY_ALLOCATE;
	request.allocate = &body;
	return rpc_client_call(controller, &request, on_submitted, id, error);
}
