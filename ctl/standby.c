/*
 * The backup takes over when the primary has been silent for SlurmctldTimeout. The primary stands
 * by only after it has been replaced, and returns when it can reach the backup again or the backup
 * has stopped leaving its sign of life: so two that cannot hear each other do not take turns.
 */
#include "ctl/standby.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/settings.h"
#include "ctl/store/epoch.h"
#include "wire/rpc/client.h"

#define LONGEST_INTERVAL (5 * SECOND)
/* Over the interval of the backup's sign of life, and the grain of a file's times. */
#define SHORTEST_ABSENCE (2 * SECOND)

struct standby {
	struct controller *controller;
	struct loop *loop;
	enum standby_end end;
	struct rpc_session *stopper; /* who has been told that we stop; or NULL */

	struct rpc_client *other;
	struct loop_timer next_ping;
	int64_t timeout, heard, touched;
	unsigned misses;
};

static void conclude(struct standby *standby, enum standby_end end)
{
	standby->controller->is_stopping |= end == STANDBY_STOPS;
	standby->end = end;
	loop_stop(standby->loop);
}

/* Without it, as when a share is not mounted, we would begin an empty cluster. */
static int find_state(const struct standby *standby, struct error *error)
{
	const char *directory = standby->controller->conf->state_directory;
	uint64_t epoch = 0;

	if (epoch_latest(directory, &epoch, NULL) < 0 || !epoch)
		return FAIL(error, ENOENT, "the backup cannot take over: it sees no state in %s",
			    directory);
	return 0;
}

static void judge_primary(struct standby *standby, const char *failure)
{
	struct error error;

	/* One miss may be for a pause of our own. */
	if (!failure || standby->misses <= 1 || !standby->timeout ||
	    loop_now(standby->loop) - standby->heard < standby->timeout)
		return;
	if (find_state(standby, &error) < 0) {
		log_error("%s", error.text);
		standby->heard = loop_now(standby->loop);
		return;
	}
	log_warning("taking over, since the primary is silent: %s", failure);
	conclude(standby, STANDBY_TAKES_OVER);
}

static void judge_backup(struct standby *standby, const char *failure)
{
	const char *directory = standby->controller->conf->state_directory;
	int64_t now = loop_now(standby->loop), touched;
	uint64_t epoch = 0;

	if (epoch_latest(directory, &epoch, NULL) < 0)
		return;
	if (epoch_has_mark(directory, epoch, EPOCH_ORDERED)) {
		log_info("stopping: the backup was told to take over");
		conclude(standby, STANDBY_STOPS);
	} else if (!failure) {
		log_info("taking over again, since the backup can be reached");
		conclude(standby, STANDBY_TAKES_OVER);
	} else if ((touched = epoch_touched(directory, epoch)) != standby->touched) {
		standby->touched = touched;
		standby->heard = now;
	} else if (now - standby->heard >= MAX(standby->timeout, SHORTEST_ABSENCE)) {
		log_warning("taking over again, since the backup is silent: %s", failure);
		conclude(standby, STANDBY_TAKES_OVER);
	}
}

static void ping(void *owner);

static void on_pinged(void *owner, const Yh__Reply *reply)
{
	struct standby *standby = owner;
	const Yh__Failure *failure =
		reply->body_case == YH__REPLY__BODY_FAILURE ? reply->failure : NULL;

	standby->misses = failure ? standby->misses + 1 : 0;
	if (failure && standby->misses == 1)
		log_warning("%s", failure->text);
	loop_timer_start(standby->loop, &standby->next_ping,
			 MIN(standby->timeout / 8 ?: SECOND, LONGEST_INTERVAL), ping, standby);
	/* The munged that has failed may be our own, without which we could serve nobody. */
	if (!failure || failure->code == EACCES)
		standby->heard = loop_now(standby->loop);
	(standby->controller->is_backup ? judge_primary
					: judge_backup)(standby, failure ? failure->text : NULL);
}

