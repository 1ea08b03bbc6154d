/*
 * Comma-separated lists of names. A list may be relative, as "+high,-normal" is: it then says how
 * it differs from the one above it. NULL is the relative list with no difference.
 */
#pragma once

#include "base/text/strings.h"
#include "ctl/acct/registry/registry.h"

/* The list after QOS=, QOS+= or QOS-=, for the caller to free. It is NULL if nothing is left. */
int names_change(const char *list, const Yh__Amendment__Word *word, bool may_be_relative,
		 char **changed, struct error *error);
/* Lays a list over the names above it. */
void names_apply(struct strings *names, const char *list);
/* A list without any mention of that name, for the caller to free; or NULL. */
char *names_forget(const char *list, const char *name);

/* Appends the items of a list, with their signs. */
void names_split(struct strings *items, const char *list);
bool names_have(const struct strings *names, const char *name);
/* For the caller to free. NULL if there are none. */
char *names_join(const struct strings *names);

static inline const char *name_without_sign(const char *item)
{
	return item + (*item == '+' || *item == '-');
}
