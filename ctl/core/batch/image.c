/* Orders about images, and the fields of a job's course that name them. */
#include "ctl/core/batch/image.h"

#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/orders.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

struct order *image_order(struct core *core, const struct job *job, const struct step *step,
			  const char *directory)
{
	uint32_t count = step ? step->claim.count : 1;
	struct order *order = order_create(ORDER_IMAGE, count);
	Yh__ImageOrder image = YH__IMAGE_ORDER__INIT;

	image.job = job->id;
	image.run = job->run;
	image.step = step ? step->id : YH__STEP_NUMBER__BATCH_STEP;
	image.owner = job->identity;
	image.directory = (char *)directory;
	order->image = message_copy(&image);
	for (uint32_t i = 0; i < count; i++)
		order->nodes[order->count++] =
			(step ? &step->claim.shares[i] : job_first_share(job))->node;
	return order_issue(core, order);
}

void image_note(struct core *core, struct job *job, const char *directory)
{
	text_replace(&course_edit(job)->image, directory);
	journal_save(core, &job->record, CHANGES_URGENT);
}

void image_resume(struct job *job, const char *directory, uint32_t next_step)
{
	text_replace(&course_edit(job)->image, directory);
	text_replace(&job->course->restart_directory, directory);
	job->next_step = next_step;
}
