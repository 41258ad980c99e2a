// SPDX-License-Identifier: GPL-2.0
/* Errors, time, child processes and small text files. */
#include <fcntl.h>
#include <limits.h>
#include <sys/wait.h>
#include <time.h>

#include "util.h"

#define WAIT_STEP_MS	10
#define WAIT_ROUNDS	1500

void die(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	fputs("# ", stderr);
	vfprintf(stderr, fmt, args);
	fputc('\n', stderr);
	va_end(args);
	exit(KSFT_FAIL);
}

void require(bool ok, const char *what, const char *file, int line)
{
	if (!ok)
		die("%s:%d: failed: %s (errno: %m)", file, line, what);
}

__u64 now_ns(void)
{
	struct timespec now;

	must(!clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void sleep_ms(unsigned int ms)
{
	usleep(ms * 1000);
}

bool keep_waiting(unsigned int *round)
{
	if (*round)
		sleep_ms(WAIT_STEP_MS);
	return ++*round < WAIT_ROUNDS;
}

pid_t spawn(int (*fn)(void *arg), void *arg)
{
	int status;
	pid_t pid;

	fflush(NULL);
	pid = fork();
	must(pid >= 0);
	if (pid)
		return pid;

	status = abs(fn(arg));
	fflush(NULL);
	_exit(status);
}

int reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0) == pid);
	return WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
}

bool has_ended(pid_t pid)
{
	siginfo_t info = {};

	must(!waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT));
	return info.si_pid;
}

void become_nobody(void)
{
	must(!setgid(NOBODY) && !setuid(NOBODY));
}

__u64 kernel_log_lines(const char *word)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	char record[8192];
	__u64 lines = 0;
	ssize_t size;

	must(fd >= 0);
	while ((size = read(fd, record, sizeof(record))) > 0)
		lines += !!memmem(record, size, word, strlen(word));
	close(fd);
	return lines;
}

/* One read() or write() of a whole file. */
static ssize_t transfer(int mode, void *text, size_t size, const char *path_fmt, va_list args)
{
	char path[PATH_MAX];
	ssize_t done;
	int fd;

	vsnprintf(path, sizeof(path), path_fmt, args);
	fd = open(path, mode);
	if (fd < 0)
		return -errno;
	done = mode == O_RDONLY ? read(fd, text, size) : write(fd, text, size);
	if (done < 0)
		done = -errno;
	close(fd);
	return done;
}

int file_read(char *text, size_t size, const char *path_fmt, ...)
{
	va_list args;
	ssize_t done;

	va_start(args, path_fmt);
	done = transfer(O_RDONLY, text, size - 1, path_fmt, args);
	va_end(args);
	if (done < 0)
		return done;
	text[done] = '\0';
	return 0;
}

int file_write(const char *text, const char *path_fmt, ...)
{
	va_list args;
	ssize_t done;

	va_start(args, path_fmt);
	done = transfer(O_WRONLY, (void *)text, strlen(text), path_fmt, args);
	va_end(args);
	return done < 0 ? done : 0;
}

void shell(const char *fmt, ...)
{
	char command[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(command, sizeof(command), fmt, args);
	va_end(args);
	if (system(command))
		die("failed: %s", command);
}
