/* Writes what a lease's holder is told. */
#include "ctl/daemon/notice.h"

#include "ctl/daemon/call.h"
#include "ctl/daemon/grant.h"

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
	queued.has_preparing = queued.preparing = job_is_preparing(notice->job);
	reply.body_case = YH__REPLY__BODY_QUEUED;
	reply.queued = &queued;
	hold(notice, &reply);
}

static void hold_submitted(const struct notice *notice)
{
	Yh__Queued queued = YH__QUEUED__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	queued.job = notice->submitted;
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

static void hold_granted(const struct notice *notice)
{
	const struct step *step = notice->step;
	struct grant grant = {.job = notice->job, .is_last = notice->is_last};

	if (step) {
		grant.purpose = YH__CREDENTIAL__PURPOSE__LAUNCH;
		grant.claim = &step->claim;
		grant.step = step->id;
		grant.uses_aes = step->uses_aes;
	}
	grant_hold(CONTAINER_OF(notice->holder, struct call, holder), &grant);
}

void notice_hold(const struct notice *notice)
{
	switch (notice->kind) {
	case NOTICE_QUEUED:
		hold_queued(notice);
		break;
	case NOTICE_GRANTED:
		hold_granted(notice);
		break;
	case NOTICE_SUBMITTED:
		hold_submitted(notice);
		break;
	case NOTICE_ENDED:
		hold_ended(notice);
		break;
	}
}
