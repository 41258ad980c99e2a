/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes and packets that mlx5 counts by steering rules. */
#ifndef RDMA_SELFTESTS_RULES_H
#define RDMA_SELFTESTS_RULES_H

#include <pthread.h>
#include <stdatomic.h>

#include "verbs.h"

#define TX_PACKETS	"rdma_tx_packets"
#define TX_BYTES	"rdma_tx_bytes"
#define RX_PACKETS	"rdma_rx_packets"
#define RX_BYTES	"rdma_rx_bytes"

enum { TRAFFIC = 1, CONGESTION = 2 };

/* Enable all rdma_* counters, all cc_* counters or both, and no others. */
int rules_enable(const struct dut *dut, unsigned int which);

/* @packets each way, with further @keys. Each has 100 bytes if received, and 10 if sent. */
void rules_inject(const struct dut *dut, const struct ibv_qp *qp, __u64 packets, const char *keys);
/* From now on, rules_packets() leaves out what the port has counted so far. */
void rules_mark(const struct dut *dut);
/* The packets each way in a port (@set 0) or a set, or -1 if the four counters disagree. */
long long rules_packets(const struct dut *dut, __u32 set);
/* Flow counters, tables, groups and entries in the firmware. */
__u64 rules_objects(const struct dut *dut);

/* Plain, marked and notification packets in turn, between any two firmware commands. */
struct stream {
	const struct dut *dut;
	const struct ibv_qp *qp;
	pthread_t thread;
	atomic_bool stop;
	__u64 packets;
};

void stream_start(struct stream *stream, const struct dut *dut, const struct ibv_qp *qp);
/* Returns how many went each way. */
__u64 stream_stop(struct stream *stream);

#endif
