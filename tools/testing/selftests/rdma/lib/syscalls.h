/* SPDX-License-Identifier: GPL-2.0 */
/* Counting system calls. */
#ifndef RDMA_SELFTESTS_SYSCALLS_H
#define RDMA_SELFTESTS_SYSCALLS_H

#include "util.h"

/* Run @fn(@arg), which must return 0, in a child. Returns how many calls it made. */
unsigned int count_syscalls(int (*fn)(void *arg), void *arg);

#endif
