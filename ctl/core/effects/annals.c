/* Describes jobs, steps and nodes for history. */
#include "ctl/core/effects/annals.h"

#include "ctl/core/batch/array.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/outbox.h"
#include "ctl/core/het/record.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

static void note(struct core *core, Yh__Annal annal)
{
	annal.base.descriptor = &yh__annal__descriptor;
	if (core->outbox.is_open)
		outbox_add(core, &annal);
}

static uint32_t count_asked_cpus(const struct job *job)
{
	struct need need;

	if (!job->started || job->components ||
	    need_of(job->request->demand, 0, UINT16_MAX, &need, NULL) < 0)
		return job->cpu_count;
	return MIN(need_least_cpus(&need), job->cpu_count);
}

static void describe_terms(const struct core *core, const struct job *job, Yh__Annal__Job *annal)
{
	const Yh__Terms *terms = job_terms(job);
	const struct conf_accounting *conf = &core->conf->accounting;

	annal->account = terms->account;
	annal->qos = terms->qos;
	annal->wckey = conf->tracks_wckeys || conf->enforced & ENFORCE_WCKEYS ? terms->wckey : NULL;
	annal->comment = terms->comment;
	annal->reservation = terms->reservation;
	annal->priority = job_priority(job);
	annal->usage_factor = job_usage_factor(core, job);
	annal->has_usage_factor = annal->usage_factor != 1;
}

static void describe_course(const struct job *job, Yh__Annal__Job *annal)
{
	const Yh__Store__Course *course = job_course(job);

	annal->state = job->state;
	annal->reason = (char *)reason_name(job->reason);
	annal->why = state_has_ended(job->state) ? job->why : NULL;
	annal->wait_status = job->wait_status;
	annal->eligible = job->eligible;
	annal->started = job->started;
	annal->ended = job->ended;
	annal->has_paused = course->has_paused;
	annal->paused = course->paused;
	annal->has_suspended = course->switches % 2;
	annal->suspended = course->switched;
	annal->has_cancelled_by = course->has_cancelled_by;
	annal->cancelled_by = course->cancelled_by;
}

void annals_note_job(struct core *core, const struct job *job)
{
	AUTO_MESSAGE Yh__Components *components = het_describe_job(job);
	Yh__Annal__Job annal = YH__ANNAL__JOB__INIT;

	annal.id = job->id;
	annal.submitted = job->submitted;
	annal.restarts = job->run;
	annal.uid = job->identity->uid;
	annal.gid = job->identity->gid;
	annal.user = job->identity->user;
	annal.partition = job_partition(job);
	annal.time_limit = job->time_limit;
	annal.demand = job->request->demand;
	annal.node_count = job->node_count;
	annal.cpu_count = job->cpu_count;
	annal.memory = job->memory;
	annal.gpu_count = job->gpu_count;
	annal.asked_cpus = count_asked_cpus(job);
	annal.work_directory = job->request->work_directory;
	annal.nodes = job->claim.nodes;
	annal.command = job->request->batch ? job->request->batch->command ?: "" : NULL;
	annal.components = components;
	annal.has_with_step = annal.with_step = job->request->with_step;
	describe_terms(core, job, &annal);
	describe_course(job, &annal);
	if (job->part) {
		MESSAGE_SET(&annal, array, job->part->array->id);
		MESSAGE_SET(&annal, throttle, job->part->array->throttle);
		annal.tasks = rangeset_words(&job->part->tasks, &annal.n_tasks);
	}
	note(core, (Yh__Annal){.body_case = YH__ANNAL__BODY_JOB, .job = &annal});
}

void annals_note_usage(struct core *core, const struct tally *tally)
{
	Yh__Annal__StepUsage annal = YH__ANNAL__STEP_USAGE__INIT;

	annal.job = tally->job;
	annal.submitted = core_find_run(core, tally->job, tally->run)->submitted;
	annal.step = tally->step;
	annal.noted = core->now.wall;
	annal.usage = bytes_field(tally->usage);
	note(core, (Yh__Annal){.body_case = YH__ANNAL__BODY_USAGE, .usage = &annal});
}

void annals_note_unsaved(struct core *core, const struct job *job)
{
	if (job->record.dirty)
		annals_note_job(core, job);
	LIST_FOR_EACH(struct tally, tally, &job->tallies, item)
		if (tally->record.dirty)
			annals_note_usage(core, tally);
}

