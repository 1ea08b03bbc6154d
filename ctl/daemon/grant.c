/* Writes a grant, and signs its credential. */
#include "ctl/daemon/grant.h"

#include "ctl/core/job/job.h"
#include "ctl/core/shares.h"
#include "ctl/daemon/directory.h"
#include "ctl/daemon/het/grant.h"
#include "ctl/daemon/job_description.h"
#include "ctl/store/store.h"
#include "ctl/tuning/planner.h"
#include "fanout/shape.h"
#include "wire/message.h"

/* One for launching depends on nothing but the step, so asking again does not lengthen its life. */
Yh__SignedCredential *grant_sign(const struct controller *controller, const struct grant *grant,
				 struct key *key)
{
	const struct step *step = grant->claim->step;
	AUTO_RUNS struct runs tasks = {0}, cpus = {0}, components = {0};
	AUTO_SHARE_LIST struct share_list shares = {0};
	Yh__Credential credential = YH__CREDENTIAL__INIT;
	Yh__StepId id = YH__STEP_ID__INIT;
	Yh__JobLabel label = job_label(grant->job);

	id.job = grant->job->id;
	id.run = grant->job->run;
	id.step = grant->step;
	claim_to_runs(grant->claim, &tasks, &cpus);
	credential.purpose = grant->purpose;
	credential.epoch = store_epoch(controller->store);
	credential.id = &id;
	credential.identity = grant->job->identity;
	credential.label = &label;
	credential.nodes = grant->claim->nodes;
	credential.tasks_per_node = runs_words(&tasks, &credential.n_tasks_per_node);
	credential.cpus_per_node = runs_words(&cpus, &credential.n_cpus_per_node);
	if (step)
		claim_list_components(grant->claim, &components);
	credential.component_of_node = runs_words(&components, &credential.n_component_of_node);
	shares_describe(grant->claim, &shares);
	credential.shares = shares.items;
	credential.n_shares = shares.count;
	credential.issued = step && grant->purpose == YH__CREDENTIAL__PURPOSE__LAUNCH
				    ? step->started
				    : clock_wall();
	if (grant->step == YH__STEP_NUMBER__BATCH_STEP)
		MESSAGE_SET(&credential, job_started, grant->job->started);
	credential.expires = credential.issued + controller->conf->credential_lifetime * SECOND;
	return credential_issue(&controller->issuer, &credential, key);
}

/* A broadcast goes on to plant trees of its own choosing, so it may have to call any node. */
static Yh__AddressBook *locate_children(const struct controller *controller,
					const struct grant *grant, const Yh__Shape *shape)
{
	struct range all = {0, shape->size};
	bool wants_all = grant->purpose == YH__CREDENTIAL__PURPOSE__BROADCAST;
	uint32_t count = wants_all ? shape->size : shape_child_count(shape, all);
	AUTO_FREE uint32_t *nodes = xcalloc(count, sizeof(*nodes));

	for (uint32_t i = 0; i < count; i++) {
		uint32_t place =
			wants_all ? i : shape_node_at(shape, shape_child(shape, all, i).first);

		nodes[i] = grant->claim->shares[place].node;
	}
	return directory_excerpt(controller->directory, nodes, count);
}

/* A step's own width holds for every tree on its nodes. */
static Yh__Shape *plan(const struct core *core, const struct claim *claim,
		       struct rangeset *suspects)
{
	AUTO_FREE uint32_t *nodes = xcalloc(claim->count, sizeof(*nodes));
	const struct roster roster = {nodes, claim->count};

	for (uint32_t i = 0; i < claim->count; i++)
		nodes[i] = claim->shares[i].node;
	planner_find_suspects(core, roster, suspects);
	return planner_shape(core, roster, claim->step ? claim->step->demand->tree_width : 0);
}

static void hold(struct call *call, const struct grant *grant, Yh__Granted granted)
{
	Yh__Reply reply = YH__REPLY__INIT;

	reply.has_more = reply.more = !grant->is_last;
	reply.body_case = YH__REPLY__BODY_GRANTED;
	reply.granted = &granted;
	call_reply_when_committed(call, &reply);
}

static void hold_with_tree(struct call *call, const struct grant *grant, Yh__Granted granted)
{
	const struct controller *controller = call->client->controller;
	const struct claim *claim = grant->claim;
	Yh__Granted__Step message = YH__GRANTED__STEP__INIT;
	AUTO_RANGESET struct rangeset suspects = {0};
	AUTO_MESSAGE Yh__Shape *shape = plan(controller->core, claim, &suspects);
	struct key key;
	AUTO_MESSAGE Yh__SignedCredential *credential = grant_sign(controller, grant, &key);
	AUTO_MESSAGE Yh__AddressBook *children = locate_children(controller, grant, shape);
	AUTO_FREE uint32_t *cpus_per_task =
		het_grant_cpus_per_task(claim->step, &message.n_component_cpus_per_task);

	message.component_cpus_per_task = cpus_per_task;
	message.credential = credential;
	message.key = bytes_field((struct bytes){key.bytes, sizeof(key.bytes)});
	message.cipher = grant->uses_aes ? YH__CIPHER__CIPHER_AES256_GCM
					 : YH__CIPHER__CIPHER_CHACHA20_POLY1305;
	message.shape = shape;
	message.suspects = rangeset_words(&suspects, &message.n_suspects);
	message.children = children;
	message.cpus_per_task = claim->step ? step_cpus_per_task(claim->step) : 0;
	message.has_cpus_per_task = message.cpus_per_task > 0;
	granted.step = &message;
	hold(call, grant, granted);
}

void grant_hold(struct call *call, const struct grant *grant)
{
	AUTO_JOB_DESCRIPTION struct job_description description = {0};
	AUTO_MESSAGE Yh__Granted__Job *het =
		het_grant_job(call->client->controller->core, grant->job,
			      grant->claim ? grant->claim->step : NULL);
	Yh__Granted granted = YH__GRANTED__INIT;

	granted.job = het ?: grant_describe_job(grant->job, &description);
	(grant->claim ? hold_with_tree : hold)(call, grant, granted);
}
