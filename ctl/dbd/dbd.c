/*
 * It keeps nothing that is not in the database, so a backup needs no takeover: it is a second one,
 * and controllers turn to it when the first does not answer.
 */
#include "ctl/dbd/dbd.h"

#include <signal.h>
#include <unistd.h>

#include "base/io/signals.h"
#include "base/log.h"
#include "conf/conf.h"
#include "ctl/acct/desk.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/privilege.h"
#include "ctl/dbd/mariadb.h"
#include "wire/message.h"
#include "wire/rpc/server.h"

enum { KEEP_ALIVE_SECONDS = 120 };

struct dbd {
	const struct daemon_options *options;
	struct conf_dbd *conf;
	uid_t uid;
	struct loop *loop;
	struct desk *desk;
	char *trouble; /* why the database fails, or NULL */
};

/* It outlives its session while it has requests at the desk. */
struct caller {
	struct dbd *dbd;
	struct rpc_session *session; /* NULL once it has closed */
	unsigned references;
};

struct question {
	struct caller *caller;
	uint32_t id;
};

static void caller_drop(struct caller *caller)
{
	if (caller && --caller->references == 0)
		free(caller);
}

static void note_trouble(struct dbd *dbd, const char *cause)
{
	if (!text_replace(&dbd->trouble, cause))
		return;
	if (cause)
		log_error("%s", cause);
	else
		log_info("MariaDB answers again");
}

static void on_answered(void *owner, const Yh__AccountingReply *answer, int result,
			const char *cause)
{
	AUTO_FREE struct question *question = owner;
	struct rpc_session *session = question->caller->session;
	Yh__Reply reply = YH__REPLY__INIT;

	note_trouble(question->caller->dbd, result == -EIO ? cause : NULL);
	reply.id = question->id;
	reply.body_case = YH__REPLY__BODY_ACCOUNTING;
	reply.accounting = (Yh__AccountingReply *)answer;
	if (session && answer)
		rpc_session_reply(session, &reply);
	else if (session)
		rpc_session_fail(session, question->id, result, cause);
	caller_drop(question->caller);
}

static void on_request(void *owner, struct rpc_session *session, const Yh__Request *request)
{
	struct dbd *dbd = owner;
	struct caller **caller = (struct caller **)rpc_session_slot(session);
	uid_t uid = rpc_session_caller(session)->uid;

	if (uid != 0 && uid != dbd->uid) {
		rpc_session_fail(
			session, request->id, -EACCES,
			"Access/permission denied: yhdbd serves only root and its own SlurmUser");
		return;
	}
	if (request->body_case != YH__REQUEST__BODY_ACCOUNTING || !request->accounting->asker) {
		rpc_session_fail(session, request->id, -EOPNOTSUPP,
				 "This is yhdbd, and no controller");
		return;
	}
	if (!*caller)
		*caller = xmemdup(&(struct caller){dbd, session, 1}, sizeof(**caller));
	(*caller)->references++;
	Yh__AccountingRequest body = *request->accounting;
	Yh__AccountingRequest__Asker asker = *body.asker;

	asker.privacy |= dbd->conf->privacy;
	body.asker = &asker;
	desk_ask(dbd->desk, &body, &dbd->conf->retention, on_answered,
		 xmemdup(&(struct question){*caller, request->id}, sizeof(struct question)));
}

static void on_closed(void *owner UNUSED, struct rpc_session *session)
{
	struct caller *caller = *rpc_session_slot(session);

	if (caller)
		caller->session = NULL;
	caller_drop(caller);
}

static void on_drained(void *owner UNUSED, struct rpc_session *session UNUSED)
{
}

static void on_node_refused(void *owner UNUSED, const char *node UNUSED, const char *cause UNUSED)
{
}

static int open_log(const struct dbd *dbd, struct error *error)
{
	log_set_level((int)dbd->conf->log_level + dbd->options->verbosity);
	return log_open(dbd->options->log_file ?: dbd->conf->log_file, dbd->options->foreground,
			error);
}

static void on_signal(void *owner, int number)
{
	struct dbd *dbd = owner;
	struct error error;

	if (number != SIGHUP && number != SIGUSR2) {
		log_info("stopping: %s", strsignal(number));
		loop_stop(dbd->loop);
	} else if (open_log(dbd, &error) < 0) {
		log_warning("%s", error.text);
	}
}

/* A database that does not answer may yet come up, so only one that cannot be used is fatal. */
static int serve(struct dbd *dbd, struct daemon *daemon, int listener, struct error *error)
{
	static const int caught[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR2, 0};
	static const struct rpc_server_handlers handlers = {on_request, on_drained, on_closed,
							    on_node_refused};
	const struct conf_dbd *conf = dbd->conf;
	const struct rpc_server_options options = {
		listener, conf->munge_socket, conf->message_timeout * SECOND, KEEP_ALIVE_SECONDS};
	AUTO(keeper) keeper = keeper_create(mariadb_create(conf));
	int result = keeper_check(keeper, error);

	if (result < 0 && result != -EIO)
		return result;
	note_trouble(dbd, result < 0 ? error->text : NULL);
	struct signals *signals = signals_create(dbd->loop, caught, on_signal, dbd);
	struct rpc_server *server = rpc_server_create(dbd->loop, &options, &handlers, dbd);

	dbd->desk = desk_create(dbd->loop, TAKE(keeper));
	log_info("version " YH_VERSION " is listening on port %u", conf->port);
	daemon_ready(daemon);
	loop_run(dbd->loop);
	rpc_server_destroy(server);
	desk_destroy(dbd->desk);
	signals_destroy(signals);
	return 0;
}

static void log_warning_of_conf(void *owner UNUSED, enum conf_severity severity,
				const char *message)
{
	if (severity == CONF_WARNING)
		log_warning("%s", message);
}

/* DbdAddr is the primary's, so a backup, which does not have it, listens on all of its own. */
static int listen_for_controllers(const struct conf_dbd *conf, struct error *error)
{
	int listener = socket_listen(conf->address, conf->port, error);

	return listener == -EADDRNOTAVAIL ? socket_listen(NULL, conf->port, error) : listener;
}

static int start(struct dbd *dbd, struct daemon *daemon, struct error *error)
{
	const struct conf_listener hearer = {.hear = log_warning_of_conf};
	int result = conf_dbd_load(dbd->options->conf_path, &hearer, &dbd->conf, error);

	if (result)
		return result;
	dbd->uid = dbd->conf->owner;
	if (dbd->conf->user)
		result = conf_find_uid("SlurmUser", dbd->conf->user, &dbd->uid, error);
	if (result < 0)
		return result;
	result = daemon_start(daemon, dbd->options->foreground, dbd->conf->pid_file, error)
			 ?: open_log(dbd, error);
	if (result < 0)
		return result;
	AUTO_CLOSE int listener = listen_for_controllers(dbd->conf, error);

	if (listener < 0)
		return listener;
	result = privilege_drop(NULL, dbd->uid, error) ?: loop_create(&dbd->loop, error);
	return result ?: serve(dbd, daemon, take_fd(&listener), error);
}

int dbd_run(const struct daemon_options *options, struct error *error)
{
	struct dbd dbd = {.options = options};
	struct daemon daemon = DAEMON_INIT;

	signals_block(SIGPIPE);
	int result = start(&dbd, &daemon, error);

	loop_destroy(dbd.loop);
	conf_dbd_destroy(dbd.conf);
	free(dbd.trouble);
	daemon_finish(&daemon);
	return result;
}
