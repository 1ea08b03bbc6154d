/* Blocking requests and answers, in the forms that pmi/request.h describes. */
#include "pmi/client/channel.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "pmi/request.h"

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static int send_all(int fd, const char *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t sent = send(fd, data + done, size - done, MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			return -errno;
		done += MAX(sent, 0);
	}
	return 0;
}

static int receive_all(int fd, char *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = recv(fd, data + done, size - done, 0);

		if (got == 0)
			return -EPIPE;
		if (got < 0 && errno != EINTR)
			return -errno;
		done += MAX(got, 0);
	}
	return 0;
}

int channel_greet(int fd)
{
	static const char greeting[] = "cmd=init pmi_version=2 pmi_subversion=0\n";
	char line[256] = {0};
	int result = send_all(fd, greeting, strlen(greeting));

	for (size_t size = 0; result == 0 && size < sizeof(line) - 1; size++) {
		result = receive_all(fd, &line[size], 1);
		if (line[size] == '\n')
			return strstr(line, " pmi_version=2") && strstr(line, " rc=0") ? 0
										       : -EPROTO;
	}
	return result ?: -EPROTO;
}

int channel_tell(int fd, const char *const *fields)
{
	char message[CHANNEL_MESSAGE_SIZE], prefix[24];
	size_t size = PMI2_PREFIX_SIZE;

	for (size_t i = 0; fields[i]; i++) {
		if (size + 2 * strlen(fields[i]) >= sizeof(message))
			return -EMSGSIZE;
		for (const char *at = fields[i]; *at; at++) {
			if (*at == ';')
				message[size++] = ';';
			message[size++] = *at;
		}
		message[size++] = i % 2 ? ';' : '=';
	}
	snprintf(prefix, sizeof(prefix), "%-6zu", size - PMI2_PREFIX_SIZE);
	memcpy(message, prefix, PMI2_PREFIX_SIZE);
	return send_all(fd, message, size);
}

static void split_fields(struct answer *answer, size_t size)
{
	char *text = answer->fields;

	text[size] = '\0';
	for (size_t at = 0; at < size; at++) {
		if (text[at] == ';' && text[at + 1] != ';') {
			text[answer->size++] = '\0';
			continue;
		}
		at += text[at] == ';';
		text[answer->size++] = text[at];
	}
	text[answer->size] = '\0';
}

static int receive_answer(int fd, struct answer *answer)
{
	char prefix[PMI2_PREFIX_SIZE + 1] = {0};
	int result = receive_all(fd, prefix, PMI2_PREFIX_SIZE);
	size_t size = strtoul(prefix, NULL, 10);

	if (result < 0)
		return result;
	if (size >= sizeof(answer->fields))
		return -EPROTO;
	result = receive_all(fd, answer->fields, size);
	if (result < 0)
		return result;
	split_fields(answer, size);
	return strcmp(answer_field(answer, "rc"), "0") == 0 ? 0 : -EREMOTEIO;
}

int channel_ask(int fd, const char *const *fields, struct answer *answer)
{
	answer->size = 0;
	pthread_mutex_lock(&turn);
	int result = channel_tell(fd, fields) ?: receive_answer(fd, answer);

	pthread_mutex_unlock(&turn);
	return result;
}

const char *answer_field(const struct answer *answer, const char *name)
{
	size_t length = strlen(name);

	for (size_t at = 0; at < answer->size; at += strlen(answer->fields + at) + 1) {
		const char *field = answer->fields + at;

		if (strncmp(field, name, length) == 0 && field[length] == '=')
			return field + length + 1;
	}
	return "";
}
