/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The requests of "rdma statistic". Each uses a socket of its own and the same
 * buffer size as that tool, so threads and children may send them freely.
 */
#ifndef RDMA_SELFTESTS_NLDEV_H
#define RDMA_SELFTESTS_NLDEV_H

#include <rdma/rdma_netlink.h>

#include "dut.h"
#include "netlink.h"
#include "values.h"

/* A port, a set or an MR. Attributes that the reply lacks are 0. */
struct nldev_object {
	__u32 id;
	__u32 port;
	__u32 mode;
	__u32 mask;
	bool has_optional, optional;
	__u32 qp_type;
	__u32 pid;
	unsigned int nr_qps;
	__u32 *qps;
	struct values values;
};

/**
 * struct nldev_reply - all that the kernel said, even if it then failed
 * @command: the type of the last message, as RDMA_NLDEV_CMD_*
 * @top: the attributes outside any table
 * @count: the number of @entries
 * @entries: the objects of a dump; entries that continue one are joined to it
 *
 * Start with a zeroed reply. A request frees what the previous one left in it.
 */
struct nldev_reply {
	unsigned int command;
	struct nldev_object top;
	unsigned int count;
	struct nldev_object *entries;
};

/* Any request: begin it, add attributes with mnl_attr_put*(), send it. @reply may be NULL. */
struct nlmsghdr *nldev_begin(const struct dut *dut, unsigned int command, __u16 flags);
int nldev_send(struct nlmsghdr *request, struct nldev_reply *reply);

bool nldev_find_device(const char *name, __u32 *index);
__u32 nldev_device_index(const char *name);

int nldev_port(const struct dut *dut, struct nldev_reply *reply);
int nldev_status(const struct dut *dut, struct nldev_reply *reply);
int nldev_mode(const struct dut *dut, struct nldev_reply *reply);
int nldev_set(const struct dut *dut, __u32 id, struct nldev_reply *reply);
int nldev_sets(const struct dut *dut, struct nldev_reply *reply);
int nldev_mrs(const struct dut *dut, struct nldev_reply *reply);

/* @mask is of RDMA_COUNTER_MASK_*, or 0 for off. */
int nldev_auto(const struct dut *dut, __u32 mask);
/* The same, saying whether its sets get the optional counters that count by QP. */
int nldev_auto_optional(const struct dut *dut, __u32 mask, __u8 optional);
/* Bind to a new set, whose id goes to @id unless that is NULL. */
int nldev_bind_new(const struct dut *dut, __u32 qpn, __u32 *id);
int nldev_bind(const struct dut *dut, __u32 qpn, __u32 id);
int nldev_unbind(const struct dut *dut, __u32 qpn, __u32 id);
/* Enable the optional counters named, up to a NULL, and no others. */
int nldev_optional(const struct dut *dut, ...);

__u64 port_counter(const struct dut *dut, const char *name);
__u64 set_counter(const struct dut *dut, __u32 id, const char *name);
unsigned int count_sets(const struct dut *dut);
unsigned int port_mode(const struct dut *dut);
/* The set that lists a QP, or NULL. */
const struct nldev_object *set_of(const struct nldev_reply *sets, __u32 qpn);

#endif
