/* SPDX-License-Identifier: GPL-2.0 */
/* What ib_uverbs needs of the verbs counters objects in ib_core; see object.h. */
#ifndef _RDMA_COUNTERS_VERBS_H
#define _RDMA_COUNTERS_VERBS_H

#include <rdma/ib_user_counters.h>
#include <rdma/ib_verbs.h>

struct rdma_counters_context;

/**
 * struct rdma_counters_target - what points are attached to
 * @handle: names it in its context
 * @flow: the target, if it is a flow
 * @qp: likewise
 * @wq: likewise
 */
struct rdma_counters_target {
	u32 handle;
	struct ib_flow *flow;
	struct ib_qp *qp;
	struct ib_wq *wq;
};

/**
 * struct rdma_counters_request - a read
 * @objects: all of one context
 * @count: how many there are
 * @values: room for @stride values of each
 * @stride: at most IB_UVERBS_COUNTERS_MAX_VALUES
 * @cached: samples up to a second old will do
 * @done: set to @count, or to the position of the object that made the read fail
 */
struct rdma_counters_request {
	struct ib_counters **objects;
	u32 count;
	u64 __user *values;
	u32 stride;
	bool cached;
	u32 done;
};

bool rdma_counters_supported(struct ib_device *device);
bool rdma_counters_flows_supported(struct ib_device *device);

struct rdma_counters_context *rdma_counters_context_create(struct ib_device *device);
void rdma_counters_context_destroy(struct rdma_counters_context *context);
void rdma_counters_target_gone(struct rdma_counters_context *context, u32 handle);

struct ib_counters *rdma_counters_create(struct rdma_counters_context *context);
int rdma_counters_destroy(struct ib_counters *counters);
int rdma_counters_attach(struct ib_counters *counters, const struct rdma_counters_target *target,
			 const struct ib_uverbs_counters_point *points, u32 count);
int rdma_counters_detach(struct ib_counters *counters, const struct rdma_counters_target *target);
int rdma_counters_list(const struct rdma_counters_target *target,
		       struct ib_uverbs_counters_name __user *names, u32 room);
int rdma_counters_read(struct rdma_counters_request *request);

#endif /* _RDMA_COUNTERS_VERBS_H */
