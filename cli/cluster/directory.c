/* Finding, vetting, locking and removing a local cluster's directory. */
#include "cli/cluster/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"

#define MARKER "yhcluster.nodes"
#define LONGEST_PATH (sizeof((struct sockaddr_un){0}.sun_path) - sizeof("/munge/socket"))

void cluster_release(struct cluster *cluster)
{
	free(cluster->path);
	close_fd(&cluster->fd);
	hostlist_destroy(cluster->nodes);
	*cluster = (struct cluster)CLUSTER_INIT;
}

char *cluster_default_path(void)
{
	const char *chosen = getenv("YHCLUSTER_DIR");

	return chosen && *chosen ? xstrdup(chosen) : xasprintf("/tmp/yhcluster-%u", geteuid());
}

/* Daemons do as the directory's files say, so it must not be anyone else's, nor a link to it. */
static int enter(struct cluster *cluster, const char *path, struct error *error)
{
	struct stat named, opened;

	cluster->path = realpath(path, NULL);
	if (!cluster->path || lstat(path, &named) < 0)
		return errno == ENOENT ? FAIL(error, ENOENT,
					      "there is no cluster in %s: make one with 'yhcluster "
					      "up', or name another with --dir",
					      path)
				       : FAIL_ERRNO(error, "cannot look for a cluster in %s", path);
	cluster->fd = open(cluster->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (cluster->fd < 0 || fstat(cluster->fd, &opened) < 0)
		return FAIL_ERRNO(error, "cannot open %s", path);
	if (opened.st_uid != geteuid() || (named.st_uid != geteuid() && named.st_uid != 0))
		return FAIL(error, EPERM, "%s belongs to another user", path);
	return flock(cluster->fd, LOCK_EX) < 0 ? FAIL_ERRNO(error, "cannot lock %s", path) : 0;
}

static int read_marker(struct cluster *cluster, struct error *error)
{
	AUTO_BUFFER struct buffer text = {0};
	int result = file_read(cluster->fd, MARKER, MIB, &text);

	if (result == -ENOENT)
		return FAIL(error, ENOENT, "%s is not a cluster's directory", cluster->path);
	if (result < 0)
		return FAIL(error, -result, "cannot read %s/" MARKER ": %s", cluster->path,
			    strerror(-result));
	return hostlist_parse(buffer_text(&text), &cluster->nodes, error);
}

int cluster_open(struct cluster *cluster, const char *path, struct error *error)
{
	return enter(cluster, path, error) ?: read_marker(cluster, error);
}

static bool is_empty(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return false;
	while ((entry = readdir(directory)) &&
	       (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
		;

	bool empty = !entry;

	closedir(directory);
	return empty;
}

static int check_path(const char *path, struct error *error)
{
	if (strlen(path) > LONGEST_PATH)
		return FAIL(error, ENAMETOOLONG,
			    "%s is too long to hold munged's socket: the most is %zu characters",
			    path, LONGEST_PATH);
	if (strpbrk(path, " \t\r\n#%,\"'\\"))
		return FAIL(error, EINVAL,
			    "%s has a character that slurm.conf cannot hold in a path", path);
	return 0;
}

int cluster_claim(struct cluster *cluster, const char *path, struct error *error)
{
	/* Root's cluster runs everyone's jobs, so everyone must reach its configuration. */
	mode_t mode = geteuid() == 0 ? 0755 : 0700;

	cluster->was_made = access(path, F_OK) < 0;

	int result = file_make_directories(path, mode, error) ?: enter(cluster, path, error);

	if (result < 0)
		return result;
	cluster->was_empty = is_empty(cluster->path);
	result = check_path(cluster->path, error);
	if (result < 0)
		return result;
	if (!cluster->was_empty) {
		result = read_marker(cluster, error);
		if (result == -ENOENT)
			error_set(error, "%s is neither empty nor a cluster's directory", path);
		return result;
	}
	if (fchmod(cluster->fd, mode) < 0)
		return FAIL_ERRNO(error, "cannot set the mode of %s", path);
	cluster->nodes = hostlist_create();
	return cluster_record_nodes(cluster, error);
}

int cluster_record_nodes(const struct cluster *cluster, struct error *error)
{
	AUTO_FREE char *expression = hostlist_format(cluster->nodes);
	AUTO_BUFFER struct buffer text = {0};

	buffer_printf(&text, "%s\n", expression);
	return cluster_write(cluster, MARKER, buffer_bytes(&text), 0644, error);
}

int cluster_write(const struct cluster *cluster, const char *name, struct bytes contents,
		  mode_t mode, struct error *error)
{
	AUTO_CLOSE int fd = openat(cluster->fd, name,
				   O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
	int result = fd < 0 ? -errno : file_write_all(fd, contents);

	if (result < 0)
		error_set(error, "cannot write %s/%s: %s", cluster->path, name, strerror(-result));
	return result;
}

int cluster_erase(const struct cluster *cluster, bool itself, struct error *error)
{
	int result = file_empty_directory(cluster->fd);

	if (result == 0 && itself && rmdir(cluster->path) < 0)
		result = -errno;
	if (result < 0)
		return FAIL(error, -result, "cannot remove %s: %s", cluster->path,
			    strerror(-result));
	return 0;
}
