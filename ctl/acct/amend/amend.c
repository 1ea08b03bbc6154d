/* Carries out a request's amendments in turn, and reports what they have changed. */
#include <string.h>

#include "ctl/acct/amend/verbs.h"
#include "wire/message.h"

#define VERB(name) YH__AMENDMENT__VERB__##name

static int carry_out(struct draft *draft, const Yh__Amendment *amendment, struct error *error)
{
	Yh__Entity__Kind kind = amendment->kind;
	const struct settings settings = {(const Yh__Amendment__Word *const *)amendment->set,
					  amendment->n_set, kinds_with(kind)};
	AUTO_CHOICE struct choice_of_entities choice = {0};

	if ((unsigned)kind > KIND(WCKEY))
		return FAIL(error, EOPNOTSUPP, "This version does not know that kind of entity");
	if (amendment->verb != VERB(MODIFY) && draft->author.rank != RANK_ADMINISTRATOR)
		return FAIL(error, EACCES, DENIED ": only an administrator may add or delete");
	int result = choice_read(&choice, kind, amendment->where, amendment->n_where, error);

	if (result < 0)
		return result;
	if (amendment->verb == VERB(ADD) || amendment->verb == VERB(PUT))
		return draft_add(draft, kind, &choice, amendment->verb == VERB(PUT), error);
	if (!amendment->n_where)
		return FAIL(error, EINVAL, "Say which: by name, or where KEY=VALUE...");
	if (amendment->verb == VERB(DELETE))
		return draft_remove(draft, kind, &choice, error);
	return draft_modify(draft, kind, &choice, settings, error);
}

/* What has changed of the first of some entities, which one command has treated alike. */
static void report_values(struct draft *draft, const struct entities *entities, const char *heading)
{
	const Yh__Entity *entity = entities->items[0];
	const Yh__Entity *old = registry_find(&draft->before, *entity);

	for (const struct attribute *each = attributes; each->name; each++) {
		if (!(each->kinds & 1u << entity->kind))
			continue;
		AUTO_FREE char *value = attribute_get(entity, each);
		AUTO_FREE char *was = old ? attribute_get(old, each) : NULL;
		bool is_restated = each->type == AS_TRES &&
				   limit_get(entity, each->span, RESOURCE(GPUS)) == NO_LIMIT &&
				   limit_get(entity, each->span, RESOURCE(MEMORY)) == NO_LIMIT;

		if (is_restated || strcmp(value ?: "", was ?: "") == 0)
			continue;
		if (heading)
			buffer_printf(&draft->report, " %s\n", TAKE(heading));
		buffer_printf(&draft->report, "  %-14s= %s\n",
			      each->header && each->type == AS_LIMIT ? each->header : each->name,
			      value ?: "NONE");
	}
}

static void report(struct draft *draft, bool with_values)
{
	static const struct {
		const char *adding, *modified, *deleting;
	} headings[] = {
		[KIND(CLUSTER)] = {"Adding Cluster(s)", "Modified cluster classifications...",
				   "Deleting clusters..."},
		[KIND(QOS)] = {"Adding QOS(s)", "Modified qos...", "Deleting QOS(s)..."},
		[KIND(ACCOUNT)] = {"Adding Account(s)", "Modified accounts...",
				   "Deleting accounts..."},
		[KIND(USER)] = {"Adding User(s)", "Modified users...", "Deleting users..."},
		[KIND(ASSOCIATION)] = {"Associations", "Modified account associations...",
				       "Deleting associations..."},
		[KIND(COORDINATOR)] = {"Adding Coordinator User(s)", "Modified coordinators...",
				       "Deleting coordinators..."},
		[KIND(WCKEY)] = {"WCKeys", "Modified wckeys...", "Deleting wckeys..."},
	};

	for (size_t kind = 0; kind < ARRAY_SIZE(headings); kind++) {
		AUTO_ENTITIES struct entities added = {0}, modified = {0}, deleted = {0};

		REGISTRY_FOR_EACH(key, &draft->added, kind)
			if (registry_find(draft->registry, *key))
				entities_add(&added, registry_find(draft->registry, *key));
		REGISTRY_FOR_EACH(old, &draft->before, kind) {
			const Yh__Entity *now = registry_find(draft->registry, *old);

			entities_add(now ? &modified : &deleted, now ?: old);
		}
		draft_report(draft, headings[kind].adding, &added);
		if (added.count && with_values)
			report_values(draft, &added, "Settings");
		draft_report(draft, headings[kind].modified, &modified);
		if (modified.count && with_values)
			report_values(draft, &modified, "Setting");
		draft_report(draft, headings[kind].deleting, &deleted);
	}
}

int draft_amend(struct draft *draft, const Yh__Amend *request, struct error *error)
{
	for (size_t i = 0; i < request->n_amendments; i++) {
		const Yh__Amendment *amendment = request->amendments[i];
		int result = carry_out(draft, amendment, error);

		if (result < 0 && amendment->line)
			error_prefix(error, "line %u", amendment->line);
		if (result < 0)
			return result;
	}
	report(draft, request->n_amendments == 1);
	return draft_check_references(draft, error);
}

int draft_enrol(struct draft *draft, const char *cluster, const char *host, uint32_t port,
		struct error *error)
{
	AUTO_CHOICE struct choice_of_entities choice = {0};
	Yh__Amendment__Word name = {.key = "", .value = (char *)cluster};
	AUTO_FREE char *number = xasprintf("%u", port), *version = xasprintf("%d", WIRE_VERSION);
	int result = choice_read(&choice, KIND(CLUSTER), &(Yh__Amendment__Word *){&name}, 1, error)
			     ?: draft_add(draft, KIND(CLUSTER), &choice, false, error);

	if (result < 0)
		return result;
	Yh__Entity *entity = message_copy(
		registry_find(draft->registry, KEY(CLUSTER, .cluster = choice.clusters.items[0])));

	entity_set_text(entity, "ControlHost", host);
	entity_set_text(entity, "ControlPort", number);
	entity_set_text(entity, "RPC", version);
	draft_put(draft, entity);
	return 0;
}
