/* Asks lctl about this server's targets, and has it mask one. */
#include <stdio.h>
#include <string.h>

#include "node/cfs/task.h"
#include <fnmatch.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
#define HEX "[0-9a-f]"
/* Lustre's own default for max_create_count. */
#define USUAL_CREATE_COUNT "20000"

/* A line of `lctl dl`, as in "  3 UP obdfilter YHFS-OST0000 YHFS-OST0000_UUID 5". */
struct device {
	char status[8], type[32], name[128];
};

static int list_devices(const struct task *task, struct buffer *list, struct error *error)
{
	return tool_run((char *const[]){task->lctl, "dl", NULL}, list, error);
}

static bool next_device(const char **list, struct device *device)
{
	while (**list) {
		AUTO_FREE char *line = xstrndup(*list, strcspn(*list, "\n"));

		*list += strlen(line) + ((*list)[strlen(line)] == '\n');
		if (sscanf(line, "%*s %7s %31s %127s", device->status, device->type,
			   device->name) == 3)
			return true;
	}
	return false;
}

/* For the caller to free. It is empty if there is no such parameter, as of a target that is
 * stopping. */
static char *get_parameter(const struct task *task, const struct device *device, const char *name)
{
	AUTO_FREE char *path =
		device ? xasprintf("%s.%s.%s", device->type, device->name, name) : xstrdup(name);
	struct buffer value = {0};

	tool_run((char *const[]){task->lctl, "get_param", "-n", path, NULL}, &value,
		 &(struct error){0});
	return buffer_take_text(&value);
}

/* health_check says "healthy", or names the devices that are not, or says that all is lost. */
static bool is_healthy(const char *health, const struct device *device)
{
	return strncmp(health, "healthy", strlen("healthy")) == 0 ||
	       (strstr(health, "reported unhealthy") && !strstr(health, device->name) &&
		!strstr(health, "LBUG"));
}

static void describe_target(const struct task *task, const struct device *device,
			    const char *health, struct buffer *answer)
{
	AUTO_FREE char *exports = get_parameter(task, device, "num_exports");
	AUTO_FREE char *recovery = get_parameter(task, device, "recovery_status");
	char status[32] = "";

	sscanf(recovery, "status: %31s", status);
	buffer_printf(answer, "%s: %lu ", device->name, strtoul(exports, NULL, 10));
	if (strcmp(device->status, "UP") != 0)
		buffer_append_text(answer, "stopped\n");
	else if (strcmp(status, "RECOVERING") == 0 ||
		 strncmp(status, "WAITING", strlen("WAITING")) == 0)
		buffer_append_text(answer, "recovery\n");
	else
		buffer_printf(answer, "running(%shealthy)\n",
			      is_healthy(health, device) ? "" : "un");
}

int task_stat(const struct task *task, struct buffer *answer, struct error *error)
{
	AUTO_BUFFER struct buffer list = {0};
	int result = list_devices(task, &list, error);
	struct device device;

	if (result < 0)
		return result;
	AUTO_FREE char *health = get_parameter(task, NULL, "health_check");

	for (const char *rest = buffer_text(&list); next_device(&rest, &device);)
		if (strcmp(device.type, "mdt") == 0 || strcmp(device.type, "obdfilter") == 0)
			describe_target(task, &device, health, answer);
	if (!buffer_size(answer))
		buffer_append_text(answer, "stopped\n");
	return 0;
}

/* Nothing but a name may reach lctl, which would take a pattern or a second setting. */
static int check_target(const char *target, struct error *error)
{
	if (strlen(target) > strlen("12345678-OST0000") ||
	    strspn(target, NAME_LETTERS) != strlen(target) ||
	    fnmatch("[!-]*-OST" HEX HEX HEX HEX, target, 0) != 0)
		return FAIL(error, EINVAL,
			    "'%.64s' is not the name of an OST, such as YHFS-OST0000", target);
	return 0;
}

/* The management server tells every client and server. A metadata server's limit is its own. */
int task_mask(const struct task *task, struct buffer *answer, struct error *error)
{
	bool is_for_all = task->action == YH__FILE_SYSTEM_TASK__ACTION__DEACTIVATE ||
			  task->action == YH__FILE_SYSTEM_TASK__ACTION__ACTIVATE;
	bool is_on = task->action == YH__FILE_SYSTEM_TASK__ACTION__ACTIVATE ||
		     task->action == YH__FILE_SYSTEM_TASK__ACTION__RESUME_CREATING;
	AUTO_BUFFER struct buffer list = {0};
	int result = check_target(task->target, error) ?: list_devices(task, &list, error);
	bool is_concerned = false;
	struct device device;

	for (const char *rest = buffer_text(&list); next_device(&rest, &device);)
		is_concerned |= is_for_all ? strcmp(device.type, "mgs") == 0
					   : strcmp(device.type, "osp") == 0 &&
						     strncmp(device.name, task->target,
							     strlen(task->target)) == 0;
	if (result < 0 || !is_concerned)
		return result;
	AUTO_FREE char *setting =
		is_for_all ? xasprintf("%s.osc.active=%d", task->target, is_on)
			   : xasprintf("osp.%s-osc-MDT*.max_create_count=%s", task->target,
				       is_on ? USUAL_CREATE_COUNT : "0");

	buffer_printf(answer, "%s %s\n", task->target,
		      is_for_all ? is_on ? "is active" : "is inactive"
		      : is_on	 ? "takes new files"
				 : "takes no new files");
	return tool_run(
		(char *const[]){task->lctl, is_for_all ? "conf_param" : "set_param", setting, NULL},
		NULL, error);
}
