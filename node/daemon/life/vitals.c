/* Asks the kernel for its names, the load and the free memory. */
#include "node/daemon/life/vitals.h"

#include <sys/sysinfo.h>

Yh__Vitals vitals_measure(const struct node *node)
{
	Yh__Vitals vitals = YH__VITALS__INIT;
	struct sysinfo system = {0};

	sysinfo(&system);
	vitals.load = (system.loads[1] * 100 + (1 << (SI_LOAD_SHIFT - 1))) >> SI_LOAD_SHIFT;
	vitals.free_memory = MIN((uint64_t)system.freeram * system.mem_unit / MIB, UINT32_MAX);
	vitals.booted = clock_wall() - clock_read(CLOCK_BOOTTIME);
	vitals.started = node->started;
	return vitals;
}

Yh__Platform vitals_describe_platform(struct utsname *names)
{
	Yh__Platform platform = YH__PLATFORM__INIT;

	uname(names);
	platform.architecture = names->machine;
	platform.system = names->sysname;
	platform.release = names->release;
	platform.version = YH_VERSION;
	return platform;
}
