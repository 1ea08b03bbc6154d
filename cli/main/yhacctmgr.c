/* yhacctmgr: lists and changes clusters, accounts, users, their associations, and QOS. */
#include <stdio.h>

#include "cli/acct/manager/manager.h"
#include "cli/command.h"
#include "wire/message.h"

static const char description[] =
	"List and change who may use a cluster, and how much.\n"
	"\n"
	"  add ENTITY NAMES [KEY=VALUE]...\n"
	"  modify ENTITY [where] KEY=VALUE... set KEY=VALUE...\n"
	"  delete ENTITY [where] KEY=VALUE...\n"
	"  list ENTITY [KEY=VALUE]... [format=FIELD[%WIDTH],...] [withassoc] [withcoord] [tree]\n"
	"  dump CLUSTER [file=PATH]        load PATH [cluster=NAME] [clean]\n"
	"  archive dump                    archive load PATH\n"
	"\n"
	"An ENTITY is cluster, account, user, association, coordinator, qos or wckey, or for list "
	"also\n"
	"event or reservation. Keys can be cut short, and -1 clears a limit. With no command, it\n"
	"reads one from each line of its input, until quit.\n"
	"\n"
	"  Which:        Name Cluster Account User Partition WCKey\n"
	"  Cluster:      Classification\n"
	"  Account:      Description Organization Parent\n"
	"  User:         DefaultAccount DefaultWCKey AdminLevel\n"
	"  Association:  Fairshare QOS (also += and -=) DefaultQOS MaxJobs MaxSubmitJobs\n"
	"  QOS:          Description Priority Preempt PreemptMode GraceTime UsageFactor\n"
	"                MaxJobsPerUser "
	"MaxSubmitJobsPerUser\n"
	"                MaxCPUsPerUser MaxNodesPerUser MaxTRESPerUser\n"
	"  Both:         GrpCPUMins GrpCPUs GrpJobs GrpMemory GrpNodes GrpSubmitJobs GrpWall "
	"GrpTRES\n"
	"                GrpTRESMins MaxCPUMinsPerJob MaxCPUsPerJob MaxNodesPerJob\n"
	"                MaxWallDurationPerJob MaxTRESPerJob MaxTRESMinsPerJob\n";

static const struct option_spec specs[] = {
	{"immediate", 'i', NULL, "commit changes without asking",
	 SETS(option_set_flag, struct manager, is_immediate)},
	{"readonly", 'r', NULL, "refuse to change anything",
	 SETS(option_set_flag, struct manager, is_read_only)},
	{"associations", 's', NULL, "the same as withassoc",
	 SETS(option_set_flag, struct manager, with_associations)},
	{0},
};

static const struct option_group group = {"Commands", specs, OPTIONS_OBEYED};

static int find_kind(const char *typed, Yh__Entity__Kind *kind, struct error *error)
{
	static const struct {
		const char *name;
		size_t least;
		Yh__Entity__Kind kind;
	} kinds[] = {
		{"accounts", 2, KIND(ACCOUNT)},
		{"acct", 4, KIND(ACCOUNT)},
		{"associations", 2, KIND(ASSOCIATION)},
		{"clusters", 2, KIND(CLUSTER)},
		{"coordinators", 2, KIND(COORDINATOR)},
		{"qos", 1, KIND(QOS)},
		{"users", 1, KIND(USER)},
		{"wckeys", 1, KIND(WCKEY)},
	};

	for (size_t i = 0; typed && i < ARRAY_SIZE(kinds); i++) {
		*kind = kinds[i].kind;
		if (word_means(typed, kinds[i].name, kinds[i].least))
			return 0;
	}
	return FAIL(error, EINVAL,
		    "No valid entity in '%.64s': give cluster, account, user, association, "
		    "coordinator, qos or wckey",
		    typed ?: "");
}

static int list(struct manager *manager, char **words, Yh__Amendment__Verb verb UNUSED,
		struct error *error)
{
	AUTO_SENTENCE struct sentence sentence = {0};
	Yh__Entity__Kind kind = 0;

