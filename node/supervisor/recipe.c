/* Fills in a spawn from the launch request. yhrun has set the variables of the whole step. */
#include "node/supervisor/recipe.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/text/names.h"
#include "node/binding/bindings.h"
#include "node/supervisor/command_line.h"
#include "node/supervisor/hooks.h"
#include "node/supervisor/plugins.h"
#include "wire/credential.h"
#include "wire/launch.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
#define FALLBACK_DIRECTORY "/tmp"

/* The variables that differ from task to task. Every task has those before OWN_PMI_RANK. */
enum { OWN_PID, OWN_RANK, OWN_LOCAL_ID, OWN_PMI_RANK, OWN_PMI_FD, OWN_PMIX_RANK, TASK_VARIABLES };
enum { TASK_VARIABLE_SIZE = 32 };

struct recipes {
	const struct step *step;
	struct strings node_variables;
	char **inherited; /* the launch's variables, less those that are set here */
	size_t inherited_count;
	struct bindings bindings;
	char *failure;			 /* why no task may start, or NULL */
	struct strings edited_variables; /* the launch's, as plugins have left them */
	const char *path;
	struct spawn_limit limits[RLIM_NLIMITS + 1];
	size_t limit_count;
};

static char **find_variable(const Yh__Launch *launch, const char *start)
{
	for (size_t i = 0; i < launch->n_environment; i++) {
		if (!strncmp(launch->environment[i], start, strlen(start)))
			return &launch->environment[i];
	}
	return NULL;
}

static const char *find_path(const Yh__Launch *launch)
{
	char **variable = find_variable(launch, "PATH=");

	return variable ? *variable + strlen("PATH=") : DEFAULT_PATH;
}

/* Those that came with the program go before all others. */
static void add_libraries(struct recipes *recipes, const struct step *step,
			  const Yh__Launch *launch)
{
	static const char start[] = "LD_LIBRARY_PATH=";
	char **given = find_variable(launch, start);
	const char *others = given ? *given + strlen(start) : "";

	strings_add(&recipes->node_variables,
		    xasprintf("%s%s" LAUNCH_LIBRARIES_SUFFIX "%s%s", start, step->program,
			      *others ? ":" : "", others));
}

static void add_node_variables(struct strings *variables, const struct step *step)
{
	struct buffer ranks = {0};

	for (uint32_t task = 0; task < step->task_count; task++)
		buffer_printf(&ranks, "%s%u", task ? "," : "SLURM_GTIDS=", step->ranks[task]);
	strings_add(variables, buffer_take_text(&ranks));
	strings_add(variables, xasprintf("SLURM_NODEID=%u", step->node));
	strings_add(variables, xasprintf("SLURMD_NODENAME=%s", step->setup->node));
	strings_add(variables, xasprintf("SLURM_CPUS_ON_NODE=%u", step->cpus));
	strings_add(variables, xasprintf("HOSTNAME=%s", step->setup->node));
	if (step->setup->conf_copy)
		strings_add(variables, xasprintf("SLURM_CONF=%s", step->setup->conf_copy));
}

/* A soft limit, as far as this node's hard one allows. Returns whether that is all the way. */
static bool add_limit(struct recipes *recipes, uint32_t resource, uint64_t soft)
{
	struct rlimit own;

	if (recipes->limit_count == ARRAY_SIZE(recipes->limits) || getrlimit(resource, &own) < 0)
		return true;
	/* Our own limit on files is raised, so that one is always set. */
	if (MIN(soft, own.rlim_max) != own.rlim_cur || resource == RLIMIT_NOFILE)
		recipes->limits[recipes->limit_count++] =
			(struct spawn_limit){resource, {MIN(soft, own.rlim_max), own.rlim_max}};
	return soft <= own.rlim_max;
}

static void add_limits(struct recipes *recipes, const struct step *step)
{
	const Yh__Launch *launch = step->launch;
	struct error text;

	add_limit(recipes, RLIMIT_NOFILE, step->setup->file_limit);
	for (size_t i = 0; i < launch->n_limits; i++) {
		const Yh__Launch__Limit *limit = launch->limits[i];

		if (add_limit(recipes, limit->resource, limit->soft) || !launch->limits_were_chosen)
			continue;
		error_set(&text, "the limit %s is cut to the node's hard limit",
			  names_limit(limit->resource));
		for (uint32_t task = 0; task < step->task_count; task++)
			step_warn(step, task, text.text);
	}
}

static void add_bindings(struct recipes *recipes, const struct step *step)
{
	const struct binding_scene scene = {
		.hardware = step->setup->hardware,
		.inventory = step->setup->inventory,
		.share = credential_share(step->credential, step->node),
		.wish = step->launch->binding,
		.task_count = step->task_count,
		.cpus_per_task = step->launch->cpus_per_task ?: 1,
		.hides_devices = step->hides_devices,
	};
	struct error error;

	if (bindings_choose(&recipes->bindings, &scene, &error) < 0)
		recipes->failure = recipes->failure ?: xstrdup(error.text);
	else
		bindings_add_node_variables(&recipes->bindings, &recipes->node_variables);
}

