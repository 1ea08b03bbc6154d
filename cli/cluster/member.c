/* Each daemon's command line, which is also how it is recognised. */
#include "cli/cluster/member.h"

#include <fcntl.h>
#include <string.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "base/file.h"

#define COMMAND_LINE_LIMIT (16 * KIB)

bool member_is_node(const char *name)
{
	return strcmp(name, CLUSTER_MUNGE) != 0 && strcmp(name, CLUSTER_CONTROLLER) != 0 &&
	       strcmp(name, CLUSTER_BACKUP) != 0;
}

static void munge_arguments(const struct cluster *cluster, struct strings *arguments)
{
	static const char *const files[] = {"pid", "key", "log", "seed"};

	strings_add(arguments, xstrdup("munged"));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		strings_add(arguments, xasprintf("--%s-file=%s/" CLUSTER_MUNGE "/%s", files[i],
						 cluster->path, files[i]));
	strings_add(arguments, xasprintf("--socket=%s/" CLUSTER_MUNGE "/socket", cluster->path));
	strings_add(arguments, xstrdup("--origin=127.0.0.1"));
	/* Or it refuses a socket that not every user can reach, as in a private directory. */
	strings_add(arguments, xstrdup("--force"));
}

static void daemon_arguments(const struct cluster *cluster, const char *name, enum member_start how,
			     struct strings *arguments)
{
	AUTO_FREE char *own_conf = xasprintf("%s/%s/slurm.conf", cluster->path, name);
	bool is_node = member_is_node(name), is_backup = strcmp(name, CLUSTER_BACKUP) == 0;

	strings_add(arguments, xstrdup(is_node ? "yhd" : "yhctld"));
	if (is_node) {
		strings_add(arguments, xstrdup("-N"));
		strings_add(arguments, xstrdup(name));
	}
	if (is_backup)
		strings_add(arguments, xstrdup("--backup"));
	strings_add(arguments, xstrdup("-f"));
	if (is_node && how == MEMBER_AS_IT_WAS && access(own_conf, F_OK) == 0)
		strings_add(arguments, TAKE(own_conf));
	else
		strings_add(arguments, xasprintf("%s/slurm.conf", cluster->path));
	if (!is_node && !is_backup && how == MEMBER_AFRESH)
		strings_add(arguments, xstrdup("-c"));
}

void member_arguments(const struct cluster *cluster, const char *name, enum member_start how,
		      struct strings *arguments)
{
	if (strcmp(name, CLUSTER_MUNGE) == 0)
		munge_arguments(cluster, arguments);
	else
		daemon_arguments(cluster, name, how, arguments);
	strings_add(arguments, NULL);
}

/* Its command line as /proc has it, up to the end of the first mention of the directory. */
static void write_signature(const struct cluster *cluster, const char *name,
			    struct buffer *signature)
{
	AUTO_STRINGS struct strings arguments = {0};

	member_arguments(cluster, name, MEMBER_AFRESH, &arguments);
	for (char **word = arguments.items; *word; word++) {
		const char *mention = strstr(*word, cluster->path);

		if (mention) {
			buffer_append(signature, *word,
				      mention - *word + strlen(cluster->path) + 1);
			return;
		}
		buffer_append(signature, *word, strlen(*word) + 1);
	}
}

static bool is_member(const struct cluster *cluster, const char *name, pid_t pid)
{
	AUTO_BUFFER struct buffer signature = {0};
	AUTO_BUFFER struct buffer actual = {0};
	AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", pid);

	write_signature(cluster, name, &signature);
	return file_read(AT_FDCWD, path, COMMAND_LINE_LIMIT, &actual) >= 0 &&
	       buffer_size(&actual) >= buffer_size(&signature) &&
	       memcmp(buffer_data(&actual), buffer_data(&signature), buffer_size(&signature)) == 0;
}

int member_find(const struct cluster *cluster, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/pid", name);
	AUTO_BUFFER struct buffer text = {0};

	if (file_read(cluster->fd, path, KIB, &text) < 0)
		return -ESRCH;

	pid_t pid = strtol(buffer_text(&text), NULL, 10);
	/* Opened before the check, so that signals reach nobody else if the pid is reused. */
	AUTO_CLOSE int pidfd = pidfd_open(pid, 0);

	if (pidfd < 0)
		return errno == EINVAL || errno == ENOENT ? -ESRCH : -errno;
	return is_member(cluster, name, pid) ? take_fd(&pidfd) : -ESRCH;
}

bool member_is_running(const struct cluster *cluster, const char *name)
{
	AUTO_CLOSE int pidfd = member_find(cluster, name);

	return pidfd >= 0;
}
