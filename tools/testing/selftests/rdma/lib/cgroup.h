/* SPDX-License-Identifier: GPL-2.0 */
/* Moving the calling process between cgroups. Paths start at the hierarchy's root. */
#ifndef RDMA_SELFTESTS_CGROUP_H
#define RDMA_SELFTESTS_CGROUP_H

#include "util.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

/* Make the cgroup and its ancestors if need be, and enter it. */
void __printf(1, 2) cgroup_enter(const char *fmt, ...);
/* Remove a cgroup with all below it, if it is there. */
void cgroup_remove(const char *path);
__u64 cgroup_id(const char *path);

#endif
