/* A node's real CPUs, and how those of its configuration lie on them. */
#pragma once

#include "base/error.h"
#include "base/set/rangeset.h"
#include "node/hardware.pb-c.h"

/* Runs yhprobe, and waits for it. Free the result with message_free. */
int hardware_read(Yh__Hardware **hardware, struct error *error);
/* As a line of slurm.conf, for the caller to free. */
char *hardware_format(const Yh__Hardware *hardware, const char *node);

/*
 * Adds to `numbers` the kernel's numbers for ranges of configured CPUs, as a Share has them. With
 * no ranges, that is all of the node's.
 */
void hardware_find_cpus(const Yh__Hardware *hardware, const Yh__Inventory *inventory,
			const uint32_t *words, size_t word_count, struct rangeset *numbers);
/*
 * Whether the host's nodes are configured with more CPUs than it has. Jobs then share real ones
 * whatever they were given, and confining them would only keep the kernel from balancing the load.
 */
bool hardware_is_folded(const Yh__Hardware *hardware, const Yh__Inventory *inventory);
