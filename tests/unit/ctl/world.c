/* One list of timed events. The controller's part does as the daemon's committer and courier do. */
#include "tests/unit/ctl/world.h"

#include <stdio.h>
#include <string.h>

#include "ctl/core/batch/launch.h"
#include "wire/message.h"

#define CONF                                                                          \
	"SlurmctldHost=head\nSlurmdTimeout=30\nMinJobAge=100000\nReturnToService=2\n" \
	"NodeName=cn[0-2] CPUs=2 RealMemory=100\nPartitionName=work Nodes=ALL Default=YES\n"
#define WALL_OFFSET (1700000000 * SECOND)
#define STORMY_TIME (120 * SECOND)
#define PATIENCE (10 * SECOND)

struct event;
typedef void event_handler(struct world *world, const struct event *event);

struct event {
	struct list_item item;
	event_handler *happen;
	int64_t at;
	uint64_t epoch; /* of the controller that has sent it, or that alone may hear it; or 0 */
	int node;	/* at one end, or -1 */
	uint32_t job, run, number;
	uint64_t order;
	bool is_release, is_timer;
};

struct change {
	struct list_item item;
	int64_t key;
	struct buffer record;
};

struct call {
	struct list_item item;
	struct holder holder;
	uint32_t submitter;
};

struct open_order {
	struct list_item item;
	struct order *order;
	bool is_settled[WORLD_NODES];
};

static bool happens(struct world *world, uint32_t one_in)
{
	return world->now < world->calm_from && test_random(&world->seed, one_in) == 0;
}

static int64_t some_time(struct world *world, int64_t most)
{
	return 1 + test_random(&world->seed, most);
}

static void plan(struct world *world, int64_t delay, struct event event)
{
	event.at = world->now + delay;
	list_append(&world->events, &((struct event *)xmemdup(&event, sizeof(event)))->item);
}

static void transmit(struct world *world, struct event event)
{
	if (happens(world, 10) ||
	    (event.node >= 0 && world->now < world->nodes[event.node].cut_off_until))
		return;
	do
		plan(world, some_time(world, happens(world, 10) ? 2 * PATIENCE : MILLISECOND),
		     event);
	while (happens(world, 10));
}

static void hold(struct list *list, struct event event)
{
	list_append(list, &((struct event *)xmemdup(&event, sizeof(event)))->item);
}

static bool is_heard(const struct world *world, const struct event *event)
{
	return world->core && (!event->epoch || event->epoch == world->epoch);
}

static struct fate *fate_of(struct world *world, const struct event *event)
{
	WORLD_CHECK(world, event->job <= WORLD_JOBS && event->run < WORLD_RUNS);
	return &world->fates[event->job * WORLD_RUNS + event->run];
}

/* Nodes */

static void stop_script(struct world *world, struct fate *fate)
{
	world->nodes[fate->node].busy_cpus -= fate->is_running;
	fate->is_running = false;
}

static void on_report_taken(struct world *world, const struct event *event)
{
	fate_of(world, event)->is_unreported = false;
}

static void on_report(struct world *world, const struct event *event)
{
	Yh__ReportScript report = YH__REPORT_SCRIPT__INIT;
	Yh__ScriptEnd end = YH__SCRIPT_END__INIT;

	if (!world->core)
		return;
	report.node = world->conf->nodes[event->node].name;
	report.job = event->job;
	report.run = event->run;
	report.end = &end;
	end.time = world->now + WALL_OFFSET;
	WORLD_CHECK(world, core_report_script(world->core, &report, NULL) == 0);
	hold(&world->held_next,
	     (struct event){
		     .happen = on_report_taken, .node = event->node, event->job, event->run});
}

static void keep_reporting(struct world *world, const struct event *event)
{
	struct event report = *event;

	if (!fate_of(world, event)->is_unreported)
		return;
	report.happen = keep_reporting;
	plan(world, PATIENCE / 2, report);
	report.happen = on_report;
	transmit(world, report);
}

static void on_script_over(struct world *world, const struct event *event)
{
	struct fate *fate = fate_of(world, event);

	if (!fate->is_running)
		return;
	stop_script(world, fate);
	fate->has_finished = fate->is_unreported = true;
	keep_reporting(world, event);
}

static bool obeys(struct world *world, const struct event *event)
{
	struct world_node *node = &world->nodes[event->node];

	if (node->boots != node->boots_registered || event->epoch < node->epoch)
		return false;
	node->epoch = event->epoch;
	return true;
}

static void on_launched(struct world *world, const struct event *event)
{
	if (is_heard(world, event))
		core_script_launched(world->core,
				     &(struct order){.job = event->job, .run = event->run});
}

