/* Drives a core as the daemon does, with a list for a disk. */
#include "tests/unit/ctl/cluster.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "wire/message.h"

#define SETTINGS                                                                             \
	"SlurmctldHost=head\nSelectType=select/cons_tres\nSlurmdTimeout=30\nMinJobAge=300\n" \
	"SlurmctldTimeout=120\nSelectTypeParameters=CR_CPU_Memory\n"

enum { ALICE = 1000 };

struct stored {
	struct list_item item;
	int64_t key;
	struct buffer record;
};

struct delivery {
	struct list_item item;
	struct order *order;
	bool *settled;
	uint32_t open;
};

static struct conf *load(const char *text)
{
	char path[] = "/tmp/yhrm-test-XXXXXX";
	AUTO_CLOSE int fd = mkstemp(path);
	struct conf *conf = NULL;
	struct error error;

	assert_true(dprintf(fd, SETTINGS "%s", text) > 0);
	int result = conf_load(path, CONF_WHOLE, NULL, &conf, &error);

	unlink(path);
	if (result < 0)
		fail_msg("%s", error.text);
	return conf;
}

static void erase(struct cluster *cluster, struct stored *stored)
{
	list_remove(&cluster->disk, &stored->item);
	buffer_release(&stored->record);
	free(stored);
}

/* Keeps the disk in order of key, by moving the later records behind the new one. */
static void write_record(void *owner, int64_t key, const Yh__Store__Record *record)
{
	struct cluster *cluster = owner;
	struct stored *last;
	struct list later = {0};

	while ((last = LIST_ENTRY_OF(cluster->disk.last, struct stored, item)) && last->key > key) {
		list_remove(&cluster->disk, &last->item);
		list_append(&later, &last->item);
	}
	if (last && last->key == key)
		erase(cluster, last);
	if (record) {
		struct stored *stored = NEW(struct stored);

		stored->key = key;
		message_pack(record, &stored->record);
		list_append(&cluster->disk, &stored->item);
	}
	for (struct list_item *item; (item = later.last);) {
		list_remove(&later, item);
		list_append(&cluster->disk, item);
	}
}

static void describe_grant(const struct claim *claim, struct asker *asker)
{
	AUTO_RUNS struct runs tasks = {0}, cpus = {0};

	claim_to_runs(claim, &tasks, &cpus);
	AUTO_FREE char *task_text = runs_format(&tasks);
	AUTO_FREE char *cpu_text = runs_format(&cpus);

	snprintf(asker->grant, TEXT_SIZE, "%s tasks %s cpus %s", claim->nodes, task_text, cpu_text);
}

static void hear(struct cluster *cluster, const struct notice *notice)
{
	struct asker *asker = CONTAINER_OF(notice->holder, struct asker, holder);

	asker->notices++;
	asker->kind = notice->kind;
	asker->state = notice->state;
	snprintf(asker->why, TEXT_SIZE, "%s", notice->why ? notice->why : "");
	if (notice->job)
		asker->job = notice->job->id;
	if (notice->submitted)
		asker->job = notice->submitted;
	if (notice->step) {
		asker->step = notice->step->id;
		asker->uses_aes = notice->step->uses_aes;
	}
	if (notice->job && notice->kind == NOTICE_GRANTED)
		describe_grant(notice->step ? &notice->step->claim : &notice->job->claim, asker);
	if (notice->is_last)
		core_drop_holder(cluster->core, notice->holder);
}

static void drop_delivery(struct cluster *cluster, struct delivery *delivery)
{
	list_remove(&cluster->deliveries, &delivery->item);
	order_destroy(delivery->order);
	free(delivery->settled);
	free(delivery);
}

/* Returns whether any node has answered or been lost. */
static bool deliver(struct cluster *cluster, struct delivery *delivery)
{
	const struct order *order = delivery->order;
	uint32_t before = delivery->open;

	core_renumber_order(cluster->core, delivery->order);
	for (uint32_t place = 0; place < order->count; place++) {
		bool is_gone = order->nodes[place] == NODE_GONE;
		enum behaviour behaviour = is_gone ? DEAD : cluster->nodes[order->nodes[place]];

		if (delivery->settled[place] || behaviour == SLOW)
			continue;
		delivery->settled[place] = true;
		delivery->open--;
		if (!is_gone)
			(behaviour == OBEYS ? core_order_obeyed : core_order_lost)(cluster->core,
										   order, place);
	}
	bool moved = delivery->open < before;

	if (!delivery->open)
		drop_delivery(cluster, delivery);
	return moved;
}

static void ignore(const char *line UNUSED)
{
}

static void take_effects(struct cluster *cluster)
{
	struct notice notice;

	if (core_changes(cluster->core) == CHANGES_URGENT) {
		core_take_changes(cluster->core, write_record, cluster);
		cluster->commits++;
	}
	while (core_next_notice(cluster->core, &notice))
		hear(cluster, &notice);
	for (struct order *order; (order = core_next_order(cluster->core));) {
		struct delivery *delivery = NEW(struct delivery);

		if (cluster->overhear)
			cluster->overhear(order);
		delivery->order = order;
		delivery->open = order->count;
		delivery->settled = xcalloc(order->count, sizeof(bool));
		list_append(&cluster->deliveries, &delivery->item);
		*(order->kind == ORDER_RELEASE ? &cluster->releases : &cluster->pings) += 1;
	}
	core_take_remarks(cluster->core, ignore);
}

