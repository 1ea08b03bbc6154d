/* Gathers a node's CPUs from slurm.conf, and its devices from gres.conf and the file system. */
#include "node/daemon/inventory.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "conf/gres_file.h"
#include "wire/message.h"

#define ALL_GPU_VARIABLES (GRES_CUDA | GRES_ROCM | GRES_LEVEL_ZERO | GRES_OPENCL)

_Static_assert((int)GRES_CUDA == YH__INVENTORY__GPU_VARIABLE__CUDA &&
		       (int)GRES_ROCM == YH__INVENTORY__GPU_VARIABLE__ROCM &&
		       (int)GRES_LEVEL_ZERO == YH__INVENTORY__GPU_VARIABLE__LEVEL_ZERO &&
		       (int)GRES_OPENCL == YH__INVENTORY__GPU_VARIABLE__OPENCL,
	       "gres.conf's flags are passed on as they are");

struct draft {
	Yh__Inventory inventory;
	size_t capacity;
	const struct generics *generics;
};

/* Nodes need ports of their own only if they share a host. */
static void find_place(Yh__Inventory *inventory, const struct conf *conf,
		       const struct conf_node *own)
{
	uint32_t index = own - conf->nodes;
	const struct conf_node *neighbour = index ? own - 1 : own + (conf->node_count > 1);
	bool is_shared = neighbour->port != own->port;

	inventory->host_nodes = is_shared ? conf->node_count : 1;
	inventory->host_place = is_shared ? index : 0;
}

static bool has_device(const Yh__Inventory *inventory, const char *name, uint32_t index)
{
	for (size_t i = 0; i < inventory->n_devices; i++)
		if (inventory->devices[i]->index == index &&
		    !strcmp(inventory->devices[i]->name, name))
			return true;
	return false;
}

static uint32_t count_resources(const Yh__Inventory *inventory, const char *name)
{
	for (size_t i = inventory->n_devices; i-- > 0;)
		if (!strcmp(inventory->devices[i]->name, name))
			return inventory->devices[i]->ordinal + 1;
	return 0;
}

/* The next that Gres has of the line's type. One that it lacks gets an index that no job does. */
static uint32_t choose_index(const struct draft *draft, const struct gres_line *line)
{
	GENERICS_FOR_EACH(item, draft->generics) {
		if (!generic_matches(item, line->name, *item->type && line->type ? line->type : ""))
			continue;
		for (uint32_t index = item->units.first; index < item->units.end; index++)
			if (!has_device(&draft->inventory, line->name, index))
				return index;
	}
	return generics_total(draft->generics, line->name, "") +
	       count_resources(&draft->inventory, line->name);
}

static void find_near_cpus(const Yh__Inventory *inventory, const struct rangeset *cores,
			   struct rangeset *cpus)
{
	uint32_t count = inventory->sockets * inventory->cores_per_socket;

	RANGESET_FOR_EACH(core, cores) {
		uint32_t first = (uint64_t)core * inventory->cpus / count;

		rangeset_add_range(cpus,
				   (struct range){first, first + MAX(1, inventory->cpus / count)});
	}
}

static int examine(Yh__Inventory__Device *device, struct error *error)
{
	struct stat status;

	if (stat(device->path, &status) < 0)
		return FAIL_ERRNO(error, "gres.conf gives this node the %s %s", device->name,
				  device->path);
	device->kind = S_ISCHR(status.st_mode)	 ? YH__INVENTORY__DEVICE__KIND__CHARACTER
		       : S_ISBLK(status.st_mode) ? YH__INVENTORY__DEVICE__KIND__BLOCK
						 : YH__INVENTORY__DEVICE__KIND__PLAIN;
	device->major = major(status.st_rdev);
	device->minor = minor(status.st_rdev);
	return 0;
}

static int check_cores(const Yh__Inventory *inventory, const struct rangeset *cores,
		       struct error *error)
{
	uint32_t count = inventory->sockets * inventory->cores_per_socket;
	uint32_t end = cores->count ? cores->ranges[cores->count - 1].end : 0;

	if (end <= count)
		return 0;
	return FAIL(error, EINVAL,
		    "gres.conf's Cores names core %u, and this node has %u: count cores from 0, "
		    "and not threads",
		    end - 1, count);
}

