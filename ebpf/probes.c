/* Finding the loaded programs among the kernel's links, and having them loaded if they are not. */
#include "ebpf/probes.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/program.h"
#include "ebpf/call.h"

#define QUOTED(name) #name
#define TEXT_OF(name) QUOTED(name)
/* Anyone who can read the loader can lock it, so after this long we load a copy of our own. */
#define LOCK_PATIENCE (10 * SECOND)
/* The pauses grow, so that a thousand waiting nodes leave the CPU to the loader. */
#define FIRST_PAUSE (10 * MILLISECOND)
#define LONGEST_PAUSE (320 * MILLISECOND)
enum { MOST_MAPS_OF_PROGRAM = 8 };

static const char *const program_names[PROBE_LINKS] = {
	[PROBE_FORK] = TEXT_OF(PROBE_NAME(fork)),
	[PROBE_EXIT] = TEXT_OF(PROBE_NAME(exit)),
	[PROBE_UNMAP] = TEXT_OF(PROBE_NAME(unmap)),
	[PROBE_LIVE] = TEXT_OF(PROBE_NAME(live)),
};

/* Every program uses the last of these, so its id tells one copy from another. */
enum { TAGS = PROBE_MAPS };
static const char *const map_names[] = {
	[PROBE_STEPS] = "steps",
	[PROBE_FAMILIES] = "families",
	[PROBE_WANTED] = "wanted",
	[TAGS] = "tags",
};

/* The ids of what has been found of one copy, or 0. */
struct copy {
	uint32_t links[PROBE_LINKS], maps[ARRAY_SIZE(map_names)];
};

static int place_of(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(name, names[i]) == 0)
			return (int)i;
	}
	return -ENOENT;
}

static int describe(enum bpf_cmd open_command, uint32_t id, void *info, uint32_t size)
{
	AUTO_CLOSE int object = call_open(open_command, id);

	return object < 0 ? object : call_describe(object, info, size);
}

static void note_map(struct copy *copy, uint32_t id)
{
	struct bpf_map_info map = {0};

	if (describe(BPF_MAP_GET_FD_BY_ID, id, &map, sizeof(map)) < 0)
		return;
	int place = place_of(map.name, map_names, ARRAY_SIZE(map_names));

	if (place >= 0)
		copy->maps[place] = id;
}

/* Returns whether the link is one of ours. If so, `part` gets it and its program's maps. */
static bool examine(uint32_t id, struct copy *part)
{
	uint32_t maps[MOST_MAPS_OF_PROGRAM] = {0};
	struct bpf_link_info link = {0};
	struct bpf_prog_info program = {.nr_map_ids = ARRAY_SIZE(maps), .map_ids = (uintptr_t)maps};

	if (describe(BPF_LINK_GET_FD_BY_ID, id, &link, sizeof(link)) < 0 ||
	    describe(BPF_PROG_GET_FD_BY_ID, link.prog_id, &program, sizeof(program)) < 0 ||
	    program.type != BPF_PROG_TYPE_TRACING)
		return false;
	int role = place_of(program.name, program_names, PROBE_LINKS);

	if (role < 0)
		return false;
	part->links[role] = id;
	for (size_t i = 0; i < ARRAY_SIZE(maps) && maps[i]; i++)
		note_map(part, maps[i]);
	return true;
}

static void join(struct copy *copy, const struct copy *part)
{
	if (copy->maps[TAGS] != part->maps[TAGS])
		*copy = (struct copy){0};
	for (size_t i = 0; i < ARRAY_SIZE(copy->links); i++)
		copy->links[i] = part->links[i] ?: copy->links[i];
	for (size_t i = 0; i < ARRAY_SIZE(copy->maps); i++)
		copy->maps[i] = part->maps[i] ?: copy->maps[i];
}

static int open_program(int link)
{
	struct bpf_link_info info = {0};

	return call_describe(link, &info, sizeof(info))
		       ?: call_open(BPF_PROG_GET_FD_BY_ID, info.prog_id);
}

