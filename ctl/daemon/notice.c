/* Writes what a lease's holder is told, the step's signed credential included. */
#include "ctl/daemon/notice.h"

#include "ctl/daemon/call.h"
#include "ctl/daemon/directory.h"
#include "ctl/store/store.h"
#include "fanout/shape.h"
#include "wire/message.h"

static void hold(const struct notice *notice, Yh__Reply *reply)
{
	reply->has_more = reply->more = !notice->is_last;
	call_reply_when_committed(CONTAINER_OF(notice->holder, struct call, holder), reply);
}

static void hold_queued(const struct notice *notice)
{
	Yh__Queued queued = YH__QUEUED__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	queued.job = notice->job->id;
	queued.why = (char *)notice->why;
	reply.body_case = YH__REPLY__BODY_QUEUED;
	reply.queued = &queued;
	hold(notice, &reply);
}

static void hold_ended(const struct notice *notice)
{
	Yh__Ended ended = YH__ENDED__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	ended.state = notice->state;
	ended.why = (char *)notice->why;
	reply.body_case = YH__REPLY__BODY_ENDED;
	reply.ended = &ended;
	hold(notice, &reply);
}

/* One for launching depends on nothing but the step, so asking again does not lengthen its life. */
static Yh__SignedCredential *sign(const struct controller *controller, const struct notice *notice,
				  struct key *key)
{
	const struct step *step = notice->step;
	AUTO_RUNS struct runs tasks = {0}, cpus = {0};
	Yh__Credential credential = YH__CREDENTIAL__INIT;
	Yh__StepId id = YH__STEP_ID__INIT;

	id.job = step->job->id;
	id.run = step->job->run;
	id.step = step->id;
	claim_to_runs(&step->claim, &tasks, &cpus);
	credential.purpose = notice->is_for_attaching ? YH__CREDENTIAL__PURPOSE__ATTACH
						      : YH__CREDENTIAL__PURPOSE__LAUNCH;
	credential.epoch = store_epoch(controller->store);
	credential.id = &id;
	credential.identity = step->job->identity;
	credential.nodes = step->claim.nodes;
	credential.tasks_per_node = runs_words(&tasks, &credential.n_tasks_per_node);
	credential.cpus_per_node = runs_words(&cpus, &credential.n_cpus_per_node);
	credential.memory_per_node = step_memory_limit(step);
	credential.has_memory_per_node = credential.memory_per_node > 0;
	credential.issued = notice->is_for_attaching ? clock_wall() : step->started;
	credential.expires = credential.issued + controller->conf->credential_lifetime * SECOND;
	return credential_issue(&controller->issuer, &credential, key);
}

static Yh__AddressBook *locate_children(const struct controller *controller,
					const struct claim *claim)
{
	struct range all = {0, claim->count};
	uint32_t width = controller->conf->tree_width, count = shape_child_count(all, width);
	AUTO_FREE uint32_t *heads = xcalloc(count, sizeof(*heads));

	for (uint32_t i = 0; i < count; i++)
		heads[i] = claim->shares[shape_child(all, width, i).first].node;
	return directory_excerpt(controller->directory, heads, count);
}

static void hold_with_step(const struct controller *controller, const struct notice *notice,
			   const Yh__Reply *of_job)
{
	const struct step *step = notice->step;
	Yh__Granted__Step message = YH__GRANTED__STEP__INIT;
	Yh__Granted granted = *of_job->granted;
	Yh__Reply reply = *of_job;
	struct key key;
	AUTO_MESSAGE Yh__SignedCredential *credential = sign(controller, notice, &key);
	AUTO_MESSAGE Yh__AddressBook *children = locate_children(controller, &step->claim);

	message.credential = credential;
	message.key = bytes_field((struct bytes){key.bytes, sizeof(key.bytes)});
	message.cipher = step->uses_aes && !notice->is_for_attaching
				 ? YH__CIPHER__CIPHER_AES256_GCM
				 : YH__CIPHER__CIPHER_CHACHA20_POLY1305;
	message.tree_width = controller->conf->tree_width;
	message.children = children;
	message.cpus_per_task = step_cpus_per_task(step);
	message.has_cpus_per_task = message.cpus_per_task > 0;
	granted.step = &message;
	reply.granted = &granted;
	hold(notice, &reply);
}

static void hold_granted(const struct controller *controller, const struct notice *notice)
{
	const struct job *job = notice->job;
	const Yh__Demand *demand = job->request->demand;
	AUTO_RUNS struct runs tasks = {0}, cpus = {0};
	Yh__Granted__Job message = YH__GRANTED__JOB__INIT;
	Yh__Granted granted = YH__GRANTED__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	claim_to_runs(&job->claim, &tasks, &cpus);
	message.id = job->id;
	message.name = demand->name;
	message.partition = job->request->partition;
	message.user = job->identity->user;
	message.nodes = job->claim.nodes;
	message.cpus_per_node = runs_words(&cpus, &message.n_cpus_per_node);
	message.tasks_per_node = runs_words(&tasks, &message.n_tasks_per_node);
	message.has_memory_per_node = demand->has_memory_per_node;
	message.memory_per_node = demand->memory_per_node;
	granted.job = &message;
	reply.body_case = YH__REPLY__BODY_GRANTED;
	reply.granted = &granted;
	if (notice->step)
		hold_with_step(controller, notice, &reply);
	else
		hold(notice, &reply);
}

void notice_hold(struct controller *controller, const struct notice *notice)
{
	switch (notice->kind) {
	case NOTICE_QUEUED:
		hold_queued(notice);
		break;
	case NOTICE_GRANTED:
		hold_granted(controller, notice);
		break;
	case NOTICE_ENDED:
		hold_ended(notice);
		break;
	}
}
