/*
 * The language of --constraint. Operators apply from left to right.
 *
 *   a&(b|c)     what every node must have; a comma stands for &
 *   a*2&b*4     quotas: so many of the nodes at least, with or without brackets around them
 *   [a|b]       alternatives: all nodes have the one, or all the other
 */
#pragma once

#include "base/error.h"

enum { CONSTRAINT_MOST_TERMS = 128, CONSTRAINT_MOST_GROUPS = 16 };

/* A feature, or something in parentheses or brackets, whose terms follow it. */
struct term {
	const char *name; /* not terminated; NULL unless it is a feature */
	uint16_t length;
	uint16_t end;	/* the place of the first term that is no part of it */
	bool after_or;	/* rather than after & */
	uint32_t count; /* if it is a quota */
};

/* It borrows from its text. */
struct constraint {
	struct term terms[CONSTRAINT_MOST_TERMS];
	/* Places among the terms. */
	uint16_t quotas[CONSTRAINT_MOST_GROUPS], alternatives[CONSTRAINT_MOST_GROUPS];
	uint16_t term_count, quota_count, alternative_count;
};

/* How a node stands to a constraint. The sets have a bit for each that it serves. */
struct merits {
	bool is_eligible;
	uint32_t quotas, alternatives;
};

/* NULL and "" allow every node. */
int constraint_parse(const char *text, struct constraint *constraint, struct error *error);

/* `features` are comma-separated, or NULL. */
struct merits constraint_judge(const struct constraint *constraint, const char *features);
bool term_is_among(const struct term *feature, const char *features);

static inline uint32_t constraint_quota(const struct constraint *constraint, uint32_t index)
{
	return constraint->terms[constraint->quotas[index]].count;
}

/* The nodes that its quotas take if none serves two. */
uint32_t constraint_quota_sum(const struct constraint *constraint);
