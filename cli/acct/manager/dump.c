/* Writes a cluster's QOS, accounts and users in Slurm's flat format. load.c reads it. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "cli/acct/manager/manager.h"
#include "ctl/acct/registry/lineage.h"

/* Within quotes, one that is doubled stands for itself. */
static void write_quoted(struct buffer *out, const char *text)
{
	char quote = strchr(text, '\'') && !strchr(text, '"') ? '"' : '\'';

	buffer_append(out, &quote, 1);
	for (; *text; text++) {
		buffer_append(out, text, 1);
		if (*text == quote)
			buffer_append(out, text, 1);
	}
	buffer_append(out, &quote, 1);
}

static void write_setting(struct buffer *out, const char *key, const char *value)
{
	if (!value || !*value)
		return;
	buffer_printf(out, ":%s=", key);
	if (value[strspn(value, "0123456789.")])
		write_quoted(out, value);
	else
		buffer_append_text(out, value);
}

static bool is_dumped(const struct attribute *attribute)
{
	if (attribute->type == AS_LIMIT) /* any other is in a list of resources */
		return attribute->resource == RESOURCE(JOBS);
	return attribute->type != AS_NOTED && strcmp(attribute->name, "Parent") != 0;
}

static void write_attributes(struct buffer *out, const Yh__Entity *entity)
{
	for (const struct attribute *each = attributes; entity && each->name; each++) {
		AUTO_FREE char *value = each->kinds & 1u << entity->kind && is_dumped(each)
						? attribute_get(entity, each)
						: NULL;

		write_setting(out, each->name, value);
	}
}

static void begin_line(struct buffer *out, const char *title, const char *name)
{
	buffer_printf(out, "\n%s - ", title);
	write_quoted(out, name);
}

static void write_association(struct buffer *out, const struct registry *registry,
			      const Yh__Entity *association)
{
	char *user = association->user;

	if (*user) {
		AUTO_FREE char *coordinated = user_list_coordinated(registry, user);
		AUTO_FREE char *wckeys = user_list_wckeys(registry, association->cluster, user);

		begin_line(out, "User", user);
		write_setting(out, "Partition", association->partition);
		write_attributes(out, registry_find(registry, KEY(USER, .user = user)));
		write_setting(out, "Coordinator", coordinated);
		write_setting(out, "WCKeys", wckeys);
	} else {
		begin_line(out, "Account", association->account);
		write_attributes(out, registry_find(registry,
						    KEY(ACCOUNT, .account = association->account)));
	}
	write_attributes(out, association);
}

static void write_cluster(struct buffer *out, const struct registry *registry,
			  const Yh__Entity *cluster)
{
	AUTO_ENTITIES struct entities associations = {0};
	const char *above = "";

	buffer_append_text(
		out, "# yhacctmgr load reads this file. A line is TITLE - NAME[:KEY=VALUE]...,\n"
		     "# and accounts and users are below the last Parent.");
	REGISTRY_FOR_EACH(qos, registry, KIND(QOS)) {
		begin_line(out, "QOS", qos->name);
		write_attributes(out, qos);
	}
	begin_line(out, "Cluster", cluster->cluster);
	write_attributes(out, cluster);
	REGISTRY_FOR_EACH(each, registry, KIND(ASSOCIATION))
		if (strcmp(each->cluster, cluster->cluster) == 0)
			entities_add(&associations, each);
	associations_sort(registry, &associations);
	for (size_t i = 0; i < associations.count; i++) {
		const Yh__Entity *parent = association_parent(registry, associations.items[i]);

		if (!parent) {
			write_attributes(out, associations.items[i]);
			continue;
		}
		if (strcmp(parent->account, above) != 0)
			begin_line(out, "Parent", above = parent->account);
		write_association(out, registry, associations.items[i]);
	}
	buffer_append_text(out, "\n");
}

int manager_dump(struct manager *manager, struct words *words, struct error *error)
{
	AUTO_FREE char *path = words_take_value(words, "File", 1);
	AUTO_FREE char *name = words_take_value(words, "Cluster", 1)
				       ?: words_take_name(words)
				       ?: xstrdup(manager->contact.conf->cluster_name);
	AUTO_REGISTRY struct registry registry = {0};
	AUTO_BUFFER struct buffer text = {0};

	if (words->count)
		return FAIL(error, EINVAL, "say 'dump CLUSTER [File=PATH]'");
	int result = name_tidy(name, false, error)
			     ?: inquire_registry(&manager->contact, &registry, error);
	const Yh__Entity *cluster = registry_find(&registry, KEY(CLUSTER, .cluster = name));

	if (result < 0 || !cluster)
		return result ?: FAIL(error, ENOENT, "The cluster %s does not exist", name);
	write_cluster(&text, &registry, cluster);
	if (!path) {
		path = xasprintf("./%s.cfg", name);
		printf(" No filename given, using %s.\n", path);
	}
	return file_write_whole(path, buffer_bytes(&text), error);
}
