/* Tests what a node must have in common with the rest of its cluster. */
#include <stdlib.h>
#include <string.h>
#include <sys/timex.h>
#include <unistd.h>

#include "base/clock.h"
#include "node/daemon/check/check.h"
#include "wire/message.h"
#include "wire/rpc/auth.h"

#define MEND_TRUST \
	"give every host the same munge key, the same time and the same uid for SlurmUser"
#define MEND_CONTACT "start yhctld, and let this node through to SlurmctldPort"
#define MEND_CLOCK "run NTP on every host, as with: apt-get install chrony"
/* Beyond this, the times in logs and history mislead. */
#define NOTABLE_SKEW (2 * SECOND)

enum verdict check_configuration(struct examination *self)
{
	struct error cause;

	int result = settings_obtain(&self->settings, self->conf_path, self->choices, &cause);

	if (result == 0)
		return FIND(self, VERDICT_OK, NULL, "this is node %s of %s", self->settings.name,
			    self->settings.conf_path);
	settings_release(&self->settings);
	self->settings = (struct node_settings){0};
	if (self->choices->conf_server && (result == -EACCES || result == -ETIMEDOUT))
		return FIND(self, VERDICT_ERROR, result == -EACCES ? MEND_TRUST : MEND_CONTACT,
			    "%s", cause.text);
	return FIND(self, VERDICT_ERROR,
		    "copy the controller's slurm.conf, or use --conf-server; yhd -C prints this "
		    "node's line",
		    "%s", cause.text);
}

enum verdict check_munge(struct examination *self)
{
	const char *socket = self->settings.munge_socket ?: self->choices->munge_socket;
	AUTO_FREE char *credential = NULL;
	struct key key = {0};
	struct error cause;
	uid_t uid;
	gid_t gid;

	if (auth_encode(socket, geteuid(), &key, &credential, &cause) < 0 ||
	    auth_decode(socket, credential, &key, &uid, &gid, &cause) < 0)
		return FIND(self, VERDICT_ERROR,
			    "copy /etc/munge/munge.key from the controller, then: systemctl "
			    "restart munge",
			    "%s", cause.text);
	self->has_munge = true;
	return FIND(self, VERDICT_OK, NULL, "munged makes and reads credentials");
}

/* Only the controller looks nodes up, but it is likely to have the same names as we have. */
enum verdict check_names(struct examination *self)
{
	static const char mend[] =
		"add the name to DNS or /etc/hosts, or give its address in slurm.conf";
	const struct node_settings *settings = &self->settings;
	char controller[ADDRESS_TEXT_SIZE], own[ADDRESS_TEXT_SIZE];
	union address address;
	struct error cause;

	if (!settings->name)
		return FIND(self, VERDICT_SKIPPED, NULL, "it needs the configuration");
	if ((settings->backup_address &&
	     address_resolve(settings->backup_address, 0, &address, &cause) < 0) ||
	    address_resolve(settings->controller_address, 0, &address, &cause) < 0)
		return FIND(self, VERDICT_ERROR, mend, "%s", cause.text);
	address_format(&address, controller);
	if (address_resolve(settings->address, 0, &address, &cause) < 0)
		return FIND(self, VERDICT_WARNING, mend, "%s", cause.text);
	address_format(&address, own);
	bool is_apart = strncmp(own, "127.", 4) == 0 && strncmp(controller, "127.", 4) != 0;

	return FIND(self, is_apart ? VERDICT_WARNING : VERDICT_OK,
		    is_apart ? "other hosts cannot reach a loopback address: correct /etc/hosts, "
			       "or set NodeAddr"
			     : NULL,
		    "the controller is at %s, and this node at %s", controller, own);
}

static void note_time(void *owner, const Yh__Reply *reply)
{
	if (reply->body_case == YH__REPLY__BODY_DIAGNOSIS)
		*(int64_t *)owner = reply->diagnosis->now;
}

static int ask_time(const struct node_settings *settings, int64_t *time, struct error *error)
{
	struct rpc_target target = settings_target(settings);
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Diagnose body = YH__DIAGNOSE__INIT;
	AUTO(loop) loop = NULL;
	int result = loop_create_brief(&loop, error);

	if (result < 0)
		return result;
	target.impatient = true;
	target.node = NULL;
	AUTO(rpc_client) client = rpc_client_create(loop, &target);

	request.body_case = YH__REQUEST__BODY_DIAGNOSE;
	request.diagnose = &body;
	return rpc_client_call(client, &request, note_time, time, error);
}

enum verdict check_controller(struct examination *self)
{
	struct error cause;
	int64_t time = 0;

	if (!self->settings.name || !self->has_munge)
		return FIND(self, VERDICT_SKIPPED, NULL, "it needs the configuration and munge");
	int result = ask_time(&self->settings, &time, &cause);

	if (result == -EACCES)
		return FIND(self, VERDICT_ERROR, MEND_TRUST, "%s", cause.text);
	if (result < 0)
		return FIND(self, VERDICT_WARNING, MEND_CONTACT, "%s", cause.text);
	self->knows_skew = true;
	self->skew = clock_wall() - time;
	return FIND(self, VERDICT_OK, NULL, "it answers, and accepts this host's credentials");
}

/* A node that is ahead takes a new credential for one that has expired. */
enum verdict check_clock(struct examination *self)
{
	int64_t skew = llabs(self->skew);

	if (!self->knows_skew && adjtimex(&(struct timex){0}) == TIME_ERROR)
		return FIND(self, VERDICT_WARNING, MEND_CLOCK,
			    "nothing keeps it in step, and the controller cannot be asked for its "
			    "time");
	if (!self->knows_skew)
		return FIND(self, VERDICT_OK, NULL, "the kernel says that it is kept in step");
	enum verdict verdict = skew < NOTABLE_SKEW			   ? VERDICT_OK
			       : skew < self->settings.credential_lifetime ? VERDICT_WARNING
									   : VERDICT_ERROR;

	return FIND(self, verdict, verdict == VERDICT_OK ? NULL : MEND_CLOCK,
		    "it is %.1f s %s the controller's", (double)skew / SECOND,
		    self->skew < 0 ? "behind" : "ahead of");
}