void cluster_settle(struct cluster *cluster)
{
	for (bool moved = true; moved;) {
		core_advance(cluster->core);
		take_effects(cluster);
		moved = core_next_deadline(cluster->core) <= cluster->now.steady;
		LIST_FOR_EACH(struct delivery, delivery, &cluster->deliveries, item)
			moved |= deliver(cluster, delivery);
	}
}

void cluster_wait(struct cluster *cluster, int64_t time)
{
	for (int64_t end = cluster->now.steady + time; cluster->now.steady < end;) {
		int64_t next = MIN(core_next_deadline(cluster->core), end);
		int64_t passed = MAX(next - cluster->now.steady, 0);

		cluster->now.steady += passed;
		cluster->now.wall += passed;
		core_set_time(cluster->core, cluster->now);
		cluster_settle(cluster);
	}
}

struct cluster *cluster_boot(const char *conf)
{
	struct cluster *cluster = NEW(struct cluster);

	cluster->conf = load(conf);
	cluster->now = (struct instant){.steady = 5000 * SECOND, .wall = CLUSTER_EPOCH};
	cluster->core = core_create(cluster->conf, cluster->now);
	cluster->nodes = xcalloc(cluster->conf->node_count, sizeof(*cluster->nodes));
	cluster->uid = ALICE;
	return cluster;
}

struct cluster *cluster_create(const char *conf)
{
	struct cluster *cluster = cluster_boot(conf);

	for (uint32_t node = 0; node < cluster->conf->node_count; node++)
		register_node(cluster, node, true);
	return cluster;
}

static void stop(struct cluster *cluster)
{
	LIST_FOR_EACH(struct asker, asker, &cluster->askers, item)
		core_drop_holder(cluster->core, &asker->holder);
	LIST_FOR_EACH(struct delivery, delivery, &cluster->deliveries, item)
		drop_delivery(cluster, delivery);
	core_destroy(cluster->core);
}

void cluster_restart(struct cluster *cluster, const char *conf, bool forget)
{
	struct error error;

	stop(cluster);
	if (conf) {
		conf_destroy(cluster->conf);
		free(cluster->nodes);
		cluster->conf = load(conf);
		cluster->nodes = xcalloc(cluster->conf->node_count, sizeof(*cluster->nodes));
	}
	cluster->now.steady = 77 * SECOND; /* the host has been booted */
	cluster->core = core_create(cluster->conf, cluster->now);
	LIST_FOR_EACH(struct stored, stored, &cluster->disk, item)
		if ((forget ? core_discard : core_restore)(
			    cluster->core, stored->key, buffer_bytes(&stored->record), &error) < 0)
			fail_msg("%s", error.text);
	core_finish_restoring(cluster->core);
	cluster_settle(cluster);
}

static void keep_behaviours(struct cluster *cluster, const struct conf *next)
{
	AUTO_FREE enum behaviour *old = cluster->nodes;

	cluster->nodes = xcalloc(next->node_count, sizeof(*cluster->nodes));
	for (uint32_t i = 0; i < next->node_count; i++) {
		int before = conf_find_node(cluster->conf, next->nodes[i].name);

		cluster->nodes[i] = before < 0 ? OBEYS : old[before];
	}
}

const char *cluster_reconfigure(struct cluster *cluster, const char *conf)
{
	AUTO(conf) next = load(conf);
	AUTO_RANGESET struct rangeset ended = {0};

	if (core_reconfigure(cluster->core, next, &ended, &cluster->outcome) == 0) {
		AUTO_FREE char *ids = rangeset_format(&ended);

		error_set(&cluster->outcome, "%s", ids);
		keep_behaviours(cluster, next);
		conf_destroy(cluster->conf);
		cluster->conf = TAKE(next);
	}
	cluster_settle(cluster);
	return cluster->outcome.text;
}

void cluster_destroy(struct cluster *cluster)
{
	stop(cluster);
	LIST_FOR_EACH(struct asker, asker, &cluster->askers, item)
		free(asker);
	LIST_FOR_EACH(struct stored, stored, &cluster->disk, item)
		erase(cluster, stored);
	conf_destroy(cluster->conf);
	free(cluster->nodes);
	free(cluster);
}

const uint8_t *new_token(struct cluster *cluster)
{
	cluster->asked++;
	memcpy(cluster->token, &cluster->asked, sizeof(cluster->asked));
	return cluster->token;
}

void set_node(struct cluster *cluster, uint32_t node, enum behaviour behaviour)
{
	cluster->nodes[node] = behaviour;
	cluster_settle(cluster);
}

void register_node(struct cluster *cluster, uint32_t node, bool has_aes)
{
	Yh__Register request = YH__REGISTER__INIT;

	request.node = cluster->conf->nodes[node].name;
	request.has_aes = has_aes;
	request.paths = "io=io_uring";
	assert_int_equal(core_register(cluster->core, &request, NULL), 0);
	cluster_settle(cluster);
}
