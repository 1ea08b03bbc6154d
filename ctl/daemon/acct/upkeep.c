/* yhdbd is asked for news every few seconds, since another cluster's admin may have made some. */
#include "ctl/daemon/acct/upkeep.h"

#include "base/log.h"
#include "ctl/acct/registry/attributes.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/acct/ledger.h"
#include "wire/message.h"

#define READING_PERIOD (5 * SECOND)
#define FIRST_PURGE (60 * SECOND)
#define PURGING_PERIOD (3600 * SECOND)

struct upkeep {
	struct controller *controller;
	struct loop_timer next_reading, next_purge;
	bool is_enrolled, has_halted;
	char *trouble; /* why the registry cannot be read, or NULL */
};

struct reading {
	struct upkeep *upkeep;
	loop_callback *done;
	void *owner;
};

static void do_nothing(void *owner UNUSED)
{
}

static void read_again(void *upkeep)
{
	upkeep_read_registry(upkeep, do_nothing, NULL);
}

/* Two that were asked for at once may come from two daemons, and so out of order. */
static void take_news(struct upkeep *upkeep, const Yh__RegistryNews *news)
{
	const struct registry *copy = &upkeep->controller->core->policy->registry;

	upkeep->is_enrolled = true;
	if (news->is_whole || news->version > copy->version)
		core_take_registry(controller_core(upkeep->controller), news);
}

static void on_news(void *owner, const Yh__AccountingReply *reply, int result UNUSED,
		    const char *cause)
{
	AUTO_FREE struct reading *reading = owner;
	struct upkeep *upkeep = reading->upkeep;
	struct controller *controller = upkeep->controller;
	bool has_news = reply && reply->body_case == YH__ACCOUNTING_REPLY__BODY_NEWS;

	if (!upkeep->has_halted) {
		if (has_news)
			take_news(upkeep, reply->news);
		if (text_replace(&upkeep->trouble, reply ? NULL : cause) && !reply)
			log_warning("%s; the last known limits hold meanwhile", cause);
		if (!has_news || controller->conf->accounting.uses_daemon)
			loop_timer_start(controller->loop, &upkeep->next_reading, READING_PERIOD,
					 read_again, upkeep);
	}
	reading->done(reading->owner);
}

void upkeep_read_registry(struct upkeep *upkeep, loop_callback *done, void *owner)
{
	const struct controller *controller = upkeep->controller;
	const struct registry *copy = &controller->core->policy->registry;
	Yh__AccountingRequest request = YH__ACCOUNTING_REQUEST__INIT;
	Yh__ReadRegistry read = YH__READ_REGISTRY__INIT;
	const Yh__Entity *cluster =
		registry_find(copy, KEY(CLUSTER, .cluster = controller->core->policy->cluster));
	struct reading reading = {upkeep, done, owner};

	if (upkeep->has_halted) {
		done(owner);
		return;
	}
	MESSAGE_SET(&read, identity, copy->identity);
	MESSAGE_SET(&read, version, copy->version);
	if (!upkeep->is_enrolled || !cluster || !entity_text(cluster, "ControlHost")) {
		read.host = controller->is_backup ? controller->conf->backup_address
						  : controller->conf->controller_address;
		MESSAGE_SET(&read, port, controller->conf->controller_port);
	}
	request.body_case = YH__ACCOUNTING_REQUEST__BODY_READ_REGISTRY;
	request.read_registry = &read;
	ledger_ask(controller->ledger, &request, on_news, xmemdup(&reading, sizeof(reading)));
}

void upkeep_enrol(struct upkeep *upkeep)
{
	if (!upkeep->is_enrolled)
		read_again(upkeep);
}

static void purge(void *owner);

static void on_purged(void *owner, const Yh__AccountingReply *reply, int result UNUSED,
		      const char *cause)
{
	struct upkeep *upkeep = owner;
	bool has_more = reply && reply->body_case == YH__ACCOUNTING_REPLY__BODY_PURGED &&
			reply->purged->has_more;

	if (upkeep->has_halted)
		return;
	if (!reply)
		log_warning("old history is not purged: %s", cause);
	loop_timer_start(upkeep->controller->loop, &upkeep->next_purge,
			 has_more ? 0 : PURGING_PERIOD, purge, upkeep);
}

static void purge(void *owner)
{
	struct upkeep *upkeep = owner;
	Yh__AccountingRequest request = YH__ACCOUNTING_REQUEST__INIT;

	request.body_case = YH__ACCOUNTING_REQUEST__BODY_PURGE;
	request.purge = &(Yh__Purge)YH__PURGE__INIT;
	ledger_ask(upkeep->controller->ledger, &request, on_purged, upkeep);
}

struct upkeep *upkeep_create(struct controller *controller)
{
	struct upkeep *upkeep = NEW(struct upkeep);

	upkeep->controller = controller;
	read_again(upkeep);
	loop_timer_start(controller->loop, &upkeep->next_purge, FIRST_PURGE, purge, upkeep);
	return upkeep;
}

void upkeep_halt(struct upkeep *upkeep)
{
	upkeep->has_halted = true;
	loop_timer_stop(upkeep->controller->loop, &upkeep->next_reading);
	loop_timer_stop(upkeep->controller->loop, &upkeep->next_purge);
}

void upkeep_destroy(struct upkeep *upkeep)
{
	free(upkeep->trouble);
	free(upkeep);
}
