/* What yhd, the supervisors and yhckpt agree on about checkpoints. */
#pragma once

#define IMAGE_PROGRAM "yhckpt"
/* In the spool. A task that is to be restored calls there. */
#define IMAGE_SOCKET "restore"
/* In yhckpt's environment: the key of all images, in hexadecimal. */
#define IMAGE_KEY_VARIABLE "YH_IMAGE_KEY"

#define SCRIPT_IMAGE "script.ckpt"
#define TASK_IMAGE "task.%u.ckpt"
