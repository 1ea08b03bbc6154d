/*
 * Follows jobs. After a lost connection the controller lists them all again, so this remembers each
 * job's last state and prints only what differs. For that it must hear of every state, and applies
 * -t itself.
 */
#include "cli/queue/follow.h"

#include "base/log.h"
#include "cli/command.h"
#include "wire/message.h"

enum { JOBS_PER_LEAF = 1 << 14 };

struct follower {
	const struct queue_options *options;
	struct queue_layout *layout;
	uint32_t states; /* that were asked for, or 0 */
	int64_t since;	 /* the first answer, by the controller's clock; or 0 */
	/* By id: 1 + the last state, or 0. Leaves are made as they are needed. */
	uint8_t **leaves;
	size_t leaf_count, leaf_capacity;
};

static void follower_release(struct follower *follower)
{
	for (size_t i = 0; i < follower->leaf_count; i++)
		free(follower->leaves[i]);
	free(follower->leaves);
}

static uint8_t *last_state(struct follower *follower, uint32_t id)
{
	size_t place = id / JOBS_PER_LEAF;

	RESERVE(follower->leaves, follower->leaf_capacity, place + 1);
	while (follower->leaf_count <= place)
		follower->leaves[follower->leaf_count++] = NULL;
	if (!follower->leaves[place])
		follower->leaves[place] = xcalloc(JOBS_PER_LEAF, 1);
	return &follower->leaves[place][id % JOBS_PER_LEAF];
}

static bool is_worth_a_row(struct follower *follower, const Yh__JobList__Job *job)
{
	uint8_t *last = last_state(follower, job->id), before = *last;
	unsigned state = job_state_of(job);

	*last = 1 + state;
	if (*last == before)
		return false;
	if (follower->states)
		return follower->states >> state & 1;
	/* Jobs that were over before it began are no news, unless they were named. */
	return before || JOB_STATES_ACTIVE >> state & 1 || follower->options->filter.jobs.count ||
	       !job->figures || !job->figures->ended || job->figures->ended >= follower->since;
}

static void print_rows(const struct follower *follower, const struct job_view *view, bool is_first)
{
	const struct output_options *output = &follower->options->output;
	struct format *format = &follower->layout->format;

	if (output->json)
		print_json_lines(format, ROWS(view->rows, view->count), stdout);
	else
		print_table(format, ROWS(view->rows, view->count), is_first && !output->no_header,
			    stdout);
}

static void on_reply(void *owner, const Yh__Reply *reply)
{
	struct follower *follower = owner;
	AUTO_JOB_VIEW struct job_view view = {0};
	const Yh__JobList *list = job_view_add(&view, reply);
	bool is_first = !follower->since;
	struct error error;
	size_t kept = 0;

	if (!list)
		exit(command_finish(
			FAIL(&error, EPROTO, "the controller's answer is of the wrong kind"),
			&error));
	follower->since = follower->since ?: list->now;
	for (size_t i = 0; i < view.count; i++)
		if (is_worth_a_row(follower, view.rows[i].job))
			view.rows[kept++] = view.rows[i];
	view.count = kept;
	queue_shape_rows(follower->options, &view);
	print_rows(follower, &view, is_first);
	if (fflush(stdout) != 0)
		exit(command_finish(0, NULL));
}

int queue_follow(struct contact *contact, struct queue_options *options,
		 struct queue_layout *layout, struct error *error)
{
	__attribute__((cleanup(follower_release))) struct follower follower = {
		options, layout, .states = options->filter.states};
	Yh__JobFilter filter = job_filter_message(&options->filter);
	Yh__ListJobs list = YH__LIST_JOBS__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	int result;

	filter.states = 0;
	list.filter = &filter;
	MESSAGE_SET(&list, parts, format_traits(&layout->format) | JOB_PART(FIGURES));
	MESSAGE_SET(&list, follow, true);
	request.body_case = YH__REQUEST__BODY_LIST_JOBS;
	request.list_jobs = &list;
	do {
		result = rpc_client_call(contact->client, &request, on_reply, &follower, error);
		if (result == -ENOBUFS)
			log_warning("%s; skipping to their present states", error->text);
	} while (follower.since &&
		 (result == -ECONNREFUSED || result == -ETIMEDOUT || result == -ENOBUFS));
	return result;
}
