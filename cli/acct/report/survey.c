/* Jobs and events are summed as their pages come, so a long period takes no more memory. */
#include "cli/acct/report/survey.h"

#include <string.h>

#include "base/clock.h"
#include "base/text/number.h"
#include "cli/options/values.h"
#include "ctl/acct/registry/lineage.h"
#include "wire/message.h"

void survey_release(struct survey *survey)
{
	LIST_FOR_EACH(struct plant, plant, &survey->plants, item) {
		free(plant->cluster);
		free(plant);
	}
	while (survey->booking_count)
		message_free(survey->bookings[--survey->booking_count].event);
	free(survey->bookings);
	strings_release(&survey->clusters);
	strings_release(&survey->accounts);
	strings_release(&survey->users);
	strings_release(&survey->wckeys);
	strings_release(&survey->names);
	registry_release(&survey->registry);
	lines_release(&survey->lines);
}

static int read_grouping(struct survey *survey, const char *text, struct error *error)
{
	AUTO_STRINGS struct strings bounds = {0};
	uint64_t last = 0;

	words_split(&bounds, text);
	if (bounds.count >= MOST_SIZE_CLASSES)
		return FAIL(error, E2BIG, "Grouping takes at most %d sizes", MOST_SIZE_CLASSES - 1);
	for (size_t i = 0; i < bounds.count; i++) {
		if (number_parse(bounds.items[i], last + 1, UINT32_MAX - 1, &last, error) < 0) {
			error_prefix(error, "Grouping");
			return -EINVAL;
		}
		survey->bounds[i] = last;
	}
	survey->bounds[bounds.count] = UINT32_MAX;
	survey->class_count = bounds.count + 1;
	return 0;
}

static int read_list(struct words *words, const char *key, option_setter *add, struct strings *list,
		     struct error *error)
{
	AUTO_FREE char *text = words_take_value(words, key, 1);
	int result = text ? add(list, text, error) : 0;

	if (result < 0)
		error_prefix(error, "%s", key);
	return result;
}

/* As in sreport, the usual period is yesterday. */
int survey_read_conditions(struct survey *survey, struct words *words, struct error *error)
{
	AUTO_FREE char *start = words_take_value(words, "Start", 1),
		       *end = words_take_value(words, "End", 1);
	AUTO_FREE char *grouping = words_take_value(words, "Grouping", 3);
	const char *usual_end = start ? "now" : "today";
	int result = option_set_past_moment(&survey->from, start ?: "yesterday", error)
			     ?: option_set_past_moment(&survey->until, end ?: usual_end, error)
			     ?: read_grouping(survey, grouping ?: "50,250,500,1000", error)
			     ?: read_list(words, "Clusters", option_add_lower_list,
					  &survey->clusters, error)
			     ?: read_list(words, "Accounts", option_add_lower_list,
					  &survey->accounts, error)
			     ?: read_list(words, "Users", option_add_list, &survey->users, error)
			     ?: read_list(words, "WCKeys", option_add_list, &survey->wckeys, error);

	survey->all_clusters |= words_take_flag(words, "All_Clusters", 3);
	survey->counts_jobs = words_take_flag(words, "PrintJobCount", 2);
	if (result == 0 && survey->until <= survey->from)
		return FAIL(error, EINVAL, "the period ends before it starts");
	return result;
}

static struct plant *find_plant(struct survey *survey, const char *cluster)
{
	LIST_FOR_EACH(struct plant, plant, &survey->plants, item)
		if (strcmp(plant->cluster, cluster) == 0)
			return plant;
	struct plant *plant = NEW(struct plant);

	plant->cluster = xstrdup(cluster);
	list_append(&survey->plants, &plant->item);
	return plant;
}

/* Returns how much that has added. */
static double spread(const struct survey *survey, struct plant *plant, enum plant_series series,
		     int64_t began, int64_t ended, double cpus)
{
	double length = (double)(survey->until - survey->from) / TIME_PARTS;
	double first = (double)(MAX(began, survey->from) - survey->from);
	double last = (double)(MIN(ended ?: clock_wall(), survey->until) - survey->from);

	for (size_t part = (size_t)(first / length);
	     part < TIME_PARTS && (double)part * length < last; part++) {
		double time =
			MIN(last, (double)(part + 1) * length) - MAX(first, (double)part * length);

		plant->parts[series][part] += cpus * MAX(time, 0) / SECOND;
		plant->total[series] += cpus * MAX(time, 0) / SECOND;
	}
	return cpus * MAX(last - first, 0) / SECOND;
}

