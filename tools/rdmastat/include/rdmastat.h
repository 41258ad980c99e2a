/* SPDX-License-Identifier: GPL-2.0 */
/*
 * librdmastat: see librdmastat(7).
 *
 * As in libibverbs, a function that returns int gives 0 or an errno value, and one
 * that returns a pointer gives NULL and sets errno.
 */
#ifndef RDMASTAT_H
#define RDMASTAT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Verbs counters. A target is the "handle" member of a struct ibv_flow, ibv_qp or
 * ibv_wq. A counters object is what rdmastat_create_counters() gave, or the handle
 * of a flow that has a struct ibv_counters in its count spec. For the latter,
 * rdmastat_flow_counters() gives a handle that outlasts the flow.
 */

struct ibv_context;
struct rdmastat_verbs;

/* The counters of a flow. */
#define RDMASTAT_PACKETS	"packets"
#define RDMASTAT_BYTES		"bytes"
/* The traffic of a QP. Its other counters have their names in hw_counters/. */
#define RDMASTAT_TX_PACKETS	"rdma_tx_packets"
#define RDMASTAT_TX_BYTES	"rdma_tx_bytes"
#define RDMASTAT_RX_PACKETS	"rdma_rx_packets"
#define RDMASTAT_RX_BYTES	"rdma_rx_bytes"

/* Add the target's counter @name to the object's value number @index. */
struct rdmastat_point {
	const char *name;
	uint32_t index;
};

enum rdmastat_point_unit {
	RDMASTAT_POINT_EVENTS,
	RDMASTAT_POINT_PACKETS,
	RDMASTAT_POINT_BYTES,
};

struct rdmastat_point_info {
	char name[56];
	uint32_t unit;
	uint32_t reserved;
};

/* Values up to a second old will do. */
#define RDMASTAT_PREFER_CACHED	1

struct rdmastat_verbs *rdmastat_verbs_open(struct ibv_context *context);
void rdmastat_verbs_close(struct rdmastat_verbs *verbs);

int rdmastat_create_counters(struct rdmastat_verbs *verbs, uint32_t *counters);
int rdmastat_destroy_counters(struct rdmastat_verbs *verbs, uint32_t counters);
int rdmastat_flow_counters(struct rdmastat_verbs *verbs, uint32_t flow, uint32_t *counters);

int rdmastat_attach(struct rdmastat_verbs *verbs, uint32_t counters, uint32_t target,
		    const struct rdmastat_point *points, uint32_t count);
int rdmastat_detach(struct rdmastat_verbs *verbs, uint32_t counters, uint32_t target);
int rdmastat_list_points(struct rdmastat_verbs *verbs, uint32_t target,
			 struct rdmastat_point_info *points, uint32_t room, uint32_t *total);

int rdmastat_read_counters(struct rdmastat_verbs *verbs, const uint32_t *counters, uint32_t count,
			   uint64_t *values, uint32_t stride, uint32_t flags, uint32_t *culprit);

#ifdef __cplusplus
}
#endif

#endif /* RDMASTAT_H */