static void on_launch(struct world *world, const struct event *event)
{
	struct fate *fate = fate_of(world, event);
	struct event next = *event;

	if (!obeys(world, event) || fate->is_revoked[event->node])
		return;
	/* No run is ever sent to two nodes, and no CPU serves two scripts. */
	WORLD_CHECK(world, fate->node < 0 || fate->node == event->node);
	if (fate->node < 0) {
		WORLD_CHECK(world, ++world->nodes[event->node].busy_cpus <= WORLD_CPUS);
		fate->node = event->node;
		fate->is_running = true;
		next.happen = on_script_over;
		plan(world, some_time(world, 20 * SECOND), next);
	}
	next.happen = on_launched;
	transmit(world, next);
}

static void settle_order(struct world *world, const struct event *event, bool has_obeyed)
{
	LIST_FOR_EACH(struct open_order, open, &world->orders, item) {
		if (open->order->number != event->order || open->is_settled[event->number])
			continue;
		open->is_settled[event->number] = true;
		(has_obeyed ? core_order_obeyed : core_order_lost)(world->core, open->order,
								   event->number);
		if (memchr(open->is_settled, false, open->order->count))
			return;
		list_remove(&world->orders, &open->item);
		order_destroy(open->order);
		free(open);
		return;
	}
}

static void on_obeyed(struct world *world, const struct event *event)
{
	if (is_heard(world, event))
		settle_order(world, event, true);
}

static void on_unanswered(struct world *world, const struct event *event)
{
	if (is_heard(world, event))
		settle_order(world, event, false);
}

static void on_order(struct world *world, const struct event *event)
{
	struct event answer = *event;

	if (!obeys(world, event))
		return;
	if (event->is_release) {
		struct fate *fate = fate_of(world, event);

		fate->is_revoked[event->node] = true;
		if (fate->node == event->node)
			stop_script(world, fate);
	}
	answer.happen = on_obeyed;
	transmit(world, answer);
}

static void on_registered(struct world *world, const struct event *event)
{
	struct world_node *node = &world->nodes[event->node];

	node->boots_registered = MAX(node->boots_registered, event->number);
}

/* A call ends with the boot that has made it. */
static void on_register(struct world *world, const struct event *event)
{
	const struct world_node *node = &world->nodes[event->node];
	Yh__Register request = YH__REGISTER__INIT;
	char boot[16];

	if (!world->core || event->number != node->boots)
		return;
	snprintf(boot, sizeof(boot), "%u", event->number);
	request.node = world->conf->nodes[event->node].name;
	request.paths = "";
	request.boot_id = boot;
	MESSAGE_SET(&request, is_first, true);
	MESSAGE_SET(&request, rebooted, event->number > 1);
	WORLD_CHECK(world, core_register(world->core, &request, NULL) == 0);
	hold(&world->held_next,
	     (struct event){.happen = on_registered, .node = event->node, .number = event->number});
}

static void keep_registering(struct world *world, const struct event *event)
{
	const struct world_node *node = &world->nodes[event->node];

	if (node->boots_registered >= event->number)
		return;
	transmit(world, (struct event){.happen = on_register,
				       .node = event->node,
				       .number = event->number});
	plan(world, PATIENCE / 2, *event);
}

static void boot(struct world *world, int index)
{
	for (struct fate *fate = world->fates; fate < world->fates + ARRAY_SIZE(world->fates);
	     fate++)
		if (fate->node == index)
			stop_script(world, fate);
	plan(world, some_time(world, PATIENCE),
	     (struct event){.happen = keep_registering,
			    .node = index,
			    .number = ++world->nodes[index].boots});
}

/* Submitters */

static void on_submitted(struct world *world, const struct event *event)
{
	for (uint32_t i = 0; i < WORLD_JOBS; i++) {
		uint32_t told = world->submitters[i].job;

		WORLD_CHECK(world, !told || (told == event->job) == (i == event->number));
	}
	world->submitters[event->number].job = event->job;
}

