/* What yhcfs does. Each part appends lines of its answer. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "wire/proto/file_system.pb-c.h"

/* Its arguments, in this order. A text that is not set is empty. */
struct task {
	Yh__FileSystemTask__Action action;
	char *target, *lctl, *device, *mount_point, *type, *options;
};

enum { TASK_ARGUMENTS = 7 };

/* mount.c */
int task_mount(const struct task *task, struct buffer *answer, struct error *error);
int task_unmount(const struct task *task, struct buffer *answer, struct error *error);
/* lustre.c */
int task_stat(const struct task *task, struct buffer *answer, struct error *error);
int task_mask(const struct task *task, struct buffer *answer, struct error *error);

/* tool.c. Runs a program. If it fails, the error is the first line that it has written to stderr.
 */
int tool_run(char *const *arguments, struct buffer *output, struct error *error);
