/* Each component's variables are those of an ordinary job, with its number after their names. */
#include "wire/het_variables.h"

#include <string.h>

#include "wire/variables.h"

/* The second is what Slurm called them before 20.02. */
static const char *const suffixes[] = {"_HET_GROUP_", "_PACK_GROUP_"};

static bool begins_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static bool is_of_component(const char *variable)
{
	for (size_t i = 0; begins_with(variable, "SLURM_") && i < ARRAY_SIZE(suffixes); i++)
		if (memmem(variable, strcspn(variable, "="), suffixes[i], strlen(suffixes[i])))
			return true;
	return false;
}

void het_variables_unset(struct strings *variables, const char *spared)
{
	size_t kept = 0;

	for (size_t i = 0; i < variables->count; i++) {
		char *item = variables->items[i];

		if (is_of_component(item) && !(spared && begins_with(item, spared)))
			free(item);
		else
			variables->items[kept++] = item;
	}
	variables->count = kept;
	if (variables->items)
		variables->items[kept] = NULL;
}

void het_variables_add(struct strings *variables, const struct strings *own, size_t component)
{
	for (size_t i = 0; i < own->count; i++) {
		const char *item = own->items[i], *equals = strchr(item, '=');

		for (size_t j = 0; j < ARRAY_SIZE(suffixes); j++)
			strings_add(variables, xasprintf("%.*s%s%zu%s", (int)(equals - item), item,
							 suffixes[j], component, equals));
	}
}

void het_variables_describe(struct strings *variables, const Yh__Granted__Job *job)
{
	/* Only the submitter knows a component's layout. */
	het_variables_unset(variables, job->n_components ? "SLURM_DIST" : NULL);
	variables_set_if(variables, "SLURM_HET_SIZE", job->n_components, job->n_components);
	variables_set_if(variables, "SLURM_PACK_SIZE", job->n_components, job->n_components);
	for (size_t i = 0; i < job->n_components; i++) {
		const Yh__Granted__Job *component = job->components[i];
		AUTO_STRINGS struct strings own = {0};

		if (!component->demand)
			continue;
		variables_describe_job(&own, component->demand, component);
		variables_describe_allocation(&own, component->demand, component);
		het_variables_add(variables, &own, i);
	}
}
