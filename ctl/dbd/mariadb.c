/* Any failure ends the connection, which the server takes as a rollback. BEGIN makes another. */
#include "ctl/dbd/mariadb.h"

#include <mysql.h>
#include <string.h>

#include "base/buffer.h"

enum { CONNECT_SECONDS = 5, ANSWER_SECONDS = 120 };

struct prepared {
	const char *sql;
	MYSQL_STMT *statement;
};

struct mariadb {
	struct database database;
	const struct conf_dbd *conf;
	MYSQL *connection; /* or NULL */
	bool has_failed;   /* and is closed once no statement is in use */
	struct prepared *prepared;
	size_t count, capacity;
};

static void disconnect(struct mariadb *self)
{
	while (self->count)
		mysql_stmt_close(self->prepared[--self->count].statement);
	mysql_close(TAKE(self->connection));
	self->has_failed = false;
}

static int fail(struct mariadb *self, const char *cause, struct error *error)
{
	self->has_failed = true;
	return FAIL(error, EIO, "MariaDB: %s", cause);
}

static int run_text(struct mariadb *self, const char *sql, struct error *error)
{
	return mysql_query(self->connection, sql) ? fail(self, mysql_error(self->connection), error)
						  : 0;
}

/* A name cannot be a bound value, so it is held to letters that need no quoting. */
static int choose_database(struct mariadb *self, struct error *error)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
	const char *name = self->conf->storage.name;

	if (mysql_select_db(self->connection, name) == 0)
		return 0;
	if (name[strspn(name, plain)])
		return fail(self, "StorageLoc may have only letters, digits, _ and -", error);
	AUTO_FREE char *sql = xasprintf("CREATE DATABASE IF NOT EXISTS `%s`", name);
	int result = run_text(self, sql, error);

	if (result == 0 && mysql_select_db(self->connection, name) != 0)
		return fail(self, mysql_error(self->connection), error);
	return result;
}

