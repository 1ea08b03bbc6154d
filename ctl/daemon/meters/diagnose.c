/* The requests that read the meters and reset them. */
#include "ctl/daemon/meters/meters.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

/* The memory of a reply's rows. */
struct request_rows {
	Yh__Diagnosis__Requests items[METERED_TYPES + METERED_USERS + 1];
	Yh__Diagnosis__Requests *pointers[METERED_TYPES + METERED_USERS + 1];
	size_t count;
};

static Yh__Diagnosis__Spread describe_spread(const struct histogram *histogram)
{
	Yh__Diagnosis__Spread spread = YH__DIAGNOSIS__SPREAD__INIT;

	spread.count = histogram->count;
	spread.total = histogram->total;
	spread.median = histogram_percentile(histogram, 50);
	spread.percentile_99 = histogram_percentile(histogram, 99);
	spread.most = histogram->most;
	return spread;
}

static Yh__Diagnosis__Requests *add_row(struct request_rows *rows,
					const struct request_meter *meter)
{
	Yh__Diagnosis__Requests *row = &rows->items[rows->count];

	yh__diagnosis__requests__init(row);
	row->count = meter->count;
	row->refused = meter->refused;
	row->total = meter->total;
	row->longest = meter->longest;
	return rows->pointers[rows->count++] = row;
}

static void add_types(struct request_rows *rows, const struct meters *meters)
{
	for (unsigned type = 0; type < METERED_TYPES; type++) {
		if (!meters->types[type].count)
			continue;
		const ProtobufCFieldDescriptor *field =
			protobuf_c_message_descriptor_get_field(&yh__request__descriptor, type);

		add_row(rows, &meters->types[type])->type = field ? (char *)field->name : "unknown";
	}
}

static void add_users(struct request_rows *rows, const struct meters *meters)
{
	for (size_t i = 0; i < ARRAY_SIZE(meters->users); i++) {
		if (!meters->users[i].requests.count)
			continue;
		Yh__Diagnosis__Requests *row = add_row(rows, &meters->users[i].requests);

		MESSAGE_SET(row, uid, meters->users[i].uid);
	}
	if (meters->other_users.count)
		add_row(rows, &meters->other_users);
}

static Yh__Diagnosis__Jobs describe_jobs(const struct meters *meters, const struct core *core)
{
	Yh__Diagnosis__Jobs jobs = meters->jobs;

	for (const struct list_item *item = core->running.first; item; item = item->next)
		jobs.running++;
	jobs.known = core->job_count;
	return jobs;
}

int handle_diagnose(struct call *call, const Yh__Request *request UNUSED,
		    struct error *error UNUSED)
{
	const struct controller *controller = call->client->controller;
	const struct meters *meters = controller->meters;
	AUTO_FREE struct request_rows *rows = NEW(struct request_rows);
	Yh__Diagnosis__Jobs jobs = describe_jobs(meters, controller->core);
	Yh__Diagnosis__Spread turns = describe_spread(&meters->turns);
	Yh__Diagnosis__Spread passes = describe_spread(&meters->passes);
	Yh__Diagnosis__Spread commit_times = describe_spread(&meters->commit_times);
	Yh__Diagnosis__Spread commit_sizes = describe_spread(&meters->commit_sizes);
	Yh__Diagnosis diagnosis = YH__DIAGNOSIS__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	diagnosis.now = clock_wall();
	diagnosis.since = meters->since;
	diagnosis.jobs = &jobs;
	diagnosis.turns = &turns;
	diagnosis.passes = &passes;
	diagnosis.commit_times = &commit_times;
	diagnosis.commit_sizes = &commit_sizes;
	add_types(rows, meters);
	diagnosis.by_type = rows->pointers;
	diagnosis.n_by_type = rows->count;
	add_users(rows, meters);
	diagnosis.by_user = rows->pointers + diagnosis.n_by_type;
	diagnosis.n_by_user = rows->count - diagnosis.n_by_type;
	reply.body_case = YH__REPLY__BODY_DIAGNOSIS;
	reply.diagnosis = &diagnosis;
	call_reply(call, &reply);
	return 0;
}

int handle_reset_diagnosis(struct call *call, const Yh__Request *request UNUSED,
			   struct error *error UNUSED)
{
	Yh__Reply reply = YH__REPLY__INIT;

	meters_reset(call->client->controller->meters, clock_wall());
	call_reply(call, &reply);
	return 0;
}
