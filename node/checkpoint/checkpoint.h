/* The parts of yhckpt. But for resume.c they run as root, with the spool as working directory. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/text/strings.h"
#include "wire/seal.h"

/* The descriptors that lead out of a task, and so are given anew when it is restored. */
enum outlet { OUTLET_PMI = 3, OUTLET_SCRIPT, OUTLETS };
/* In an image: a line "OUTLET NAME" for each that the task had, with CRIU's name for it. */
#define OUTLETS_FILE "outlets"

/* owner.c: the user whose tasks they are. */
struct owner {
	uid_t uid;
	gid_t gid;
	const char *groups; /* numbers, parted by commas */
};

/* For the action scripts, which get it through the environment. */
char *owner_format(const struct owner *owner);
bool owner_parse(const char *text, struct owner *owner);
/* Between these two, files are opened with the owner's rights. A failure aborts. */
void owner_enter(const struct owner *owner);
void owner_leave(void);

/* archive.c: a directory's files as one, which only the cluster can read and only for that user. */
int archive_write(int archive, const char *directory, const struct key *key, uid_t uid,
		  struct error *error);
/* Nothing in `directory` may be used unless it succeeds. */
int archive_read(int archive, const char *directory, const struct key *key, uid_t uid,
		 struct error *error);

/* criu.c */
/* A private directory in the spool, for the caller to remove and free; or NULL. */
char *workplace_make(struct error *error);
void workplace_remove(char **path);
#define AUTO_WORKPLACE __attribute__((cleanup(workplace_remove)))
/* Runs `criu VERB`, with `more` and with this program to vet its work. -EAGAIN if a process
 * went away under it. */
int criu_run(const char *verb, const char *workplace, const struct owner *owner, pid_t root,
	     const struct strings *more, struct error *error);
/* As CRIU's action script. It leaves its reason for criu_run. */
int criu_serve_action(const char *action);

/* vet.c */
/* While they are frozen: they are all the owner's, and have nothing that it takes root to remake.
 */
int vet_dumped(const struct owner *owner, pid_t root, struct error *error);
int vet_image(const char *workplace, struct error *error);
/* Before they run: the owner could have opened each of their files in the same way. */
int vet_restored(const struct owner *owner, const char *log, struct error *error);

/* dump.c */
struct subject {
	struct owner owner;
	const char *directory;	   /* the owner's, for the images */
	const char *roll, *cgroup; /* of the step */
	const char *script;	   /* the directory of the spool's scripts, if it is one; or NULL */
};

int dump_tasks(const struct subject *subject, const struct key *key, struct error *error);
/* The new images take the place of the old, or are removed. */
int dump_conclude(const struct subject *subject, bool keeps, struct error *error);

/* restore.c: serves one call, and lasts as long as the restored task. */
/* Of the first process in its PID namespace, by the caller's pid. */
#define GUARDIAN_NAME "ckpt:%d"

struct verdict {
	int wait_status;
	struct error failure; /* empty if it was restored */
};

/* The call has these descriptors in one message, whose bytes say which outlets there are. */
enum { CALL_ARCHIVE = OUTLETS, CALL_DESCRIPTORS };

void restore_serve(int call, const char *cgroup, const struct key *key);

/* resume.c: stands in for a task, as its user, and ends as the restored one does. */
int resume_task(const char *spool, const char *archive, const char *script, struct error *error);
