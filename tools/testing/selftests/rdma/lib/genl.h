/* SPDX-License-Identifier: GPL-2.0 */
/* The rdmastat netlink family, spoken without librdmastat so that it can be misspoken. */
#ifndef RDMA_SELFTESTS_GENL_H
#define RDMA_SELFTESTS_GENL_H

#include <rdma/rdmastat.h>

#include "dut.h"
#include "netlink.h"

/* A counter with what its source says. With values-only it has no name, unit or kind. */
struct snap_counter {
	char name[48];
	__u32 unit;
	__u32 kind;
	__u64 value;
	bool saturated;
	__u32 error;
	__u64 sample_time;
	__u64 age;
};

/* One message. Attributes that it lacks are 0, but for @tracking, which is -1. */
struct snap_object {
	char device[64];
	__u64 generation;
	__u32 port;
	__u32 scope;
	__u64 layout;
	int tracking;
	__u64 cgroup_id;
	char path[256];
	__u32 qps;
	__u64 missed_qps;
	unsigned int count;
	struct snap_counter at[80];
};

/* Start with a zeroed one. A request frees what the previous one left in it. */
struct snapshot {
	unsigned int count;
	struct snap_object *objects;
};

/* The reply to track-set. */
struct swept {
	__u32 moved;
	__u64 missed;
};

/* Any request: begin it, add attributes, send it. With @dut it names that port. */
struct nlmsghdr *genl_begin(const struct dut *dut, unsigned int command);
int snapshot_send(struct nlmsghdr *request, struct snapshot *snapshot);
int track_send(struct nlmsghdr *request, struct swept *swept);

/* @swept may be NULL. */
int track(const struct dut *dut, bool on, struct swept *swept);
/* A fresh snapshot of the port, valid until the thread's next call. */
const struct snapshot *snapshot_take(const struct dut *dut);

/* These return NULL if there is none. */
const struct snap_object *snap_scope(const struct snapshot *snapshot, enum rdmastat_scope scope);
const struct snap_object *snap_cgroup(const struct snapshot *snapshot, const char *path);
const struct snap_counter *snap_counter(const struct snap_object *object, const char *name);

__u64 snap_value(const struct snap_object *object, const char *name);

#endif
