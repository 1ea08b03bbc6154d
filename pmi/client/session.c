/* Checks each call, and passes it to the supervisor or, without PMI_FD, answers it here. */
#include "pmi/client/session.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "pmi/client/channel.h"
#include "pmi/client/slurm/pmi.h"

static struct session session = {.fd = -1};

const struct session *session_state(void)
{
	return &session;
}

int session_read_numbers(const char *list, int *numbers, int size)
{
	for (int count = 0; list; count++) {
		char *end;
		long number = strtol(list, &end, 10);

		if (end == list || (*end && *end != ',') || number < INT_MIN || number > INT_MAX)
			break;
		if (count < size)
			numbers[count] = (int)number;
		if (!*end)
			return count + 1;
		list = end + 1;
	}
	return -1;
}

static bool read_count(const char *text, int *number)
{
	return session_read_numbers(text, number, 1) == 1 && *number >= 0;
}

static int ask(const char *const *fields, struct answer *answer)
{
	return channel_ask(session.fd, fields, answer) < 0 ? PMI_FAIL : PMI_SUCCESS;
}

static int join_step(const char *fd)
{
	struct answer answer;

	if (!read_count(fd, &session.fd) || channel_greet(session.fd) < 0 ||
	    ask(FIELDS("fullinit"), &answer) != PMI_SUCCESS ||
	    !read_count(answer_field(&answer, "rank"), &session.rank) ||
	    !read_count(answer_field(&answer, "size"), &session.size) ||
	    !read_count(answer_field(&answer, "appnum"), &session.application))
		return PMI_FAIL;
	return ask(FIELDS("job-getid"), &answer)
		       ?: session_give_text(answer_field(&answer, "jobid"), session.name,
					    sizeof(session.name));
}

static int begin_alone(void)
{
	session = (struct session){.fd = -1, .size = 1};
	snprintf(session.name, sizeof(session.name), "singleton.%d", getpid());
	if (alone_put(SPACE_JOB, "PMI_process_mapping", "(vector,(0,1,1))") < 0 ||
	    alone_put(SPACE_JOB, "universeSize", "1") < 0)
		return PMI_ERR_NOMEM;
	return PMI_SUCCESS;
}

int session_open(void)
{
	const char *fd = getenv("PMI_FD");

	if (session.is_open)
		return PMI_SUCCESS;
	int code = fd ? join_step(fd) : begin_alone();

	session.is_open = code == PMI_SUCCESS;
	return code;
}

/* The socket stays open, so that the session can be opened again. */
int session_close(void)
{
	struct answer answer;

	if (!session.is_open)
		return PMI_ERR_INIT;
	session.is_open = false;
	alone_clear();
	return session.fd < 0 ? PMI_SUCCESS : ask(FIELDS("finalize"), &answer);
}

void session_abort(int exit_code, const char *message)
{
	char code[16], text[SESSION_VALUE_SIZE];

	snprintf(code, sizeof(code), "%d", exit_code);
	snprintf(text, sizeof(text), "%s", message ?: "");
	fflush(NULL); /* the step may be killed before we get to exit */
	if (session_open() != PMI_SUCCESS || session.fd < 0 ||
	    channel_tell(session.fd,
			 FIELDS("abort", "isworld", "TRUE", "exitcode", code, "msg", text)) < 0)
		fprintf(stderr, "aborted: %s\n", text);
	exit(exit_code);
}

static int check_key(const char *key)
{
	if (!session.is_open)
		return PMI_ERR_INIT;
	if (!key || !*key)
		return PMI_ERR_INVALID_KEY;
	return strlen(key) > PMI_KEY_LIMIT ? PMI_ERR_INVALID_KEY_LENGTH : PMI_SUCCESS;
}

int session_put(enum space space, const char *key, const char *value)
{
	const char *command = space == SPACE_NODE ? "info-putnodeattr" : "kvs-put";
	struct answer answer;
	int code = check_key(key);

	if (code != PMI_SUCCESS)
		return code;
	if (!value)
		return PMI_ERR_INVALID_VAL;
	if (strlen(value) > PMI_VALUE_LIMIT)
		return PMI_ERR_INVALID_VAL_LENGTH;
	if (session.fd < 0)
		return alone_put(space, key, value) < 0 ? PMI_ERR_NOMEM : PMI_SUCCESS;
	return ask(FIELDS(command, "key", key, "value", value), &answer);
}

int session_fence(void)
{
	struct answer answer;

	if (!session.is_open)
		return PMI_ERR_INIT;
	return session.fd < 0 ? PMI_SUCCESS : ask(FIELDS("kvs-fence"), &answer);
}

int session_get(enum space space, const char *key, bool wait, char value[SESSION_VALUE_SIZE],
		bool *found)
{
	static const char *const commands[] = {
		[SPACE_VALUES] = "kvs-get",
		[SPACE_NODE] = "info-getnodeattr",
		[SPACE_JOB] = "info-getjobattr",
	};
	struct answer answer;
	const char *text = NULL;
	int code = check_key(key);

	*found = false;
	if (code != PMI_SUCCESS)
		return code;
	if (session.fd < 0) {
		/* As on a supervisor, the job's attributes can be got as values too. */
		text = alone_get(space, key);
		if (!text && space == SPACE_VALUES)
			text = alone_get(SPACE_JOB, key);
		if (!text && wait) /* no other rank will ever put it */
			return PMI_FAIL;
	} else {
		code = ask(FIELDS(commands[space], "key", key, "wait", wait ? "TRUE" : "FALSE"),
			   &answer);
		if (strcmp(answer_field(&answer, "found"), "TRUE") == 0)
			text = answer_field(&answer, "value");
	}
	*found = text != NULL;
	return code ?: session_give_text(text ?: "", value, SESSION_VALUE_SIZE);
}

int session_give_number(int number, int *into)
{
	if (!session.is_open)
		return PMI_ERR_INIT;
	if (!into)
		return PMI_ERR_INVALID_ARG;
	*into = number;
	return PMI_SUCCESS;
}

int session_give_text(const char *text, char *into, int size)
{
	if (!into)
		return PMI_ERR_INVALID_ARG;
	return size > 0 && snprintf(into, size, "%s", text) < size ? PMI_SUCCESS
								   : PMI_ERR_INVALID_LENGTH;
}

const char *session_neighbours(void)
{
	return session.fd < 0 ? "0" : getenv("SLURM_GTIDS");
}
