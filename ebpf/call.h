/* The bpf system call. Each of these returns its result, or a negative errno. */
#pragma once

#include <errno.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel wants a request's unused bytes zero, which an initialiser does not promise. */
#define CALL_ATTRIBUTES(name) \
	union bpf_attr name;  \
	memset(&(name), 0, sizeof(name))

static inline int call_bpf(enum bpf_cmd command, union bpf_attr *attributes)
{
	long result = syscall(SYS_bpf, command, attributes, sizeof(*attributes));

	return result < 0 ? -errno : (int)result;
}

/* For the commands that end in GET_FD_BY_ID. The descriptor closes on exec. */
static inline int call_open(enum bpf_cmd command, uint32_t id)
{
	CALL_ATTRIBUTES(attributes);

	attributes.start_id = id;
	return call_bpf(command, &attributes);
}

static inline int call_describe(int object, void *info, uint32_t size)
{
	CALL_ATTRIBUTES(attributes);

	attributes.info.bpf_fd = object;
	attributes.info.info = (uintptr_t)info;
	attributes.info.info_len = size;
	return call_bpf(BPF_OBJ_GET_INFO_BY_FD, &attributes);
}

/* For the commands on one element. `value` is NULL to delete it. */
static inline int call_map(enum bpf_cmd command, int map, const void *key, void *value)
{
	CALL_ATTRIBUTES(attributes);

	attributes.map_fd = map;
	attributes.key = (uintptr_t)key;
	attributes.value = (uintptr_t)value;
	return call_bpf(command, &attributes);
}
