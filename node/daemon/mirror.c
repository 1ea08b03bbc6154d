/*
 * Fetches the configuration. What it names will run as root, so the answer counts only if it comes
 * from the user that the command line names: nobody else can read the request, or seal the reply.
 */
#include "node/daemon/mirror.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text/number.h"
#include "conf/conf.h"
#include "wire/message.h"
#include "wire/rpc/client.h"

#define PATIENCE (10 * SECOND)
/* Each copy starts with this, by which we know those that the controller no longer has. */
#define HEADING "# yhd keeps this copy of the controller's file. Change that one.\n"

enum { USUAL_PORT = 6817 };

char *mirror_path(const struct node_choices *choices)
{
	AUTO_FREE char *path = xasprintf("%s/slurm.conf", choices->conf_cache ?: CONF_CACHE);

	return file_absolute(path);
}

static int cut_port(char *host, uint32_t *port, struct error *error)
{
	char *colon = strchr(host, ':');
	uint64_t number = *port;

	if (colon) {
		*colon = '\0';
		if (number_parse(colon + 1, 1, UINT16_MAX, &number, error) < 0)
			return -EINVAL;
	}
	*port = number;
	return *host ? 0 : FAIL(error, EINVAL, "it takes [USER@]HOST[:PORT][,BACKUP]");
}

/* `target` borrows from `text`. */
static int parse_server(char *text, struct rpc_target *target, struct error *error)
{
	const char *user = strchr(text, '@') ? strsep(&text, "@") : NULL;
	char *host = strsep(&text, ",");

	if (!user && conf_find_uid("SlurmUser", "slurm", &target->uid, NULL) < 0)
		target->uid = 0;
	if (user && conf_find_uid("SlurmUser", user, &target->uid, error) < 0)
		return -EINVAL;
	target->host = host;
	target->backup_host = text;
	return cut_port(host, &target->port, error)
		       ?: text ? cut_port(text, &target->port, error)
			       : 0;
}

static void keep_files(void *owner, const Yh__Reply *reply)
{
	if (reply->body_case == YH__REPLY__BODY_CONF_FILES && !reply->more)
		*(Yh__ConfFiles **)owner = message_copy(reply->conf_files);
}

static int fetch(const struct rpc_target *target, Yh__ConfFiles **files, struct error *error)
{
	Yh__Request request = YH__REQUEST__INIT;
	Yh__FetchConf body = YH__FETCH_CONF__INIT;
	AUTO(loop) loop = NULL;
	int result = loop_create_brief(&loop, error);

	if (result < 0)
		return result;
	AUTO(rpc_client) client = rpc_client_create(loop, target);

	request.body_case = YH__REQUEST__BODY_FETCH_CONF;
	request.fetch_conf = &body;
	result = rpc_client_call(client, &request, keep_files, files, error);
	if (result == 0 && !*files)
		return FAIL(error, EPROTO, "the answer is of the wrong kind");
	return result;
}

/* Commands may be reading it. Where it names no SlurmUser, they trust its owner. */
static int replace_file(int directory, const Yh__ConfFiles__File *file, uid_t owner)
{
	AUTO_FREE char *draft = xasprintf(".%s.%d", file->name, getpid());
	AUTO_FREE char *text = xasprintf(HEADING "%s", file->text);
	AUTO_CLOSE int fd = openat(directory, draft,
				   O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
	int result =
		fd < 0 ? -errno : file_write_all(fd, (struct bytes){(uint8_t *)text, strlen(text)});

	if (result == 0 && (fchmod(fd, 0644) < 0 || (geteuid() == 0 && fchown(fd, owner, -1) < 0) ||
			    renameat(directory, draft, directory, file->name) < 0))
		result = -errno;
	if (result < 0)
		unlinkat(directory, draft, 0);
	return result;
}

static bool is_copy(int directory, const char *name)
{
	AUTO_CLOSE int fd = openat(directory, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	AUTO_BUFFER struct buffer start = {0};

	return fd >= 0 && file_read_at(fd, 0, strlen(HEADING), &start) == 0 &&
	       strcmp(buffer_text(&start), HEADING) == 0;
}

static void remove_outdated(int directory, const Yh__ConfFiles *files)
{
	DIR *entries = file_open_directory(directory, ".");

	for (const struct dirent *entry; entries && (entry = readdir(entries));) {
		bool stays = *entry->d_name == '.';

		for (size_t i = 0; i < files->n_files; i++)
			stays |= strcmp(entry->d_name, files->files[i]->name) == 0;
		if (!stays && is_copy(directory, entry->d_name))
			unlinkat(directory, entry->d_name, 0);
	}
	if (entries)
		closedir(entries);
}

static int store(const char *folder, const Yh__ConfFiles *files, uid_t owner, struct error *error)
{
	int result = file_make_directories(folder, 0755, error);
	AUTO_CLOSE int directory = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (size_t i = 0; i < files->n_files && result == 0; i++) {
		const char *name = files->files[i]->name;

		if (strchr(name, '/'))
			return FAIL(error, EPROTO, "the answer names a file in another directory");
		if (faccessat(directory, name, F_OK, 0) == 0 && !is_copy(directory, name))
			return FAIL(error, EINVAL,
				    "%s/%s is not our copy: choose another --conf-cache", folder,
				    name);
		if ((result = replace_file(directory, files->files[i], owner)) < 0)
			error_set(error, "cannot write %s/%s: %s", folder, name, strerror(-result));
	}
	if (result == 0)
		remove_outdated(directory, files);
	return result;
}

int mirror_refresh(const struct node_choices *choices, const char *path, struct error *error)
{
	struct rpc_target target = {
		.port = USUAL_PORT, .munge_socket = choices->munge_socket, .timeout = PATIENCE};
	AUTO_FREE char *server = xstrdup(choices->conf_server);
	AUTO_FREE char *folder = xstrndup(path, strrchr(path, '/') - path);
	AUTO_MESSAGE Yh__ConfFiles *files = NULL;
	int result = parse_server(server, &target, error)
			     ?: fetch(&target, &files, error)
			     ?: store(folder, files, target.uid, error);

	if (result < 0)
		error_prefix(error, "--conf-server");
	return result;
}
