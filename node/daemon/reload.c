/*
 * Reading the configuration again. A worker does that, since the file may be on a slow server and
 * the node must go on relaying. Steps that run keep the settings that they started with.
 */
#include <malloc.h>

#include "base/io/worker.h"
#include "base/log.h"
#include "node/daemon/mirror.h"
#include "node/daemon/state.h"

struct reload {
	struct node *node;
	struct worker_task task;
	reload_done *done; /* or NULL */
	void *owner;

	/* The worker's, until it is done. */
	char *path, *name;
	struct node_settings fresh;
	int result;
	struct error error;
};

static void read_file(struct worker_task *task)
{
	struct reload *reload = CONTAINER_OF(task, struct reload, task);

	const struct node_choices *choices = reload->node->choices;

	reload->result =
		choices->conf_server ? mirror_refresh(choices, reload->path, &reload->error) : 0;
	if (reload->result == 0)
		reload->result =
			settings_load(&reload->fresh, reload->path, reload->name, &reload->error);
	malloc_trim(0); /* the node table is gone, and may have been large */
}

/* A relative name was meant from where yhd was started, so that log stays as it is. */
static int reopen_log(const struct node *node, const struct node_settings *fresh,
		      struct error *error)
{
	const char *path = node->options->log_file ?: fresh->log_file;

	return path && *path != '/' ? 0 : log_open(path, node->options->foreground, error);
}

static int apply(struct node *node, struct node_settings *fresh, struct error *error)
{
	struct node_settings *settings = &node->settings;
	int result =
		settings_check_succession(settings, fresh, error) ?: reopen_log(node, fresh, error);

	if (result < 0)
		return result;
	if (settings->life.digest != fresh->life.digest)
		registration_report(node);
	settings_exchange(settings, fresh);
	log_set_level(settings->log_level + node->options->verbosity);
	settings_keep_alive(settings, node->listener);
	steps_renew_spare(node);
	log_info("reconfigured");
	return 0;
}

static void on_read(struct worker_task *task)
{
	AUTO_FREE struct reload *reload = CONTAINER_OF(task, struct reload, task);

	if (reload->result == 0 && !reload->node->stopping)
		reload->result = apply(reload->node, &reload->fresh, &reload->error);
	if (reload->result < 0)
		log_error("the old configuration stays: %s", reload->error.text);
	if (reload->done)
		reload->done(reload->owner, reload->result < 0 ? reload->error.text : NULL);
	settings_release(&reload->fresh);
	free(reload->path);
	free(reload->name);
}

struct reload *reload_start(struct node *node, reload_done *done, void *owner)
{
	struct reload *reload = NEW(struct reload);

	reload->node = node;
	reload->task = (struct worker_task){.work = read_file, .done = on_read};
	reload->done = done;
	reload->owner = owner;
	reload->path = xstrdup(node->settings.conf_path);
	reload->name = xstrdup(node->settings.name);
	node->reader = node->reader ?: worker_create(node->loop);
	worker_submit(node->reader, &reload->task);
	return reload;
}

void reload_disown(struct reload *reload)
{
	if (reload)
		reload->done = NULL;
}

void reload_release(struct node *node)
{
	node->stopping = true;
	worker_destroy(TAKE(node->reader));
}
