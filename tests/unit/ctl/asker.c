/* Plays the commands: asks a core for jobs and steps, and ends them. */
#include <string.h>

#include "ctl/core/backfill/backfill.h"
#include "ctl/core/reservation/reservation.h"
#include "tests/unit/ctl/cluster.h"
#include "wire/message.h"

/* Of the request that was last read. */
static Yh__Terms terms;
static Yh__Batch batch;

/* Returns whether the message has an optional number of that name. */
static bool set_field(Yh__Demand *demand, const char *name, uint32_t number)
{
	const ProtobufCFieldDescriptor *field =
		protobuf_c_message_descriptor_get_field_by_name(&yh__demand__descriptor, name);
	const protobuf_c_boolean given = true;

	if (!field || field->type != PROTOBUF_C_TYPE_UINT32)
		return false;
	memcpy((char *)demand + field->quantifier_offset, &given, sizeof(given));
	memcpy((char *)demand + field->offset, &number, sizeof(number));
	return true;
}

/* Makes the job heterogeneous, with a second component of one task. */
static void add_component(Yh__Allocate *request, char *partition)
{
	static Yh__Demand demand = YH__DEMAND__INIT;
	static Yh__Component component = YH__COMPONENT__INIT, *each = &component;
	static Yh__Components further = YH__COMPONENTS__INIT;

	demand.name = "test";
	component.demand = &demand;
	component.partition = partition;
	further.each = &each;
	further.n_each = 1;
	request->further = &further;
}

/* Returns whether there is such a term. */
static bool set_term(const char *name, char *word, uint32_t number)
{
	if (strcmp(name, "d") == 0) {
		terms.dependency = word;
	} else if (strcmp(name, "A") == 0) {
		terms.account = word;
	} else if (strcmp(name, "q") == 0) {
		terms.qos = word;
	} else if (strcmp(name, "r") == 0) {
		terms.reservation = word;
	} else if (strcmp(name, "nice") == 0) {
		MESSAGE_SET(&terms, nice, number);
	} else if (strcmp(name, "begin") == 0) {
		MESSAGE_SET(&terms, begin, CLUSTER_EPOCH + number * SECOND);
	} else if (strcmp(name, "deadline") == 0) {
		MESSAGE_SET(&terms, deadline, CLUSTER_EPOCH + number * SECOND);
	} else if (strcmp(name, "H") == 0) {
		MESSAGE_SET(&terms, hold, true);
	} else if (strcmp(name, "L") == 0) {
		terms.licenses = word;
	} else {
		return false;
	}
	return true;
}

static void read_option(char *word, Yh__Allocate *request)
{
	Yh__Demand *demand = request->demand;
	const char *name = strsep(&word, "=");
	char *rest = "";
	uint32_t number = word ? strtoul(word, &rest, 10) : 0;

	if (strcmp(name, "N") == 0) {
		MESSAGE_SET(demand, min_nodes, number);
		MESSAGE_SET(demand, max_nodes, *rest ? strtoul(rest + 1, NULL, 10) : number);
	} else if (strcmp(name, "n") == 0) {
		MESSAGE_SET(demand, tasks, number);
	} else if (strcmp(name, "c") == 0) {
		MESSAGE_SET(demand, cpus_per_task, number);
	} else if (strcmp(name, "per") == 0) {
		MESSAGE_SET(demand, tasks_per_node, number);
	} else if (strcmp(name, "mem") == 0) {
		MESSAGE_SET(demand, memory_per_node, number);
	} else if (strcmp(name, "t") == 0) {
		MESSAGE_SET(demand, time_limit, number);
	} else if (strcmp(name, "X") == 0) {
		MESSAGE_SET(demand, exclusive, true);
	} else if (strcmp(name, "O") == 0) {
		MESSAGE_SET(demand, overcommit, true);
	} else if (strcmp(name, "w") == 0) {
		demand->include_nodes = word;
	} else if (strcmp(name, "x") == 0) {
		demand->exclude_nodes = word;
	} else if (strcmp(name, "J") == 0) {
		demand->name = word;
	} else if (strcmp(name, "p") == 0) {
		request->partition = word;
	} else if (strcmp(name, "further") == 0) {
		add_component(request, word);
	} else if (strcmp(name, "step") == 0) {
		MESSAGE_SET(request, with_step, true);
	} else if (strcmp(name, "detached") == 0) {
		MESSAGE_SET(request, detached, true);
	} else if (strcmp(name, "batch") == 0 || strcmp(name, "array") == 0) {
		request->batch = &batch;
		batch.array = word;
	} else if (strcmp(name, "C") == 0) {
		demand->constraint = word;
	} else if (strcmp(name, "contiguous") == 0) {
		MESSAGE_SET(demand, contiguous, true);
	} else if (strcmp(name, "share") == 0) {
		MESSAGE_SET(demand, oversubscribe, true);
	} else if (strcmp(name, "gres") == 0) {
		demand->generics = word;
	} else if (strcmp(name, "type") == 0) {
		demand->gpu_type = word;
	} else if (!set_term(name, word, number) && !set_field(demand, name, number)) {
		assert_string_equal(name, "");
	}
}

