/* SPDX-License-Identifier: GPL-2.0 */
/* Reading every counter of every port in the cheapest way that the kernel has. */
#ifndef RDMA_SELFTESTS_HOST_H
#define RDMA_SELFTESTS_HOST_H

#include "util.h"

#define HOST_MAX_PORTS 1000

/* Zero it, and list the devices, whose first ports are read. */
struct host {
	unsigned int num_devices;
	struct {
		char name[64];
		__u32 index;
	} devices[HOST_MAX_PORTS];
	/* What the first reading leaves for the next: */
	struct rdmastat *rs;
	int socket;
	int files[512];
	unsigned int num_files;
};

void host_add(struct host *host, const char *name);
int host_read(void *host);
/* After a reading: whether later snapshots leave out the scopes that stock has not. */
void host_limit_to_ports(struct host *host, bool limit);
/* Make the next reading a first one. */
void host_forget(struct host *host);

#endif
