/* The table of binding options, and how their values are read. */
#include "cli/job/binding.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "cli/options/values.h"
#include "wire/message.h"

static const struct {
	const char *name, *help;
} hints[] = {
	[HINT_COMPUTE_BOUND] = {"compute_bound", "every core, and one thread of each"},
	[HINT_MEMORY_BOUND] = {"memory_bound", "one task on each socket, and one thread of a core"},
	[HINT_THREADS] = {"multithread", "every thread of each core"},
	[HINT_NO_THREADS] = {"nomultithread", "one thread of each core"},
};

void binding_options_release(struct binding_options *options)
{
	free(options->cpus.list);
	free(options->memory.list);
	free(options->gpus.list);
}

static int set_rule(enum binding_subject subject, binding_rule *rule, const char *value,
		    struct error *error)
{
	if (strcasecmp(value, "help") != 0)
		return binding_parse(subject, value, rule, error);
	char *help = binding_help(subject);

	printf("Words, parted by commas:\n%s", help);
	free(help);
	exit(EXIT_SUCCESS);
}

static int set_cpus(void *field, const char *value, struct error *error)
{
	return set_rule(BINDING_CPUS, field, value, error);
}

static int set_memory(void *field, const char *value, struct error *error)
{
	return set_rule(BINDING_MEMORY, field, value, error);
}

static int set_gpus(void *field, const char *value, struct error *error)
{
	return set_rule(BINDING_GPUS, field, value, error);
}

static int set_hint(void *field, const char *value, struct error *error)
{
	bool lists = strcasecmp(value, "help") == 0;

	for (enum hint hint = HINT_NONE + 1; hint < ARRAY_SIZE(hints); hint++) {
		if (lists)
			printf("  %-16s use %s\n", hints[hint].name, hints[hint].help);
		if (strcasecmp(value, hints[hint].name) == 0) {
			*(enum hint *)field = hint;
			return 0;
		}
	}
	if (lists)
		exit(EXIT_SUCCESS);
	return FAIL(error, EINVAL, "'%s' is no hint; 'help' lists them", value);
}

#define SETS_BINDING(setter, member) SETS(setter, struct binding_options, member)
#define CPU_HELP "cores, sockets, map_cpu:LIST, verbose...; or help"
#define MEMORY_HELP "local, rank, map_mem:LIST, prefer...; or help"
#define GPU_HELP "closest, single:N, per_task:N, map_gpu:LIST...; or help"
#define HINT_HELP "compute_bound, memory_bound or [no]multithread"

static const struct option_spec step_options[] = {
	{"cpu-bind", 0, "KIND", CPU_HELP, SETS_BINDING(set_cpus, cpus)},
	{"mem-bind", 0, "KIND", MEMORY_HELP, SETS_BINDING(set_memory, memory)},
	{"gpu-bind", 0, "KIND", GPU_HELP, SETS_BINDING(set_gpus, gpus)},
	{"hint", 0, "HINT", HINT_HELP, SETS_BINDING(set_hint, hint)},
	{0},
};

const struct option_group binding_group = {"Binding", step_options, OPTIONS_OBEYED};

static int pass_on(const struct binding_options *options, const char *variable, const char *value,
		   struct error *error)
{
	if (options->is_for_library && strcasecmp(value, "help") == 0)
		return FAIL(error, EINVAL, "'help' is for commands");
	setenv(variable, value, true);
	return 0;
}

#define DEFINE_PASS_ON(member, variable)                                                 \
	static int pass_on_##member(void *field, const char *value, struct error *error) \
	{                                                                                \
		struct binding_options *options = field;                                 \
                                                                                         \
		return pass_on(options, variable, value, error)                          \
			       ?: set_##member(&options->member, value, error);          \
	}

DEFINE_PASS_ON(cpus, "SLURM_CPU_BIND")
DEFINE_PASS_ON(memory, "SLURM_MEM_BIND")
DEFINE_PASS_ON(gpus, "SLURM_GPU_BIND")
DEFINE_PASS_ON(hint, "SLURM_HINT")