/* NULL if a part of it is missing, as when it is being loaded or unloaded. */
static struct probes *take_hold(const struct copy *copy)
{
	struct probes *probes = NEW(struct probes);
	bool is_whole = true;

	for (size_t i = 0; i < PROBE_LINKS; i++) {
		probes->link_ids[i] = copy->links[i];
		probes->links[i] = call_open(BPF_LINK_GET_FD_BY_ID, copy->links[i]);
		is_whole &= probes->links[i] >= 0;
	}
	for (size_t i = 0; i < PROBE_MAPS; i++) {
		probes->maps[i] = call_open(BPF_MAP_GET_FD_BY_ID, copy->maps[i]);
		is_whole &= probes->maps[i] >= 0;
	}
	probes->live_program = open_program(probes->links[PROBE_LIVE]);
	if (!is_whole)
		probes_destroy(TAKE(probes));
	return probes;
}

/* -ENOENT if no copy is loaded. Only the privileged can make links, so what is found is trusted. */
static int find(struct probes **found)
{
	struct copy copy = {0};

	for (uint32_t id = 0;;) {
		struct copy part = {0};
		CALL_ATTRIBUTES(attributes);

		attributes.start_id = id;
		int result = call_bpf(BPF_LINK_GET_NEXT_ID, &attributes);

		if (result < 0)
			return result;
		id = attributes.next_id;
		if (!examine(id, &part))
			continue;
		join(&copy, &part);
		if (part.links[PROBE_LIVE] && (*found = take_hold(&copy))) /* it is attached last */
			return 0;
	}
}

static int hear_loader(int channel, struct probes **loaded, struct error *error)
{
	char line[128] = "";

	if (read(channel, line, sizeof(line) - 1) <= 0)
		return FAIL(error, EPIPE, "the loader ended without a word");
	line[strcspn(line, "\n")] = '\0';
	if (*line)
		return FAIL(error, ENOTSUP, "the kernel refuses the programs: %s", line);
	return find(loaded) < 0 ? FAIL(error, ENOENT, "the loaded programs cannot be found") : 0;
}

static int load(const char *loader, struct probes **loaded, struct error *error)
{
	const struct program program = {(char *[]){(char *)loader, NULL}, (char *[]){NULL, NULL},
					NULL, NULL};
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return FAIL_ERRNO(error, "cannot make a socket");
	AUTO_CLOSE int channel = ends[0];
	int result = program_start(&program, ends[1], &pid, error);

	close(ends[1]);
	if (result < 0)
		return result;
	result = hear_loader(channel, loaded, error);
	close_fd(&channel);
	waitpid(pid, NULL, 0);
	return result;
}

/* Of the nodes that start together on one kernel, one loads and the others wait for its copy. */
int probes_open(const char *loader, struct probes **opened, struct error *error)
{
	int64_t deadline = clock_monotonic() + LOCK_PATIENCE, pause = FIRST_PAUSE;
	AUTO_CLOSE int lock = open(loader, O_RDONLY | O_CLOEXEC);
	bool may_load = false;
	int result;

	if (lock < 0)
		return FAIL_ERRNO(error, "cannot use the loader %s", loader);
	while ((result = find(opened)) == -ENOENT && !may_load) {
		may_load = flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
			   clock_monotonic() > deadline;
		if (!may_load)
			usleep(pause);
		pause = MIN(2 * pause, LONGEST_PAUSE);
	}
	if (result == -ENOENT)
		return load(loader, opened, error);
	return result < 0 ? FAIL(error, -result, "cannot use eBPF: %s", strerror(-result)) : 0;
}

void probes_destroy(struct probes *probes)
{
	if (!probes)
		return;
	for (size_t i = 0; i < PROBE_LINKS; i++)
		close_fd(&probes->links[i]);
	for (size_t i = 0; i < PROBE_MAPS; i++)
		close_fd(&probes->maps[i]);
	close_fd(&probes->live_program);
	free(probes);
}

void probes_keep(const uint32_t *link_ids, size_t count)
{
	for (size_t i = 0; i < count; i++)
		call_open(BPF_LINK_GET_FD_BY_ID, link_ids[i]);
}
