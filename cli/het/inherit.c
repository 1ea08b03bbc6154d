/* Which options of one component hold for the others. */
#include <string.h>

#include "base/log.h"
#include "cli/het/parts.h"
#include "cli/job/binding.h"
#include "cli/job/request.h"
#include "cli/job/resources.h"

enum reach {
	REACH_OWN,    /* its component */
	REACH_ONWARD, /* and the later ones, until one gives it anew */
	REACH_WHOLE,  /* all, wherever it stands. Of two values the first holds */
	REACH_SOLE,   /* likewise, but to drop a second value would let the job start wrongly */
};

/* Any other option reaches the whole, unless it is about resources. */
static const struct {
	const char *name;
	enum reach in_job, in_step;
} reaches[] = {
	{"begin", REACH_SOLE, REACH_SOLE},
	{"chdir", REACH_WHOLE, REACH_ONWARD},
	{"dependency", REACH_SOLE, REACH_SOLE},
	{"distribution", REACH_ONWARD, REACH_ONWARD},
	{"error", REACH_WHOLE, REACH_ONWARD},
	{"exact", REACH_OWN, REACH_OWN},
	{"exclude", REACH_ONWARD, REACH_ONWARD},
	{"export", REACH_WHOLE, REACH_ONWARD},
	{"external-launcher", REACH_OWN, REACH_OWN},
	{"het-group", REACH_OWN, REACH_OWN},
	{"immediate", REACH_WHOLE, REACH_WHOLE},
	{"job-name", REACH_ONWARD, REACH_ONWARD},
	{"jobid", REACH_SOLE, REACH_SOLE},
	{"licenses", REACH_SOLE, REACH_SOLE},
	{"output", REACH_WHOLE, REACH_ONWARD},
	{"propagate", REACH_WHOLE, REACH_ONWARD},
	{"relative", REACH_OWN, REACH_OWN},
	{"reservation", REACH_SOLE, REACH_SOLE},
	{"task-epilog", REACH_ONWARD, REACH_ONWARD},
	{"task-prolog", REACH_ONWARD, REACH_ONWARD},
	{"wrap", REACH_SOLE, REACH_SOLE},
};

static enum reach reach_of(const struct option_use *use, enum parts_kind kind)
{
	const struct option_group *group = use->binding->group;

	for (size_t i = 0; i < ARRAY_SIZE(reaches); i++)
		if (strcmp(reaches[i].name, use->option->name) == 0)
			return kind == PARTS_OF_STEP ? reaches[i].in_step : reaches[i].in_job;
	return group == &job_group || group == &resource_group || group == &binding_group ||
			       group == &job_binding_group || group->support != OPTIONS_OBEYED
		       ? REACH_OWN
		       : REACH_WHOLE;
}

/* An option that reaches beyond its part, as that part last gives it. */
struct bequest {
	const struct option_spec *option;
	const char *value, *origin;
	enum reach reach;
	size_t giver;
};

/* In the order of their givers. */
struct bequests {
	struct bequest *items;
	size_t count, capacity;
	enum parts_kind kind;
	size_t giver; /* the part that is being read */
};

/* The first that a part from `giver` on has made, or NULL. */
static struct bequest *find(const struct bequests *all, const struct option_spec *option,
			    size_t giver)
{
	for (size_t i = 0; i < all->count; i++)
		if (all->items[i].option == option && all->items[i].giver >= giver)
			return &all->items[i];
	return NULL;
}

static void note(void *owner, const struct option_use *use)
{
	struct bequests *all = owner;
	enum reach reach = reach_of(use, all->kind);
	struct bequest *bequest = find(all, use->option, all->giver);

	if (reach == REACH_OWN)
		return;
	if (!bequest) {
		RESERVE(all->items, all->capacity, all->count + 1);
		bequest = &all->items[all->count++];
	}
	*bequest = (struct bequest){use->option, use->value, use->origin, reach, all->giver};
}

static int check_agreement(const struct bequest *first, const struct bequest *later,
			   struct error *error)
{
	const char *name = first->option->name;

	if (strcmp(first->value ?: "", later->value ?: "") == 0)
		return 0;
	if (first->reach == REACH_SOLE)
		return FAIL(error, EINVAL,
			    "components %zu and %zu differ in --%s, which holds for them all: give "
			    "it once",
			    first->giver, later->giver, name);
	log_warning("--%s holds for all components, so that of component %zu is used and not that "
		    "of %zu",
		    name, first->giver, later->giver);
	return 0;
}

/* It keeps its rank: a directive yields to a variable, and that to the command line. */
static void hand_over(const struct bequest *bequest, struct part *part)
{
	AUTO_FREE char *word = xasprintf("--%s%s%s", bequest->option->name,
					 bequest->value ? "=" : "", bequest->value ?: "");
	struct strings *argv = &part->argv;

	if (bequest->origin) {
		part_add_line(part, bequest->origin, &word, 1);
		return;
	}
	/* Not at the end, which may be a "--", or an option that would take it for its value. */
	strings_add(argv, NULL);
	memmove(argv->items + 2, argv->items + 1, (argv->count - 2) * sizeof(char *));
	argv->items[1] = TAKE(word);
}

static void spread(const struct bequests *all, const struct bequest *bequest, struct parts *parts)
{
	const struct bequest *next = find(all, bequest->option, bequest->giver + 1);
	bool is_onward = bequest->reach == REACH_ONWARD;

	for (size_t heir = is_onward ? bequest->giver : 0; heir < parts->count; heir++) {
		if (next && heir == next->giver && is_onward)
			return;
		if (next && heir == next->giver)
			next = find(all, bequest->option, heir + 1);
		else if (heir != bequest->giver)
			hand_over(bequest, &parts->each[heir]);
	}
}

int parts_inherit(struct parts *parts, const struct command *command, struct error *error)
{
	struct bequests all = {.kind = parts->kind};
	struct command own = *command;
	int result = 0;

	for (; parts->count > 1 && all.giver < parts->count; all.giver++) {
		own.lines = parts->each[all.giver].lines;
		own.line_count = parts->each[all.giver].line_count;
		command_survey(&own, parts->each[all.giver].argv.items, note, &all);
	}
	for (size_t i = 0; i < all.count && result == 0; i++) {
		const struct bequest *bequest = &all.items[i];
		const struct bequest *first = find(&all, bequest->option, 0);

		if (bequest == first || bequest->reach == REACH_ONWARD)
			spread(&all, bequest, parts);
		else
			result = check_agreement(first, bequest, error);
	}
	free(all.items);
	return result;
}
