/* The request of the cfs_ commands: it goes down a tree, and equal answers come back as one. */
#include <string.h>

#include "ctl/daemon/courier.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

/* It outlives the call if the caller hangs up. */
struct inquiry {
	struct call *call;
};

static void on_receipt(void *owner, const struct receipt *receipt)
{
	AUTO_FREE struct inquiry *inquiry = owner;
	Yh__FileSystemAnswers__Answer silence = YH__FILE_SYSTEM_ANSWERS__ANSWER__INIT;
	Yh__FileSystemAnswers answers = YH__FILE_SYSTEM_ANSWERS__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	if (!inquiry->call || !receipt)
		return;
	AUTO_FREE Yh__FileSystemAnswers__Answer **each =
		xcalloc(receipt->answer_count + 1, sizeof(void *));

	for (; answers.n_each < receipt->answer_count; answers.n_each++)
		each[answers.n_each] = receipt->answers[answers.n_each];
	silence.nodes = receipt->lost_names;
	silence.is_failure = true;
	silence.text = "no answer; is yhd running there?";
	if (silence.nodes)
		each[answers.n_each++] = &silence;
	answers.each = each;
	reply.body_case = YH__REPLY__BODY_FILE_SYSTEM;
	reply.file_system = &answers;
	call_reply(inquiry->call, &reply);
}

/* Unless they are listed, the servers are the nodes that are named as in mds0 and ost12. */
static int add_servers(const struct conf *conf, const char *key, const char *list,
		       const char *prefix, struct bitmap *nodes, struct error *error)
{
	AUTO(bitmap) listed = NULL;
	int result = list ? conf_parse_nodes(conf, list, &listed, error) : 0;

	if (result < 0) {
		error_prefix(error, "%s", key);
		return result;
	}
	for (uint32_t i = 0; i < conf->node_count; i++) {
		const char *name = conf->nodes[i].name;
		size_t length = strlen(prefix);

		if (list ? bitmap_test(listed, i)
			 : strncmp(name, prefix, length) == 0 &&
				    !name[length + strspn(name + length, "0123456789")])
			bitmap_set(nodes, i);
	}
	return 0;
}

static int choose_nodes(const struct conf *conf, const Yh__FileSystemTask *task,
			struct bitmap **nodes, struct error *error)
{
	const struct conf_file_system *system = &conf->extensions.file_system;

	if (task->nodes)
		return conf_parse_nodes(conf, task->nodes, nodes, error);
	*nodes = bitmap_create(conf->node_count);
	int result = add_servers(conf, "CfsMetadataServers", system->metadata_servers, "mds",
				 *nodes, error);

	if (result == 0 && task->action == YH__FILE_SYSTEM_TASK__ACTION__STAT)
		result = add_servers(conf, "CfsStorageServers", system->storage_servers, "ost",
				     *nodes, error);
	if (result == 0 && !bitmap_count(*nodes))
		return FAIL(error, ENOENT,
			    "No server is known: give each a NodeName line, and list them in "
			    "CfsMetadataServers and CfsStorageServers");
	return result;
}

int handle_file_system(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	Yh__FileSystemTask task = *request->file_system;
	AUTO(bitmap) nodes = NULL;
	int result = choose_nodes(controller->conf, &task, &nodes, error);

	if (result < 0)
		return result;
	task.nodes = NULL;
	MESSAGE_SET(&task, issued, clock_wall());
	struct order *order = core_order_file_system(controller_core(controller), nodes, &task);

	if (!order)
		return FAIL(error, EINVAL, "The list has no nodes");
	struct inquiry *inquiry = NEW(struct inquiry);

	call_watch(call, &inquiry->call);
	call_promise_answer(call);
	courier_send_with_receipt(controller->courier, order, on_receipt, inquiry);
	return 0;
}
