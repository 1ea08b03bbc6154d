/* From a step's credential and cgroup.conf to its limits. Deciding only. */
#include <string.h>

#include "base/set/hostlist.h"
#include "node/daemon/state.h"

static const Yh__Share *find_share(const struct node *node, const Yh__Credential *credential)
{
	AUTO(hostlist) nodes = NULL;

	if (credential->n_shares <= 1)
		return credential_share(credential, 0);
	hostlist_parse(credential->nodes, &nodes, NULL);
	return credential_share(credential, hostlist_find(nodes, node->settings.name));
}

static char *list_cpus(const struct node *node, const uint32_t *words, size_t word_count)
{
	AUTO_RANGESET struct rangeset numbers = {0};

	if (!node->settings.cgroup.constrains_cores)
		return NULL;
	hardware_find_cpus(node->hardware, node->settings.inventory, words, word_count, &numbers);
	return rangeset_format(&numbers);
}

static bool is_granted(const Yh__Share *share, const Yh__Inventory__Device *device)
{
	for (size_t i = 0; i < share->n_generics; i++) {
		const Yh__Share__Generic *generic = share->generics[i];
		struct rangeset own;

		if (strcmp(generic->name, device->name) == 0 &&
		    rangeset_view(&own, generic->step, generic->n_step, UINT32_MAX) == 0)
			return rangeset_contains(&own, device->index);
	}
	return false;
}

/* A file may stand behind several resources, and is denied only if the step has none of them. */
static bool is_denied(const Yh__Inventory *inventory, const Yh__Share *share,
		      const Yh__Inventory__Device *device)
{
	for (size_t i = 0; i < inventory->n_devices; i++) {
		const Yh__Inventory__Device *other = inventory->devices[i];

		if (other->kind == device->kind && other->major == device->major &&
		    other->minor == device->minor && is_granted(share, other))
			return false;
	}
	return device->kind != YH__INVENTORY__DEVICE__KIND__PLAIN;
}

static struct denied_device *list_denied(const struct node *node, const Yh__Share *share,
					 size_t *count)
{
	const Yh__Inventory *inventory = node->settings.inventory;
	struct denied_device *denied = xcalloc(inventory->n_devices + 1, sizeof(*denied));

	for (size_t i = 0; node->settings.cgroup.constrains_devices && i < inventory->n_devices;
	     i++) {
		const Yh__Inventory__Device *device = inventory->devices[i];

		if (is_denied(inventory, share, device))
			denied[(*count)++] = (struct denied_device){
				device->kind == YH__INVENTORY__DEVICE__KIND__BLOCK, device->major,
				device->minor};
	}
	return denied;
}

struct confinement allowance_find(const struct node *node, const Yh__Credential *credential)
{
	const struct node_settings *settings = &node->settings;
	const struct conf_cgroup *rules = &settings->cgroup;
	const Yh__Share *share = find_share(node, credential);
	struct confinement confinement = {
		.job_memory = conf_cgroup_memory(rules, share->job_memory, settings->real_memory),
		.step_memory = conf_cgroup_memory(rules, share->step_memory, settings->real_memory),
		.swappiness = rules->swappiness,
		.job_cpus = list_cpus(node, share->job_cpus, share->n_job_cpus),
		.step_cpus = list_cpus(node, share->step_cpus, share->n_step_cpus),
	};

	confinement.denied = list_denied(node, share, &confinement.denied_count);
	return confinement;
}
