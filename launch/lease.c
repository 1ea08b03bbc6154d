/* Asking for a job or a step, waiting for it, and giving it back. */
#include "launch/lease.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "launch/components.h"
#include "launch/exit_codes.h"
#include "wire/message.h"
#include "wire/seal.h"

struct lease {
	struct loop *loop;
	struct rpc_client *controller;
	const struct lease_handlers *handlers;
	void *owner;
	bool for_step;
	bool is_step_only; /* in a job that is someone else's to end */
	uint32_t job;	   /* 0 until the controller says */
	Yh__Granted *grant;
	Yh__Credential *credential;
	bool waited, over, lost_node;
	bool gave_up; /* waiting: the controller has yet to hear that */
	char *last_why;
	struct loop_timer impatience, finished;
	loop_callback *done;
};

int exit_code_of(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int place_find(struct place *place, const struct launch_options *options, struct error *error)
{
	const char *chosen = options->directory;

	*place = (struct place){.current = getcwd(NULL, 0)};
	if (!place->current && !(chosen && chosen[0] == '/'))
		return FAIL_ERRNO(error, "cannot find the current directory");
	if (!place->current)
		place->current = xstrdup(chosen);
	if (chosen && chosen[0] != '/')
		place->directory = xasprintf("%s/%s", place->current, chosen);
	else
		place->directory = xstrdup(chosen ? chosen : place->current);
	gethostname(place->host, sizeof(place->host) - 1);
	return 0;
}

void place_release(struct place *place)
{
	free(place->current);
	free(place->directory);
}

static void take_queued(struct lease *lease, const Yh__Queued *queued)
{
	lease->job = queued->job;
	if (queued->preparing) { /* it has its resources, which is all that --immediate asks */
		loop_timer_stop(lease->loop, &lease->impatience);
		return;
	}
	if (queued->why && (!lease->last_why || strcmp(queued->why, lease->last_why) != 0))
		log_info("%s", queued->why);
	free(lease->last_why);
	lease->last_why = xstrdup(queued->why);
	if (lease->waited)
		return;
	lease->waited = true;
	if (!lease->for_step)
		log_info("Pending job allocation %u", lease->job);
	if (!lease->is_step_only)
		log_info("job %u queued and waiting for resources", lease->job);
}

static void lose(struct lease *lease, const char *why)
{
	lease->over = true;
	lease->handlers->lost(lease->owner, why);
}

static void ignore_reply(void *owner UNUSED, const Yh__Reply *reply UNUSED)
{
}

static void show_presence(struct lease *lease)
{
	Yh__StillHere body = YH__STILL_HERE__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	body.job = lease->job;
	request.body_case = YH__REQUEST__BODY_STILL_HERE;
	request.still_here = &body;
	rpc_client_ask(lease->controller, &request, ignore_reply, NULL);
}

static void take_grant(struct lease *lease, const Yh__Granted *granted)
{
	if (lease->grant) { /* said again: on a new connection, or for InactiveLimit */
		if (!lease->for_step)
			show_presence(lease);
		return;
	}
	if (granted->step)
		lease->credential =
			message_unpack(&yh__credential__descriptor,
				       field_bytes(granted->step->credential->credential));
	if (lease->for_step && !lease->credential) {
		lose(lease, "the controller's answer has no credential");
		return;
	}
	loop_timer_stop(lease->loop, &lease->impatience);
	lease->grant = message_copy(granted);
	lease->job = granted->job->id;
	if (lease->waited && lease->is_step_only)
		log_info("Step created for job %u", lease->job);
	else if (lease->waited)
		log_info("job %u has been allocated resources", lease->job);
	lease->handlers->granted(lease->owner, lease->grant);
}

static void take_end(struct lease *lease, const Yh__Ended *ended)
{
	struct error why;

	if (lease->is_step_only && lease->credential)
		error_set(&why, "step %u.%u %s", lease->job, lease->credential->id->step,
			  ended->why);
	else
		error_set(&why, "%s %u %s", lease->is_step_only ? "the waiting step of job" : "job",
			  lease->job, ended->why);
	lose(lease, why.text);
}

static void take_failure(struct lease *lease, const char *cause)
{
	struct error why;

	error_set(&why, "%s", cause);
	if (lease->is_step_only)
		error_prefix(&why, "Unable to create step for job %u", lease->job);
	else if (lease->for_step)
		error_prefix(&why, "Unable to allocate resources");
	else
		error_prefix(&why, "Job submit/allocate failed");
	lose(lease, why.text);
}

static void on_impatience(void *owner)
{
	struct lease *lease = owner;

	if (lease->over)
		return;
	lease->gave_up = true;
	take_failure(lease, lease->last_why ? lease->last_why : "Requested nodes are busy");
}

static void on_reply(void *owner, const Yh__Reply *reply)
{
	struct lease *lease = owner;

	if (lease->over)
		return;
	if (reply->body_case == YH__REPLY__BODY_QUEUED)
		take_queued(lease, reply->queued);
	else if (reply->body_case == YH__REPLY__BODY_GRANTED)
		take_grant(lease, reply->granted);
	else if (reply->body_case == YH__REPLY__BODY_ENDED)
		take_end(lease, reply->ended);
	else if (reply->body_case == YH__REPLY__BODY_NOTIFICATION)
		fprintf(stderr, "%s: %s\n", program_invocation_short_name,
			reply->notification->text);
	else if (reply->body_case == YH__REPLY__BODY_FAILURE)
		take_failure(lease, reply->failure->text);
	else if (!reply->more)
		take_failure(lease, "the controller's answer makes no sense");
}

static void ask_for_step(struct lease *lease, const struct launch_options *options)
{
	Yh__CreateStep body = YH__CREATE_STEP__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Demand demand;
	AUTO_MESSAGE Yh__Components *components = components_of_step(options, &demand);

	body.job = lease->job = options->step.job;
	demand.has_no_kill = demand.no_kill = options->terms.no_kill;
	body.demand = &demand;
	body.components = components;
	if (options->names_group)
		MESSAGE_SET(&body, group, options->group);
	MESSAGE_SET(&body, has_aes, seal_has_cipher(YH__CIPHER__CIPHER_AES256_GCM));
	request.body_case = YH__REQUEST__BODY_CREATE_STEP;
	request.create_step = &body;
	rpc_client_ask(lease->controller, &request, on_reply, lease);
}

Yh__Allocate lease_describe_job(const struct launch_options *options, const struct place *place)
{
	Yh__Allocate body = YH__ALLOCATE__INIT;

	body.demand = (Yh__Demand *)&options->demand;
	if (protobuf_c_message_get_packed_size(&options->terms.base))
		body.terms = (Yh__Terms *)&options->terms;
	body.partition = (char *)options->partition;
	body.work_directory = place->directory;
	body.submit_host = (char *)place->host;
	MESSAGE_SET(&body, submit_session, getsid(0));
	return body;
}

static void ask_for_job(struct lease *lease, const struct launch_options *options,
			const struct place *place)
{
	Yh__Allocate body = lease_describe_job(options, place);
	AUTO_MESSAGE Yh__Components *further = body.further = components_of_job(options);
	Yh__Request request = YH__REQUEST__INIT;

	MESSAGE_SET(&body, with_step, lease->for_step);
	MESSAGE_SET(&body, detached, !options->arguments);
	MESSAGE_SET(&body, has_aes, seal_has_cipher(YH__CIPHER__CIPHER_AES256_GCM));
	request.body_case = YH__REQUEST__BODY_ALLOCATE;
	request.allocate = &body;
	rpc_client_ask(lease->controller, &request, on_reply, lease);
}

struct lease *lease_request(struct loop *loop, const struct launch_options *options,
			    const struct place *place, bool for_step,
			    const struct lease_handlers *handlers, void *owner)
{
	struct lease *lease = NEW(struct lease);

	lease->loop = loop;
	lease->controller = rpc_client_create(loop, &options->controller);
	lease->handlers = handlers;
	lease->owner = owner;
	lease->for_step = for_step;
	lease->is_step_only = for_step && options->step.job;
	if (options->immediate)
		loop_timer_start(loop, &lease->impatience, options->immediate * SECOND,
				 on_impatience, lease);
	if (lease->is_step_only)
		ask_for_step(lease, options);
	else
		ask_for_job(lease, options, place);
	return lease;
}

static void on_finished(void *owner, const Yh__Reply *reply)
{
	struct lease *lease = owner;

	if (reply->body_case == YH__REPLY__BODY_FAILURE)
		log_warning("cannot report the end of job %u, whose lease will lapse instead: %s",
			    lease->job, reply->failure->text);
	lease->done(lease->owner);
}

int lease_failure_status(const struct lease *lease)
{
	int code = lease->gave_up ? exit_code_for_impatience() : exit_code_for_error(EXIT_FAILURE);

	return W_EXITCODE(code, 0);
}

void lease_note_lost_node(struct lease *lease)
{
	lease->lost_node = true;
}

void lease_finish(struct lease *lease, int wait_status, bool cancelled, loop_callback *done)
{
	Yh__Finish body = YH__FINISH__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	/* What has no id yet ends when our connection does. */
	bool has_id = lease->is_step_only ? lease->grant != NULL : lease->job != 0;
	bool was_over = lease->over && !lease->gave_up;

	lease->over = true;
	lease->done = done;
	cancelled |= lease->gave_up;
	if (was_over || !has_id) {
		loop_timer_start(lease->loop, &lease->finished, 0, done, lease->owner);
		return;
	}
	if (lease->is_step_only)
		MESSAGE_SET(&body, step, lease->credential->id->step);
	body.job = lease->job;
	body.wait_status = wait_status;
	MESSAGE_SET(&body, cancelled, cancelled);
	body.has_lost_node = body.lost_node = lease->lost_node;
	request.body_case = YH__REQUEST__BODY_FINISH;
	request.finish = &body;
	rpc_client_ask(lease->controller, &request, on_finished, lease);
}

void lease_destroy(struct lease *lease)
{
	if (!lease)
		return;
	rpc_client_destroy(lease->controller);
	loop_timer_stop(lease->loop, &lease->impatience);
	loop_timer_stop(lease->loop, &lease->finished);
	message_free(lease->grant);
	message_free(lease->credential);
	free(lease->last_why);
	free(lease);
}

struct rpc_client *lease_controller(const struct lease *lease)
{
	return lease->controller;
}

const Yh__Credential *lease_credential(const struct lease *lease)
{
	return lease->credential;
}
