/* Adds clusters, QOS, accounts, users, coordinators and wckeys, with their associations. */
#include <string.h>

#include "ctl/acct/amend/verbs.h"
#include "wire/message.h"

struct addition {
	struct draft *draft;
	const struct choice_of_entities *choice;
	struct settings settings;
	bool may_exist;
	struct strings clusters; /* those named, or else all */
	struct error *error;
};

/* `usual` has attributes' names and values in turn, and ends with NULL. */
static int provide(const struct addition *addition, Yh__Entity key, bool takes_settings,
		   const char *const *usual)
{
	const Yh__Entity *old = registry_find(addition->draft->registry, key);
	struct settings settings = takes_settings ? addition->settings : (struct settings){0};

	if (old && !addition->may_exist)
		return 0;
	AUTO_MESSAGE Yh__Entity *entity = message_copy(old ?: &key);

	for (; !old && usual && *usual; usual += 2)
		entity_set_text(entity, usual[0], usual[1]);
	return settings_apply(addition->draft, entity, settings, addition->error);
}

#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})

static int add_cluster(const struct addition *addition, char *name)
{
	const struct {
		Yh__Entity key;
		bool takes_settings;
		const char *const *usual;
	} all[] = {
		{KEY(CLUSTER, .cluster = name), true, NULL},
		{KEY(QOS, .name = USUAL_QOS), false, WITH("Description", "Normal QOS default")},
		{KEY(ACCOUNT, .account = ROOT), false,
		 WITH("Description", "default root account", "Organization", ROOT)},
		{KEY(USER, .user = ROOT), false,
		 WITH("DefaultAccount", ROOT, "AdminLevel", "Administrator")},
		{KEY(ASSOCIATION, .cluster = name, .account = ROOT), true, NULL},
		{KEY(ASSOCIATION, .cluster = name, .account = ROOT, .user = ROOT), false, NULL},
	};
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(all) && result == 0; i++)
		result = provide(addition, all[i].key, all[i].takes_settings, all[i].usual);
	return result;
}

static int add_qos(const struct addition *addition, char *name)
{
	return provide(addition, KEY(QOS, .name = name), true, WITH("Description", name));
}

static int add_account(const struct addition *addition, char *name)
{
	int result = provide(addition, KEY(ACCOUNT, .account = name), true,
			     WITH("Description", name, "Organization", name));

	for (size_t i = 0; i < addition->clusters.count && result == 0; i++)
		result = provide(
			addition,
			KEY(ASSOCIATION, .cluster = addition->clusters.items[i], .account = name),
			true, WITH("Parent", ROOT));
	return result;
}

/* Where no cluster is named, the user joins the account wherever that is. */
static int join(const struct addition *addition, char *user, char *account)
{
	const struct strings *partitions = &addition->choice->partitions;
	size_t joined = 0;
	int result = 0;

	for (size_t i = 0; i < addition->clusters.count && result == 0; i++) {
		Yh__Entity key = KEY(ASSOCIATION, .cluster = addition->clusters.items[i],
				     .account = account);

		if (!registry_find(addition->draft->registry, key))
			continue;
		joined++;
		key.user = user;
		for (size_t j = 0; j < MAX(partitions->count, 1) && result == 0; j++) {
			key.partition = partitions->count ? partitions->items[j] : "";
			result = provide(addition, key, true, NULL);
		}
	}
	if (result == 0 && joined < MAX(addition->choice->clusters.count, 1))
		return FAIL(addition->error, ENOENT, "The account %s does not exist%s", account,
			    addition->choice->clusters.count ? " on each of those clusters" : "");
	return result;
}

static int add_wckeys(const struct addition *addition, char *user, const struct strings *names)
{
	const Yh__Entity *owner = registry_find(addition->draft->registry, KEY(USER, .user = user));
	size_t count = addition->clusters.count;
	int result = 0;

	if (!owner)
		return FAIL(addition->error, ENOENT, "The user %s does not exist", user);
	if (names->count && !entity_text(owner, "DefaultWCKey"))
		draft_set_text(addition->draft, owner, "DefaultWCKey", names->items[0]);
	for (size_t i = 0; i < count * names->count && result == 0; i++)
		result = provide(addition,
				 KEY(WCKEY, .cluster = addition->clusters.items[i % count],
				     .user = user, .name = names->items[i / count]),
				 false, NULL);
	return result;
}

