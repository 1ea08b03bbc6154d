/*
 * yhprobe writes what hwloc finds to stdout, as a packed Hardware. It is a program of its own so
 * that hwloc and its libraries take up no room in yhd.
 */
#include <hwloc.h>
#include <unistd.h>

#include "base/file.h"
#include "node/hardware.pb-c.h"
#include "wire/message.h"

static int load(hwloc_topology_t topology)
{
	hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
	hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_type_filter(topology, HWLOC_OBJ_GROUP, HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
	/* That component visits every CPU, to learn what the kernel has told us already. */
	hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
	hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
						   HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
	return hwloc_topology_load(topology);
}

/* Numbers the objects of one type as they are met. Without any, `otherwise` stands in. */
static uint32_t count_in(hwloc_obj_t found, hwloc_obj_t otherwise, hwloc_obj_t *latest,
			 uint32_t *count)
{
	if ((found ?: otherwise) != *latest)
		++*count;
	*latest = found ?: otherwise;
	return *count - 1;
}

static void describe(hwloc_topology_t topology, Yh__Hardware *hardware, Yh__Hardware__Cpu *cpus)
{
	hwloc_obj_t core = NULL, socket = NULL;

	for (size_t i = 0; i < hardware->n_cpus; i++) {
		hwloc_obj_t thread = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, i);
		Yh__Hardware__Cpu *cpu = hardware->cpus[i] = &cpus[i];

		yh__hardware__cpu__init(cpu);
		cpu->number = thread->os_index;
		cpu->domain = MAX(0, hwloc_bitmap_first(thread->nodeset));
		cpu->core =
			count_in(hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, thread),
				 thread, &core, &hardware->cores);
		cpu->socket = count_in(
			hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, thread),
			hwloc_get_root_obj(topology), &socket, &hardware->sockets);
	}
	hardware->memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / MIB;
}

static int print(hwloc_topology_t topology)
{
	Yh__Hardware hardware = YH__HARDWARE__INIT;
	size_t count = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
	AUTO_FREE Yh__Hardware__Cpu *cpus = xcalloc(count, sizeof(*cpus));
	AUTO_FREE Yh__Hardware__Cpu **list = xcalloc(count, sizeof(Yh__Hardware__Cpu *));
	AUTO_BUFFER struct buffer packed = {0};

	hardware.cpus = list;
	hardware.n_cpus = count;
	describe(topology, &hardware, cpus);
	message_pack(&hardware, &packed);
	return file_write_all(STDOUT_FILENO, buffer_bytes(&packed));
}

int main(void)
{
	hwloc_topology_t topology;

	if (hwloc_topology_init(&topology) < 0)
		return EXIT_FAILURE;
	int result = load(topology) ?: print(topology);

	hwloc_topology_destroy(topology);
	return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
