/* slurmdbd.conf. */
#include <string.h>
#include <sys/stat.h>

#include "conf/keys/accounting_keys.h"
#include "conf/keys/global.h"
#include "conf/syntax/reader.h"

#define RECORD struct conf_dbd

static const char one_store[] = "yhdbd keeps no such records";

/* Old files give the socket's path alone. */
static int parse_auth_item(const struct setting *item, struct error *error)
{
	struct setting socket = *item;

	if (strncasecmp(item->value, "socket=", strlen("socket=")) == 0)
		socket.value += strlen("socket=");
	if (*socket.value == '/')
		return value_text(&socket, error);
	setting_unimplemented(item, item->value);
	return 0;
}

static int parse_auth_info(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_auth_item, error);
}

static const struct key keys[] = {
	{"DbdHost", TEXT(host)},
	{"DbdBackupHost", TEXT(backup_host)},
	{"DbdAddr", TEXT(address)},
	{"DbdPort", PORT(port), .initial = "6819"},
	{"SlurmUser", TEXT(user)},
	{"AuthInfo", .parse = parse_auth_info, FIELD(munge_socket, char *)},
	{"PidFile", TEXT(pid_file), .initial = "/run/yhdbd.pid"},
	{"LogFile", TEXT(log_file)},
	{"DebugLevel", .parse = global_parse_log_level, FIELD(log_level, uint32_t),
	 .initial = "info"},
	{"MessageTimeout", NUMBER(message_timeout, 1, UINT16_MAX), .initial = "10"},
	{"PrivateData", PRIVACY(privacy)},
	{"StorageHost", TEXT(storage.host), .initial = "localhost"},
	{"StorageBackupHost", TEXT(storage.backup_host)},
	{"StoragePort", PORT(storage.port), .initial = "3306"},
	{"StorageUser", TEXT(storage.user)},
	{"StoragePass", TEXT(storage.password)},
	{"StorageLoc", TEXT(storage.name), .initial = "yhrm_acct_db"},
	RETENTION_KEYS(retention),

	{"AllowNoDefAcct", UNIMPLEMENTED, .honoured = "no"},
	{"ArchiveResvs", UNIMPLEMENTED, .honoured = "no"},
	{"ArchiveScript", UNIMPLEMENTED},
	{"ArchiveSuspend", .meaningless = one_store},
	{"ArchiveTXN", .meaningless = one_store},
	{"ArchiveUsage", .meaningless = one_store},
	{"AuthAltParameters", UNIMPLEMENTED},
	{"AuthAltTypes", UNIMPLEMENTED},
	{"AuthType", UNIMPLEMENTED, .honoured = "auth/munge"},
	{"CommitDelay", .meaningless = "controllers send their records in batches"},
	{"CommunicationParameters", UNIMPLEMENTED},
	{"DebugFlags", UNIMPLEMENTED},
	{"DebugLevelSyslog", UNIMPLEMENTED},
	{"DefaultQOS", UNIMPLEMENTED},
	{"LogTimeFormat", UNIMPLEMENTED},
	{"MaxQueryTimeRange", UNIMPLEMENTED},
	{"Parameters", UNIMPLEMENTED},
	{"PluginDir", .meaningless = "there are no plugins"},
	{"PurgeResvAfter", UNIMPLEMENTED},
	{"PurgeSuspendAfter", .meaningless = one_store},
	{"PurgeTXNAfter", .meaningless = one_store},
	{"PurgeUsageAfter", .meaningless = one_store},
	{"StorageParameters", UNIMPLEMENTED},
	{"StorageType", UNIMPLEMENTED, .honoured = "accounting_storage/mysql"},
	{"TCPTimeout", UNIMPLEMENTED},
	{"TrackSlurmctldDown", UNIMPLEMENTED, .honoured = "no"},
	{"TrackWCKey", .meaningless = "each cluster's slurm.conf says that"},
};

static const struct key_table table = {keys, ARRAY_SIZE(keys)};

struct loader {
	struct conf_dbd *conf;
	enum key_use uses[ARRAY_SIZE(keys)];
};

static void take_line(void *owner, struct line *line)
{
	struct loader *loader = owner;

	keys_apply(&table, line, loader->conf, loader->uses);
}

static char *choose_path(const char *path)
{
	AUTO_FREE char *chosen = conf_choose_path(path);

	if (path)
		return TAKE(chosen);
	return xasprintf("%.*s/slurmdbd.conf", (int)(strrchr(chosen, '/') - chosen), chosen);
}

static void check_privacy(const struct conf_dbd *conf, struct report *report)
{
	struct stat status;

	if (conf->storage.password && stat(conf->path, &status) == 0 && status.st_mode & 077)
		report_at(report, CONF_ERROR, (struct place){conf->path, 0},
			  "it has a password, and others may use it: give it mode 600");
}

int conf_dbd_load(const char *path, const struct conf_listener *listener, struct conf_dbd **conf,
		  struct error *error)
{
	AUTO(conf_dbd) loaded = NEW(struct conf_dbd);
	struct report report = {listener, error, .brief = false};
	struct loader loader = {.conf = loaded};
	char *no_name = NULL;

	loaded->strings = NEW(struct pool);
	loaded->path = pool_adopt(loaded->strings, choose_path(path));
	keys_initialize(&table, loaded, loaded->strings);
	struct reader reader = {take_line, &loader, &report, loaded->strings,
				.cluster_name = &no_name};
	int result = reader_read(&reader, loaded->path);

	loaded->owner = reader.file_owner;
	check_privacy(loaded, &report);
	accounting_check_retention(&loaded->retention, loaded->path, &report);
	if (result == 0 && report.counts[CONF_ERROR])
		result = -EINVAL;
	report_release(&report);
	if (result == 0)
		*conf = TAKE(loaded);
	return result;
}

void conf_dbd_destroy(struct conf_dbd *conf)
{
	if (!conf)
		return;
	pool_release(conf->strings);
	free(conf->strings);
	free(conf);
}