/* Or two jobs would have one device. The parts of a split GPU do share some MultipleFiles. */
static int check_new(const Yh__Inventory *inventory, const Yh__Inventory__Device *device,
		     struct error *error)
{
	for (size_t i = 0; i < inventory->n_devices; i++)
		if (!strcmp(inventory->devices[i]->path, device->path) &&
		    !strcmp(inventory->devices[i]->name, device->name))
			return FAIL(error, EEXIST, "gres.conf gives this node the %s %s twice",
				    device->name, device->path);
	return 0;
}

static int add_line(struct draft *draft, const struct gres_line *line, struct error *error)
{
	Yh__Inventory *inventory = &draft->inventory;
	Yh__Inventory__Device device = YH__INVENTORY__DEVICE__INIT;
	AUTO_RANGESET struct rangeset near = {0};

	if (check_cores(inventory, &line->cores, error) < 0)
		return -EINVAL;
	find_near_cpus(inventory, &line->cores, &near);
	device.name = line->name;
	device.near_cpus = rangeset_words(&near, &device.n_near_cpus);
	for (size_t i = 0; i < line->files.count; i++) {
		if (!i || !line->files_are_one) {
			device.index = choose_index(draft, line);
			device.ordinal = count_resources(inventory, line->name);
		}
		device.path = line->files.items[i];
		int result = examine(&device, error);

		if (result == 0 && !line->files_are_one)
			result = check_new(inventory, &device, error);
		if (result < 0)
			return result;
		RESERVE(inventory->devices, draft->capacity, inventory->n_devices + 1);
		inventory->devices[inventory->n_devices++] = message_copy(&device);
	}
	if (!strcmp(line->name, "gpu"))
		inventory->gpu_variables |= line->variables;
	return 0;
}

/* With files for only some, a job could be given a resource that does not exist. */
static int check_complete(const struct draft *draft, const char *name, struct error *error)
{
	const Yh__Inventory *inventory = &draft->inventory;
	uint32_t total = generics_total(draft->generics, name, "");
	AUTO_RANGESET struct rangeset found = {0};

	for (size_t i = 0; i < inventory->n_devices; i++)
		if (inventory->devices[i]->index < total &&
		    !strcmp(inventory->devices[i]->name, name))
			rangeset_add(&found, inventory->devices[i]->index);
	if (!count_resources(inventory, name) || rangeset_size(&found) == total)
		return 0;
	return FAIL(
		error, ENODEV,
		"gres.conf has files for only %u of this node's %u of %s: compare its types and "
		"counts with Gres",
		rangeset_size(&found), total, name);
}

static int add_devices(struct draft *draft, const struct conf *conf, const struct conf_node *own,
		       struct error *error)
{
	const struct conf_private *inner = conf->inner;
	int result = 0;

	for (size_t i = 0; i < inner->gres_line_count && result == 0; i++)
		if (gres_line_is_for(&inner->gres_lines[i], own))
			result = add_line(draft, &inner->gres_lines[i], error);
	GENERICS_FOR_EACH(item, draft->generics)
		result = result ?: check_complete(draft, item->name, error);
	draft->inventory.gpu_variables =
		(draft->inventory.gpu_variables ?: ALL_GPU_VARIABLES) & ALL_GPU_VARIABLES;
	return result;
}

int inventory_take(const struct conf *conf, const struct conf_node *own, Yh__Inventory **inventory,
		   struct error *error)
{
	struct draft draft = {.inventory = YH__INVENTORY__INIT, .generics = own->generics};

	draft.inventory.cpus = own->cpus;
	draft.inventory.sockets = own->sockets;
	draft.inventory.cores_per_socket = own->cores_per_socket;
	draft.inventory.threads_per_core = own->threads_per_core;
	find_place(&draft.inventory, conf, own);
	int result = add_devices(&draft, conf, own, error);

	if (result == 0)
		*inventory = message_copy(&draft.inventory);
	for (size_t i = 0; i < draft.inventory.n_devices; i++)
		message_free(draft.inventory.devices[i]);
	free(draft.inventory.devices);
	return result;
}
