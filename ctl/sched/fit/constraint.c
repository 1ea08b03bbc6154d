/* Parses a constraint into a flat tree, and holds nodes' features against it. */
#include "ctl/sched/fit/constraint.h"

#include <ctype.h>
#include <string.h>

#include "conf/conf.h"

struct parser {
	const char *next;
	struct constraint *constraint;
	struct error *error;
};

static int parse_list(struct parser *parser, char closer);

static char peek(struct parser *parser)
{
	parser->next += strspn(parser->next, " \t");
	return *parser->next;
}

static int expected(const struct parser *parser, const char *what)
{
	if (!*parser->next)
		return FAIL(parser->error, EINVAL, "%s is missing at the end", what);
	return FAIL(parser->error, EINVAL, "%s is missing before '%.32s'", what, parser->next);
}

static int add_group(struct parser *parser, uint16_t *places, uint16_t *count, uint16_t place)
{
	if (*count == CONSTRAINT_MOST_GROUPS)
		return FAIL(parser->error, EINVAL, "it has more than %d counts or alternatives",
			    CONSTRAINT_MOST_GROUPS);
	places[(*count)++] = place;
	return 0;
}

static int parse_count(struct parser *parser, uint16_t place)
{
	struct constraint *constraint = parser->constraint;
	char *end = NULL;
	unsigned long count = isdigit((uint8_t)peek(parser)) ? strtoul(parser->next, &end, 10) : 0;

	if (count < 1 || count > CONF_MAX_NODES)
		return FAIL(parser->error, EINVAL, "a count from 1 to %d must follow '*'",
			    CONF_MAX_NODES);
	parser->next = end;
	constraint->terms[place].count = count;
	return add_group(parser, constraint->quotas, &constraint->quota_count, place);
}

/* `closer` is that of the list which it is in. */
static int parse_term(struct parser *parser, char closer, bool after_or)
{
	struct constraint *constraint = parser->constraint;
	uint16_t place = constraint->term_count;
	char first = peek(parser);
	int result = 0;

	if (place == CONSTRAINT_MOST_TERMS)
		return FAIL(parser->error, EINVAL, "it has more than %d terms",
			    CONSTRAINT_MOST_TERMS);
	struct term *term = &constraint->terms[constraint->term_count++];

	*term = (struct term){.after_or = after_or};
	if (first == '[' && closer)
		return FAIL(parser->error, EINVAL, "brackets cannot be nested in anything");
	if (first == '[' || first == '(') {
		parser->next++;
		result = parse_list(parser, first == '[' ? ']' : ')');
	} else {
		term->name = parser->next;
		term->length = strcspn(parser->next, "&|,*()[] \t");
		parser->next += term->length;
		result = term->length ? 0 : expected(parser, "a feature");
	}
	term->end = constraint->term_count;
	if (result < 0 || first == '[' || peek(parser) != '*')
		return result;
	if (closer == ')')
		return FAIL(parser->error, EINVAL, "a count cannot be inside parentheses");
	parser->next++;
	return parse_count(parser, place);
}

static int note_alternatives(struct parser *parser, uint16_t first)
{
	struct constraint *constraint = parser->constraint;
	int result = 0;

	if (constraint->alternative_count)
		return FAIL(parser->error, EINVAL, "only one pair of brackets may hold a '|'");
	for (uint16_t place = first; result == 0 && place < constraint->term_count;
	     place = constraint->terms[place].end) {
		if (place != first && !constraint->terms[place].after_or)
			return FAIL(parser->error, EINVAL,
				    "in brackets, '&' beside '|' needs parentheses");
		result = add_group(parser, constraint->alternatives, &constraint->alternative_count,
				   place);
	}
	return result;
}

/* Up to and including `closer`. */
static int parse_list(struct parser *parser, char closer)
{
	const struct constraint *constraint = parser->constraint;
	uint16_t first = constraint->term_count;
	int groups = constraint->quota_count + constraint->alternative_count;
	bool has_or = false;
	int result = parse_term(parser, closer, false);

	while (result == 0 && peek(parser) && strchr("&,|", *parser->next)) {
		bool is_or = *parser->next++ == '|';

		has_or |= is_or;
		result = parse_term(parser, closer, is_or);
	}
	if (result < 0)
		return result;
	if (*parser->next != closer)
		return expected(parser, !closer ? "'&' or '|'" : closer == ')' ? "')'" : "']'");
	parser->next += closer != '\0';
	if (has_or && constraint->quota_count + constraint->alternative_count > groups)
		return FAIL(parser->error, EINVAL, "'|' cannot join counts or brackets");
	return has_or && closer == ']' ? note_alternatives(parser, first) : 0;
}

int constraint_parse(const char *text, struct constraint *constraint, struct error *error)
{
	struct parser parser = {text, constraint, error};

	constraint->term_count = constraint->quota_count = constraint->alternative_count = 0;
	return text && *text ? parse_list(&parser, '\0') : 0;
}

bool term_is_among(const struct term *feature, const char *features)
{
	for (const char *word = features; word && *word;) {
		size_t length = strcspn(word, ",");

		if (length == feature->length && memcmp(word, feature->name, length) == 0)
			return true;
		word += length + (word[length] == ',');
	}
	return false;
}

static bool list_holds(const struct constraint *constraint, uint16_t first, uint16_t end,
		       const char *features);

static bool term_holds(const struct constraint *constraint, uint16_t place, const char *features)
{
	const struct term *term = &constraint->terms[place];

	return term->name ? term_is_among(term, features)
			  : list_holds(constraint, place + 1, term->end, features);
}

/* A quota asks nothing of any one node. */
static bool list_holds(const struct constraint *constraint, uint16_t first, uint16_t end,
		       const char *features)
{
	bool holds = true;

	for (uint16_t place = first; place < end; place = constraint->terms[place].end) {
		const struct term *term = &constraint->terms[place];

		if (holds != term->after_or && !term->count)
			holds = term_holds(constraint, place, features);
	}
	return holds;
}

struct merits constraint_judge(const struct constraint *constraint, const char *features)
{
	struct merits merits = {
		.is_eligible = list_holds(constraint, 0, constraint->term_count, features),
	};

	for (uint32_t i = 0; i < constraint->quota_count; i++)
		merits.quotas |= term_holds(constraint, constraint->quotas[i], features) << i;
	for (uint32_t i = 0; i < constraint->alternative_count; i++)
		merits.alternatives |= term_holds(constraint, constraint->alternatives[i], features)
				       << i;
	return merits;
}

uint32_t constraint_quota_sum(const struct constraint *constraint)
{
	uint32_t sum = 0;

	for (uint32_t i = 0; i < constraint->quota_count; i++)
		sum += constraint_quota(constraint, i);
	return sum;
}
