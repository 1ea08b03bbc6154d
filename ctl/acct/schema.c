/*
 * A row is a packed message, with only what it is looked up by in columns of its own. So a new
 * field needs no migration.
 */
#include "ctl/acct/schema.h"

#include <inttypes.h>

#include "wire/seal.h"

#define NAME " VARBINARY(128) NOT NULL"
#define NUMBER " BIGINT NOT NULL"
#define BODY "body LONGBLOB NOT NULL"

/*
 * Only ever add to this: the fact "schema" counts those that have been run. MariaDB commits each by
 * itself, so each must bear being repeated.
 */
static const char *const migrations[] = {
	"CREATE TABLE IF NOT EXISTS entities (name VARBINARY(700) NOT NULL, version" NUMBER
	", " BODY ", PRIMARY KEY (name))",
	"CREATE INDEX IF NOT EXISTS entities_by_version ON entities (version)",

	"CREATE TABLE IF NOT EXISTS jobs (cluster" NAME ", job" NUMBER ", submitted" NUMBER
	", array_id" NUMBER ", owner VARBINARY(256) NOT NULL, span" NUMBER ", ended" NUMBER
	", " BODY ", PRIMARY KEY (cluster, job, submitted))",
	"CREATE INDEX IF NOT EXISTS jobs_by_array ON jobs (cluster, array_id, job, submitted)",
	"CREATE INDEX IF NOT EXISTS jobs_by_time ON jobs (cluster, span, ended, job, submitted)",
	"CREATE INDEX IF NOT EXISTS jobs_by_owner ON jobs (cluster, owner, span, ended, job, "
	"submitted)",

	"CREATE TABLE IF NOT EXISTS steps (cluster" NAME ", job" NUMBER ", submitted" NUMBER
	", step" NUMBER ", part" NUMBER ", ended" NUMBER ", " BODY
	", PRIMARY KEY (cluster, job, submitted, step, part))",
	"CREATE INDEX IF NOT EXISTS steps_by_time ON steps (ended)",

	"CREATE TABLE IF NOT EXISTS events (cluster" NAME
	", name VARBINARY(256) NOT NULL, began" NUMBER ", ended" NUMBER ", " BODY
	", PRIMARY KEY (cluster, name, began))",
	"CREATE INDEX IF NOT EXISTS events_by_time ON events (cluster, ended, name, began)",
};

static int read_number(void *number, const struct value *row)
{
	*(int64_t *)number = row[0].number;
	return 0;
}

int fact_get(struct database *database, const char *name, int64_t *number, struct error *error)
{
	*number = 0;
	return database->query(
		database, STATEMENT("SELECT number FROM facts WHERE name = ?", TEXT_VALUE(name)),
		read_number, number, error);
}

int fact_set(struct database *database, const char *name, int64_t number, struct error *error)
{
	return database_change(database,
			       STATEMENT("REPLACE INTO facts VALUES (?, ?)", TEXT_VALUE(name),
					 NUMBER_VALUE(number)),
			       error);
}

int facts_lock(struct database *database, struct error *error)
{
	return database_change(
		database,
		STATEMENT("UPDATE facts SET number = number WHERE name = ?", TEXT_VALUE("schema")),
		error);
}

/* By this a controller knows whether its copy of the registry is one of this database's. */
static int provide_identity(struct database *database, struct error *error)
{
	int64_t identity = 0;
	int result = fact_get(database, "identity", &identity, error);

	if (result < 0 || identity)
		return result;
	seal_random(&identity, sizeof(identity));
	return fact_set(database, "identity", identity | 1, error);
}

int schema_provide(struct database *database, struct error *error)
{
	static const char facts[] = "CREATE TABLE IF NOT EXISTS facts (name VARBINARY(256) "
				    "NOT NULL, number" NUMBER ", PRIMARY KEY (name))";
	int64_t version = 0;
	int result = database->command(database, "BEGIN", error)
			     ?: database->command(database, facts, error)
			     ?: fact_get(database, "schema", &version, error);

	if (result == 0 && version > (int64_t)ARRAY_SIZE(migrations))
		result = FAIL(error, EPROTONOSUPPORT,
			      "a newer yhrm wrote it: its version is %" PRId64
			      ", and this one reads up to %zu",
			      version, ARRAY_SIZE(migrations));
	for (size_t i = version; result == 0 && i < ARRAY_SIZE(migrations); i++)
		result = database->command(database, migrations[i], error)
				 ?: fact_set(database, "schema", (int64_t)i + 1, error);
	if (result == 0)
		result = provide_identity(database, error)
				 ?: database->command(database, "COMMIT", error);
	if (result < 0)
		database->command(database, "ROLLBACK", NULL);
	return result;
}
