/* Which entities the words after `where` mean. */
#pragma once

#include "base/text/strings.h"
#include "ctl/acct/registry/lineage.h"

/* An entity matches if it has one of the names of each list that is not empty. Zeroed, all do. */
struct choice_of_entities {
	struct strings clusters, accounts, users, partitions, names, wckeys;
	const Yh__Amendment__Word **others; /* the words that are about attributes */
	size_t other_count, other_capacity;
};

void choice_release(struct choice_of_entities *choice);
#define AUTO_CHOICE __attribute__((cleanup(choice_release)))

/* Sorts words into its lists. A bare name, or Name=, is that of an entity of `kind`. */
int choice_read(struct choice_of_entities *choice, Yh__Entity__Kind kind,
		Yh__Amendment__Word *const *words, size_t count, struct error *error);
/* The list that has the names of that kind. */
const struct strings *choice_names(const struct choice_of_entities *choice, Yh__Entity__Kind kind);
/* Whether it speaks of particular associations of an account or a user, and not of all. */
bool choice_is_of_associations(const struct choice_of_entities *choice, Yh__Entity__Kind kind);

/* The kinds whose attributes a command about `kind` can name. */
unsigned kinds_with(Yh__Entity__Kind kind);
/* An attribute's value as it holds for an entity, for the caller to free; or NULL. */
char *entity_show(const struct registry *registry, const Yh__Entity *entity,
		  const struct attribute *attribute);

/* The entity of that kind that an association is listed under, or NULL. */
const Yh__Entity *association_owner(const struct registry *registry, Yh__Entity__Kind kind,
				    const Yh__Entity *association);
/* Finds the entities of a kind that match, and the associations that are theirs and match. */
int choice_find(const struct choice_of_entities *choice, const struct registry *registry,
		Yh__Entity__Kind kind, struct entities *own, struct entities *associations,
		struct error *error);
/* Keeps those accounts or users that one of the associations belongs to. */
void choice_keep_owners(struct entities *own, const struct entities *associations);