static enum plant_series series_of(const Yh__Annal__Event *event)
{
	if (event->kind == YH__ANNAL__EVENT__KIND__RESERVATION)
		return strcmp(event->state ?: "", "MAINT") == 0 ? PLANT_MAINTAINED : PLANT_RESERVED;
	return event->kind == YH__ANNAL__EVENT__KIND__SIZE ? PLANT_SIZE : PLANT_DOWN;
}

/* A node that is down during maintenance counts for the maintenance. */
static void take_event(void *owner, struct annals annals)
{
	struct survey *survey = owner;
	const Yh__Annal *annal = annals.each[0];
	const Yh__Annal__Event *event = annal->event;

	if (annal->body_case != YH__ANNAL__BODY_EVENT || strstr(event->state ?: "", "+MAINT"))
		return;
	struct plant *plant = find_plant(survey, annal->cluster ?: "");
	double amount = spread(survey, plant, series_of(event), event->began, event->ended,
			       (double)event->cpus);

	if (event->kind != YH__ANNAL__EVENT__KIND__RESERVATION)
		return;
	RESERVE(survey->bookings, survey->booking_capacity, survey->booking_count + 1);
	survey->bookings[survey->booking_count++] =
		(struct booking){plant, message_copy(event), amount, amount};
}

/* What a job has used of its reservation is the job's, and no longer the reservation's. */
static void draw_on_reservation(struct survey *survey, const struct plant *plant,
				const Yh__Annal__Job *job, int64_t end)
{
	for (size_t i = 0; job->reservation && i < survey->booking_count; i++) {
		struct booking *booking = &survey->bookings[i];
		const Yh__Annal__Event *event = booking->event;

		if (booking->plant == plant && strcmp(event->name + 1, job->reservation) == 0 &&
		    job->started < (event->ended ?: end))
			booking->unused +=
				spread(survey, booking->plant, series_of(event),
				       MAX(job->started, event->began),
				       MIN(end, event->ended ?: end), -(double)job->cpu_count);
	}
}

/* An account stands for all below it too. */
static bool is_chosen(const struct survey *survey, const struct line *line)
{
	const Yh__Entity *association =
		survey->accounts.count
			? registry_find(&survey->registry,
					KEY(ASSOCIATION, .cluster = (char *)line->cluster,
					    .account = (char *)line->account))
			: NULL;
	bool is_within = !survey->accounts.count || words_contain(&survey->accounts, line->account);

	for (size_t i = 0; association && i < survey->accounts.count; i++)
		is_within |= association_is_within(&survey->registry, association,
						   survey->accounts.items[i]);
	return is_within && (!survey->users.count || words_contain(&survey->users, line->user)) &&
	       (!survey->wckeys.count || words_contain(&survey->wckeys, line->wckey));
}

static const char *keep_name(struct survey *survey, const char *name)
{
	strings_add(&survey->names, xstrdup(name));
	return survey->names.items[survey->names.count - 1];
}

static void add_line(struct survey *survey, struct line part)
{
	size_t count = survey->lines.count;

	part.order = xasprintf("%s\1%s\1%s\1%s", part.cluster, part.account, part.user, part.wckey);
	lines_add(&survey->lines, part);
	if (survey->lines.count == count)
		return;
	struct line *line = &survey->lines.items[count];

	line->account = keep_name(survey, part.account);
	line->user = keep_name(survey, part.user);
	line->wckey = keep_name(survey, part.wckey);
}

