/* Submits a batch job, with all that its script is to inherit from this process. */
#include <string.h>

#include "launch/components.h"
#include "launch/step/binding.h"
#include "launch/step/request.h"
#include "wire/batch.h"
#include "wire/message.h"
#include "wire/proto/script.pb-c.h"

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

	variables_for_script(&variables, options, place);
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
	return check_variables(&variables, error)
		       ?: batch_check_sizes(batch->script.size, buffer_size(packed), error);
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