static bool is_set_among(const char *variable, const struct strings *others)
{
	for (size_t i = 0; i < others->count; i++) {
		const char *other = others->items[i];

		if (*other == *variable && !strncmp(other, variable, strcspn(other, "=") + 1))
			return true;
	}
	return false;
}

static void inherit_variables(struct recipes *recipes, const Yh__Launch *launch)
{
	AUTO_STRINGS struct strings of_a_task = {0};

	if (recipes->step->task_count)
		bindings_add_task_variables(&recipes->bindings, 0, &of_a_task);
	recipes->inherited = xcalloc(launch->n_environment + 1, sizeof(char *));
	for (size_t i = 0; i < launch->n_environment; i++) {
		char *variable = launch->environment[i];

		if (!is_set_among(variable, &recipes->node_variables) &&
		    !is_set_among(variable, &of_a_task))
			recipes->inherited[recipes->inherited_count++] = variable;
	}
}

static void consult_plugins(struct recipes *recipes, Yh__Launch *launch)
{
	const struct strings *variables = &recipes->step->plugins->environment;
	struct error error;

	if (step_plugins_enter(recipes->step, &error) < 0)
		recipes->failure = xstrdup(error.text);
	for (size_t i = 0; i < variables->count; i++)
		strings_add(&recipes->edited_variables, xstrdup(variables->items[i]));
	launch->environment = recipes->edited_variables.items;
	launch->n_environment = recipes->edited_variables.count;
}

struct recipes *recipes_create(const struct step *step)
{
	struct recipes *recipes = NEW(struct recipes);
	Yh__Launch launch = *step->launch;

	recipes->step = step;
	if (step->plugins)
		consult_plugins(recipes, &launch);
	recipes->path = find_path(&launch);
	add_node_variables(&recipes->node_variables, step);
	if (step->program && step->launch->program->n_entries > 1)
		add_libraries(recipes, step, &launch);
	add_limits(recipes, step);
	add_bindings(recipes, step);
	inherit_variables(recipes, &launch);
	return recipes;
}

int recipes_check(const struct recipes *recipes, struct error *error)
{
	return recipes->failure ? FAIL(error, EINVAL, "%s", recipes->failure) : 0;
}

void recipes_destroy(struct recipes *recipes)
{
	if (!recipes)
		return;
	strings_release(&recipes->node_variables);
	strings_release(&recipes->edited_variables);
	bindings_release(&recipes->bindings);
	free(recipes->failure);
	free(recipes->inherited);
	free(recipes);
}

static void add_variables(struct recipe *recipe, const struct recipes *recipes, uint32_t task,
			  int pmi_fd)
{
	const struct strings *node = &recipes->node_variables, *gpu = &recipe->gpu_variables;
	const struct strings *pmix = &recipes->step->pmix_variables;
	size_t count =
		recipes->inherited_count + node->count + gpu->count + pmix->count + TASK_VARIABLES;
	char **next =
		xmalloc((count + 1) * sizeof(char *) + (size_t)TASK_VARIABLES * TASK_VARIABLE_SIZE);
	char(*own)[TASK_VARIABLE_SIZE] = (void *)(next + count + 1);

	recipe->spawn.environment = recipe->variables = next;
	recipe->spawn.pid_text = stpcpy(own[OWN_PID], "SLURM_TASK_PID=");
	snprintf(own[OWN_RANK], TASK_VARIABLE_SIZE, "SLURM_PROCID=%u", recipes->step->ranks[task]);
	snprintf(own[OWN_LOCAL_ID], TASK_VARIABLE_SIZE, "SLURM_LOCALID=%u", task);
	snprintf(own[OWN_PMI_RANK], TASK_VARIABLE_SIZE, "PMI_RANK=%u", recipes->step->ranks[task]);
	snprintf(own[OWN_PMI_FD], TASK_VARIABLE_SIZE, "PMI_FD=%d", pmi_fd);
	snprintf(own[OWN_PMIX_RANK], TASK_VARIABLE_SIZE, "PMIX_RANK=%u",
		 recipes->step->ranks[task]);
	for (size_t i = 0; i < recipes->inherited_count; i++)
		*next++ = recipes->inherited[i];
	for (size_t i = 0; i < gpu->count; i++)
		*next++ = gpu->items[i];
	for (size_t i = 0; i < node->count; i++)
		*next++ = node->items[i];
	for (size_t i = 0; i < (pmi_fd < 0 ? OWN_PMI_RANK : OWN_PMIX_RANK); i++)
		*next++ = own[i];
	for (size_t i = 0; i < pmix->count; i++)
		*next++ = pmix->items[i];
	if (pmix->count)
		*next++ = own[OWN_PMIX_RANK];
	*next = NULL;
}

static void add_hooks(struct recipe *recipe, const char *kind, const char *first,
		      const char *second)
{
	const char *const words[HOOKS_ARGUMENTS] = {"yhstepd", kind, first ?: "", second ?: ""};

	for (size_t i = 0; i < HOOKS_ARGUMENTS; i++)
		strings_add(&recipe->arguments, xstrdup(words[i]));
	strings_add(&recipe->programs, xstrdup(HOOKS_PROGRAM));
}

