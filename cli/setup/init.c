/* Writes a first slurm.conf, munge's key and the controller's. It replaces none that exists. */
#include "cli/setup/init.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/socket.h"
#include "base/set/hostlist.h"
#include "conf/conf.h"
#include "ctl/controller.h"
#include "node/hardware.h"
#include "wire/message.h"
#include "wire/rpc/auth.h"
#include <sys/stat.h>

#define SYSTEM_FOLDER "/etc/slurm"
#define MUNGE_KEY "/etc/munge/munge.key"

enum { MUNGE_KEY_SIZE = 128 };

static int create_file(const char *path, struct bytes contents, mode_t mode,
		       const struct passwd *owner, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0 && errno == EEXIST)
		return FAIL(error, EEXIST,
			    "%s exists already: move it away, or name another with -f", path);
	if (fd < 0)
		return FAIL_ERRNO(error, "cannot make %s", path);
	int result = file_write_all(fd, contents);

	if (result == 0 &&
	    (fchmod(fd, mode) < 0 || (owner && fchown(fd, owner->pw_uid, owner->pw_gid) < 0) ||
	     fsync(fd) < 0))
		result = -errno;
	if (result == 0)
		return 0;
	unlink(path);
	return FAIL(error, -result, "cannot write %s: %s", path, strerror(-result));
}

static void describe_users(struct buffer *text)
{
	const struct passwd *user =
		(geteuid() == 0 ? getpwnam("slurm") : NULL) ?: getpwuid(geteuid());
	AUTO_FREE char *name = user ? xstrdup(user->pw_name) : xasprintf("%u", geteuid());

	buffer_printf(text, "SlurmUser=%s\n", name);
	if (geteuid() != 0)
		buffer_printf(text, "SlurmdUser=%s\n", name);
}

/* A file in any other folder is taken to be for a trial, which leaves nothing elsewhere. */
static void describe_paths(struct buffer *text, const char *folder)
{
	static const struct {
		const char *key, *system, *trial;
	} paths[] = {
		{"StateSaveLocation", "/var/spool/yhctld", "state"},
		{"SlurmdSpoolDir", "/var/spool/yhd", "spool"},
		{"SlurmctldLogFile", "/var/log/yhrm/yhctld.log", "yhctld.log"},
		{"SlurmdLogFile", "/var/log/yhrm/yhd.log", "yhd.log"},
		{"SlurmctldPidFile", "/run/yhctld.pid", "yhctld.pid"},
		{"SlurmdPidFile", "/run/yhd.pid", "yhd.pid"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (strcmp(folder, SYSTEM_FOLDER) == 0)
			buffer_printf(text, "%s=%s\n", paths[i].key, paths[i].system);
		else
			buffer_printf(text, "%s=\"%s/%s\"\n", paths[i].key, folder, paths[i].trial);
	}
}

static int describe_cluster(struct buffer *text, const char *folder, struct error *error)
{
	AUTO_MESSAGE Yh__Hardware *hardware = NULL;
	char host[HOST_NAME_SIZE] = "";
	int result = hardware_read(&hardware, error);
	union address address;

	if (result < 0)
		return result;
	gethostname(host, sizeof(host) - 1);
	*strchrnul(host, '.') = '\0';
	AUTO_FREE char *node = hardware_format(hardware, host);
	bool is_known = address_resolve(host, 0, &address, NULL) == 0;

	buffer_printf(
		text,
		"# See slurm.conf(5yhrm). After a change: yhctld --check && yhcontrol reconfigure\n"
		"ClusterName=cluster\nSlurmctldHost=%s%s\n",
		host, is_known ? "" : "(127.0.0.1)");
	describe_users(text);
	describe_paths(text, folder);
	buffer_printf(text,
		      "ReturnToService=1\n\n# On each node, yhd -C prints its line.\n%s%s\n"
		      "PartitionName=work Nodes=ALL Default=YES MaxTime=UNLIMITED\n",
		      node, is_known ? "" : " NodeAddr=127.0.0.1");
	if (!is_known)
		printf("The name %s does not resolve, so 127.0.0.1 stands in for its address.\n",
		       host);
	return 0;
}

static int provide_munge_key(struct error *error)
{
	const struct passwd *munge = getpwnam("munge");
	uint8_t key[MUNGE_KEY_SIZE];

	if (geteuid() != 0 || !munge || access(MUNGE_KEY, F_OK) == 0)
		return 0;
	seal_random(key, sizeof(key));
	int result = create_file(MUNGE_KEY, (struct bytes){key, sizeof(key)}, 0600, munge, error);

	if (result == 0)
		puts("Wrote " MUNGE_KEY ".");
	return result;
}

static void advise(const char *path, bool is_system)
{
	AUTO_FREE char *credential = NULL;

	puts("Next:");
	if (auth_encode(NULL, geteuid(), &(struct key){0}, &credential, NULL) < 0)
		puts("  systemctl restart munge");
	if (is_system)
		puts("  systemctl enable --now yhctld\n  systemctl enable --now yhd       # if "
		     "this host is to run jobs too");
	else
		printf("  export SLURM_CONF=%s\n  yhctld && yhd\n", path);
	puts("  yhrun hostname");
}

int init_cluster(const char *chosen, struct error *error)
{
	const char *named = chosen ?: getenv("SLURM_CONF");
	AUTO_FREE char *path = file_absolute(named && *named ? named : SYSTEM_FOLDER "/slurm.conf");
	AUTO_FREE char *folder = xstrndup(path, MAX(strrchr(path, '/') - path, 1));
	bool is_system = strcmp(folder, SYSTEM_FOLDER) == 0;
	AUTO_BUFFER struct buffer text = {0};
	AUTO(conf) conf = NULL;
	int result = describe_cluster(&text, folder, error)
			     ?: file_make_directories(folder, 0755, error)
			     ?: create_file(path, buffer_bytes(&text), 0644, NULL, error);

	if (result < 0)
		return result;
	printf("Wrote %s, for a cluster of this one host.\n", path);
	if (is_system)
		result = file_make_directories("/var/log/yhrm", 0755, error)
				 ?: provide_munge_key(error);
	if (result < 0 || (result = conf_load(path, CONF_WITH_TOPOLOGY, NULL, &conf, error)) < 0 ||
	    (result = controller_make_state(conf, error)) < 0)
		return result;
	printf("The controller's keys are in %s.\n", conf->state_directory);
	advise(path, is_system);
	return 0;
}
