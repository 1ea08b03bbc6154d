/* One table of the words of --cpu-bind, --mem-bind and --gpu-bind, and the syntax of lists. */
#include "wire/binding.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text/number.h"

enum { MAX_NUMBER = UINT16_MAX, MAX_REPEATS = 1 << 24, MAX_LIST = 64 * KIB };
enum { CPUS = 1 << BINDING_CPUS, MEMORY = 1 << BINDING_MEMORY, GPUS = 1 << BINDING_GPUS };

static const struct word {
	const char *name, *value, *help;
	uint32_t subjects;
	binding_kind kind;
} words[] = {
	{"none", "", "bind no task", CPUS | MEMORY | GPUS, BIND(NONE)},
	{"rank", "", "a node's first task to the first, and so on", CPUS | MEMORY, BIND(RANK)},
	{"threads", "", "each task to its own hardware threads", CPUS, BIND(THREADS)},
	{"cores", "", "each task to whole cores", CPUS, BIND(CORES)},
	{"sockets", "", "each task to whole sockets", CPUS, BIND(SOCKETS)},
	{"ldoms", "", "each task to whole NUMA nodes", CPUS, BIND(DOMAINS)},
	{"rank_ldom", "", "the tasks to the NUMA nodes in turn", CPUS, BIND(RANK_DOMAIN)},
	{"map_cpu:", "LIST", "a CPU for each task, as in 0,4,1*2", CPUS, BIND(MAP)},
	{"mask_cpu:", "LIST", "a mask for each task, as in 0x0f,0xf0", CPUS, BIND(MASK)},
	{"map_ldom:", "LIST", "a NUMA node for each task", CPUS, BIND(MAP_DOMAIN)},
	{"mask_ldom:", "LIST", "a mask of NUMA nodes for each task", CPUS, BIND(MASK_DOMAIN)},
	{"local", "", "to the NUMA nodes of the task's CPUs", MEMORY, BIND(LOCAL)},
	{"map_mem:", "LIST", "a NUMA node for each task", MEMORY, BIND(MAP)},
	{"mask_mem:", "LIST", "a mask of NUMA nodes for each task", MEMORY, BIND(MASK)},
	{"closest", "", "to the GPUs nearest the task's CPUs", GPUS, BIND(CLOSEST)},
	{"single:", "COUNT", "so many tasks to each GPU, the nearest first", GPUS, BIND(SINGLE)},
	{"per_task:", "COUNT", "so many GPUs to each task", GPUS, BIND(PER_TASK)},
	{"map_gpu:", "LIST", "one of the step's GPUs for each task, from 0", GPUS, BIND(MAP)},
	{"mask_gpu:", "LIST", "a mask of the step's GPUs for each task", GPUS, BIND(MASK)},
	{"prefer", "", "use other NUMA nodes when the first is full", MEMORY, BIND(UNSET)},
	{"verbose", "", "have each task report its binding", CPUS | MEMORY | GPUS, BIND(UNSET)},
	{"quiet", "", "do not", CPUS | MEMORY | GPUS, BIND(UNSET)},
};

static bool is_for(const struct word *word, enum binding_subject subject)
{
	return word->subjects & 1U << subject;
}

const char *binding_name(enum binding_subject subject, binding_kind kind)
{
	for (const struct word *word = words; kind && word < words + ARRAY_SIZE(words); word++)
		if (word->kind == kind && is_for(word, subject))
			return word->name;
	return "none";
}

char *binding_help(enum binding_subject subject)
{
	struct buffer text = {0};

	for (const struct word *word = words; word < words + ARRAY_SIZE(words); word++)
		if (is_for(word, subject))
			buffer_printf(&text, "  %s%-*s %s\n", word->name,
				      16 - (int)strlen(word->name), word->value, word->help);
	return buffer_take_text(&text);
}

const char *binding_spread_name(Yh__Binding__Spread spread)
{
	static const char *const names[] = {"*", "block", "cyclic", "fcyclic"};

	return names[spread];
}

static bool has_hex_prefix(const char *text)
{
	return !strncasecmp(text, "0x", 2);
}

static bool read_mask(const char *digits, size_t length, struct rangeset *numbers)
{
	for (size_t i = 0; i < length; i++) {
		int digit = tolower((unsigned char)digits[length - 1 - i]);
		int value = isdigit(digit) ? digit - '0' : digit - 'a' + 10;

		for (uint32_t bit = 0; bit < 4; bit++)
			if (value & 1 << bit)
				rangeset_add(numbers, 4 * i + bit);
	}
	return numbers->count && length <= MAX_NUMBER / 4;
}

