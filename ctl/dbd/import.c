/* Moves a controller's own accounting into MariaDB, a slice to a transaction. */
#include <string.h>
#include <sys/stat.h>

#include "ctl/acct/history/history.h"
#include "ctl/acct/registrar.h"
#include "ctl/acct/schema.h"
#include "ctl/dbd/dbd.h"
#include "ctl/dbd/mariadb.h"
#include "ctl/store/epoch.h"
#include "ctl/store/history.h"
#include "wire/message.h"

#define SLICE (4 * MIB)

struct import {
	struct visit target;
	struct buffer bodies;
	uint64_t count;
};

static int commit_and_go_on(const struct visit *target)
{
	return target->database->command(target->database, "COMMIT", target->error)
		       ?: target->database->command(target->database, "BEGIN", target->error);
}

static int flush(struct import *import)
{
	ProtobufCBinaryData annals = bytes_field(buffer_bytes(&import->bodies));
	Yh__Chronicle chronicle = {.n_annals = 1, .annals = &annals};
	int result = history_take(&import->target, &chronicle) ?: commit_and_go_on(&import->target);

	buffer_clear(&import->bodies);
	return result;
}

static int take_row(void *owner, const struct value *row)
{
	struct import *import = owner;

	import->count++;
	buffer_append(&import->bodies, row[0].bytes.data, row[0].bytes.size);
	return buffer_size(&import->bodies) < SLICE ? 0 : flush(import);
}

/* Once the controller has told yhdbd anything, the file is older than what MariaDB has. */
static int check_source(void *owner, const struct value *row)
{
	const struct visit *target = owner;
	AUTO_FREE char *name = xstrndup((const char *)row[0].bytes.data, row[0].bytes.size);
	int64_t last = 0;
	int result = fact_get(target->database, name, &last, target->error);

	if (result == 0 && strncmp(name, "source ", strlen("source ")) == 0 && last > row[1].number)
		return FAIL(target->error, EEXIST,
			    "its controller has reported to yhdbd since, so it would undo later "
			    "records");
	return result;
}

static int copy(struct import *import, const struct visit *source)
{
	static const char *const queries[] = {"SELECT body FROM jobs", "SELECT body FROM steps",
					      "SELECT body FROM events"};
	const struct statement facts = {.sql = "SELECT name, number FROM facts"};
	const struct visit *target = &import->target;
	int result = target->database->command(target->database, "BEGIN", target->error)
			     ?: facts_lock(target->database, target->error)
			     ?: visit_query(source, facts, check_source, (void *)target)
			     ?: registrar_catch_up(source) ?: registrar_catch_up(target)
			     ?: registrar_merge(target, source->registry);

	for (size_t i = 0; i < ARRAY_SIZE(queries) && result == 0; i++)
		result = visit_query(source, (struct statement){.sql = queries[i]}, take_row,
				     import);
	return result ?: flush(import);
}

static int open_source(const char *path, struct database **source, struct error *error)
{
	struct stat status;
	uint64_t epoch = 0;

	if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return history_open(path, false, source, error);
	int result = epoch_latest(path, &epoch, error);
	AUTO_FREE char *folder = epoch_path(path, epoch);
	AUTO_FREE char *file = xasprintf("%s/" HISTORY_NAME, epoch ? folder : path);

	return result ?: history_open(file, false, source, error);
}

int dbd_import(const struct conf_dbd *conf, const char *path, uint64_t *count, struct error *error)
{
	AUTO(database) source = NULL;
	AUTO(database) target = mariadb_create(conf);
	AUTO_REGISTRY struct registry theirs = {0}, ours = {0};
	struct import import = {.target = {target, &ours, .error = error}};
	int result = open_source(path, &source, error) ?: schema_provide(source, error)
			     ?: schema_provide(target, error)
			     ?: copy(&import, &(struct visit){source, &theirs, .error = error});

	buffer_release(&import.bodies);
	*count = import.count;
	return result;
}
