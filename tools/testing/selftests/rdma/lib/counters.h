/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flows, WQs and verbs counters objects. Flow number N takes the packets for one
 * destination address, which flow_inject() sends.
 */
#ifndef RDMA_SELFTESTS_COUNTERS_H
#define RDMA_SELFTESTS_COUNTERS_H

#include <rdmastat.h>

#include "verbs.h"

/* The values of counters_create() and flow_points. */
enum { PACKETS, BYTES, NUM_VALUES };

/**
 * struct flow_request - a flow
 * @number: which packets a normal flow takes
 * @type: its type
 * @flags: of IBV_FLOW_ATTR_FLAGS_*
 * @drop: it drops what it takes
 * @bad: its specs contradict each other
 * @counters: the object for its count spec, if it has one
 */
struct flow_request {
	unsigned int number;
	enum ibv_flow_attr_type type;
	unsigned int flags;
	bool drop;
	bool bad;
	struct ibv_counters *counters;
};

extern const struct rdmastat_point flow_points[NUM_VALUES];

/* The one raw-packet QP and the one librdmastat handle of a process, made on first use. */
struct ibv_qp *flow_qp(struct dut *dut);
struct rdmastat_verbs *rdmastat(struct dut *dut);

/* NULL and errno if the flow is refused. */
struct ibv_flow *flow_try(struct dut *dut, struct ibv_qp *qp, const struct flow_request *request);
struct ibv_flow *flow_create(struct dut *dut, unsigned int number, struct ibv_counters *counters);
/* Each packet has FLOW_PACKET_SIZE bytes. */
#define FLOW_PACKET_SIZE 100
void flow_inject(struct dut *dut, unsigned int number, __u64 packets);

struct ibv_wq *wq_create(struct dut *dut);

/* An object of libibverbs: with no points, or with packets and bytes. */
struct ibv_counters *counters_create_empty(struct dut *dut);
void counters_add_point(struct ibv_counters *counters, enum ibv_counter_description what,
			__u32 index);
struct ibv_counters *counters_create(struct dut *dut);
/* A fresh value, of an object that has at most eight. */
__u64 counters_value(struct ibv_counters *counters, unsigned int index);

/* The same through librdmastat. */
__u32 object_create(struct dut *dut);
int object_attach(struct dut *dut, __u32 object, __u32 target, const char *name, __u32 index);
int object_read(struct dut *dut, __u32 object, unsigned int index, __u64 *value);
__u64 object_value(struct dut *dut, __u32 object, unsigned int index);

#endif
