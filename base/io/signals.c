/* Signals as events of the loop, through a signalfd. */
#include "base/io/signals.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/log.h"

struct signals {
	struct loop *loop;
	int fd;
	struct loop_op op;
	void (*caught)(void *owner, int number);
	void *owner;
};

static void on_readable(void *owner, int result UNUSED)
{
	struct signals *signals = owner;
	struct signalfd_siginfo info;
	bool got = read(signals->fd, &info, sizeof(info)) == sizeof(info);

	loop_await_readable(signals->loop, &signals->op, signals->fd, on_readable, signals);
	if (got)
		signals->caught(signals->owner, (int)info.ssi_signo);
}

struct signals *signals_create(struct loop *loop, const int *numbers,
			       void (*caught)(void *owner, int number), void *owner)
{
	struct signals *signals = NEW(struct signals);
	sigset_t set;

	sigemptyset(&set);
	for (; *numbers; numbers++)
		sigaddset(&set, *numbers);
	sigprocmask(SIG_BLOCK, &set, NULL);
	/* Were it left ignored by whoever started us, children would vanish without a status. */
	if (sigismember(&set, SIGCHLD))
		signal(SIGCHLD, SIG_DFL);
	*signals = (struct signals){
		.loop = loop,
		.fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC),
		.caught = caught,
		.owner = owner,
	};
	if (signals->fd < 0) {
		log_error("cannot watch for signals: %m");
		_Exit(EXIT_FAILURE);
	}
	loop_await_readable(loop, &signals->op, signals->fd, on_readable, signals);
	return signals;
}

void signals_destroy(struct signals *signals)
{
	if (!signals)
		return;
	loop_cancel(signals->loop, &signals->op);
	close_fd(&signals->fd);
	free(signals);
}

void signals_block(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_BLOCK, &set, NULL);
}
