/* Which of the partitions that a job names are open to its user. */
#include <string.h>

#include "ctl/core/job/job.h"

static bool list_has_word(const char *list, const char *word)
{
	for (size_t length; *list; list += length + (list[length] == ',')) {
		length = strcspn(list, ",");
		if (length == strlen(word) && memcmp(list, word, length) == 0)
			return true;
	}
	return false;
}

static bool is_in_groups(const struct user *user, const char *groups)
{
	for (size_t i = 0; i < user->group_name_count; i++)
		if (list_has_word(groups, user->group_names[i]))
			return true;
	return false;
}

static int check_access(const struct conf_partition *partition, const struct user *user,
			struct error *error)
{
	bool is_root = user->identity->uid == 0, is_exempt = is_root || user->is_sent_by_root;

	if (partition->root_only && !is_exempt)
		return FAIL(error, EACCES,
			    "Access/permission denied: partition %s is for root only",
			    partition->name);
	if (partition->disable_root_jobs && is_root)
		return FAIL(error, EACCES,
			    "Access/permission denied: partition %s takes no jobs from root",
			    partition->name);
	if (partition->allow_groups && !is_exempt && !is_in_groups(user, partition->allow_groups))
		return FAIL(
			error, EACCES,
			"Access/permission denied: partition %s is for the groups %s, and %s is "
			"in none of them",
			partition->name, partition->allow_groups, user->identity->user);
	if (partition->state == PARTITION_DRAIN || partition->state == PARTITION_INACTIVE)
		return FAIL(error, EPERM,
			    "Required partition not available (inactive or drain): %s takes no new "
			    "jobs",
			    partition->name);
	return 0;
}

static int find_open(const struct conf *conf, const struct user *user, const char *name,
		     const struct conf_partition **partition, struct error *error)
{
	int index = conf_find_partition(conf, name);

	if (index < 0 && name)
		return FAIL(error, ENOENT, "Invalid partition name specified: %s", name);
	if (index < 0)
		return FAIL(error, ENOENT, "No partition specified or system default partition");
	*partition = &conf->partitions[index];
	return check_access(*partition, user, error);
}

int job_choose_partitions(const struct core *core, const struct user *user, const char *asked,
			  char **open, struct error *error)
{
	AUTO_BUFFER struct buffer names = {0};
	AUTO_FREE char *copy = xstrdup(asked);
	char *rest = copy;
	int result;

	do {
		const struct conf_partition *partition = NULL;

		result = find_open(core->conf, user, strsep(&rest, ","), &partition, error);
		if (result == 0 && !list_has_word(buffer_text(&names), partition->name))
			buffer_printf(&names, "%s%s", buffer_size(&names) ? "," : "",
				      partition->name);
	} while (rest && result != -ENOENT);
	if (result == -ENOENT || !buffer_size(&names))
		return result;
	*open = buffer_take_text(&names);
	return 0;
}
