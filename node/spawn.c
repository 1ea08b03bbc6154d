/*
 * The child shares our memory, and with it errno and every lock of the C library. So it calls
 * nothing but the kernel, through the two stubs here.
 */
#include "node/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define IN_CHILD __attribute__((no_sanitize("address", "undefined")))

#if defined(__x86_64__)

IN_CHILD static long kernel(long number, long a, long b, long c, long d)
{
	register long r10 __asm__("r10") = d;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10)
			 : "rcx", "r11", "memory");
	return number;
}

/* Makes a clone or clone3 call. The child, on its new stack, goes straight into `run`. */
static long kernel_clone(long number, long a, long b, void (*run)(struct spawn *),
			 struct spawn *spawn)
{
	register void *r12 __asm__("r12") = run;
	register void *r13 __asm__("r13") = spawn;

	__asm__ volatile("syscall\n"
			 "test %%rax, %%rax\n"
			 "jnz 1f\n"
			 "mov %%r13, %%rdi\n"
			 "call *%%r12\n"
			 "1:"
			 : "+a"(number)
			 : "D"(a), "S"(b), "r"(r12), "r"(r13)
			 : "rcx", "r11", "memory", "cc");
	return number;
}

#elif defined(__aarch64__)

IN_CHILD static long kernel(long number, long a, long b, long c, long d)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d;

	__asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
	return x0;
}

static long kernel_clone(long number, long a, long b, void (*run)(struct spawn *),
			 struct spawn *spawn)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register void *x19 __asm__("x19") = run;
	register void *x20 __asm__("x20") = spawn;

	__asm__ volatile("svc 0\n"
			 "cbnz x0, 1f\n"
			 "mov x0, x20\n"
			 "blr x19\n"
			 "1:"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x19), "r"(x20)
			 : "memory");
	return x0;
}

#else
#error "spawn.c has its two stubs only for x86-64 and AArch64"
#endif

IN_CHILD static void give_up(struct spawn *spawn, enum spawn_failure failure, long result)
{
	spawn->outcome->failure = failure;
	spawn->outcome->error = (int)-result;
	kernel(SYS_exit_group, -result, 0, 0, 0);
}

IN_CHILD static void write_pid(char *text)
{
	long pid = kernel(SYS_getpid, 0, 0, 0, 0);
	int length = 1;

	for (long rest = pid; rest >= 10; rest /= 10)
		length++;
	for (text[length] = '\0'; length--; pid /= 10)
		text[length] = (char)('0' + pid % 10);
}

IN_CHILD static long prepare(const struct spawn *spawn)
{
	static const uint64_t no_signals;
	long result = kernel(SYS_setsid, 0, 0, 0, 0);

	for (int fd = 0; fd < 3 && result >= 0; fd++) {
		if (spawn->stdio[fd] >= 0)
			result = kernel(SYS_dup3, spawn->stdio[fd], fd, 0, 0);
	}
	if (result >= 0 && spawn->kept >= 0)
		result = kernel(SYS_fcntl, spawn->kept, F_SETFD, 0, 0);
	if (result >= 0 && spawn->takes_terminal)
		result = kernel(SYS_ioctl, STDIN_FILENO, TIOCSCTTY, 0, 0);
	for (size_t i = 0; i < spawn->limit_count && result >= 0; i++)
		result = kernel(SYS_prlimit64, 0, spawn->limits[i].resource,
				(long)&spawn->limits[i].limit, 0);
	if (result >= 0 && spawn->niceness)
		result = kernel(SYS_setpriority, PRIO_PROCESS, 0, *spawn->niceness, 0);
	if (result >= 0)
		result = kernel(SYS_rt_sigprocmask, SIG_SETMASK, (long)&no_signals, 0,
				sizeof(no_signals));
	return result;
}

