/* Each run has a record in the spool, named ISSUER.JOB.RUN.prolog or .epilog: see yhhook. */
#include "node/daemon/life/jobs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/hook.h"
#include "base/log.h"
#include "node/daemon/life/health.h"
#include "wire/message.h"

#define DIRECTORY "hooks"
/* How long an epilog's record is kept, for a controller that missed the answer and asks again. */
#define RECORD_LIFE (3600 * SECOND)

struct job {
	struct list_item item;
	struct node *node;
	Yh__LedgerEntry scope;
	struct hook *prolog, *epilog; /* while they run */
	bool had_epilog, prolog_failed;
	char *fault; /* the first failure, as the node's reason */
};

static struct job *find(const struct node *node, const Yh__LedgerEntry *entry)
{
	LIST_FOR_EACH(struct job, job, &node->jobs, item) {
		if (ledger_same_job(&job->scope, entry))
			return job;
	}
	return NULL;
}

static struct job *add(struct node *node, const Yh__LedgerEntry *scope)
{
	struct job *job = NEW(struct job);

	job->node = node;
	job->scope = *scope;
	list_append(&node->jobs, &job->item);
	return job;
}

static void destroy(struct job *job)
{
	list_remove(&job->node->jobs, &job->item);
	hook_destroy(job->prolog);
	hook_destroy(job->epilog);
	free(job->fault);
	free(job);
}

static char *record_path(const struct job *job, const char *kind)
{
	return xasprintf(DIRECTORY "/%" PRIx64 ".%u.%u.%s", job->scope.issuer, job->scope.job,
			 job->scope.run, kind);
}

static void note_failure(struct job *job, const char *reason, const char *failure)
{
	if (!failure)
		return;
	log_error("%s for job %u: %s", reason, job->scope.job, failure);
	if (!job->fault)
		job->fault = xasprintf("%s for job %u: %s", reason, job->scope.job, failure);
}

static void give_leave(const struct node *node, const struct slot *slot)
{
	const struct job *job = find(node, &slot->step);
	Yh__Parcel__Leave leave = YH__PARCEL__LEAVE__INIT;
	Yh__Parcel parcel = YH__PARCEL__INIT;

	leave.refusal = job ? job->fault : NULL;
	parcel.body_case = YH__PARCEL__BODY_LEAVE;
	parcel.leave = &leave;
	if (slot->channel >= 0)
		parcel_send(slot->channel, &parcel, -1);
}

static void on_prolog_done(void *owner, const char *failure)
{
	struct job *job = owner;
	struct node *node = job->node;

	job->prolog = NULL;
	job->prolog_failed = failure;
	note_failure(job, "Prolog failed", failure);
	if (failure)
		node->condition_changed(node);
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (slot->step.has_step && ledger_same_job(&job->scope, &slot->step))
			give_leave(node, slot);
	}
	node->steps_changed(node);
}

static void on_epilog_done(void *owner, const char *failure)
{
	struct job *job = owner;

	job->epilog = NULL;
	note_failure(job, "Epilog error", failure);
	job->node->steps_changed(job->node);
}

static struct hook *run(struct job *job, const char *kind, const char *program,
			const Yh__Identity *owner, const Yh__JobLabel *label, hook_done *done)
{
	AUTO_FREE char *record = record_path(job, kind);
	AUTO_FREE char *context = xasprintf("%s_slurmd", kind);
	AUTO_STRINGS struct strings environment = {0};

	health_begin_environment(job->node, &environment, context);
	if (owner)
		hook_add_job(&environment, job->scope.job, owner->user, owner->uid, owner->gid);
	if (label)
		hook_add_label(&environment, label->name, label->partition);
	for (size_t i = 0; label && i < label->n_plugin_variables; i++)
		strings_add(&environment, xstrdup(label->plugin_variables[i]));
	struct hook_plan plan = {program, record, environment.items,
				 .timeout = job->node->settings.life.hook_timeout};

	return hook_start(job->node->loop, &plan, done, job);
}

int jobs_admit(struct node *node, const Yh__Credential *credential, struct error *error)
{
	const char *program = node->settings.life.prolog;
	Yh__LedgerEntry scope = {.job = credential->id->job, .run = credential->id->run};

	if (!program && list_is_empty(&node->jobs))
		return 0;
	scope.issuer = gate_issuer(&node->gate);
	struct job *job = find(node, &scope);

	if (job)
		return job->fault ? FAIL(error, ECANCELED, "%s", job->fault) : 0;
	if (program) {
		job = add(node, &scope);
		job->prolog = run(job, "prolog", program, credential->identity, credential->label,
				  on_prolog_done);
	}
	return 0;
}

