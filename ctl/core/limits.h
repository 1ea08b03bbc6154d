/* The most that a caller may ask of the controller. Each is far above real use. */
#pragma once

enum {
	/* Bytes. */
	LIMIT_NAME = 1024, /* of a job, step, partition, host or node */
	LIMIT_PATH = 4096, /* also a comment or a message */
	LIMIT_NODE_LIST = 256 * 1024,
	LIMIT_NODE_PATHS = 512,
	LIMIT_TEXT = 256 * 1024, /* a command line, an array's tasks, a dependency */

	LIMIT_TASKS = 1 << 24,
	LIMIT_CPUS_PER_TASK = 1 << 16,
	LIMIT_LIVE_STEPS = 40000, /* of one job: those that wait, run or are being released */
	LIMIT_CONDITIONS = 20000, /* of one dependency */
	LIMIT_LISTED_IDS = 100000,
	LIMIT_FILTER_WORDS = 10000,
	LIMIT_OPEN_REQUESTS = 256, /* on one connection */

	LIMIT_TREE_WIDTH = 65535,
	LIMIT_SURVEY_WIDTH = 1024, /* the controller holds a socket for each child */
	LIMIT_SURVEY_WIDTHS = 64,
	LIMIT_SURVEY_ROUNDS = 1000,
};
