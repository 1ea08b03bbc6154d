/* What a memory cgroup, of either version, says of kills and of its peak. */
#pragma once

#include <stdint.h>

/* The file that counts the processes which the kernel has killed in it; or -1. */
int memory_group_open_events(const char *path);
uint64_t memory_group_count_kills(int events);

/* The file of its highest use; or -1, as on v2 before Linux 5.19. */
int memory_group_open_peak(const char *path);
uint64_t memory_group_read_peak(int peak);