bool jobs_in_prolog(const struct node *node, const Yh__LedgerEntry *step)
{
	const struct job *job = find(node, step);

	return job && job->prolog;
}

bool jobs_find_fault(const struct node *node, Yh__Register__Fault *fault)
{
	LIST_FOR_EACH(struct job, job, &node->jobs, item) {
		if (!job->fault || job->had_epilog || job->scope.issuer != gate_issuer(&node->gate))
			continue;
		fault->job = job->scope.job;
		fault->run = job->scope.run;
		fault->reason = job->fault;
	}
	return fault->reason;
}

bool jobs_wind_up(struct node *node, const Yh__LedgerEntry *scope,
		  const Yh__Order__Release *release, Yh__Finding *finding)
{
	const char *program = node->settings.life.epilog;
	struct job *job = find(node, scope) ?: program ? add(node, scope) : NULL;

	if (!job)
		return true;
	if (!job->prolog && program && !job->had_epilog)
		job->epilog =
			run(job, "epilog", program, release->owner, release->label, on_epilog_done);
	job->had_epilog |= !job->prolog;
	if (job->prolog || job->epilog) {
		finding->body_case = YH__FINDING__BODY_IN_HOOK;
		finding->in_hook = true;
		return false;
	}
	if (job->fault) {
		finding->body_case = YH__FINDING__BODY_FAULT;
		finding->fault = job->fault;
		MESSAGE_SET(finding, of_prolog, job->prolog_failed);
	}
	return true;
}

static void sweep_records(struct node *node)
{
	int64_t now = clock_wall();
	DIR *directory = now < node->next_record_sweep ? NULL : opendir(DIRECTORY);
	struct stat status;

	if (!directory)
		return;
	node->next_record_sweep = now + RECORD_LIFE / 60;
	for (const struct dirent *file; (file = readdir(directory));) {
		if (strstr(file->d_name, ".epilog") &&
		    fstatat(dirfd(directory), file->d_name, &status, 0) == 0 &&
		    status.st_mtime * SECOND < now - RECORD_LIFE)
			unlinkat(dirfd(directory), file->d_name, 0);
	}
	closedir(directory);
}

void jobs_forget(struct node *node, const Yh__LedgerEntry *scope)
{
	struct job *job = find(node, scope);

	/* A repeated release may have taken it up again. */
	if (!job || job->epilog)
		return;
	AUTO_FREE char *record = record_path(job, "prolog");

	unlink(record);
	destroy(job);
	sweep_records(node);
}

bool jobs_end_without_hook(struct node *node, const Yh__LedgerEntry *scope)
{
	const struct job *job = find(node, scope);

	if (node->settings.life.epilog || (job && (job->prolog || job->epilog || job->fault)))
		return false;
	jobs_forget(node, scope);
	return true;
}

static void recover_prolog(struct node *node, char *name)
{
	Yh__LedgerEntry scope = {.issuer = strtoull(name, &name, 16)};

	scope.job = *name ? strtoul(name + 1, &name, 10) : 0;
	scope.run = *name ? strtoul(name + 1, &name, 10) : 0;
	if (strcmp(name, ".prolog") != 0)
		return;
	struct job *job = add(node, &scope);

	job->prolog = run(job, "prolog", NULL, NULL, NULL, on_prolog_done);
}

int jobs_recover(struct node *node, struct error *error)
{
	int result = file_make_directories(DIRECTORY, 0700, error);
	DIR *directory = result < 0 ? NULL : opendir(DIRECTORY);

	if (!directory)
		return result < 0 ? result : FAIL_ERRNO(error, "cannot read " DIRECTORY);
	for (struct dirent *file; (file = readdir(directory));)
		recover_prolog(node, file->d_name);
	closedir(directory);
	/* A prolog that a full spool left unrecorded must not keep its steps waiting for ever. */
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (slot->step.has_step && !find(node, &slot->step))
			give_leave(node, slot);
	}
	return 0;
}

void jobs_kill_hooks(struct node *node)
{
	LIST_FOR_EACH(struct job, job, &node->jobs, item)
		hook_kill(job->prolog ?: job->epilog);
}

bool jobs_have_hook(const struct node *node, pid_t pid)
{
	LIST_FOR_EACH(struct job, job, &node->jobs, item) {
		if (hook_is_process(job->prolog ?: job->epilog, pid))
			return true;
	}
	return false;
}

void jobs_release(struct node *node)
{
	LIST_FOR_EACH(struct job, job, &node->jobs, item)
		destroy(job);
}