void annals_note_step(struct core *core, const struct step *step, Yh__JobState state)
{
	Yh__Annal__Step annal = YH__ANNAL__STEP__INIT;

	annal.job = step->job->id;
	annal.submitted = step->job->submitted;
	annal.id = step->id;
	annal.name = step->demand->name;
	annal.state = state;
	annal.wait_status = step->wait_status;
	annal.started = step->started;
	annal.ended = state_has_ended(state) ? core->now.wall : 0;
	annal.nodes = step->claim.nodes;
	annal.node_count = step->claim.count;
	for (uint32_t i = 0; i < step->claim.count; i++) {
		annal.cpu_count += step->claim.shares[i].cpus;
		annal.task_count += step->claim.shares[i].tasks;
	}
	note(core, (Yh__Annal){.body_case = YH__ANNAL__BODY_STEP, .step = &annal});
}

/* A node that is drained still serves until its last job has left it. */
static const char *name_outage(const struct node *node)
{
	if (node_down_reason(node))
		return node->is_in_maintenance ? "DOWN+MAINT" : "DOWN";
	if (node->running.users || node->completing.users || node->is_in_maintenance)
		return NULL;
	return node_is_failing(node) ? "FAIL" : node_is_drained(node) ? "DRAIN" : NULL;
}

static bool are_out_alike(const struct node *a, const struct node *b)
{
	return a->conf->cpus == b->conf->cpus && text_equals(name_outage(a), name_outage(b)) &&
	       text_equals(node_foremost_mark(a).reason, node_foremost_mark(b).reason);
}

static void add_event(Yh__Annal__Census *census, size_t *capacity, const Yh__Annal__Event *event)
{
	RESERVE(census->events, *capacity, census->n_events + 1);
	census->events[census->n_events++] = message_copy(event);
}

/* Where they overlap, a node counts for the first. Those that are out of service count for that. */
static void add_reservations(const struct core *core, Yh__Annal__Census *census, size_t *capacity,
			     struct bitmap *counted, uint32_t maintenance)
{
	FOR_EACH_RESERVATION(each, core) {
		const Yh__Reservation *facts = each->facts;
		Yh__Annal__Event event = YH__ANNAL__EVENT__INIT;

		if (!each->is_active || !each->nodes ||
		    (facts->flags & RESERVED(MAINT)) != maintenance)
			continue;
		AUTO_FREE char *name = event.name = xasprintf("@%s", facts->name);

		BITMAP_FOR_EACH(node, each->nodes)
			if (!bitmap_test(counted, node) &&
			    (maintenance || !name_outage(&core->nodes[node])))
				event.cpus += core->conf->nodes[node].cpus;
		bitmap_or(counted, each->nodes);
		event.kind = YH__ANNAL__EVENT__KIND__RESERVATION;
		event.state = maintenance ? "MAINT" : "RESERVED";
		event.user = facts->users;
		event.reason = facts->accounts;
		add_event(census, capacity, &event);
	}
}

void annals_note_census(struct core *core)
{
	AUTO_MESSAGE Yh__Annal__Census *census =
		message_copy(&(Yh__Annal__Census)YH__ANNAL__CENSUS__INIT);
	Yh__Annal__Event size = YH__ANNAL__EVENT__INIT;
	size_t capacity = 0;

	size.name = "";
	for (uint32_t i = 0; i < core->conf->node_count; i++)
		size.cpus += core->conf->nodes[i].cpus;
	add_event(census, &capacity, &size);
	for (uint32_t first = 0; first < core->conf->node_count;) {
		const struct node *node = &core->nodes[first];
		Yh__Annal__Event outage = YH__ANNAL__EVENT__INIT;

		outage.state = (char *)name_outage(node);
		if (!outage.state) {
			first++;
			continue;
		}
		outage.kind = YH__ANNAL__EVENT__KIND__OUTAGE;
		outage.cpus = node->conf->cpus;
		outage.reason = node_foremost_mark(node).reason;
		outage.user = node_foremost_mark(node).user;
		first = core_group_nodes(core, first, are_out_alike, &outage.name);
		add_event(census, &capacity, &outage);
		free(outage.name);
	}
	AUTO(bitmap) counted = bitmap_create(core->conf->node_count);

	add_reservations(core, census, &capacity, counted, RESERVED(MAINT));
	add_reservations(core, census, &capacity, counted, 0);
	census->taken = core->now.wall;
	note(core, (Yh__Annal){.body_case = YH__ANNAL__BODY_CENSUS, .census = census});
}

void annals_note_fresh_start(struct core *core)
{
	note(core,
	     (Yh__Annal){.body_case = YH__ANNAL__BODY_FRESH_START, .fresh_start = core->now.wall});
}
