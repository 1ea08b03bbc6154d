/* The controller draws the conclusions: this only reports, by registering. */
#include "node/daemon/life/health.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/hook.h"
#include "base/log.h"
#include "wire/message.h"

#define KERNEL_BOOT_ID "/proc/sys/kernel/random/boot_id"
/* In the spool. */
#define KEPT_BOOT_ID "boot"
#define PROBE "probe"

#define PROBE_PAUSE SECOND
enum { CHECK_TIMEOUT = 60 }; /* seconds */

static char *read_boot_id(const char *path)
{
	AUTO_BUFFER struct buffer id = {0};

	return file_read(AT_FDCWD, path, KIB, &id) == 0 && buffer_size(&id) ? buffer_take_text(&id)
									    : NULL;
}

static int write_file(const char *path, struct bytes contents)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	return fd < 0 ? -errno : file_write_all(fd, contents);
}

static bool means_full(int result)
{
	return result == -ENOSPC || result == -EDQUOT;
}

static void probe_spool(void *owner)
{
	static const uint8_t room[16 * KIB];
	struct node *node = owner;
	int result = write_file(PROBE, (struct bytes){room, sizeof(room)});

	unlink(PROBE);
	if (means_full(result)) {
		loop_timer_start(node->loop, &node->spool_timer, PROBE_PAUSE, probe_spool, node);
		return;
	}
	log_info("SlurmdSpoolDir has room again");
	node->condition_changed(node);
}

void health_note_write(struct node *node, int result)
{
	if (!means_full(result) || loop_timer_is_active(&node->spool_timer))
		return;
	loop_timer_start(node->loop, &node->spool_timer, PROBE_PAUSE, probe_spool, node);
	node->condition_changed(node);
}

void health_start(struct node *node)
{
	AUTO_FREE char *kept = read_boot_id(KEPT_BOOT_ID);

	node->boot_id = read_boot_id(KERNEL_BOOT_ID);
	node->rebooted = kept && node->boot_id && strcmp(kept, node->boot_id) != 0;
}

void health_acknowledged(struct node *node)
{
	AUTO_FREE char *kept = read_boot_id(KEPT_BOOT_ID);
	const char *id = node->boot_id;

	node->rebooted = false;
	if (id && (!kept || strcmp(kept, id) != 0))
		health_note_write(node, write_file(KEPT_BOOT_ID, (struct bytes){(const uint8_t *)id,
										strlen(id)}));
}

void health_describe(const struct node *node, Yh__Register *body, Yh__Register__Found *found)
{
	const struct life_settings *life = &node->settings.life;

	found->cpus = node->hardware->n_cpus;
	found->memory = node->hardware->memory;
	found->temporary_disk = life->temporary_disk;
	body->found = found;
	body->settings = life->compared.items;
	body->n_settings = life->compared.count;
	body->boot_id = node->boot_id;
	MESSAGE_SET(body, rebooted, node->rebooted);
	MESSAGE_SET(body, spool_is_full, loop_timer_is_active(&node->spool_timer));
}

void health_begin_environment(const struct node *node, struct strings *environment,
			      const char *context)
{
	const struct node_settings *settings = &node->settings;

	hook_begin_environment(environment, context, settings->life.cluster_name,
			       settings->conf_path);
	strings_add(environment, xasprintf("SLURMD_NODENAME=%s", settings->name));
}

static void on_checked(void *owner, const char *failure)
{
	struct node *node = owner;

	node->health_check = NULL;
	if (failure)
		log_error("the health check failed: %s", failure);
}

void health_check(struct node *node)
{
	const char *program = node->settings.life.health_program;
	AUTO_STRINGS struct strings environment = {0};

	if (!program || node->health_check)
		return;
	health_begin_environment(node, &environment, "health_check");
	struct hook_plan plan = {program, NULL, environment.items, .timeout = CHECK_TIMEOUT};

	node->health_check = hook_start(node->loop, &plan, on_checked, node);
}

void health_release(struct node *node)
{
	hook_kill(node->health_check);
	hook_destroy(TAKE(node->health_check));
	loop_timer_stop(node->loop, &node->spool_timer);
	free(TAKE(node->boot_id));
}