static const struct option_spec job_options[] = {
	{"cpu-bind", 0, "KIND", CPU_HELP, .set = pass_on_cpus},
	{"mem-bind", 0, "KIND", MEMORY_HELP, .set = pass_on_memory},
	{"gpu-bind", 0, "KIND", GPU_HELP, .set = pass_on_gpus},
	{"hint", 0, "HINT", HINT_HELP, .set = pass_on_hint},
	{0},
};

const struct option_group job_binding_group = {"Binding of its steps", job_options, OPTIONS_OBEYED};

static const char *const passed_on[BINDING_VARIABLES] = {"SLURM_CPU_BIND", "SLURM_MEM_BIND",
							 "SLURM_GPU_BIND", "SLURM_HINT"};

struct binding_variables binding_variables_save(void)
{
	struct binding_variables saved;

	for (size_t i = 0; i < BINDING_VARIABLES; i++)
		saved.values[i] = xstrdup(getenv(passed_on[i]));
	return saved;
}

void binding_variables_restore(struct binding_variables *saved)
{
	for (size_t i = 0; i < BINDING_VARIABLES; i++) {
		AUTO_FREE char *old = TAKE(saved->values[i]);
		const char *now = getenv(passed_on[i]);

		if (now && !old)
			unsetenv(passed_on[i]);
		else if (now && strcmp(now, old) != 0)
			setenv(passed_on[i], old, true);
	}
}

/* If `name` is no longer what its parts make, the user has set it since, and means it. */
static void forget_rule(const char *name)
{
	static const char *const suffixes[] = {"VERBOSE", "TYPE", "LIST", "PREFER"};
	char part[32], *parts[ARRAY_SIZE(suffixes)];
	const char *whole = getenv(name);

	if (!whole)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		snprintf(part, sizeof(part), "%s_%s", name, suffixes[i]);
		parts[i] = xstrdup(getenv(part) ?: "");
		unsetenv(part);
	}
	AUTO_FREE char *described = xasprintf("%s,%s%s", parts[0], parts[1], parts[2]);

	if (!strcmp(whole, described))
		unsetenv(name);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		free(parts[i]);
}

void binding_forget_enclosing(void)
{
	forget_rule("SLURM_CPU_BIND");
	forget_rule("SLURM_MEM_BIND");
	unsetenv("SLURM_JOB_GPUS");
	unsetenv("SLURM_STEP_GPUS");
	unsetenv("SLURM_GPUS_ON_NODE");
}

static int read_spread(const char **cursor, Yh__Binding__Spread last, Yh__Binding__Spread *spread,
		       struct error *error)
{
	*spread = SPREAD(ANY);
	if (**cursor != ':')
		return 0;
	const char *word = *cursor + 1;
	size_t length = strcspn(word, ":,");

	*cursor = word + length;
	for (; *spread <= last; ++*spread) {
		const char *name = binding_spread_name(*spread);

		if (length == strlen(name) && !strncasecmp(word, name, length))
			return 0;
	}
	return FAIL(error, EINVAL, "'%.*s' is not block, cyclic, fcyclic or *", (int)length, word);
}

int binding_set_spread(struct binding_options *options, const char *text, struct error *error)
{
	int result = read_spread(&text, SPREAD(FULLY_CYCLIC), &options->over_sockets, error);

	options->over_cores = SPREAD(ANY);
	if (result == 0 && strncasecmp(text, ":fcyclic", strlen(":fcyclic")) != 0)
		result = read_spread(&text, SPREAD(CYCLIC), &options->over_cores, error);
	if (result == 0 && *text)
		log_warning("--distribution's '%s' is not supported; going on without it", text);
	return result;
}

void binding_apply_hint(struct launch_options *launch)
{
	Yh__Demand *demand = &launch->demand;
	enum hint hint = launch->binding.hint;

	if (hint && hint != HINT_THREADS && !demand->has_threads_per_core)
		MESSAGE_SET(demand, threads_per_core, 1);
	if (hint == HINT_MEMORY_BOUND && !demand->has_tasks_per_socket)
		MESSAGE_SET(demand, tasks_per_socket, 1);
}
