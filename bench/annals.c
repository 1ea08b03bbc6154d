/*
 * annals COUNT: writes archives of so many finished jobs, each with a step, into the current
 * folder. They are spread evenly over 2025. The user "many" has 12% of them, "some" 1.2% and "few"
 * 0.12%, and a thousand others share the rest.
 */
#include "base/clock.h"
#include "base/file.h"
#include "bench/helpers/count.h"
#include "wire/message.h"
#include "wire/proto/history.pb-c.h"

enum { JOBS_PER_FILE = 20000, FIRST_ID = 1000000 };
#define NEW_YEAR (1735689600 * SECOND)
#define YEAR (SECOND * 365 * 86400)

static char *name_user(long place)
{
	long lot = place * 7919 % 10000;

	if (lot < 1332)
		return xstrdup(lot < 12 ? "few" : lot < 132 ? "some" : "many");
	return xasprintf("user%ld", place % 1000);
}

static void add_job(struct buffer *archive, long place, long count)
{
	AUTO_FREE char *user = name_user(place);
	Yh__Demand demand = YH__DEMAND__INIT;
	Yh__Annal__Job job = YH__ANNAL__JOB__INIT;
	Yh__Annal__Step step = YH__ANNAL__STEP__INIT;
	Yh__Annal both[] = {YH__ANNAL__INIT, YH__ANNAL__INIT};
	Yh__Annals annals = YH__ANNALS__INIT;

	demand.name = step.name = "solver";
	job.id = step.job = FIRST_ID + place;
	job.submitted = step.submitted = job.eligible = NEW_YEAR + YEAR / count * place;
	job.started = step.started = job.submitted + place % 600 * SECOND;
	job.ended = step.ended = job.started + (SECOND << place % 17); /* up to 18 hours */
	job.state = step.state = YH__JOB_STATE__JOB_COMPLETED;
	job.nodes = step.nodes = "cn[0-3]";
	job.node_count = step.node_count = 4;
	job.cpu_count = job.asked_cpus = step.cpu_count = step.task_count = 4 << place % 9;
	job.user = user;
	job.account = "physics";
	job.partition = "work";
	job.reason = "None";
	job.work_directory = "/home/project/runs/latest";
	job.demand = &demand;
	both[0].body_case = YH__ANNAL__BODY_JOB;
	both[0].job = &job;
	both[1].body_case = YH__ANNAL__BODY_STEP;
	both[1].step = &step;
	annals.each = (Yh__Annal *[]){&both[0], &both[1]};
	annals.n_each = ARRAY_SIZE(both);
	message_pack(&annals, archive);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: annals COUNT");
	long count = parse_count(argv[1]);

	for (long first = 0; first < count; first += JOBS_PER_FILE) {
		AUTO_FREE char *path = xasprintf("archive-%09ld", first);
		AUTO_BUFFER struct buffer archive = {0};
		struct error error;

		for (long place = first; place < MIN(first + JOBS_PER_FILE, count); place++)
			add_job(&archive, place, count);
		if (file_write_whole(path, buffer_bytes(&archive), &error) < 0)
			errx(EXIT_FAILURE, "%s", error.text);
	}
	return EXIT_SUCCESS;
}
