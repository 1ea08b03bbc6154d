/* Works out the state that is shown from the controller's state and flags, and names it. */
#include "cli/info/states.h"

#include <string.h>

#include "base/text/nearest.h"

static const struct {
	const char *compact, *full;
} names[] = {
	[NODE_COMPLETING] = {"comp", "completing"},
	[NODE_ALLOCATED_COMPLETING] = {"alloc+", "allocated+"},
	[NODE_MIXED] = {"mix", "mixed"},
	[NODE_ALLOCATED] = {"alloc", "allocated"},
	[NODE_IDLE] = {"idle", "idle"},
	[NODE_RESERVED] = {"resv", "reserved"},
	[NODE_POWERING_UP] = {"power_up", "power_up"},
	[NODE_IN_MAINTENANCE] = {"maint", "maint"},
	[NODE_DRAINING] = {"drng", "draining"},
	[NODE_DRAINED] = {"drain", "drained"},
	[NODE_FAILING] = {"failg", "failing"},
	[NODE_FAILED] = {"fail", "fail"},
	[NODE_DOWN] = {"down", "down"},
	[NODE_UNKNOWN] = {"unk", "unknown"},
};

/* With no regard to flags. */
static enum node_state base_state(const Yh__NodeList__Group *group)
{
	if (group->state == YH__NODE_LIST__STATE__DOWN)
		return NODE_DOWN;
	if (group->state == YH__NODE_LIST__STATE__ALLOCATED && group->allocated_cpus)
		return group->allocated_cpus < group->cpus ? NODE_MIXED : NODE_ALLOCATED;
	return group->state == YH__NODE_LIST__STATE__UNKNOWN ? NODE_UNKNOWN : NODE_IDLE;
}

enum node_state node_state(const Yh__NodeList__Group *group)
{
	bool has_jobs = group->allocated_cpus || group->completing;

	if (group->state == YH__NODE_LIST__STATE__DOWN)
		return NODE_DOWN;
	if (group->fail)
		return has_jobs ? NODE_FAILING : NODE_FAILED;
	if (group->drain)
		return has_jobs ? NODE_DRAINING : NODE_DRAINED;
	if (group->maintenance)
		return NODE_IN_MAINTENANCE;
	if (group->completing)
		return group->allocated_cpus ? NODE_ALLOCATED_COMPLETING : NODE_COMPLETING;
	if (group->reserved && base_state(group) == NODE_IDLE)
		return NODE_RESERVED;
	return group->power_up ? NODE_POWERING_UP : base_state(group);
}

uint32_t node_state_rank(const Yh__NodeList__Group *group)
{
	static const uint32_t bases[] = {
		[NODE_UNKNOWN] = 0,   [NODE_DOWN] = 1,	[NODE_IDLE] = 2,
		[NODE_ALLOCATED] = 3, [NODE_MIXED] = 4,
	};
	/* Each outweighs all that follow. */
	const bool marks[] = {
		group->maintenance,    group->power_up,	  group->fail,	group->power_save,
		group->not_responding, group->completing, group->drain, group->reserved,
	};
	uint32_t rank = 0;

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		rank = 2 * rank + marks[i];
	return rank * (bases[NODE_MIXED] + 1) + bases[base_state(group)];
}

static void append_marked(const Yh__NodeList__Group *group, const char *name, struct buffer *text)
{
	buffer_printf(text, "%s%s%s", name, group->power_save ? "~" : "",
		      group->not_responding ? "*" : "");
}

void node_state_abridge(const Yh__NodeList__Group *group, struct buffer *text)
{
	append_marked(group, names[node_state(group)].compact, text);
}

void node_state_name(const Yh__NodeList__Group *group, struct buffer *text)
{
	append_marked(group, names[node_state(group)].full, text);
}

/* What is true of a node is a bit for an enum node_state, and these. */
enum {
	FLAG_COMPLETING = 1 << (NODE_UNKNOWN + 1),
	FLAG_DRAIN = FLAG_COMPLETING << 1,
	FLAG_FAIL = FLAG_DRAIN << 1,
	FLAG_MAINTENANCE = FLAG_FAIL << 1,
	FLAG_POWER_SAVE = FLAG_MAINTENANCE << 1,
	FLAG_POWER_UP = FLAG_POWER_SAVE << 1,
	FLAG_NO_RESPOND = FLAG_POWER_UP << 1,
	FLAG_RESERVED = FLAG_NO_RESPOND << 1,
};

#define FLAG(bit, member, name)                                  \
	{                                                        \
		bit, offsetof(Yh__NodeList__Group, member), name \
	}