/* The request borrows from `words`. */
static Yh__Allocate read_options(char *words, Yh__Demand *demand)
{
	Yh__Allocate request = YH__ALLOCATE__INIT;

	yh__demand__init(demand);
	yh__terms__init(&terms);
	yh__batch__init(&batch);
	MESSAGE_SET(&batch, script, bytes_field((struct bytes){(const uint8_t *)"true", 4}));
	request.terms = &terms;
	demand->name = "test";
	request.demand = demand;
	request.work_directory = "/home/alice";
	request.submit_host = "login";
	for (char *word; (word = strsep(&words, " "));)
		read_option(word, &request);
	return request;
}

static struct asker *asker_create(struct cluster *cluster, struct applicant *applicant)
{
	struct asker *asker = NEW(struct asker);

	cluster->asked++;
	memcpy(asker->token, &cluster->asked, sizeof(cluster->asked));
	list_append(&cluster->askers, &asker->item);
	*applicant = (struct applicant){cluster->uid, asker->token, &asker->holder};
	return asker;
}

struct asker *ask_job(struct cluster *cluster, const char *options)
{
	static char *const groups[] = {"users"};
	AUTO_FREE char *words = xstrdup(options);
	Yh__Identity identity = YH__IDENTITY__INIT;
	const struct user user = {&identity, groups, ARRAY_SIZE(groups), false};
	struct applicant applicant;
	struct asker *asker = asker_create(cluster, &applicant);
	Yh__Demand demand;
	Yh__Allocate request = read_options(words, &demand);

	identity.uid = cluster->uid;
	identity.user = cluster->uid ? "alice" : "root";
	MESSAGE_SET(&request, has_aes, !cluster->lacks_aes);
	asker->result = core_allocate(cluster->core, &applicant, &user, &request, &asker->error);
	cluster_settle(cluster);
	return asker;
}

struct asker *ask_step(struct cluster *cluster, uint32_t job, const char *options)
{
	AUTO_FREE char *words = xstrdup(options);
	Yh__CreateStep request = YH__CREATE_STEP__INIT;
	struct applicant applicant;
	struct asker *asker = asker_create(cluster, &applicant);
	Yh__Demand demand;

	asker->for_step = true;
	request.job = asker->job = job;
	request.demand = read_options(words, &demand).demand;
	MESSAGE_SET(&request, has_aes, !cluster->lacks_aes);
	asker->result = core_create_step(cluster->core, &applicant, &request, &asker->error);
	cluster_settle(cluster);
	return asker;
}

void hang_up(struct cluster *cluster, struct asker *asker)
{
	core_drop_holder(cluster->core, &asker->holder);
	cluster_settle(cluster);
}

