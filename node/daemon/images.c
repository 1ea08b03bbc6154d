/* Starts yhckpt. Only the key passes through here, and nothing of a user's. */
#include "node/daemon/images.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "node/images.h"

static bool is_able(const struct node *node)
{
	return geteuid() == 0 && node->slot_context.cgroup;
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

static void on_call(void *owner, int socket)
{
	struct node *node = owner;
	AUTO_CLOSE int call = socket;
	AUTO_STRINGS struct strings arguments = {0};
	struct error error;

	if (!node->book)
		return;
	AUTO_FREE char *key = key_variable(node);

	strings_add(&arguments, file_beside_program(IMAGE_PROGRAM));
	strings_add(&arguments, xstrdup("serve"));
	strings_add(&arguments, xstrdup(node->slot_context.cgroup));
	if (helper_serve(node, &arguments, key, call, &error) < 0)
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

struct helper *images_obey(struct node *node, const Yh__ImageOrder *order, helper_done *done,
			   void *owner)
{
	AUTO_STRINGS struct strings arguments = {0};
	AUTO_FREE char *key = key_variable(node);
	struct error error;

	if (describe(node, order, &arguments, &error) == 0)
		return helper_ask(node, &arguments, key, done, owner);
	done(owner, true, error.text);
	return NULL;
}
