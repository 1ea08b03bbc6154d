/* Shows the controller's advice on jobs. */
#include "cli/queue/why.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text/date.h"
#include "cli/table/json.h"
#include "cli/table/text.h"

static void print_sentence(const char *before, const char *text, const char *after)
{
	AUTO_BUFFER struct buffer safe = {0};

	text_append_printable(&safe, text, SIZE_MAX);
	printf("%s%s%s\n", before, buffer_text(&safe), after);
}

static void print_advice(const Yh__Advice *advice)
{
	char date[DATE_TEXT_SIZE];

	printf("Job %s (%s)\n", advice->job, advice->reason);
	for (size_t i = 0; i < advice->n_facts; i++)
		print_sentence("  ", advice->facts[i], ".");
	if (advice->forecast && advice->forecast->start > clock_wall())
		printf("  If the jobs before it take all their time, it starts at %s%s%s.\n",
		       date_format(advice->forecast->start / SECOND, date),
		       *advice->forecast->nodes ? " on " : "", advice->forecast->nodes);
	for (size_t i = 0; i < advice->n_remedies; i++) {
		print_sentence("  ", advice->remedies[i]->text, ":");
		print_sentence("      ", advice->remedies[i]->command, "");
	}
}

static json_t *describe(const Yh__Advice *advice)
{
	const Yh__Forecast *forecast = advice->forecast;
	json_t *facts = json_array(), *remedies = json_array();

	for (size_t i = 0; i < advice->n_facts; i++)
		json_array_append_new(facts, json_from_text(advice->facts[i]));
	for (size_t i = 0; i < advice->n_remedies; i++)
		json_array_append_new(
			remedies,
			json_pack("{so so}", "text", json_from_text(advice->remedies[i]->text),
				  "command", json_from_text(advice->remedies[i]->command)));
	return json_pack("{ss ss so so so}", "job", advice->job, "reason", advice->reason, "facts",
			 facts, "start_time",
			 forecast && forecast->has_start ? json_integer(forecast->start / SECOND)
							 : json_null(),
			 "remedies", remedies);
}

int queue_explain(struct contact *contact, const struct job_names *jobs, bool as_json,
		  struct error *error)
{
	AUTO_REPLIES struct replies replies = {0};
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Explain body = YH__EXPLAIN__INIT;

	request.body_case = YH__REQUEST__BODY_EXPLAIN;
	request.explain = &body;
	for (size_t i = 0; i < jobs->count; i++) {
		body.job = jobs->items[i];
		int result =
			contact_fetch(contact, &request, YH__REPLY__BODY_ADVICE, &replies, error);

		if (result < 0)
			return result;
	}
	json_t *list = as_json ? json_array() : NULL;

	for (size_t i = 0; i < replies.count; i++) {
		if (as_json)
			json_array_append_new(list, describe(replies.items[i]->advice));
		else
			print_advice(replies.items[i]->advice);
	}
	if (as_json)
		json_print(json_pack("{so}", "jobs", list));
	return 0;
}
