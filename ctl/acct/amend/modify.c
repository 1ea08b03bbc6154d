/* Changes entities, or their associations, or both: each attribute is of one or the other. */
#include "ctl/acct/amend/verbs.h"

static int apply_to_each(struct draft *draft, const struct entities *entities,
			 Yh__Entity__Kind kind, struct settings settings, struct error *error)
{
	int result = 0;

	for (size_t i = 0; i < entities->count && result == 0 && settings_concern(settings, kind);
	     i++)
		result = settings_apply(draft, entities->items[i], settings, error);
	return result;
}

/* Its users' associations are listed under an account, but are not the account's. */
static void keep_accounts_own(struct entities *associations)
{
	size_t kept = 0;

	for (size_t i = 0; i < associations->count; i++)
		if (!*associations->items[i]->user)
			associations->items[kept++] = associations->items[i];
	associations->count = kept;
}

int draft_modify(struct draft *draft, Yh__Entity__Kind kind,
		 const struct choice_of_entities *choice, struct settings settings,
		 struct error *error)
{
	AUTO_ENTITIES struct entities own = {0}, associations = {0};

	if (!settings.count)
		return FAIL(error, EINVAL, "Say what is to change: set KEY=VALUE...");
	int result =
		settings_check(settings, error)
			?: choice_find(choice, draft->registry, kind, &own, &associations, error);

	if (result < 0)
		return result;
	if (kind == KIND(ACCOUNT))
		keep_accounts_own(&associations);
	if (choice_is_of_associations(choice, kind) && kind != KIND(ASSOCIATION))
		choice_keep_owners(&own, &associations);
	if (!own.count)
		return FAIL(error, ENOENT, "Nothing modified: nothing matches");
	if (kind == KIND(ASSOCIATION))
		own.count = 0;
	return apply_to_each(draft, &own, kind, settings, error)
		       ?: apply_to_each(draft, &associations, KIND(ASSOCIATION), settings, error);
}
