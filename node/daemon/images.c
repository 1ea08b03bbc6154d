/* Starts yhckpt and reaps it. Only the key passes through here, and nothing of a user's. */
#include "node/daemon/images.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/program.h"
#include "node/images.h"

enum { MOST_HELPERS = 4096 };

struct image_helper {
	struct list_item item;
	struct node *node;
	int pidfd, answer;
	struct loop_op exiting;
	image_done *done; /* or NULL */
	void *owner;
};

static bool is_able(const struct node *node)
{
	return geteuid() == 0 && node->slot_context.cgroup;
}

static void destroy(struct image_helper *helper)
{
	list_remove(&helper->node->image_helpers, &helper->item);
	helper->node->image_helper_count--;
	loop_cancel(helper->node->loop, &helper->exiting);
	close_fd(&helper->pidfd);
	close_fd(&helper->answer);
	free(helper);
}

static void on_exited(void *owner, int result UNUSED)
{
	struct image_helper *helper = owner;
	struct error failure = {0};
	siginfo_t end = {0};

	waitid(P_PIDFD, helper->pidfd, &end, WEXITED);
	if (helper->done && pread(helper->answer, failure.text, sizeof(failure.text) - 1, 0) <= 0)
		error_set(&failure, IMAGE_PROGRAM " was interrupted");
	if (helper->done)
		helper->done(helper->owner, end.si_status ? failure.text : NULL);
	destroy(helper);
}

static char *key_variable(const struct node *node)
{
	static const char purpose[] = "checkpoint images";
	char text[2 * sizeof(struct key) + 1];
	uint8_t key[sizeof(struct key)];

	crypto_generichash(key, sizeof(key), (const uint8_t *)purpose, sizeof(purpose),
			   (const uint8_t *)&node->gate.keys.cluster, sizeof(struct key));
	return xasprintf(IMAGE_KEY_VARIABLE "=%s",
			 sodium_bin2hex(text, sizeof(text), key, sizeof(key)));
}

/* `arguments` begin with the program. */
static struct image_helper *start(struct node *node, const struct strings *arguments, int output,
				  struct error *error)
{
	AUTO_FREE char *key = key_variable(node);
	char *const environment[] = {"PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin", key,
				     NULL};
	pid_t pid;

	if (program_start(&(struct program){arguments->items, environment, NULL, NULL}, output,
			  &pid, error) < 0)
		return NULL;
	struct image_helper *helper = NEW(struct image_helper);

	*helper = (struct image_helper){.node = node, .pidfd = pidfd_open(pid, 0), .answer = -1};
	list_append(&node->image_helpers, &helper->item);
	node->image_helper_count++;
	loop_await_readable(node->loop, &helper->exiting, helper->pidfd, on_exited, helper);
	return helper;
}

static void on_call(void *owner, int socket)
{
	struct node *node = owner;
	AUTO_CLOSE int call = socket;
	AUTO_STRINGS struct strings arguments = {0};
	struct error error;

	if (!node->book || node->image_helper_count >= MOST_HELPERS)
		return;
	strings_add(&arguments, file_beside_program(IMAGE_PROGRAM));
	strings_add(&arguments, xstrdup("serve"));
	strings_add(&arguments, xstrdup(node->slot_context.cgroup));
	if (!start(node, &arguments, call, &error))
		log_error("%s", error.text);
}

void images_open(struct node *node)
{
	const struct sockaddr_un address = {AF_UNIX, IMAGE_SOCKET};

	unlink(IMAGE_SOCKET);
	if (!is_able(node))
		return;
	AUTO_CLOSE int listener = socket(AF_UNIX, BERTH_SOCKET_TYPE, 0);

	if (bind(listener, (const struct sockaddr *)&address, sizeof(address)) < 0 ||
	    chmod(IMAGE_SOCKET, 0666) < 0 || listen(listener, SOMAXCONN) < 0)
		log_warning("no task can be restored here: cannot listen in SlurmdSpoolDir: %m");
	else
		node->restorer = acceptor_create(node->loop, take_fd(&listener), on_call, node);
}

void images_close(struct node *node)
{
	acceptor_destroy(TAKE(node->restorer));
	LIST_FOR_EACH(struct image_helper, helper, &node->image_helpers, item)
		destroy(helper);
}

static int add_subject(const struct node *node, const Yh__ImageOrder *order,
		       struct strings *arguments, struct error *error)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		const Yh__LedgerEntry *step = &slot->step;

		if (!step->has_step || slot->ending || step->issuer != gate_issuer(&node->gate) ||
		    step->job != order->job || step->run != order->run || step->step != order->step)
			continue;
		strings_add(arguments, berth_roll(slot->number));
		strings_add(arguments, xstrdup(slot->cgroup));
		if (step->step == YH__STEP_NUMBER__BATCH_STEP)
			strings_add(arguments, xasprintf("%s/", node->spool));
		return 0;
	}
	return FAIL(error, ESRCH, "it is not running");
}

static int describe(const struct node *node, const Yh__ImageOrder *order, struct strings *arguments,
		    struct error *error)
{
	const Yh__Identity *user = order->owner;
	bool dumps = order->phase == YH__IMAGE_ORDER__PHASE__DUMP;
	bool keeps = order->phase == YH__IMAGE_ORDER__PHASE__KEEP;
	struct buffer owner = {0};

	if (!is_able(node))
		return FAIL(error, EPERM, "checkpoints need a yhd that runs as root with cgroups");
	buffer_printf(&owner, "%u:%u:", user->uid, user->gid);
	for (size_t i = 0; i < user->n_groups; i++)
		buffer_printf(&owner, "%s%u", i ? "," : "", user->groups[i]);
	strings_add(arguments, file_beside_program(IMAGE_PROGRAM));
	strings_add(arguments, xstrdup(dumps ? "dump" : keeps ? "keep" : "discard"));
	strings_add(arguments, buffer_take_text(&owner));
	strings_add(arguments, xstrdup(order->directory));
	return dumps ? add_subject(node, order, arguments, error) : 0;
}

struct image_helper *images_obey(struct node *node, const Yh__ImageOrder *order, image_done *done,
				 void *owner)
{
	AUTO_STRINGS struct strings arguments = {0};
	AUTO_CLOSE int answer = memfd_create("answer", MFD_CLOEXEC);
	struct error error;
	struct image_helper *helper = describe(node, order, &arguments, &error) < 0
					      ? NULL
					      : start(node, &arguments, answer, &error);

	if (!helper) {
		done(owner, error.text);
		return NULL;
	}
	helper->answer = take_fd(&answer);
	helper->done = done;
	helper->owner = owner;
	return helper;
}

void images_disown(struct image_helper *helper)
{
	if (helper)
		helper->done = NULL;
}
