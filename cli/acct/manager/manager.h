/* yhacctmgr's commands. Each gets the words after its verb and its kind of entity. */
#pragma once

#include "cli/acct/inquiry.h"
#include "cli/acct/sentence.h"
#include "cli/table/sheet.h"

#define VERB(name) YH__AMENDMENT__VERB__##name

struct manager {
	struct contact contact;
	struct sheet_style style;
	bool is_immediate, is_read_only, with_associations, is_quiet;
};

/* change.c */

/*
 * Shows what they would do, and asks unless told not to. If they would change nothing, it fails
 * with the text `nothing`, unless that is NULL.
 */
int manager_amend(struct manager *manager, Yh__Amendment **amendments, size_t count,
		  const char *nothing, struct error *error);
/* Fails under --readonly. */
int manager_check_writable(const struct manager *manager, struct error *error);

/* archive.c */
int manager_archive(struct manager *manager, const char *action, struct words *words,
		    struct error *error);

/* dialogue.c */

typedef int manager_command(struct manager *manager, char **words, struct error *error);
/* Each line gets a copy of `manager`. It reports failures and goes on. Returns the exit code. */
int manager_converse(const struct manager *manager, manager_command *obey);

/* list.c */

int manager_list(struct manager *manager, Yh__Entity__Kind kind, struct words *words,
		 struct error *error);

/* events.c */

int manager_list_events(struct manager *manager, Yh__Annal__Event__Kind kind, struct words *words,
			struct error *error);

/* dump.c and load.c */

int manager_dump(struct manager *manager, struct words *words, struct error *error);
int manager_load(struct manager *manager, struct words *words, struct error *error);

/* related.c: each is a list with commas, for the caller to free; or NULL. */

char *account_list_coordinators(const struct registry *registry, const char *account);
char *user_list_coordinated(const struct registry *registry, const char *user);
/* With NULL for `cluster`, on any. */
char *user_list_wckeys(const struct registry *registry, const char *cluster, const char *user);
