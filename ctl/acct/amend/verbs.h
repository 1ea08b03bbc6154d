/* What the verbs of an amendment share. */
#pragma once

#include "ctl/acct/amend/draft.h"

#define DENIED "Access/permission denied"

struct settings {
	const Yh__Amendment__Word *const *words;
	size_t count;
	unsigned kinds; /* whose attributes they may name */
};

/* settings.c */

/* Refuses a word that names no attribute. */
int settings_check(struct settings settings, struct error *error);
/* Whether any is for an entity of that kind. */
bool settings_concern(struct settings settings, Yh__Entity__Kind kind);
/* Puts a copy of an entity, with those that are for its kind, if the author may. */
int settings_apply(struct draft *draft, const Yh__Entity *entity, struct settings settings,
		   struct error *error);

/* add.c, modify.c and delete.c */

/* With `may_exist`, what is there already gets the settings too. */
int draft_add(struct draft *draft, Yh__Entity__Kind kind, const struct choice_of_entities *choice,
	      bool may_exist, struct error *error);
int draft_modify(struct draft *draft, Yh__Entity__Kind kind,
		 const struct choice_of_entities *choice, struct settings settings,
		 struct error *error);
int draft_remove(struct draft *draft, Yh__Entity__Kind kind,
		 const struct choice_of_entities *choice, struct error *error);

/* consistency.c */

/* Refuses a draft in which something that has changed names what does not exist. */
int draft_check_references(const struct draft *draft, struct error *error);
