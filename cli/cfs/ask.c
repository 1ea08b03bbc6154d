/* Sends a file-system task, and lays out the answers as the manual's chapter 17 does. */
#include "cli/cfs/ask.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/set/hostlist.h"
#include "cli/command.h"
#include "cli/contact.h"
#include "cli/table/text.h"
#include "wire/message.h"

static const char *nodes_of(const void *answer)
{
	return (*(Yh__FileSystemAnswers__Answer *const *)answer)->nodes;
}

/* By their first nodes. */
static int compare(const void *a, const void *b)
{
	char names[2][HOST_NAME_SIZE] = {0};

	for (int i = 0; i < 2; i++) {
		AUTO(hostlist) list = NULL;

		if (hostlist_parse(nodes_of(i ? b : a), &list, NULL) == 0 && hostlist_count(list))
			hostlist_name(list, 0, names[i]);
	}
	return strverscmp(names[0], names[1]);
}

/* Two to a line. */
static void print_answer(const Yh__FileSystemAnswers__Answer *answer)
{
	AUTO_BUFFER struct buffer text = {0};
	int indent = (int)strlen(answer->nodes) + 1, count = 0;

	for (char *rest = answer->text, *item; (item = strsep(&rest, "\n")) && *item; count++) {
		if (count && count % 2 == 0)
			buffer_printf(&text, "\n%*s", indent, "");
		buffer_append_text(&text, " ");
		text_append_printable(&text, item, SIZE_MAX);
	}
	printf("%s:%s\n", answer->nodes, buffer_text(&text));
}

int cfs_ask(Yh__FileSystemTask *task)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__Request request = YH__REQUEST__INIT;
	bool has_failed = false, has_answer = false;
	struct error error;

	request.body_case = YH__REQUEST__BODY_FILE_SYSTEM;
	request.file_system = task;
	int result = contact_consult(&request, YH__REPLY__BODY_FILE_SYSTEM, &reply, &error);

	if (result < 0)
		return command_finish(result, &error);
	Yh__FileSystemAnswers *answers = reply->file_system;

	if (answers->n_each)
		qsort(answers->each, answers->n_each, sizeof(void *), compare);
	for (size_t i = 0; i < answers->n_each; i++) {
		const Yh__FileSystemAnswers__Answer *answer = answers->each[i];

		fflush(stdout);
		if (answer->is_failure)
			log_error("%s: %s", answer->nodes, answer->text);
		else if (*answer->text)
			print_answer(answer);
		has_failed |= answer->is_failure;
		has_answer |= *answer->text != '\0';
	}
	if (!has_answer)
		result = FAIL(&error, ENOENT, "no metadata server is in charge of %s; see cfs_stat",
			      task->target ?: "that");
	return command_finish(result, &error) ?: has_failed;
}