static void on_submit(struct world *world, const struct event *event)
{
	uint8_t token[RPC_TOKEN_SIZE] = {1, event->number};
	Yh__Identity identity = YH__IDENTITY__INIT;
	Yh__Allocate allocate = YH__ALLOCATE__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Demand demand = YH__DEMAND__INIT;
	Yh__Batch batch = YH__BATCH__INIT;

	if (!world->core)
		return;
	struct call *call = NEW(struct call);
	const struct applicant applicant = {1000, token, &call->holder};

	call->submitter = event->number;
	list_append(&world->calls, &call->item);
	identity.uid = applicant.uid;
	identity.user = demand.name = "alice";
	MESSAGE_SET(&demand, tasks, 1 + event->number % 4);
	MESSAGE_SET(&demand, time_limit, event->number % 5 ? 600 : 10);
	MESSAGE_SET(&batch, script, bytes_field((struct bytes){token, 2}));
	allocate.demand = &demand;
	allocate.batch = &batch;
	allocate.work_directory = allocate.submit_host = "/";
	request.body_case = YH__REQUEST__BODY_ALLOCATE;
	request.allocate = &allocate;
	WORLD_CHECK(world, core_reattach(world->core, &applicant, &request) ||
				   core_allocate(world->core, &applicant,
						 &(struct user){.identity = &identity}, &allocate,
						 NULL) == 0);
}

static void keep_submitting(struct world *world, const struct event *event)
{
	if (world->submitters[event->number].job)
		return;
	transmit(world, (struct event){.happen = on_submit, .node = -1, .number = event->number});
	plan(world, PATIENCE / 2, *event);
}

static void cancel_some_job(struct world *world)
{
	struct submitter *submitter = &world->submitters[test_random(&world->seed, WORLD_JOBS)];
	Yh__Cancel request = YH__CANCEL__INIT;

	request.job = submitter->job;
	if (world->core && submitter->job)
		submitter->has_cancelled |= core_cancel(world->core, &request,
							(struct person){1000, "alice"}, NULL) == 0;
}

/* The controller */

static void keep_launching(struct world *world, const struct event *event)
{
	const struct job *job =
		is_heard(world, event) ? core_find_run(world->core, event->job, event->run) : NULL;
	struct event next = *event;

	if (!script_is_wanted(job))
		return;
	if (next.number++)
		core_script_missed(world->core, &(struct order){.job = job->id, .run = job->run});
	plan(world, PATIENCE, next);
	next.happen = on_launch;
	next.node = (int)job_first_share(job)->node;
	transmit(world, next);
}

static void hold_order(struct world *world, struct order *order)
{
	struct event event = {.epoch = world->epoch,
			      .node = -1,
			      order->job,
			      order->run,
			      .order = order->number,
			      .is_release = order->kind == ORDER_RELEASE};

	if (order->kind == ORDER_LAUNCH) {
		event.happen = keep_launching;
		event.is_timer = true;
		hold(&world->held, event);
		order_destroy(order);
		return;
	}
	struct open_order *open = NEW(struct open_order);

	open->order = order;
	list_append(&world->orders, &open->item);
	for (event.number = 0; event.number < order->count; event.number++) {
		event.node = (int)order->nodes[event.number];
		event.happen = on_order;
		hold(&world->held, event);
	}
}

static void let_out(struct world *world)
{
	LIST_FOR_EACH(struct event, event, &world->held, item) {
		if (event->is_timer)
			plan(world, 0, *event);
		else
			transmit(world, *event);
		if (event->happen == on_order) {
			event->happen = on_unanswered;
			plan(world, PATIENCE, *event);
		}
		free(event);
	}
	world->held = (struct list){0};
}

static void add_change(void *owner, int64_t key, const Yh__Store__Record *record)
{
	struct world *world = owner;
	struct change *change = NEW(struct change);

	WORLD_CHECK(world, key > 0 && key < WORLD_RECORDS);
	change->key = key;
	if (record)
		message_pack(record, &change->record);
	list_append(&world->batch, &change->item);
}

static void end_batch(struct world *world, bool is_written)
{
	LIST_FOR_EACH(struct change, change, &world->batch, item) {
		struct buffer *place = is_written ? &world->disk[change->key] : &change->record;

		buffer_release(place);
		*place = change->record;
		world->disk_size = MAX(world->disk_size, (size_t)change->key + 1);
		free(change);
	}
	world->batch = (struct list){0};
	world->is_committing = false;
}

static void on_committed(struct world *world, const struct event *event)
{
	if (!is_heard(world, event))
		return;
	if (happens(world, 8)) {
		plan(world, SECOND, *event);
		return;
	}
	end_batch(world, true);
	let_out(world);
}

static void end_call(struct world *world, struct call *call)
{
	core_drop_holder(world->core, &call->holder);
	list_remove(&world->calls, &call->item);
	free(call);
}

static void ignore(const char *line UNUSED)
{
}