static const struct flag {
	uint32_t bit;
	size_t offset;
	const char *name;
} flags[] = {
	FLAG(FLAG_COMPLETING, completing, "COMPLETING"),
	FLAG(FLAG_DRAIN, drain, "DRAIN"),
	FLAG(FLAG_FAIL, fail, "FAIL"),
	FLAG(FLAG_MAINTENANCE, maintenance, "MAINTENANCE"),
	FLAG(FLAG_RESERVED, reserved, "RESERVED"),
	FLAG(FLAG_POWER_SAVE, power_save, "POWERED_DOWN"),
	FLAG(FLAG_POWER_UP, power_up, "POWERING_UP"),
	FLAG(FLAG_NO_RESPOND, not_responding, "NOT_RESPONDING"),
};

static bool has_flag(const Yh__NodeList__Group *group, const struct flag *flag)
{
	return *(const protobuf_c_boolean *)((const char *)group + flag->offset);
}

void node_state_spell_out(const Yh__NodeList__Group *group, struct buffer *text)
{
	static const char *const bases[] = {
		[NODE_MIXED] = "MIXED", [NODE_ALLOCATED] = "ALLOCATED", [NODE_IDLE] = "IDLE",
		[NODE_DOWN] = "DOWN",	[NODE_UNKNOWN] = "UNKNOWN",
	};

	buffer_append_text(text, bases[base_state(group)]);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (has_flag(group, &flags[i]))
			buffer_printf(text, "+%s", flags[i].name);
}

/* A choice has a bit for each of these. A word fits a node of which any of its facts is true. */
static const struct {
	const char *spellings[4];
	uint32_t facts;
} words[] = {
	{{"idle"}, 1 << NODE_IDLE},
	{{"alloc", "allocated"},
	 1 << NODE_ALLOCATED | 1 << NODE_MIXED | 1 << NODE_ALLOCATED_COMPLETING},
	{{"mix", "mixed"}, 1 << NODE_MIXED},
	{{"comp", "completing"}, FLAG_COMPLETING},
	{{"down"}, 1 << NODE_DOWN},
	{{"unk", "unknown"}, 1 << NODE_UNKNOWN},
	{{"drain"}, FLAG_DRAIN},
	{{"drained"}, 1 << NODE_DRAINED},
	{{"drng", "draining"}, 1 << NODE_DRAINING},
	{{"fail"}, FLAG_FAIL},
	{{"failg", "failing"}, 1 << NODE_FAILING},
	{{"maint", "maintenance"}, FLAG_MAINTENANCE},
	{{"no_respond", "not_responding", "noresp"}, FLAG_NO_RESPOND},
	{{"power_save", "powered_down", "power_down", "pow_dn"}, FLAG_POWER_SAVE},
	{{"power_up", "powering_up", "pow_up"}, FLAG_POWER_UP},
	{{"resv", "reserved"}, FLAG_RESERVED},
	{{"all"}, UINT32_MAX},

	/* No node is in these, but scripts ask for them beside others. */
	{{"plnd", "planned"}, 0},
	{{"futr", "future", "cloud", "powering_down"}, 0},
	{{"npc", "perfctrs", "reboot_issued", "reboot_requested"}, 0},
};

static int add_word(struct state_choice *choice, const char *word, struct error *error)
{
	struct nearest nearest = {.typed = word};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(words[i].spellings) && words[i].spellings[j];
		     j++) {
			if (strcasecmp(word, words[i].spellings[j]) == 0) {
				choice->words |= 1u << i;
				return 0;
			}
			nearest_offer(&nearest, words[i].spellings[j]);
		}
	}
	return FAIL(error, EINVAL, "unknown state '%.64s'; try %s", word,
		    nearest.best ?: "idle, alloc, mix, comp, drain, fail, down, unk or no_respond");
}

int state_choice_add(struct state_choice *choice, const char *text, struct error *error)
{
	AUTO_FREE char *copy = xstrdup(text);
	bool needs_all = strchr(text, '&');
	int result = 0;

	if ((needs_all && strchr(text, ',')) || (choice->words && needs_all != choice->needs_all))
		return FAIL(error, EINVAL, "join states with ',' or with '&', but not with both");
	choice->needs_all = needs_all;
	for (char *rest = copy, *word; result == 0 && (word = strsep(&rest, ",&"));)
		if (*word)
			result = add_word(choice, word, error);
	return result;
}

bool state_choice_takes(const struct state_choice *choice, const Yh__NodeList__Group *group)
{
	/* "idle" alone must not find a drained node, but "idle&drain" can mean nothing else. */
	uint32_t facts =
		1u << node_state(group) | (choice->needs_all ? 1u << base_state(group) : 0);
	uint32_t fitting = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		facts |= has_flag(group, &flags[i]) ? flags[i].bit : 0;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		fitting |= words[i].facts & facts ? 1u << i : 0;
	if (choice->needs_all || !choice->words)
		return (fitting & choice->words) == choice->words;
	return fitting & choice->words;
}
