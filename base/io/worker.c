/* A thread that takes blocking calls off the loop. */
#include "base/io/worker.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/log.h"

struct worker {
	struct loop *loop;
	int wakeup;
	struct loop_op op;
	size_t outstanding;
	bool started;
	pthread_t thread;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t changed;
	struct list waiting, finished;
	bool stopping;
};

static struct worker_task *pop(struct list *list)
{
	struct worker_task *task = LIST_FIRST_OF(list, struct worker_task, item);

	if (task)
		list_remove(list, &task->item);
	return task;
}

static struct worker_task *await_task(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	while (list_is_empty(&worker->waiting) && !worker->stopping)
		pthread_cond_wait(&worker->changed, &worker->lock);
	struct worker_task *task = pop(&worker->waiting);

	pthread_mutex_unlock(&worker->lock);
	return task;
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	for (struct worker_task *task; (task = await_task(worker));) {
		task->work(task);
		pthread_mutex_lock(&worker->lock);
		list_append(&worker->finished, &task->item);
		pthread_mutex_unlock(&worker->lock);
		eventfd_write(worker->wakeup, 1);
	}
	return NULL;
}

static void deliver(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	struct list finished = worker->finished;

	worker->finished = (struct list){0};
	pthread_mutex_unlock(&worker->lock);
	for (struct worker_task *task; (task = pop(&finished));) {
		worker->outstanding--;
		task->done(task);
	}
}

static void await_results(struct worker *worker);

static void on_wakeup(void *owner, int result UNUSED)
{
	struct worker *worker = owner;
	eventfd_t count;

	eventfd_read(worker->wakeup, &count);
	deliver(worker);
	await_results(worker);
}

static void await_results(struct worker *worker)
{
	if (worker->outstanding && !loop_op_is_active(&worker->op))
		loop_await_readable(worker->loop, &worker->op, worker->wakeup, on_wakeup, worker);
}

/* The thread takes no signals: they belong to the loop. */
static void start(struct worker *worker)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int result =
		worker->wakeup < 0 ? EMFILE : pthread_create(&worker->thread, NULL, work, worker);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (result) {
		log_error("cannot start a thread: %s", strerror(result));
		_Exit(EXIT_FAILURE);
	}
	worker->started = true;
}

struct worker *worker_create(struct loop *loop)
{
	struct worker *worker = NEW(struct worker);

	worker->loop = loop;
	worker->wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	pthread_mutex_init(&worker->lock, NULL);
	pthread_cond_init(&worker->changed, NULL);
	return worker;
}

void worker_submit(struct worker *worker, struct worker_task *task)
{
	pthread_mutex_lock(&worker->lock);
	list_append(&worker->waiting, &task->item);
	pthread_mutex_unlock(&worker->lock);
	if (worker->started)
		pthread_cond_signal(&worker->changed);
	else
		start(worker);
	worker->outstanding++;
	await_results(worker);
}

void worker_destroy(struct worker *worker)
{
	if (!worker)
		return;
	pthread_mutex_lock(&worker->lock);
	worker->stopping = true;
	pthread_mutex_unlock(&worker->lock);
	/* A task's `done` may submit another, which starts the thread again. */
	while (worker->started) {
		pthread_cond_signal(&worker->changed);
		pthread_join(worker->thread, NULL);
		worker->started = false;
		deliver(worker);
	}
	loop_cancel(worker->loop, &worker->op);
	close_fd(&worker->wakeup);
	free(worker);
}