/* Moves past "NUMBER" or "NUMBER*REPEATS". Returns how often it counts, or 0 if it is bad. */
static uint64_t read_entry(const char **cursor, bool is_mask, struct rangeset *numbers)
{
	bool is_hex = is_mask || has_hex_prefix(*cursor);
	const char *digits = *cursor + (has_hex_prefix(*cursor) ? 2 : 0);
	size_t length = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789");
	uint64_t number = strtoull(digits, NULL, is_hex ? 16 : 10), repeats = 1;

	*cursor = digits + length;
	if (!length || (is_mask ? !read_mask(digits, length, numbers) : number > MAX_NUMBER))
		return 0;
	if (!is_mask)
		rangeset_add(numbers, number);
	if (**cursor == '*' && (++*cursor, !number_scan(cursor, &repeats)))
		return 0;
	return repeats <= MAX_REPEATS && (!**cursor || **cursor == ',') ? repeats : 0;
}

/* Stops at the entry for `place`. If the list ends before that, `length` is left with its own. */
static int find_entry(const binding_rule *rule, uint64_t place, uint64_t *length,
		      struct rangeset *numbers, struct error *error)
{
	bool is_mask = rule->kind == BIND(MASK) || rule->kind == BIND(MASK_DOMAIN);
	const char *cursor = rule->list ?: "";

	*length = 0;
	do {
		AUTO_RANGESET struct rangeset entry = {0};
		const char *start = cursor;
		uint64_t repeats = read_entry(&cursor, is_mask, &entry);

		if (!repeats)
			return FAIL(
				error, EINVAL, "'%.*s' is not %s",
				(int)MIN(strcspn(start, ","), 64), start,
				is_mask ? "a hexadecimal mask with a bit set, such as 0x3 or 0x3*2"
					: "a number such as 3 or 3*2");
		*length += repeats;
		if (place < *length) {
			rangeset_add_set(numbers, &entry);
			break;
		}
	} while (*cursor++);
	return 0;
}

int binding_pick(const binding_rule *rule, uint32_t task, struct rangeset *numbers,
		 struct error *error)
{
	uint64_t length;
	int result = find_entry(rule, task, &length, numbers, error);

	if (result < 0 || task < length)
		return result;
	return find_entry(rule, task % length, &length, numbers, error);
}

/* Besides whole words, Slurm takes "no", "p", "v", "q", and some without their last letter. */
static const struct word *find_word(enum binding_subject subject, const char *text)
{
	size_t length = strcspn(text, ",:=");

	for (const struct word *word = words; length && word < words + ARRAY_SIZE(words); word++) {
		bool may_be_cut = !word->kind || (length > 1 && !*word->value);

		if (is_for(word, subject) && !strncasecmp(text, word->name, length) &&
		    (may_be_cut || length == strcspn(word->name, ":")))
			return word;
	}
	return NULL;
}

/* A list has commas of its own, so it goes on up to the next word. */
static size_t measure_value(enum binding_subject subject, const char *text)
{
	const char *end = strchrnul(text, ',');

	while (*end && end[1] && !find_word(subject, end + 1))
		end = strchrnul(end + 1, ',');
	return end - text;
}

static int take_value(const struct word *word, const char *text, size_t length, binding_rule *rule,
		      struct error *error)
{
	AUTO_FREE char *value = xstrndup(text, length);
	uint64_t number = 0;

	if (!length || length > MAX_LIST)
		return FAIL(error, EINVAL, "it takes %s%s, of at most %d characters", word->name,
			    word->value, MAX_LIST);
	if (word->kind == BIND(SINGLE) || word->kind == BIND(PER_TASK)) {
		int result = number_parse(value, 1, MAX_NUMBER, &number, error);

		rule->count = number;
		return result;
	}
	rule->list = TAKE(value);
	return find_entry(rule, UINT64_MAX, &number, NULL, error);
}

static void take_word(const struct word *word, binding_rule *rule)
{
	if (word->kind) {
		rule->kind = word->kind;
		free(TAKE(rule->list));
	} else if (!strcmp(word->name, "prefer")) {
		rule->prefers = true;
	} else {
		rule->verbose = !strcmp(word->name, "verbose");
	}
}

int binding_parse(enum binding_subject subject, const char *text, binding_rule *rule,
		  struct error *error)
{
	for (const char *at = text; *at; at += *at == ',') {
		const struct word *word = find_word(subject, at);
		size_t length = strcspn(at, word && *word->value ? ",:=" : ",");

		if (!word || (!*word->value && length != strcspn(at, ",:=")))
			return FAIL(error, EINVAL,
				    "'%.*s' is no kind of binding; 'help' lists them",
				    (int)MIN(length, 64), at);
		take_word(word, rule);
		at += length;
		if (!*word->value)
			continue;
		at += *at == ':' || *at == '=';
		length = measure_value(subject, at);
		if (take_value(word, at, length, rule, error) < 0)
			return -EINVAL;
		at += length;
	}
	return 0;
}