IN_CHILD static void bind_child(struct spawn *spawn)
{
	const struct spawn_mask *cpus = &spawn->cpus, *memory = &spawn->memory;
	long policy = spawn->memory_may_spill ? MPOL_PREFERRED : MPOL_BIND, result = 0;

	if (cpus->words)
		result = kernel(SYS_sched_setaffinity, 0, (long)cpus->size, (long)cpus->words, 0);
	if (result < 0)
		give_up(spawn, SPAWN_NO_CPUS, result);
	if (memory->words) /* this call reads one bit fewer than it is told */
		result = kernel(SYS_set_mempolicy, policy, (long)memory->words,
				(long)memory->size * CHAR_BIT + 1, 0);
	if (result < 0)
		give_up(spawn, SPAWN_NO_MEMORY, result);
	if (spawn->greeting.size)
		kernel(SYS_write, STDERR_FILENO, (long)spawn->greeting.data,
		       (long)spawn->greeting.size, 0);
}

IN_CHILD static long enter_directory(struct spawn *spawn)
{
	long result = spawn->directory ? kernel(SYS_chdir, (long)spawn->directory, 0, 0, 0) : 0;

	if (result == 0 || !spawn->fallback_directory)
		return result;
	spawn->outcome->directory_error = (int)-result;
	return kernel(SYS_chdir, (long)spawn->fallback_directory, 0, 0, 0);
}

/* Returns the most telling error. A failed access check costs a fraction of a failed exec. */
IN_CHILD static long execute(const struct spawn *spawn)
{
	long worst = -ENOENT;

	for (char *const *path = spawn->programs; *path; path++) {
		long result = path[1] ? kernel(SYS_faccessat, AT_FDCWD, (long)*path, F_OK, 0) : 0;

		if (result < 0)
			continue;
		result = kernel(SYS_execve, (long)*path, (long)spawn->arguments,
				(long)spawn->environment, 0);
		if (worst == -ENOENT)
			worst = result;
	}
	return worst;
}

IN_CHILD static void run_child(struct spawn *spawn)
{
	long result = prepare(spawn);

	if (result < 0)
		give_up(spawn, SPAWN_NO_SETUP, result);
	bind_child(spawn);
	if (spawn->pid_text)
		write_pid(spawn->pid_text);
	result = enter_directory(spawn);
	if (result < 0)
		give_up(spawn, SPAWN_NO_DIRECTORY, result);
	if (spawn->finish && !(spawn->environment = spawn->finish(spawn->owner)))
		give_up(spawn, SPAWN_REFUSED, -EPERM);
	give_up(spawn, SPAWN_NO_PROGRAM, execute(spawn));
}

static pid_t start_copy(struct spawn *spawn)
{
	struct clone_args arguments = {
		.flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = spawn->cgroup};
	void *shared = mmap(NULL, sizeof(*spawn->outcome), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return -errno;
	spawn->outcome = shared;
	fflush(NULL);
	long pid = spawn->cgroup >= 0 ? syscall(SYS_clone3, &arguments, sizeof(arguments)) : fork();

	if (pid == 0)
		run_child(spawn);
	return pid < 0 ? -errno : (pid_t)pid;
}

void spawn_release(struct spawn *spawn)
{
	if (spawn->outcome && spawn->outcome != &spawn->own_outcome)
		munmap(spawn->outcome, sizeof(*spawn->outcome));
}

pid_t spawn_start(struct spawn *spawn)
{
	struct clone_args arguments = {
		.flags = CLONE_VM | CLONE_INTO_CGROUP,
		.exit_signal = SIGCHLD,
		.stack = (uintptr_t)spawn->stack,
		.stack_size = sizeof(spawn->stack),
		.cgroup = spawn->cgroup,
	};

	spawn->outcome = &spawn->own_outcome;
	if (spawn->finish)
		return start_copy(spawn);
	if (spawn->cgroup >= 0)
		return (pid_t)kernel_clone(SYS_clone3, (long)&arguments, sizeof(arguments),
					   run_child, spawn);
	return (pid_t)kernel_clone(SYS_clone, CLONE_VM | SIGCHLD,
				   (long)(spawn->stack + sizeof(spawn->stack)), run_child, spawn);
}

bool spawn_can_enter_cgroups(void)
{
	return kernel(SYS_clone3, 0, 0, 0, 0) == -EINVAL;
}