static void take_job(void *owner, struct annals annals)
{
	struct survey *survey = owner;
	const Yh__Annal__Job *job = annals.each[0]->job;

	if (annals.each[0]->body_case != YH__ANNAL__BODY_JOB || !job->started ||
	    job->started >= survey->until)
		return;
	const double amounts[TRES_COUNT] = {[RESOURCE(CPUS)] = job->cpu_count,
					    [RESOURCE(MEMORY)] = (double)job->memory,
					    [RESOURCE(NODES)] = job->node_count,
					    [RESOURCE(GPUS)] = job->gpu_count};
	struct plant *plant = find_plant(survey, annals.each[0]->cluster ?: "");
	double used = amounts[survey->resource] *
		      (double)annal_run_time(job, survey->from, survey->until) / SECOND;
	struct line part = {.cluster = plant->cluster,
			    job->account ?: "",
			    job->user,
			    job->wckey ?: "",
			    .used = used,
			    used * job->usage_factor,
			    .jobs = 1,
			    .plant = plant};
	int64_t end = job->suspended ?: job->ended ?: clock_wall();
	size_t class = 0;

	while (class + 1 < survey->class_count && job->cpu_count >= survey->bounds[class])
		class ++;
	part.by_size[class] = survey->counts_jobs ? 1 : used;
	plant->used += used;
	draw_on_reservation(survey, plant, job, end);
	spread(survey, plant, PLANT_ALLOCATED, job->started, end,
	       job->cpu_count * (1 - (double)job->paused / (double)MAX(end - job->started, 1)));
	if (is_chosen(survey, &part))
		add_line(survey, part);
}

/* The account that a user's part of a reservation goes to, if that names none. */
static const char *usual_account(const struct survey *survey, char *user)
{
	const Yh__Entity *entity = registry_find(&survey->registry, KEY(USER, .user = user));

	return (entity ? entity_text(entity, "DefaultAccount") : NULL) ?: "";
}

/* What nobody has used is shared evenly by all who might have (manual, §13.4). */
static void charge_unused(struct survey *survey, const struct booking *booking)
{
	AUTO_STRINGS struct strings users = {0}, accounts = {0};

	words_split(&users, booking->event->user ?: "");
	words_split(&accounts, booking->event->reason ?: "");
	size_t user_count = MAX(users.count, 1), parts = user_count * MAX(accounts.count, 1);

	for (size_t i = 0; i < parts; i++) {
		char *user = users.count ? users.items[i % user_count] : "";
		struct line part = {
			.cluster = booking->plant->cluster,
			accounts.count ? accounts.items[i / user_count]
				       : usual_account(survey, user),
			user,
			"",
			.used = booking->unused / (double)parts,
			booking->unused / (double)parts,
			booking->unused / (double)parts,
			.plant = booking->plant,
		};

		if (is_chosen(survey, &part))
			add_line(survey, part);
	}
}

int survey_take(struct survey *survey, struct error *error)
{
	AUTO_RECOLLECTION struct recollection jobs = {.take = take_job, survey},
					      events = {.take = take_event, survey};
	AUTO_CONTACT struct contact contact = {0};
	Yh__Recall request = YH__RECALL__INIT;

	survey->all_clusters |= words_contain(&survey->clusters, "all");
	request.clusters = survey->clusters.items;
	request.n_clusters = survey->all_clusters ? 0 : survey->clusters.count;
	MESSAGE_SET(&request, all_clusters, survey->all_clusters);
	MESSAGE_SET(&request, from, survey->from);
	MESSAGE_SET(&request, until, survey->until);
	MESSAGE_SET(&request, for_report, true);
	MESSAGE_SET(&request, states, 1u << YH__JOB_STATE__JOB_RUNNING);
	Yh__Recall of_events = request;

	MESSAGE_SET(&of_events, of_events, true);
	int result = contact_open(&contact, error)
			     ?: inquire_registry(&contact, &survey->registry, error)
			     ?: inquire_history(&contact, &of_events, &events, error);

	/* PrivateData=events leaves a user the rest. */
	if (result == -EACCES && !survey->needs_events)
		result = 0;
	result = result ?: inquire_history(&contact, &request, &jobs, error);
	survey->is_partial = jobs.is_partial || events.is_partial;
	for (size_t i = 0; i < survey->booking_count && survey->resource == RESOURCE(CPUS); i++)
		if (series_of(survey->bookings[i].event) == PLANT_RESERVED &&
		    survey->bookings[i].unused > 0 && !survey->is_partial)
			charge_unused(survey, &survey->bookings[i]);
	return result;
}
