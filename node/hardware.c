/* Reads the topology through yhprobe, and lays configured CPUs onto real ones. */
#include "node/hardware.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "wire/message.h"

static int start_probe(char *program, int output, pid_t *pid, struct error *error)
{
	/* hwloc's plugins find only devices, and take several times as long as all the rest. */
	char *const environment[] = {"HWLOC_PLUGINS_PATH=/dev/null", NULL};
	char *const arguments[] = {program, NULL};

	return program_start(&(struct program){arguments, environment, NULL, NULL}, output, pid,
			     error);
}

int hardware_read(Yh__Hardware **hardware, struct error *error)
{
	AUTO_FREE char *program = file_beside_program("yhprobe");
	AUTO_BUFFER struct buffer packed = {0};
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return FAIL_ERRNO(error, "cannot make a pipe");
	AUTO_CLOSE int input = ends[0];
	int result = start_probe(program, ends[1], &pid, error);

	close(ends[1]);
	if (result < 0)
		return result;
	file_read_all(input, MIB, &packed);
	close_fd(&input);
	waitpid(pid, NULL, 0);
	AUTO_MESSAGE Yh__Hardware *found =
		message_unpack(&yh__hardware__descriptor, buffer_bytes(&packed));

	if (!found || !found->n_cpus)
		return FAIL(error, EIO, "%s could not read this node's topology", program);
	*hardware = TAKE(found);
	return 0;
}

char *hardware_format(const Yh__Hardware *hardware, const char *node)
{
	uint32_t cpus = hardware->n_cpus, cores = hardware->cores, sockets = hardware->sockets;

	/* slurm.conf cannot describe cores or sockets that differ from each other. */
	if (cpus % cores)
		cores = cpus;
	if (cores % sockets)
		sockets = 1;
	return xasprintf("NodeName=%s CPUs=%u Boards=1 SocketsPerBoard=%u CoresPerSocket=%u "
			 "ThreadsPerCore=%u RealMemory=%u",
			 node, cpus, sockets, cores / sockets, cpus / cores, hardware->memory);
}

bool hardware_is_folded(const Yh__Hardware *hardware, const Yh__Inventory *inventory)
{
	return (uint64_t)inventory->cpus * inventory->host_nodes > hardware->n_cpus;
}

/* The node is laid out in units, which are either the host's cores or its threads. */
struct overlay {
	bool in_cores;
	uint32_t host_units, node_units;
	uint32_t first;
	uint32_t socket_units, socket_stride; /* the node's, and the host's */
};

static struct overlay plan_overlay(const Yh__Hardware *hardware, const Yh__Inventory *inventory)
{
	uint32_t cores = inventory->sockets * inventory->cores_per_socket;
	struct overlay overlay = {
		/* A configuration that counts no threads gives each core with all of its own. */
		.in_cores = inventory->cpus <= cores &&
			    (uint64_t)cores * inventory->host_nodes <= hardware->cores,
	};

	overlay.host_units = overlay.in_cores ? hardware->cores : hardware->n_cpus;
	overlay.node_units = overlay.in_cores ? cores : inventory->cpus;
	overlay.socket_units = overlay.socket_stride = overlay.node_units / inventory->sockets;
	if (hardware_is_folded(hardware, inventory))
		overlay.first = inventory->host_place;
	else if (inventory->host_nodes > 1)
		overlay.first = inventory->host_place * overlay.node_units;
	else if (inventory->sockets == hardware->sockets)
		overlay.socket_stride = overlay.host_units / hardware->sockets;
	return overlay;
}

static void add_units(const struct overlay *overlay, struct range range, struct rangeset *units)
{
	for (uint32_t unit = range.first; unit < range.end; unit++) {
		uint32_t place = unit / overlay->socket_units * overlay->socket_stride +
				 unit % overlay->socket_units;

		rangeset_add(units, (overlay->first + place) % overlay->host_units);
	}
}

void hardware_find_cpus(const Yh__Hardware *hardware, const Yh__Inventory *inventory,
			const uint32_t *words, size_t word_count, struct rangeset *numbers)
{
	struct overlay overlay = plan_overlay(hardware, inventory);
	uint32_t cpus = inventory->cpus, span = overlay.node_units / cpus;
	AUTO_RANGESET struct rangeset units = {0};

	for (size_t i = 0; i + 1 < word_count; i += 2)
		add_units(
			&overlay,
			(struct range){MIN(words[i], cpus) * span, MIN(words[i + 1], cpus) * span},
			&units);
	/* Also where the controller's file gives the node CPUs that ours does not. */
	if (!units.count)
		add_units(&overlay, (struct range){0, overlay.node_units}, &units);
	for (uint32_t i = 0; i < hardware->n_cpus; i++) {
		if (rangeset_contains(&units, overlay.in_cores ? hardware->cpus[i]->core : i))
			rangeset_add(numbers, hardware->cpus[i]->number);
	}
}