static int connect_to(struct mariadb *self, const char *host, struct error *error)
{
	const unsigned connect_seconds = CONNECT_SECONDS, answer_seconds = ANSWER_SECONDS;
	const struct conf_dbd *conf = self->conf;
	bool is_socket = *host == '/';

	disconnect(self);
	self->connection = mysql_init(NULL);
	mysql_options(self->connection, MYSQL_OPT_CONNECT_TIMEOUT, &connect_seconds);
	mysql_options(self->connection, MYSQL_OPT_READ_TIMEOUT, &answer_seconds);
	mysql_options(self->connection, MYSQL_OPT_WRITE_TIMEOUT, &answer_seconds);
	mysql_options(self->connection, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
	if (!mysql_real_connect(self->connection, is_socket ? NULL : host, conf->storage.user,
				conf->storage.password, NULL, conf->storage.port,
				is_socket ? host : NULL, 0))
		return fail(self, mysql_error(self->connection), error);
	return choose_database(self, error)
		       ?: run_text(self,
				   "SET default_storage_engine = InnoDB, sql_mode = "
				   "STRICT_ALL_TABLES",
				   error);
}

static int begin(struct mariadb *self, struct error *error)
{
	if (self->connection && !self->has_failed && run_text(self, "BEGIN", NULL) == 0)
		return 0;
	int result = connect_to(self, self->conf->storage.host, error);

	if (result < 0 && self->conf->storage.backup_host)
		result = connect_to(self, self->conf->storage.backup_host, error);
	return result ?: run_text(self, "BEGIN", error);
}

static int command(struct database *database, const char *sql, struct error *error)
{
	struct mariadb *self = CONTAINER_OF(database, struct mariadb, database);

	if (strcmp(sql, "BEGIN") == 0)
		return begin(self, error);
	if (self->connection && !self->has_failed)
		return run_text(self, sql, error);
	disconnect(self);
	return FAIL(error, EIO, "MariaDB: the connection has been lost");
}

static int prepare(struct mariadb *self, const char *sql, MYSQL_STMT **statement,
		   struct error *error)
{
	for (size_t i = 0; i < self->count; i++) {
		*statement = self->prepared[i].statement;
		if (self->prepared[i].sql == sql)
			return 0;
	}
	*statement = mysql_stmt_init(self->connection);
	RESERVE(self->prepared, self->capacity, self->count + 1);
	self->prepared[self->count++] = (struct prepared){sql, *statement};
	if (mysql_stmt_prepare(*statement, sql, strlen(sql)))
		return fail(self, mysql_stmt_error(*statement), error);
	return 0;
}

static bool execute(MYSQL_STMT *statement, struct statement given)
{
	MYSQL_BIND binds[DATABASE_MOST_VALUES] = {0};

	for (size_t i = 0; i < given.count; i++) {
		const struct value *value = &given.values[i];

		binds[i].buffer_type = value->is_number ? MYSQL_TYPE_LONGLONG : MYSQL_TYPE_BLOB;
		binds[i].buffer = value->is_number ? (void *)&value->number
						   : ((void *)value->bytes.data ?: "");
		binds[i].buffer_length = value->bytes.size;
	}
	return !(given.count && mysql_stmt_bind_param(statement, binds)) &&
	       !mysql_stmt_execute(statement);
}

/* Where a result's rows are fetched to. */
struct landing {
	MYSQL_BIND binds[DATABASE_MOST_VALUES];
	struct value row[DATABASE_MOST_VALUES];
	unsigned long sizes[DATABASE_MOST_VALUES];
	size_t count;
};

static void landing_release(struct landing *landing)
{
	for (size_t i = 0; i < landing->count; i++)
		free((void *)landing->row[i].bytes.data);
}

/* The whole result is fetched first, so that a reader can run other statements. */
static bool landing_prepare(struct landing *landing, MYSQL_STMT *statement)
{
	mysql_stmt_attr_set(statement, STMT_ATTR_UPDATE_MAX_LENGTH, &(my_bool){true});
	MYSQL_RES *shape =
		mysql_stmt_store_result(statement) ? NULL : mysql_stmt_result_metadata(statement);

	if (!shape)
		return false;
	for (; landing->count < mysql_num_fields(shape); landing->count++) {
		const MYSQL_FIELD *field = mysql_fetch_field_direct(shape, landing->count);
		struct value *value = &landing->row[landing->count];
		MYSQL_BIND *bind = &landing->binds[landing->count];

		value->is_number = field->type == MYSQL_TYPE_LONGLONG;
		value->bytes.data = value->is_number ? NULL : xmalloc(field->max_length + 1);
		bind->buffer_type = value->is_number ? MYSQL_TYPE_LONGLONG : MYSQL_TYPE_BLOB;
		bind->buffer =
			value->is_number ? (void *)&value->number : (void *)value->bytes.data;
		bind->buffer_length = field->max_length + 1;
		bind->length = &landing->sizes[landing->count];
	}
	mysql_free_result(shape);
	return !mysql_stmt_bind_result(statement, landing->binds);
}

static int query(struct database *database, struct statement given, row_reader *read, void *owner,
		 struct error *error)
{
	struct mariadb *self = CONTAINER_OF(database, struct mariadb, database);
	__attribute__((cleanup(landing_release))) struct landing landing = {0};
	MYSQL_STMT *statement = NULL;
	int result = prepare(self, given.sql, &statement, error), status = 0;

	if (result < 0)
		return result;
	if (!execute(statement, given) || (read && !landing_prepare(&landing, statement)))
		return fail(self, mysql_stmt_error(statement), error);
	while (read && result == 0 && (status = mysql_stmt_fetch(statement)) == 0) {
		for (size_t i = 0; i < landing.count; i++)
			landing.row[i].bytes.size = landing.row[i].is_number ? 0 : landing.sizes[i];
		result = read(owner, landing.row);
	}
	if (status && status != MYSQL_NO_DATA)
		result = fail(self, mysql_stmt_error(statement), error);
	mysql_stmt_free_result(statement);
	return MIN(result, 0);
}

static void destroy(struct database *database)
{
	struct mariadb *self = CONTAINER_OF(database, struct mariadb, database);

	disconnect(self);
	free(self->prepared);
	free(self);
	mysql_library_end();
}

struct database *mariadb_create(const struct conf_dbd *conf)
{
	struct mariadb *self = NEW(struct mariadb);

	mysql_library_init(0, NULL, NULL);
	self->database = (struct database){command, query, destroy};
	self->conf = conf;
	return &self->database;
}
