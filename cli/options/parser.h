/*
 * Reading options, driven by tables. An option is declared once, in a group, with its help and the
 * field that it sets. A command is a list of groups, each bound to the struct that it fills.
 */
#pragma once

#include "base/error.h"

/* Stores `value`, which is NULL for a flag, and outlives the field. */
typedef int option_setter(void *field, const char *value, struct error *error);

struct option_spec {
	const char *name; /* NULL ends a table */
	char letter;	  /* or 0 */
	/* How help shows the value: "FILE", or "[FILE]" if it may be left out. NULL for a flag. */
	const char *value;
	const char *help;
	option_setter *set;
	size_t offset;		/* of the field in the group's struct */
	const char *aliases[2]; /* other long names */
	/* Whether the next word is a value that may be left out. If NULL, it never is. */
	bool (*accepts)(const char *word);
	/* Options on one topic are rivals: one on the command line voids all that yield to that. */
	const char *topic;
};

enum option_support {
	OPTIONS_OBEYED,
	/* Slurm's options that we lack. These need only a name, a letter and the kind of value. */
	OPTIONS_IGNORED, /* with a warning, since the command still does its job */
	OPTIONS_REFUSED,
};

struct option_group {
	const char *title; /* its heading in the help */
	const struct option_spec *options;
	enum option_support support;
};

/* A list of these ends with a NULL group. Where two share a name or letter, the first has it. */
struct option_binding {
	const struct option_group *group;
	void *target;
};

enum option_order {
	OPTIONS_ANYWHERE,
	OPTIONS_FIRST, /* the first operand ends them: the rest is another program's */
};

/* An option that has been found, and not yet applied. */
struct option_use {
	const struct option_binding *binding;
	const struct option_spec *option;
	const char *value;
	const char *origin; /* a variable, or a file and line; NULL for the command line */
};

/* Zeroed, it is empty. */
struct option_uses {
	struct option_use *items;
	size_t count, capacity;
};

void option_uses_release(struct option_uses *uses);
#define AUTO_OPTION_USES __attribute__((cleanup(option_uses_release)))

/*
 * Adds the options among `words`, which ends with NULL, to `uses`, and leaves only the operands
 * there. Long names may be cut to any unique prefix, and '_' stands for '-' in them.
 */
int options_scan(const struct option_binding *bindings, enum option_order order, char **words,
		 const char *origin, struct option_uses *uses, struct error *error);
/* Drops each of `lower` that has a rival in `higher`. */
void options_overrule(struct option_uses *lower, const struct option_uses *higher);
int options_apply(const struct option_uses *uses, struct error *error);
/* Scans and applies. */
int options_parse(const struct option_binding *bindings, enum option_order order, char **words,
		  struct error *error);

/* A list for options_scan to use up. Free the list, but not its words. */
char **options_copy_words(char *const *words);

/* The option that a letter stands for, or NULL. */
const struct option_spec *options_find_letter(const struct option_binding *bindings, char letter);

static inline bool option_needs_value(const struct option_spec *option)
{
	return option->value && option->value[0] != '[';
}
