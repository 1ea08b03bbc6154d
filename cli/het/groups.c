/* Which component of its job each part of a step runs in, and the variables that it sees there. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/set/tasklist.h"
#include "cli/het/parts.h"
#include "wire/limits.h"

static int add_in_group(struct parts *parts, const struct part *model, uint32_t group,
			struct error *error)
{
	int result = parts_add(parts, model->argv.items[0], error);

	if (result < 0)
		return result;
	struct part *part = &parts->each[parts->count - 1];

	for (size_t i = 1; i < model->argv.count; i++)
		strings_add(&part->argv, xstrdup(model->argv.items[i]));
	part->operands = options_copy_words(model->operands);
	part->group = group;
	return 0;
}

/* One that names no group takes the next. */
static int expand(struct parts *parts, const struct part *model, struct error *error)
{
	AUTO_TASKLIST struct tasklist list = {0};
	const struct rangeset *groups = &list.tasks;
	int result = 0;

	if (!model->previewed)
		return add_in_group(parts, model,
				    parts->count ? parts->each[parts->count - 1].group + 1 : 0,
				    error);
	if (tasklist_parse(model->previewed, LIMIT_COMPONENTS, &list, NULL) < 0 || list.throttle)
		return FAIL(error, EINVAL,
			    "--het-group: '%s' is not a list such as 0,2-3, of numbers below %d",
			    model->previewed, LIMIT_COMPONENTS);
	for (size_t i = 0; i < groups->count; i++)
		for (uint32_t group = groups->ranges[i].first;
		     group < groups->ranges[i].end && result == 0; group++)
			result = add_in_group(parts, model, group, error);
	return result;
}

static bool is_alone_in_group(const struct parts *parts, const struct part *part)
{
	for (const struct part *other = parts->each; other < parts->each + parts->count; other++)
		if (other != part && other->group == part->group)
			return false;
	return true;
}

static bool is_size(const char *name)
{
	return !strcmp(name, "SLURM_NNODES") || !strcmp(name, "SLURM_NTASKS") ||
	       !strcmp(name, "SLURM_NPROCS") || !strcmp(name, "SLURM_JOB_NUM_NODES");
}

static const char *value_in_group(const char *name, uint32_t group)
{
	AUTO_FREE char *own = xasprintf("%s_HET_GROUP_%u", name, group);

	return getenv(own);
}

/*
 * The plain variables describe the job's first component. They give way to the group's own, and a
 * part that has only some of a group takes no size from them.
 */
static void choose_variables(struct part *part, bool has_whole_group)
{
	char suffix[32];
	size_t suffix_length = snprintf(suffix, sizeof(suffix), "_HET_GROUP_%u", part->group);

	for (char **variable = environ; *variable; variable++) {
		size_t length = strcspn(*variable, "=");
		AUTO_FREE char *name = xstrndup(*variable, length);
		bool is_ours = strncmp(name, "SLURM_", strlen("SLURM_")) == 0;
		bool is_replaced =
			is_ours && (value_in_group(name, 0) || value_in_group(name, part->group));

		if (!is_replaced && (has_whole_group || !is_size(name)))
			strings_add(&part->environment, xstrdup(*variable));
		if (!is_ours || length < suffix_length ||
		    strcmp(name + length - suffix_length, suffix) != 0)
			continue;
		name[length - suffix_length] = '\0';
		if (has_whole_group || !is_size(name))
			strings_add(&part->environment,
				    xasprintf("%s%s", name, *variable + length));
	}
}

int parts_assign_groups(struct parts *parts, struct error *error)
{
	bool is_in_het_job = getenv("SLURM_HET_SIZE");

	/* In a task the plain variables describe its step, and so may be no guide to group 0. */
	if (parts->count == 1 && !parts->each->previewed &&
	    !(is_in_het_job && getenv("SLURM_STEP_ID")))
		return 0;
	AUTO_PARTS struct parts given = *parts;
	int result = 0;

	*parts = (struct parts){.kind = given.kind};
	for (size_t i = 0; i < given.count && result == 0; i++)
		result = expand(parts, &given.each[i], error);
	for (struct part *part = parts->each; part < parts->each + parts->count; part++)
		choose_variables(part, is_in_het_job ? is_alone_in_group(parts, part)
						     : parts->count == 1);
	return result;
}
