/*
 * An SQL database: SQLite or MariaDB. Every call blocks. Statements are constant text that both
 * understand, and all values go in bound parameters.
 */
#pragma once

#include <string.h>

#include "base/error.h"

/* Text is bytes too, so that no collation has a say in what is equal. */
struct value {
	bool is_number;
	int64_t number;
	struct bytes bytes;
};
#define NUMBER_VALUE(it) ((struct value){.is_number = true, .number = (it)})
#define BYTES_VALUE(it) ((struct value){.bytes = (it)})
#define TEXT_VALUE(it) BYTES_VALUE(((struct bytes){(const uint8_t *)(it), strlen(it)}))

enum { DATABASE_MOST_VALUES = 12 };

/* It may run other statements. To return more than 0 is to stop without failing. */
typedef int row_reader(void *owner, const struct value *row);

struct statement {
	const char *sql; /* is known by its address, and so must last as long as the database */
	const struct value *values;
	size_t count;
};
#define STATEMENT(text, ...)                                           \
	((struct statement){text, (const struct value[]){__VA_ARGS__}, \
			    sizeof((const struct value[]){__VA_ARGS__}) / sizeof(struct value)})

struct database {
	/* Text with no values, for once. BEGIN connects anew if the connection was lost. */
	int (*command)(struct database *database, const char *sql, struct error *error);
	/* `read` may be NULL. */
	int (*query)(struct database *database, struct statement statement, row_reader *read,
		     void *owner, struct error *error);
	void (*destroy)(struct database *database);
};

static inline int database_change(struct database *database, struct statement statement,
				  struct error *error)
{
	return database->query(database, statement, NULL, NULL, error);
}

static inline void database_destroy(struct database *database)
{
	if (database)
		database->destroy(database);
}
DEFINE_AUTO(database)
