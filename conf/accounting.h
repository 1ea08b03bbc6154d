/* The keys about accounting: those of slurm.conf, and slurmdbd.conf. */
#pragma once

#include "base/error.h"

enum {
	ENFORCE_ASSOCIATIONS = 1,
	ENFORCE_LIMITS = 2,
	ENFORCE_QOS = 4,
	ENFORCE_WCKEYS = 8,
	ENFORCE_SAFETY = 16, /* a job starts only if its groups have the time for all of it */
};

/* These numbers travel on the wire. */
enum {
	PRIVATE_JOBS = 1,
	PRIVATE_USAGE = 2,
	PRIVATE_USERS = 4,
	PRIVATE_ACCOUNTS = 8,
	PRIVATE_EVENTS = 16,
	PRIVATE_NODES = 32,
	PRIVATE_RESERVATIONS = 64,
};

enum chronicle_kind { CHRONICLE_JOBS, CHRONICLE_STEPS, CHRONICLE_EVENTS, CHRONICLE_KINDS };

/* How long history is kept. */
struct conf_retention {
	uint32_t hours[CHRONICLE_KINDS]; /* or 0 for ever */
	bool archives[CHRONICLE_KINDS];
	char *directory; /* or NULL */
};

enum conf_reset {
	RESET_NEVER,
	RESET_AT_START,
	RESET_DAILY,
	RESET_WEEKLY,
	RESET_MONTHLY,
	RESET_QUARTERLY,
	RESET_YEARLY,
};

struct conf_accounting {
	bool uses_daemon;
	char *host, *backup_host; /* yhdbd's. The second may be NULL */
	uint32_t port;
	char *user; /* whom it runs as, or NULL for SlurmUser */
	uint32_t enforced, privacy;
	bool tracks_wckeys;
	uint32_t half_life; /* of usage, in seconds; or 0 for no decay */
	enum conf_reset reset;
	struct conf_retention retention; /* without yhdbd */
};

/* slurmdbd.conf. Any text but `path` and `pid_file` may be NULL. */
struct conf_dbd {
	char *path;
	uint32_t owner; /* of the file */
	char *user, *munge_socket, *pid_file, *log_file;
	char *host, *backup_host, *address;
	uint32_t port, log_level, message_timeout, privacy;
	struct {
		char *host, *backup_host, *user, *password, *name;
		uint32_t port;
	} storage;
	struct conf_retention retention;
	struct pool *strings;
};

struct conf_listener;

/* `path` may be NULL, for the file beside slurm.conf. */
int conf_dbd_load(const char *path, const struct conf_listener *listener, struct conf_dbd **conf,
		  struct error *error);
void conf_dbd_destroy(struct conf_dbd *conf);
DEFINE_AUTO(conf_dbd)