/* On a new connection each time, as a caller's would be. */
static void ping(void *owner)
{
	struct standby *standby = owner;
	const struct controller *controller = standby->controller;
	const struct conf *conf = controller->conf;
	const struct rpc_target target = {
		.peer = controller->is_backup ? "the primary" : "the backup",
		.host = controller->is_backup ? conf->controller_address : conf->backup_address,
		.port = conf->controller_port,
		.uid = controller->trust.controller,
		.munge_socket = conf->munge_socket,
		.timeout = MIN(conf->message_timeout * SECOND, MAX(standby->timeout / 2, SECOND)),
		.impatient = true,
	};
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Ping body = YH__PING__INIT;

	request.body_case = YH__REQUEST__BODY_PING;
	request.ping = &body;
	rpc_client_destroy(standby->other);
	standby->other = rpc_client_create(standby->loop, &target);
	rpc_client_ask(standby->other, &request, on_pinged, standby);
}

/* Returns 1 if it has no answer yet: a Takeover is asked again, and answered once it is done. */
static int obey(struct standby *standby, struct rpc_session *session, const Yh__Request *request,
		struct error *error)
{
	uid_t uid = rpc_session_caller(session)->uid;
	bool takes_over =
		request->body_case == YH__REQUEST__BODY_TAKEOVER && standby->controller->is_backup;
	bool stops = request->body_case == YH__REQUEST__BODY_STOP &&
		     request->stop->way == YH__STOP__WAY__STANDBY;

	if (request->body_case == YH__REQUEST__BODY_PING && !request->ping->wants_active)
		return 0;
	if (!takes_over && !stops)
		return FAIL(error, EREMOTE, "it is standing by");
	if (access_check(&standby->controller->trust, ROLE_ADMINISTRATOR, uid, NULL, error) < 0)
		return -EACCES;
	if (takes_over && find_state(standby, error) < 0)
		return -ENOENT;
	log_info("%s, as uid %u has asked", stops ? "stopping" : "taking over", uid);
	if (stops)
		standby->stopper = session;
	else
		conclude(standby, STANDBY_IS_ORDERED);
	return takes_over;
}

static void on_request(void *owner, struct rpc_session *session, const Yh__Request *request)
{
	Yh__Reply reply = YH__REPLY__INIT;
	struct error error;
	int result = obey(owner, session, request, &error);

	reply.id = request->id;
	if (result < 0)
		rpc_session_fail(session, request->id, result, error.text);
	else if (result == 0)
		rpc_session_reply(session, &reply);
}

static void on_sent_or_closed(void *owner, struct rpc_session *session)
{
	struct standby *standby = owner;

	if (session == standby->stopper)
		conclude(standby, STANDBY_STOPS);
}

static void on_node_refused(void *owner UNUSED, const char *node UNUSED, const char *cause UNUSED)
{
}

static void on_signal(void *owner, int number)
{
	struct standby *standby = owner;

	if (number == SIGHUP || number == SIGUSR2) {
		settings_reopen_logs(standby->controller);
		return;
	}
	log_info("stopping: %s", strsignal(number));
	conclude(standby, STANDBY_STOPS);
}

int standby_run(struct controller *controller, int listener, struct error *error)
{
	static const int caught[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR2, 0};
	static const struct rpc_server_handlers handlers = {on_request, on_sent_or_closed,
							    on_sent_or_closed, on_node_refused};
	const struct conf *conf = controller->conf;
	AUTO(loop) loop = NULL;
	int result = loop_create(&loop, error);

	if (result < 0)
		return result;
	struct standby standby = {controller, loop, .timeout = conf->controller_timeout * SECOND,
				  .heard = loop_now(loop)};
	const struct rpc_server_options options = {
		.listener = fcntl(listener, F_DUPFD_CLOEXEC, 0),
		.munge_socket = conf->munge_socket,
		.timeout = conf->message_timeout * SECOND,
		.keep_alive = conf->controller_timeout,
	};
	struct signals *signals = signals_create(loop, caught, on_signal, &standby);
	struct rpc_server *server = rpc_server_create(loop, &options, &handlers, &standby);

	log_info("version " YH_VERSION " is standing by on port %u", conf->controller_port);
	ping(&standby);
	loop_run(loop);
	loop_timer_stop(loop, &standby.next_ping);
	rpc_client_destroy(standby.other);
	rpc_server_destroy(server);
	signals_destroy(signals);
	return controller->is_stopping ? STANDBY_STOPS : (int)standby.end;
}
