// SPDX-License-Identifier: GPL-2.0
/* Counting system calls, by tracing a child. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "syscalls.h"

unsigned int count_syscalls(int (*fn)(void *arg), void *arg)
{
	unsigned int stops = 0;
	pid_t child = fork();
	int status;

	must(child >= 0);
	if (!child) {
		must(!ptrace(PTRACE_TRACEME, 0, NULL, NULL) && !kill(getpid(), SIGSTOP));
		_exit(!!fn(arg));
	}

	must(waitpid(child, &status, 0) == child);
	do {
		must(!ptrace(PTRACE_SYSCALL, child, NULL, NULL));
		must(waitpid(child, &status, 0) == child);
		stops += WIFSTOPPED(status);
	} while (WIFSTOPPED(status));
	must(WIFEXITED(status) && !WEXITSTATUS(status));

	/* A call stops it twice, and the exit once. */
	return stops / 2;
}