static void end_turn(struct world *world)
{
	struct core *core = world->core;
	struct notice notice;

	core_advance(core);
	core_take_remarks(core, ignore);
	if (world->is_committing)
		return;
	enum urgency urgency = core_changes(core);

	if (urgency == CHANGES_URGENT ||
	    (urgency == CHANGES_LAZY && !test_random(&world->seed, 4))) {
		core_take_changes(core, add_change, world);
		world->is_committing = true;
		plan(world, some_time(world, happens(world, 10) ? SECOND : MILLISECOND),
		     (struct event){.happen = on_committed, .epoch = world->epoch});
	}
	world->held = world->held_next;
	world->held_next = (struct list){0};
	while (core_next_notice(core, &notice)) {
		struct call *call = CONTAINER_OF(notice.holder, struct call, holder);

		WORLD_CHECK(world, notice.kind == NOTICE_SUBMITTED);
		hold(&world->held, (struct event){.happen = on_submitted,
						  .node = -1,
						  notice.submitted,
						  .number = call->submitter});
		end_call(world, call);
	}
	for (struct order *order; (order = core_next_order(core));)
		hold_order(world, order);
	if (!world->is_committing)
		let_out(world);
}

static struct instant instant_of(const struct world *world)
{
	return (struct instant){world->now, world->now + WALL_OFFSET};
}

static void start_controller(struct world *world, const struct event *event UNUSED)
{
	world->epoch++;
	world->core = core_create(world->conf, instant_of(world));
	for (size_t key = 0; key < world->disk_size; key++)
		WORLD_CHECK(world,
			    !buffer_size(&world->disk[key]) ||
				    core_restore(world->core, (int64_t)key,
						 buffer_bytes(&world->disk[key]), NULL) == 0);
	core_finish_restoring(world->core);
}

static void drop_events(struct list *list)
{
	LIST_FOR_EACH(struct event, event, list, item)
		free(event);
	*list = (struct list){0};
}

/* A commit that was under way is on disk whole, or not at all. What has been sent stays on its way.
 */
static void crash(struct world *world)
{
	end_batch(world, test_random(&world->seed, 2));
	drop_events(&world->held);
	drop_events(&world->held_next);
	LIST_FOR_EACH(struct call, call, &world->calls, item)
		end_call(world, call);
	LIST_FOR_EACH(struct open_order, open, &world->orders, item) {
		order_destroy(open->order);
		free(open);
	}
	world->orders = (struct list){0};
	core_destroy(TAKE(world->core));
}

static void do_harm(struct world *world)
{
	int node = (int)test_random(&world->seed, WORLD_NODES);

	if (world->core && happens(world, world->is_committing ? 30 : 150)) {
		crash(world);
		plan(world, some_time(world, PATIENCE), (struct event){.happen = start_controller});
	}
	if (happens(world, 300))
		boot(world, node);
	if (happens(world, 300))
		world->nodes[node].cut_off_until = world->now + some_time(world, 60 * SECOND);
	if (happens(world, 300))
		cancel_some_job(world);
}

static struct event *soonest(const struct world *world)
{
	struct event *found = NULL;

	LIST_FOR_EACH(struct event, event, &world->events, item)
		if (!found || event->at < found->at)
			found = event;
	return found;
}

void world_run(struct world *world, int64_t until)
{
	while (world->now < until) {
		struct event *event = soonest(world);
		int64_t deadline = world->core ? core_next_deadline(world->core) : NEVER;

		world->now = MAX(world->now, MIN(MIN(deadline, until), event ? event->at : NEVER));
		if (world->core)
			core_set_time(world->core, instant_of(world));
		if (event && event->at <= world->now) {
			list_remove(&world->events, &event->item);
			event->happen(world, event);
			free(event);
		}
		do_harm(world);
		if (world->core)
			end_turn(world);
	}
}

struct world *world_create(uint64_t seed)
{
	struct world *world = NEW(struct world);

	world->first_seed = world->seed = seed;
	world->now = 1000 * SECOND;
	world->calm_from = world->now + STORMY_TIME;
	assert_int_equal(conf_load_amended(NULL, CONF, NULL, &world->conf, NULL), 0);
	for (struct fate *fate = world->fates; fate < world->fates + ARRAY_SIZE(world->fates);
	     fate++)
		fate->node = -1;
	start_controller(world, NULL);
	for (int node = 0; node < WORLD_NODES; node++)
		boot(world, node);
	for (uint32_t i = 0; i < WORLD_JOBS; i++)
		plan(world, some_time(world, STORMY_TIME / 2),
		     (struct event){.happen = keep_submitting, .number = i});
	return world;
}

void world_destroy(struct world *world)
{
	if (!world)
		return;
	crash(world);
	drop_events(&world->events);
	for (size_t key = 0; key < world->disk_size; key++)
		buffer_release(&world->disk[key]);
	conf_destroy(world->conf);
	free(world);
}