struct asker *ask_again(struct cluster *cluster, const struct asker *asker, bool resumed)
{
	Yh__CreateStep step = YH__CREATE_STEP__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	struct applicant applicant;
	struct asker *again = asker_create(cluster, &applicant);

	memcpy(again->token, asker->token, RPC_TOKEN_SIZE);
	again->for_step = asker->for_step;
	step.job = again->job = asker->job;
	request.body_case =
		asker->for_step ? YH__REQUEST__BODY_CREATE_STEP : YH__REQUEST__BODY_ALLOCATE;
	request.create_step = &step;
	MESSAGE_SET(&request, resumed, resumed);
	if (!core_reattach(cluster->core, &applicant, &request))
		again->result = FAIL(&again->error, ENOENT, "a new request");
	cluster_settle(cluster);
	return again;
}

int finish(struct cluster *cluster, const struct asker *asker, uint32_t wait_status)
{
	Yh__Finish request = YH__FINISH__INIT;

	request.job = asker->job;
	request.has_step = asker->for_step;
	request.step = asker->step;
	request.wait_status = wait_status;
	int result = core_finish(cluster->core, &request, (struct person){1000, "alice"}, NULL);

	cluster_settle(cluster);
	return result;
}

int cancel(struct cluster *cluster, const struct asker *asker)
{
	Yh__Cancel request = YH__CANCEL__INIT;

	request.job = asker->job;
	request.has_step = asker->for_step;
	request.step = asker->step;
	int result = core_cancel(cluster->core, &request, (struct person){1000, "alice"}, NULL);

	cluster_settle(cluster);
	return result;
}

const struct job *job_of(const struct cluster *cluster, const struct asker *asker)
{
	return core_find_job(cluster->core, asker->job);
}

const char *refusal_of(const struct asker *asker)
{
	return asker->result < 0 ? asker->error.text : "(not refused)";
}

const char *grant_of(const struct asker *asker)
{
	if (asker->result < 0)
		return asker->error.text;
	return asker->kind == NOTICE_GRANTED ? asker->grant : "(not granted)";
}

const char *reason_of(const struct cluster *cluster, const struct asker *asker)
{
	if (asker->result < 0)
		return asker->error.text;
	if (!asker->notices || asker->kind != NOTICE_QUEUED)
		return "(not queued)";
	return asker->for_step ? asker->why : reason_name(job_of(cluster, asker)->reason);
}

int64_t planned_start_of(const struct cluster *cluster, const struct asker *asker)
{
	int64_t start = job_planned_start(cluster->core, job_of(cluster, asker));

	return start ? (start - CLUSTER_EPOCH) / SECOND : -1;
}

const char *reserve(struct cluster *cluster, const char *name, const char *settings)
{
	AUTO_FREE char *words = xstrdup(settings);
	Yh__ManageJobs__Setting each[16], *pointers[ARRAY_SIZE(each)];
	Yh__EditReservation request = YH__EDIT_RESERVATION__INIT;

	request.name = (char *)name;
	request.settings = pointers;
	request.change = !settings ? YH__EDIT_RESERVATION__CHANGE__DELETE
			 : reservation_find(cluster->core, name)
				 ? YH__EDIT_RESERVATION__CHANGE__UPDATE
				 : YH__EDIT_RESERVATION__CHANGE__CREATE;
	for (char *rest = words, *word; (word = strsep(&rest, " ")); request.n_settings++) {
		Yh__ManageJobs__Setting *setting = pointers[request.n_settings] =
			&each[request.n_settings];

		yh__manage_jobs__setting__init(setting);
		setting->key = strsep(&word, "=");
		setting->value = word;
		MESSAGE_SET(setting, moment, CLUSTER_EPOCH + strtol(word, NULL, 10) * SECOND);
	}
	cluster->outcome = (struct error){0};
	core_edit_reservation(cluster->core, &request, new_token(cluster), &name,
			      &cluster->outcome);
	cluster_settle(cluster);
	return cluster->outcome.text;
}
