/* A job's account, QOS and wckey (manual, §14.1.2 and §15.3). */
#include <ctype.h>
#include <string.h>

#include "ctl/acct/registry/lineage.h"
#include "ctl/acct/registry/names.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

#define INVALID_ACCOUNT "Invalid account or account/partition combination specified"

struct applicant_terms {
	const struct policy *policy;
	uint32_t enforced;
	const char *user, *partition;
	const Yh__Entity *entity, *association; /* each may be NULL */
	Yh__Terms *terms;
};

static char *lower(const char *text)
{
	char *copy = xstrdup(text);

	for (char *letter = copy; letter && *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return copy;
}

static const Yh__Entity *find_on(const struct applicant_terms *self, const char *account)
{
	return account ? association_for_job(&self->policy->registry, self->policy->cluster,
					     account, self->user, self->partition)
		       : NULL;
}

/* A user's default account may be one that only another cluster has. */
static const Yh__Entity *find_any(const struct applicant_terms *self)
{
	const struct registry *registry = &self->policy->registry;

	for (const Yh__Entity *each =
		     registry_from(registry, KEY(ASSOCIATION, .cluster = self->policy->cluster));
	     each && !strcmp(each->cluster, self->policy->cluster);
	     each = registry_after(registry, each))
		if (!strcmp(each->user, self->user) && find_on(self, each->account))
			return find_on(self, each->account);
	return NULL;
}

static int settle_account(struct applicant_terms *self, struct error *error)
{
	AUTO_FREE char *asked = lower(self->terms->account);

	if (asked)
		self->association = find_on(self, asked);
	else if (self->entity)
		self->association = find_on(self, entity_text(self->entity, "DefaultAccount"))
					    ?: find_any(self);
	if (self->association)
		text_replace(&self->terms->account, self->association->account);
	if (self->association || !(self->enforced & ENFORCE_ASSOCIATIONS))
		return 0;
	if (!asked)
		return FAIL(error, EACCES, INVALID_ACCOUNT ": %s has no account in partition %s",
			    self->user, self->partition);
	return FAIL(error, EACCES,
		    INVALID_ACCOUNT ": %s may not use account %.128s in partition %s", self->user,
		    asked, self->partition);
}

static int settle_qos(const struct applicant_terms *self, struct error *error)
{
	const struct registry *registry = &self->policy->registry;
	const char *usual = association_text(registry, self->association, "DefaultQOS");
	AUTO_STRINGS struct strings allowed = {0};
	AUTO_FREE char *asked = lower(self->terms->qos);

	association_list_qos(registry, self->association, &allowed);
	if (!asked && !(usual && names_have(&allowed, usual)))
		usual = allowed.count ? allowed.items[0] : USUAL_QOS;
	if (!asked || registry_find(registry, KEY(QOS, .name = asked)))
		text_replace(&self->terms->qos, asked ?: usual);
	if (!(self->enforced & ENFORCE_QOS) || names_have(&allowed, self->terms->qos))
		return 0;
	AUTO_FREE char *list = names_join(&allowed);

	return FAIL(error, EACCES,
		    "Invalid qos specification: %s may use %.200s on account %s, and not %.128s",
		    self->user, list ?: "none", self->terms->account, self->terms->qos);
}

static int settle_wckey(const struct applicant_terms *self, struct error *error)
{
	const char *usual = self->entity ? entity_text(self->entity, "DefaultWCKey") : NULL;
	AUTO_FREE char *name = lower(self->terms->wckey ?: usual);
	bool is_known = name && registry_find(&self->policy->registry,
					      KEY(WCKEY, .cluster = self->policy->cluster,
						  .user = (char *)self->user, .name = name));

	if (is_known)
		text_replace(&self->terms->wckey, name);
	if (is_known || !(self->enforced & ENFORCE_WCKEYS))
		return 0;
	return FAIL(error, EACCES, "Invalid wckey specification: %s has no wckey %.128s",
		    self->user, name ?: "by default");
}

int policy_settle_terms(const struct core *core, const char *user, const char *partition,
			const Yh__Terms *terms, Yh__Terms **settled, struct error *error)
{
	AUTO_MESSAGE Yh__Terms *copy = message_copy(terms ?: &(Yh__Terms)YH__TERMS__INIT);
	struct applicant_terms self = {
		.policy = core->policy,
		.enforced = core->conf->accounting.enforced,
		.user = user,
		.partition = partition,
		.entity = registry_find(&core->policy->registry, KEY(USER, .user = (char *)user)),
		.terms = copy,
	};
	int result = settle_account(&self, error)
			     ?: settle_qos(&self, error)
			     ?: settle_wckey(&self, error);

	if (result == 0)
		*settled = TAKE(copy);
	return result;
}

bool policy_has_dropped(const struct core *core, const struct job *job)
{
	return core->conf->accounting.enforced & ENFORCE_ASSOCIATIONS && job_terms(job)->account &&
	       !job_find_leaves(core, job).each[LEAF_ASSOCIATION];
}

bool policy_shows_job(const struct core *core, const char *user, const struct job *job)
{
	if (!user || !job)
		return true;
	struct viewer viewer = viewer_find(&core->policy->registry, user, false);

	return viewer_sees_work(&viewer, core->policy->cluster, job_terms(job)->account,
				job->identity->user);
}
