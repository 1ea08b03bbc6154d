/* Describes a job to those who run in it. */
#include "ctl/daemon/job_description.h"

#include "ctl/core/batch/array.h"

static Yh__Granted__ArrayTask *describe_task(const struct part *part, Yh__Granted__ArrayTask *task)
{
	if (!part)
		return NULL;
	yh__granted__array_task__init(task);
	task->array = part->array->id;
	task->task = part->tasks.ranges[0].first;
	task->count = part->array->size;
	task->first = part->array->first;
	task->last = part->array->last;
	task->stride = part->array->stride;
	return task;
}

Yh__Granted__Job *grant_describe_job(const struct job *job, struct job_description *description)
{
	const Yh__Demand *demand = job->request->demand;
	Yh__Granted__Job *message = &description->message;

	yh__granted__job__init(message);
	claim_to_runs(&job->claim, &description->tasks, &description->cpus);
	message->id = job->id;
	message->name = demand->name;
	message->partition = job_partition(job);
	message->user = job->identity->user;
	message->nodes = job->claim.nodes;
	message->cpus_per_node = runs_words(&description->cpus, &message->n_cpus_per_node);
	message->tasks_per_node = runs_words(&description->tasks, &message->n_tasks_per_node);
	message->has_memory_per_node = demand->has_memory_per_node;
	message->memory_per_node = demand->memory_per_node;
	message->has_memory_per_cpu = demand->has_memory_per_cpu;
	message->memory_per_cpu = demand->memory_per_cpu;
	message->has_memory_per_gpu = demand->has_memory_per_gpu;
	message->memory_per_gpu = demand->memory_per_gpu;
	message->has_threads_per_core = demand->has_threads_per_core;
	message->threads_per_core = demand->threads_per_core;
	message->has_tasks_per_socket = demand->has_tasks_per_socket;
	message->tasks_per_socket = demand->tasks_per_socket;
	message->has_tasks_per_core = demand->has_tasks_per_core;
	message->tasks_per_core = demand->tasks_per_core;
	message->has_cpus_per_gpu = demand->has_cpus_per_gpu;
	message->cpus_per_gpu = demand->cpus_per_gpu;
	message->array_task = describe_task(job->part, &description->task);
	message->has_restarts = job->run > 0;
	message->restarts = job->run;
	message->account = job_terms(job)->account;
	message->qos = job_terms(job)->qos;
	message->restart_directory = job_course(job)->restart_directory;
	return message;
}

void job_description_release(struct job_description *description)
{
	runs_release(&description->tasks);
	runs_release(&description->cpus);
}
