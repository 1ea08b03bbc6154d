/* Starts helpers, and reaps them. */
#include "node/daemon/helpers.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"

enum { MOST_HELPERS = 4096, LONGEST_ANSWER = 32 * KIB };

struct helper {
	struct list_item item;
	struct node *node;
	pid_t pid;
	int pidfd, answer;
	struct loop_op exiting;
	helper_done *done; /* or NULL */
	void *owner;
};

static void destroy(struct helper *helper)
{
	list_remove(&helper->node->helpers, &helper->item);
	helper->node->helper_count--;
	loop_cancel(helper->node->loop, &helper->exiting);
	close_fd(&helper->pidfd);
	close_fd(&helper->answer);
	free(helper);
}

static void on_exited(void *owner, int result UNUSED)
{
	struct helper *helper = owner;
	AUTO_BUFFER struct buffer text = {0};
	siginfo_t end = {0};

	waitid(P_PIDFD, helper->pidfd, &end, WEXITED);
	if (helper->done && lseek(helper->answer, 0, SEEK_SET) == 0)
		file_read_all(helper->answer, LONGEST_ANSWER, &text);
	if (end.si_status && !buffer_size(&text))
		buffer_append_text(&text, "yhd's helper was interrupted");
	if (helper->done)
		helper->done(helper->owner, end.si_status, buffer_text(&text));
	destroy(helper);
}

static int start(struct node *node, const struct strings *arguments, char *variable, int output,
		 struct helper **started, struct error *error)
{
	char *const environment[] = {"PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin", variable,
				     NULL};
	pid_t pid;

	if (node->helper_count >= MOST_HELPERS)
		return FAIL(error, EAGAIN, "yhd has %d helpers running already", MOST_HELPERS);
	int result = program_start(&(struct program){arguments->items, environment, NULL, NULL},
				   output, &pid, error);

	if (result < 0)
		return result;
	int pidfd = pidfd_open(pid, 0);

	if (pidfd < 0) {
		error_set(error, "yhd cannot watch its helper: %m");
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
		return -EAGAIN;
	}
	struct helper *helper = *started = NEW(struct helper);

	*helper = (struct helper){.node = node, .pid = pid, .pidfd = pidfd, .answer = -1};
	list_append(&node->helpers, &helper->item);
	node->helper_count++;
	loop_await_readable(node->loop, &helper->exiting, helper->pidfd, on_exited, helper);
	return 0;
}

struct helper *helper_ask(struct node *node, const struct strings *arguments, char *variable,
			  helper_done *done, void *owner)
{
	AUTO_CLOSE int answer = memfd_create("answer", MFD_CLOEXEC);
	struct helper *helper = NULL;
	struct error error;

	if (start(node, arguments, variable, answer, &helper, &error) < 0) {
		done(owner, true, error.text);
		return NULL;
	}
	helper->answer = take_fd(&answer);
	helper->done = done;
	helper->owner = owner;
	return helper;
}

int helper_serve(struct node *node, const struct strings *arguments, char *variable, int socket,
		 struct error *error)
{
	struct helper *helper;

	return start(node, arguments, variable, socket, &helper, error);
}

void helper_disown(struct helper *helper)
{
	if (helper)
		helper->done = NULL;
}

bool helpers_have_process(const struct node *node, pid_t pid)
{
	LIST_FOR_EACH(struct helper, helper, &node->helpers, item)
		if (helper->pid == pid)
			return true;
	return false;
}

void helpers_release(struct node *node)
{
	LIST_FOR_EACH(struct helper, helper, &node->helpers, item)
		destroy(helper);
}