	if (*words)
		sentence_read(&sentence, words + 1, true);
	if (*words && word_means(*words, "events", 1))
		return manager_list_events(manager, YH__ANNAL__EVENT__KIND__OUTAGE, &sentence.where,
					   error);
	if (*words && word_means(*words, "reservations", 3))
		return manager_list_events(manager, YH__ANNAL__EVENT__KIND__RESERVATION,
					   &sentence.where, error);
	return find_kind(*words, &kind, error)
		       ?: manager_list(manager, kind, &sentence.where, error);
}

static int change(struct manager *manager, char **words, Yh__Amendment__Verb verb,
		  struct error *error)
{
	static const char *const complaints[] = {[VERB(ADD)] = "Nothing new added.",
						 [VERB(MODIFY)] = "Nothing modified",
						 [VERB(DELETE)] = "Nothing deleted"};
	AUTO_SENTENCE struct sentence sentence = {0};
	Yh__Entity__Kind kind = 0;
	int result = find_kind(*words, &kind, error);

	if (result < 0)
		return result;
	sentence_read(&sentence, words + 1, verb == VERB(ADD));
	if (verb == VERB(DELETE) && sentence.set.count)
		return FAIL(error, EINVAL, "delete takes no 'set'");
	AUTO_MESSAGE Yh__Amendment *amendment = sentence_to_amendment(&sentence, verb, kind);

	return manager_amend(manager, &amendment, 1, complaints[verb], error);
}

static int copy(struct manager *manager, char **words, Yh__Amendment__Verb verb,
		struct error *error)
{
	AUTO_SENTENCE struct sentence sentence = {0};

	sentence_read(&sentence, words, true);
	return (verb == VERB(PUT) ? manager_load : manager_dump)(manager, &sentence.where, error);
}

static int archive(struct manager *manager, char **words, Yh__Amendment__Verb verb UNUSED,
		   struct error *error)
{
	AUTO_SENTENCE struct sentence sentence = {0};

	if (*words)
		sentence_read(&sentence, words + 1, true);
	return manager_archive(manager, *words, &sentence.where, error);
}

static const struct verb {
	const char *name;
	size_t least;
	int (*run)(struct manager *manager, char **words, Yh__Amendment__Verb verb,
		   struct error *error);
	Yh__Amendment__Verb verb;
} verbs[] = {
	{"add", 2, change, VERB(ADD)},
	{"create", 2, change, VERB(ADD)},
	{"modify", 1, change, VERB(MODIFY)},
	{"update", 1, change, VERB(MODIFY)},
	{"delete", 2, change, VERB(DELETE)},
	{"remove", 3, change, VERB(DELETE)},
	{"list", 2, .run = list},
	{"show", 3, .run = list},
	{"load", 2, copy, VERB(PUT)},
	{"dump", 2, .run = copy},
	{"archive", 2, .run = archive},
};

static int run(struct manager *manager, char **words, struct error *error)
{
	for (size_t i = 0; *words && i < ARRAY_SIZE(verbs); i++)
		if (word_means(*words, verbs[i].name, verbs[i].least))
			return contact_open(&manager->contact, error)
				       ?: verbs[i].run(manager, words + 1, verbs[i].verb, error);
	return FAIL(error, EINVAL,
		    "%s%.64s; give add, list, modify, delete, dump, load or archive, or see --help",
		    *words ? "invalid keyword: " : "no command was given", *words ?: "");
}

static int obey_line(struct manager *manager, char **words, struct error *error)
{
	const struct option_binding bindings[] = {
		{&group, manager}, {&sheet_group, &manager->style}, {0}};

	if (!word_means(*words, "help", 1))
		return options_parse(bindings, OPTIONS_ANYWHERE, words, error)
			       ?: run(manager, words, error);
	fputs(description, stdout);
	return 0;
}

int main(int argc UNUSED, char **argv)
{
	struct manager manager = {0};
	const struct command command = {
		.operands = "[COMMAND]",
		.description = description,
		.groups = {{&group, &manager}, {&sheet_group, &manager.style}},
		.is_no_client = true,
	};
	struct command_line line = command_start(&command, argv);
	struct error error;

	manager.is_quiet = line.verbosity < 0;
	if (!line.operands[0])
		return manager_converse(&manager, obey_line);
	int result = run(&manager, line.operands, &error);

	contact_release(&manager.contact);
	return command_finish(result, &error);
}