static struct spawn_mask make_mask(const struct rangeset *set)
{
	if (!set->count)
		return (struct spawn_mask){0};
	size_t count = howmany(set->ranges[set->count - 1].end, LONG_BIT);
	struct spawn_mask mask = {xcalloc(count, sizeof(long)), count * sizeof(long)};

	RANGESET_FOR_EACH(number, set)
		mask.words[number / LONG_BIT] |= 1UL << number % LONG_BIT;
	return mask;
}

static void add_binding(struct recipe *recipe, const struct recipes *recipes, uint32_t task)
{
	const struct bindings *bindings = &recipes->bindings;
	const struct step *step = recipes->step;
	struct spawn *spawn = &recipe->spawn;

	spawn->cpus = make_mask(&bindings->tasks[task].cpus);
	spawn->memory = make_mask(&bindings->tasks[task].domains);
	spawn->memory_may_spill = bindings->scene.wish->memory->prefers;
	recipe->greeting = bindings_report(bindings, task, step->setup->node, step->ranks[task]);
	if (recipe->greeting)
		spawn->greeting =
			(struct bytes){(uint8_t *)recipe->greeting, strlen(recipe->greeting)};
}

static struct recipe *begin_recipe(const struct recipes *recipes, uint32_t task,
				   const struct task_fds *fds)
{
	const Yh__Launch *launch = recipes->step->launch;
	struct recipe *recipe = xmalloc(sizeof(*recipe));
	struct spawn *spawn = &recipe->spawn;

	memset(recipe, 0, offsetof(struct recipe, spawn.stack));
	spawn->directory = launch->directory;
	spawn->fallback_directory = launch->directory_was_chosen ? NULL : FALLBACK_DIRECTORY;
	spawn->limits = recipes->limits;
	spawn->limit_count = recipes->limit_count;
	spawn->niceness = launch->has_niceness ? &launch->niceness : NULL;
	memcpy(spawn->stdio, fds->stdio, sizeof(fds->stdio));
	spawn->takes_terminal = fds->is_terminal;
	spawn->kept = fds->pmi;
	bindings_add_task_variables(&recipes->bindings, task, &recipe->gpu_variables);
	add_variables(recipe, recipes, task, fds->pmi);
	return recipe;
}

static struct recipe *end_recipe(struct recipe *recipe)
{
	recipe->spawn.arguments = recipe->arguments.items;
	recipe->spawn.programs = recipe->programs.items;
	return recipe;
}

/* They may have changed PATH. */
static char *const *finish_in_child(void *owner)
{
	struct recipe *recipe = owner;
	char *const *variables =
		step_plugins_start_task(recipe->step, recipe->task, recipe->spawn.environment);

	if (variables && strcmp(recipe->programs.items[0], HOOKS_PROGRAM) != 0) {
		const struct strings *edited = &recipe->step->plugins->environment;
		Yh__Launch launch = {.environment = edited->items, .n_environment = edited->count};

		strings_release(&recipe->programs);
		command_line_add_paths(&recipe->programs, recipe->arguments.items[0],
				       find_path(&launch));
		end_recipe(recipe);
	}
	return variables;
}

struct recipe *recipe_for_task(const struct recipes *recipes, uint32_t task,
			       const struct task_fds *fds)
{
	const struct step *step = recipes->step;
	struct recipe *recipe = begin_recipe(recipes, task, fds);

	add_binding(recipe, recipes, task);
	if (step->plugins) {
		recipe->step = step;
		recipe->task = task;
		recipe->spawn.finish = finish_in_child;
		recipe->spawn.owner = recipe;
	}
	if (step->setup->task_prolog || step->launch->task_prolog)
		add_hooks(recipe, HOOKS_PROLOG, step->setup->task_prolog,
			  step->launch->task_prolog);
	command_line_add_arguments(&recipe->arguments, step, step->ranks[task]);
	if (!recipe->programs.count)
		command_line_add_paths(&recipe->programs, recipe->arguments.items[0],
				       recipes->path);
	return end_recipe(recipe);
}

struct recipe *recipe_for_epilog(const struct recipes *recipes, uint32_t task)
{
	const struct step *step = recipes->step;

	if (!step->setup->task_epilog && !step->launch->task_epilog)
		return NULL;
	struct recipe *recipe =
		begin_recipe(recipes, task, &(struct task_fds){{-1, -1, -1}, -1, false});

	add_hooks(recipe, HOOKS_EPILOG, step->launch->task_epilog, step->setup->task_epilog);
	return end_recipe(recipe);
}

void recipe_destroy(struct recipe *recipe)
{
	if (!recipe)
		return;
	strings_release(&recipe->arguments);
	strings_release(&recipe->programs);
	strings_release(&recipe->gpu_variables);
	free(recipe->spawn.cpus.words);
	free(recipe->spawn.memory.words);
	spawn_release(&recipe->spawn);
	free(recipe->greeting);
	free(recipe->variables);
	free(recipe);
}
