/* Which of the partitions that a job names are open to it (manual, §2.1). */
#include <string.h>

#include "base/set/hostlist.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

#define DENIED "Access/permission denied"

struct visitor {
	const struct user *user;
	const Yh__Allocate *request;
	Yh__Terms *settled; /* by the first partition that is open */
};

static bool is_exempt(const struct user *user)
{
	return user->identity->uid == 0 || user->is_sent_by_root;
}

static int check_root(const struct conf_partition *partition, const struct visitor *visitor,
		      struct error *error)
{
	bool is_root = visitor->user->identity->uid == 0;

	if (partition->root_only && !is_exempt(visitor->user))
		return FAIL(error, EACCES, DENIED ": partition %s is for root only",
			    partition->name);
	if (partition->disable_root_jobs && is_root)
		return FAIL(error, EACCES, DENIED ": partition %s takes no jobs from root",
			    partition->name);
	return 0;
}

static int check_groups(const struct conf_partition *partition, const struct visitor *visitor,
			struct error *error)
{
	const struct user *user = visitor->user;

	if (!partition->allow_groups || is_exempt(user))
		return 0;
	for (size_t i = 0; i < user->group_name_count; i++)
		if (text_list_has(partition->allow_groups, user->group_names[i]))
			return 0;
	return FAIL(error, EACCES,
		    DENIED ": partition %s is for the groups %s, and %s is in none of them",
		    partition->name, partition->allow_groups, user->identity->user);
}

static int check_host(const struct conf_partition *partition, const struct visitor *visitor,
		      struct error *error)
{
	const char *host = visitor->request->submit_host;
	AUTO(hostlist) hosts = NULL;

	if (!partition->alloc_nodes)
		return 0;
	AUTO_FREE char *short_name = xasprintf("%.*s", (int)strcspn(host, "."), host);

	if (hostlist_parse(partition->alloc_nodes, &hosts, NULL) == 0 &&
	    (hostlist_find(hosts, host) >= 0 || hostlist_find(hosts, short_name) >= 0))
		return 0;
	return FAIL(error, EACCES,
		    DENIED ": partition %s takes jobs from %.200s, and not from %.64s",
		    partition->name, partition->alloc_nodes, host);
}

/* `what` is "account" or "QOS", and `name` may be NULL. */
static int check_admission(const char *partition, const struct conf_admission *admission,
			   const char *what, const char *name, struct error *error)
{
	if (admission->allowed && !(name && text_list_has(admission->allowed, name)))
		return FAIL(error, EACCES,
			    "Job's %s not permitted to use this partition: %s allows only %.200s",
			    what, partition, admission->allowed);
	if (!admission->allowed && admission->denied && name &&
	    text_list_has(admission->denied, name))
		return FAIL(error, EACCES,
			    "Job's %s not permitted to use this partition: %s denies %s", what,
			    partition, name);
	return 0;
}

int job_check_terms(const struct conf_partition *partition, const Yh__Terms *terms,
		    struct error *error)
{
	return check_admission(partition->name, &partition->accounts, "account",
			       terms ? terms->account : NULL, error)
		       ?: check_admission(partition->name, &partition->qos, "QOS",
					  terms && terms->qos ? terms->qos : USUAL_QOS, error);
}

static int check_policy(const struct core *core, const struct conf_partition *partition,
			struct visitor *visitor, struct error *error)
{
	AUTO_MESSAGE Yh__Terms *terms = NULL;
	int result = policy_settle_terms(core, visitor->user->identity->user, partition->name,
					 visitor->settled ?: visitor->request->terms, &terms, error)
			     ?: job_check_terms(partition, terms, error);

	if (result == 0 && !visitor->settled)
		visitor->settled = TAKE(terms);
	return result;
}

static bool takes_jobs(const struct conf_partition *partition)
{
	return partition->state == PARTITION_UP || partition->state == PARTITION_DOWN;
}

/* The first along the chain of alternates that takes jobs, or NULL. The chain may be a circle. */
static const struct conf_partition *find_taker(const struct conf *conf,
					       const struct conf_partition *partition)
{
	for (uint32_t hops = 0; !takes_jobs(partition); hops++) {
		int next =
			partition->alternate ? conf_find_partition(conf, partition->alternate) : -1;

		if (next < 0 || hops == conf->partition_count)
			return NULL;
		partition = &conf->partitions[next];
	}
	return partition;
}

static int find_open(const struct core *core, struct visitor *visitor, const char *name,
		     const struct conf_partition **partition, struct error *error)
{
	const struct conf *conf = core->conf;
	int index = conf_find_partition(conf, name);

	if (index < 0 && name)
		return FAIL(error, ENOENT,
			    "Invalid partition name specified: %s; yhinfo lists the partitions",
			    name);
	if (index < 0)
		return FAIL(error, ENOENT, "No partition specified or system default partition");
	*partition = find_taker(conf, &conf->partitions[index]);
	if (!*partition)
		return FAIL(error, EPERM,
			    "Required partition not available (inactive or drain): %s takes no new "
			    "jobs",
			    conf->partitions[index].name);
	return check_root(*partition, visitor, error) ?: check_groups(*partition, visitor, error)
		       ?: check_host(*partition, visitor, error)
		       ?: check_policy(core, *partition, visitor, error);
}

int job_choose_partitions(const struct core *core, const struct user *user,
			  const Yh__Allocate *request, const char *asked, char **open,
			  Yh__Terms **settled, struct error *error)
{
	struct visitor visitor = {user, request, NULL};
	AUTO_BUFFER struct buffer names = {0};
	AUTO_FREE char *copy = xstrdup(asked);
	char *rest = copy;
	int result;

	do {
		const struct conf_partition *partition = NULL;

		result = find_open(core, &visitor, strsep(&rest, ","), &partition, error);
		if (result == 0 && !text_list_has(buffer_text(&names), partition->name))
			buffer_printf(&names, "%s%s", buffer_size(&names) ? "," : "",
				      partition->name);
	} while (rest && result != -ENOENT);
	AUTO_MESSAGE Yh__Terms *terms = visitor.settled;

	if (result == -ENOENT || !buffer_size(&names))
		return result;
	*open = buffer_take_text(&names);
	if (settled)
		*settled = TAKE(terms);
	return 0;
}
