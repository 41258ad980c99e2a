/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Errors, time and small text files.
 *
 * Throughout lib/, a function that returns int gives 0 or a negative errno for
 * the caller to judge. Any other function is set-up: it succeeds, or ends the
 * process with a message and a failing status.
 */
#ifndef RDMA_SELFTESTS_UTIL_H
#define RDMA_SELFTESTS_UTIL_H

#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "kselftest.h"

#define NOBODY 65534

void __noreturn __printf(1, 2) die(const char *fmt, ...);
void require(bool ok, const char *what, const char *file, int line);

/* End the process unless @cond holds. */
#define must(cond) require(cond, #cond, __FILE__, __LINE__)

__u64 now_ns(void);
void sleep_ms(unsigned int ms);
bool keep_waiting(unsigned int *round);

/* Wait for something that the kernel does in the background. */
#define eventually(cond) ({					\
	unsigned int round_ = 0;				\
	bool ok_ = false;					\
								\
	while (!ok_ && keep_waiting(&round_))			\
		ok_ = (cond);					\
	ok_;							\
})

/* Run @fn(@arg) in a child, whose exit status is the result's absolute value. */
pid_t spawn(int (*fn)(void *arg), void *arg);
/* The negated exit status of a child, or -EINTR if a signal ended it. */
int reap(pid_t pid);
/* Whether a child has ended. It is left for reap(). */
bool has_ended(pid_t pid);
void become_nobody(void);
/* How many lines the kernel has logged with @word in them. */
__u64 kernel_log_lines(const char *word);

int __printf(3, 4) file_read(char *text, size_t size, const char *path_fmt, ...);
int __printf(2, 3) file_write(const char *text, const char *path_fmt, ...);
void __printf(1, 2) shell(const char *fmt, ...);

#endif