/* A default that is given is added too. */
static int add_user(const struct addition *addition, char *name)
{
	const struct strings *accounts = &addition->choice->accounts;
	const struct registry *registry = addition->draft->registry;
	bool is_new = !registry_find(registry, KEY(USER, .user = name));
	int result = provide(addition, KEY(USER, .user = name), true,
			     WITH("DefaultAccount", accounts->count ? accounts->items[0] : NULL));

	if (result < 0)
		return result;
	const Yh__Entity *user = registry_find(registry, KEY(USER, .user = name));
	AUTO_FREE char *usual_account = xstrdup(entity_text(user, "DefaultAccount"));
	AUTO_FREE char *usual_wckey = xstrdup(entity_text(user, "DefaultWCKey"));

	if (!usual_account)
		return FAIL(addition->error, EINVAL, "The user %s needs an Account=", name);
	if (is_new && !accounts->count)
		result = join(addition, name, usual_account);
	for (size_t i = 0; i < accounts->count && result == 0; i++)
		result = join(addition, name, accounts->items[i]);
	if (result == 0 && usual_wckey && (is_new || addition->may_exist))
		result = add_wckeys(addition, name, &(struct strings){&usual_wckey, 1, 0});
	return result ?: add_wckeys(addition, name, &addition->choice->wckeys);
}

static int add_coordinator(const struct addition *addition, char *user)
{
	const struct strings *accounts = &addition->choice->accounts;
	int result = accounts->count
			     ? 0
			     : FAIL(addition->error, EINVAL, "A coordinator needs an Account=");

	for (size_t i = 0; i < accounts->count && result == 0; i++)
		result = provide(addition,
				 KEY(COORDINATOR, .account = accounts->items[i], .user = user),
				 false, NULL);
	return result;
}

static int add_wckey(const struct addition *addition, char *name)
{
	const struct strings *users = &addition->choice->users;
	int result = users->count ? 0 : FAIL(addition->error, EINVAL, "A wckey needs a User=");

	for (size_t i = 0; i < users->count && result == 0; i++)
		result = add_wckeys(addition, users->items[i], &(struct strings){&name, 1, 0});
	return result;
}

static int find_clusters(struct addition *addition)
{
	const struct strings *named = &addition->choice->clusters;

	for (size_t i = 0; i < named->count; i++) {
		if (!registry_find(addition->draft->registry,
				   KEY(CLUSTER, .cluster = named->items[i])))
			return FAIL(addition->error, ENOENT, "The cluster %s does not exist",
				    named->items[i]);
		strings_add(&addition->clusters, xstrdup(named->items[i]));
	}
	if (!named->count)
		REGISTRY_FOR_EACH(cluster, addition->draft->registry, KIND(CLUSTER))
			strings_add(&addition->clusters, xstrdup(cluster->cluster));
	return 0;
}

int draft_add(struct draft *draft, Yh__Entity__Kind kind, const struct choice_of_entities *choice,
	      bool may_exist, struct error *error)
{
	static int (*const adders[])(const struct addition *addition, char *name) = {
		[KIND(CLUSTER)] = add_cluster,	       [KIND(QOS)] = add_qos,
		[KIND(ACCOUNT)] = add_account,	       [KIND(USER)] = add_user,
		[KIND(COORDINATOR)] = add_coordinator, [KIND(WCKEY)] = add_wckey,
	};
	struct settings settings = {choice->others, choice->other_count, kinds_with(kind)};
	struct addition addition = {draft, choice, settings, may_exist, .error = error};
	const struct strings *names = choice_names(choice, kind);

	if (!adders[kind])
		return FAIL(error, EINVAL, "An association comes of adding an account or a user");
	if (!names->count)
		return FAIL(error, EINVAL, "Name what is to be added, as in 'add account physics'");
	int result = settings_check(settings, error)
			     ?: kind == KIND(CLUSTER) ? 0
						      : find_clusters(&addition);

	for (size_t i = 0; i < names->count && result == 0; i++)
		result = adders[kind](&addition, names->items[i]);
	strings_release(&addition.clusters);
	return result;
}
