/* Makes, enters and removes network namespaces, and has iproute2 wire them. */
#include "cli/cluster/network.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/cluster/process.h"
#include "cli/cluster/wiring.h"

static char *path_of(const char *directory, const char *name)
{
	return xasprintf("%s/%s/" NETWORK_FILE, directory, name);
}

static _Noreturn void become_tool(char *tool, int input, int output)
{
	dup2(input, STDIN_FILENO);
	dup2(output, STDERR_FILENO);
	process_execute_system_program((char *[]){tool, "-batch", "-", NULL});
	dprintf(STDERR_FILENO, "%m; it comes with iproute2\n");
	_exit(EXIT_FAILURE);
}

static int run_tool(char *tool, const struct buffer *script, struct error *error)
{
	if (buffer_size(script) == 0)
		return 0;

	AUTO_CLOSE int input = memfd_create("script", MFD_CLOEXEC);
	AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC);
	bool is_ready = input >= 0 && output >= 0 &&
			file_write_all(input, buffer_bytes(script)) == 0 &&
			lseek(input, 0, SEEK_SET) == 0;
	pid_t child = is_ready ? fork() : -1;
	char words[sizeof(error->text) / 2] = "";
	int status;

	if (child < 0)
		return FAIL_ERRNO(error, "cannot start %s", tool);
	if (child == 0)
		become_tool(tool, input, output);
	if (waitpid(child, &status, 0) == child && status == 0)
		return 0;
	if (pread(output, words, sizeof(words) - 1, 0) <= 0)
		return FAIL(error, ECHILD, "%s failed, and gave no reason", tool);
	return FAIL(error, ECHILD, "%s failed: %.*s", tool, (int)strcspn(words, "\n"), words);
}

static int run_script(const struct wiring_script *script, struct error *error)
{
	return run_tool("ip", &script->ip, error) ?: run_tool("tc", &script->tc, error);
}

/* These settings belong to the caller's namespace alone. */
static int set_ipv4(const char *name, const char *value, struct error *error)
{
	AUTO_FREE char *path = xasprintf("/proc/sys/net/ipv4/%s", name);
	int result = file_put(AT_FDCWD, path, value);

	return result < 0 ? FAIL(error, -result, "cannot set %s: %s", path, strerror(-result)) : 0;
}

/* A link drops nothing, so only this keeps senders from queueing seconds of data on it. */
static int limit_windows(uint64_t rate, struct error *error)
{
	AUTO_FREE char *sizes = xasprintf("4096 16384 %u", wiring_window(rate));

	return rate ? set_ipv4("tcp_wmem", sizes, error) : 0;
}

static int enter_new(struct error *error)
{
	return unshare(CLONE_NEWNET) < 0 ? FAIL_ERRNO(error, "cannot make a network namespace") : 0;
}

/* Leaves the caller in it. */
static int create(const struct cluster *cluster, const char *name, struct error *error)
{
	AUTO_FREE char *path = path_of(cluster->path, name);
	int result = enter_new(error);

	if (result < 0)
		return result;

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0444);

	if (fd < 0 || mount("/proc/thread-self/ns/net", path, "none", MS_BIND, NULL) < 0)
		return FAIL_ERRNO(error, "cannot mount a network namespace on %s", path);
	return 0;
}

static int add_host(const struct cluster *cluster, const char *name, const struct wiring_host *host,
		    struct wiring_script *hub, struct error *error)
{
	AUTO_FREE char *hub_path = path_of(cluster->path, NETWORK_HUB);
	AUTO_WIRING_SCRIPT struct wiring_script own = {0};
	int result = process_check_interrupt(error) ?: create(cluster, name, error);

	if (result < 0)
		return result;
	wiring_connect(host, hub_path, &own, hub);
	return limit_windows(host->rate, error) ?: run_script(&own, error);
}

int network_build(const struct cluster *cluster, const struct conf *conf, uint64_t rate,
		  struct error *error)
{
	AUTO_WIRING_SCRIPT struct wiring_script hub = {0};
	struct wiring_host host = {.address = WIRING_COMMANDS_ADDRESS, .rate = rate};
	int result = create(cluster, NETWORK_HUB, error) ?: set_ipv4("ip_forward", "1", error);

	wiring_begin_hub(&hub);
	if (result == 0)
		result = add_host(cluster, NETWORK_COMMANDS, &host, &hub, error);
	for (uint32_t i = 0; result == 0 && i < conf->node_count; i++) {
		host.number = 1 + i;
		host.address = conf->nodes[i].address;
		result = wiring_check_node_address(host.address, error)
				 ?: add_host(cluster, conf->nodes[i].name, &host, &hub, error);
	}
	if (result == 0)
		result = network_enter(cluster->path, NETWORK_HUB, error);
	return result ?: run_script(&hub, error);
}

int network_enter(const char *directory, const char *name, struct error *error)
{
	AUTO_FREE char *path = path_of(directory, name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 ? errno == ENOENT : setns(fd, CLONE_NEWNET) == 0)
		return 0;
	if (errno == EINVAL)
		return FAIL(error, ESTALE,
			    "the cluster's network has gone: `yhcluster down` first");
	return FAIL_ERRNO(error, "cannot enter the network namespace %s", path);
}

int network_isolate(struct error *error)
{
	return enter_new(error) ?: set_ipv4("ip_nonlocal_bind", "1", error);
}

static int release(const struct cluster *cluster, const char *name, bool with_file,
		   struct error *error)
{
	AUTO_FREE char *path = path_of(cluster->path, name);

	if (access(path, F_OK) < 0)
		return 0;
	if ((umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW) < 0 && errno != EINVAL) ||
	    (with_file && unlink(path) < 0))
		return FAIL_ERRNO(error, "cannot remove the network namespace %s", path);
	return 0;
}

static int release_all(const struct cluster *cluster, bool with_files, struct error *error)
{
	int result = release(cluster, NETWORK_HUB, with_files, error)
			     ?: release(cluster, NETWORK_COMMANDS, with_files, error);
	char name[HOST_NAME_SIZE];

	for (uint32_t i = 0; result == 0 && i < hostlist_count(cluster->nodes); i++)
		result =
			release(cluster, hostlist_name(cluster->nodes, i, name), with_files, error);
	return result;
}

int network_unmount(const struct cluster *cluster, struct error *error)
{
	return release_all(cluster, false, error);
}

int network_remove(const struct cluster *cluster, struct error *error)
{
	return release_all(cluster, true, error);
}
