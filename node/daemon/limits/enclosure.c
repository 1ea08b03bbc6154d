/*
 * A job's cgroup on this node, and what its steps are held to. The group comes with the slot of the
 * job's first step, and goes with its last. One with a memory limit stays until the job ends, since
 * files in memory outlast steps: a link in the spool, named for the job, then gives its number.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text/number.h"
#include "node/daemon/state.h"

#define JOB_DIRECTORY "jobs"
/* Beside a job's link. It outlasts the job, in case the controller has to ask again. */
#define RAN_OUT_SUFFIX ".oom"
#define RAN_OUT_LIFE (24 * 3600 * SECOND)

static char *name_job(const Yh__LedgerEntry *job, const char *suffix)
{
	return xasprintf(JOB_DIRECTORY "/%" PRIx64 ".%u.%u%s", job->issuer, job->job, job->run,
			 suffix);
}

static bool read_link(int directory, const char *name, uint32_t *group)
{
	char text[16] = "";
	uint64_t number;

	if (readlinkat(directory, name, text, sizeof(text) - 1) < 0 ||
	    number_parse(text, 0, UINT32_MAX - 1, &number, NULL) < 0)
		return false;
	*group = number;
	return true;
}

static bool find_kept_group(const Yh__LedgerEntry *job, uint32_t *group)
{
	AUTO_FREE char *name = name_job(job, "");

	return read_link(AT_FDCWD, name, group);
}

static void remove_group(const struct node *node, uint32_t group)
{
	const char *unified = node->slot_context.cgroup;
	AUTO_FREE char *path = unified ? xasprintf("%s/%u", unified, group) : NULL;

	if (path)
		rmdir(path); /* which fails while another step is in it */
	confine_remove_job(&node->hierarchies, group);
}

static bool is_broadcast(const Yh__LedgerEntry *step)
{
	return step->step >= YH__STEP_NUMBER__FIRST_BROADCAST;
}

bool enclosure_find(const struct node *node, const Yh__LedgerEntry *step, uint32_t *group)
{
	if (is_broadcast(step))
		return false;
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		const Yh__LedgerEntry *other = &slot->step;

		if (other->has_step && !slot->ending && !is_broadcast(other) &&
		    ledger_same_job(other, step)) {
			*group = slot->group;
			return true;
		}
	}
	return find_kept_group(step, group);
}

void enclosure_watch(const struct node *node, struct slot *slot)
{
	const struct hierarchy *memory = &node->hierarchies.of[CONTROLLER_MEMORY];

	if (memory->path && slot->step.has_memory_limit)
		slot->memory_group =
			confine_path(memory, (struct groups){slot->group, slot->number});
}

static int keep_group(const struct slot *slot, struct error *error)
{
	AUTO_FREE char *name = name_job(&slot->step, "");
	AUTO_FREE char *number = xasprintf("%u", slot->group);

	if (symlink(number, name) < 0 && errno != EEXIST)
		return FAIL_ERRNO(error, "cannot write in SlurmdSpoolDir");
	return 0;
}

int enclosure_confine(struct node *node, struct slot *slot, const Yh__Credential *credential,
		      struct error *error)
{
	if (is_broadcast(&slot->step)) /* whose files belong to no step */
		return 0;
	AUTO_CONFINEMENT struct confinement confinement = allowance_find(node, credential);
	int result = confine(&node->hierarchies, (struct groups){slot->group, slot->number},
			     &confinement, &slot->v1_groups, error);

	slot->is_marked |= confinement_limits_memory(&confinement) || confinement.step_cpus ||
			   confinement.denied_count;
	slot->hides_devices =
		confinement.denied_count && node->hierarchies.of[CONTROLLER_DEVICES].path;
	if (result < 0 || !confinement_limits_memory(&confinement))
		return result;
	MESSAGE_SET(&slot->step, memory_limit,
		    MIN(confinement.job_memory.memory, confinement.step_memory.memory));
	enclosure_watch(node, slot);
	return slot->memory_group && confinement.job_memory.memory != UINT64_MAX
		       ? keep_group(slot, error)
		       : 0;
}

static void note_ran_out(const struct slot *slot)
{
	AUTO_FREE char *name = name_job(&slot->step, RAN_OUT_SUFFIX);

	if (symlink("-", name) == 0)
		log_info("job %u has run out of memory", slot->step.job);
	else if (errno != EEXIST)
		log_error("cannot note that job %u has run out of memory: %m", slot->step.job);
}

void enclosure_review(const struct node *node, const struct slot *slot)
{
	uint32_t kept;

	if (slot->ran_out)
		note_ran_out(slot);
	if (!slot->gone || slot->has_passed_on)
		return;
	confine_remove_step(&node->hierarchies, (struct groups){slot->group, slot->number});
	if (!slot->step.has_step || !find_kept_group(&slot->step, &kept) || kept != slot->group)
		remove_group(node, slot->group);
}

bool enclosure_ran_out(const Yh__LedgerEntry *job)
{
	AUTO_FREE char *name = name_job(job, RAN_OUT_SUFFIX);

	return faccessat(AT_FDCWD, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void forget_if_stale(int directory, const char *mark)
{
	AUTO_FREE char *job = xstrndup(mark, strlen(mark) - strlen(RAN_OUT_SUFFIX));
	struct stat status;
	uint32_t group;

	if (!read_link(directory, job, &group) &&
	    fstatat(directory, mark, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    clock_wall() - status.st_mtime * SECOND > RAN_OUT_LIFE)
		unlinkat(directory, mark, 0);
}

/* A controller that has started afresh will never release the jobs of the one before. */
static bool is_orphaned(const struct node *node, const char *name)
{
	return node->book && strtoull(name, NULL, 16) != gate_issuer(&node->gate);
}

int enclosure_survey(struct node *node, bool ends_all, struct error *error)
{
	int result = file_make_directories(JOB_DIRECTORY, 0700, error);
	DIR *directory = result < 0 ? NULL : opendir(JOB_DIRECTORY);
	uint32_t group;

	if (!directory)
		return result < 0 ? result : FAIL_ERRNO(error, "cannot read " JOB_DIRECTORY);
	for (const struct dirent *file; (file = readdir(directory));) {
		if (strstr(file->d_name, RAN_OUT_SUFFIX)) {
			forget_if_stale(dirfd(directory), file->d_name);
		} else if (read_link(dirfd(directory), file->d_name, &group)) {
			node->next_slot = MAX(node->next_slot, group + 1);
			if ((ends_all || is_orphaned(node, file->d_name)) &&
			    unlinkat(dirfd(directory), file->d_name, 0) == 0)
				remove_group(node, group);
		}
	}
	closedir(directory);
	return 0;
}

void enclosure_end_job(struct node *node, const Yh__LedgerEntry *job)
{
	AUTO_FREE char *name = name_job(job, "");
	AUTO_FREE char *mark = name_job(job, RAN_OUT_SUFFIX);
	uint32_t group;

	if (!read_link(AT_FDCWD, name, &group))
		return;
	unlink(name);
	remove_group(node, group);
	if (utimensat(AT_FDCWD, mark, NULL, AT_SYMLINK_NOFOLLOW) == 0)
		enclosure_survey(node, false, NULL);
}
