/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes and packets that mlx5 counts by steering rules. */
#ifndef RDMA_SELFTESTS_RULES_H
#define RDMA_SELFTESTS_RULES_H

#include <pthread.h>

#include "verbs.h"

#define TX_PACKETS	"rdma_tx_packets"
#define TX_BYTES	"rdma_tx_bytes"
#define RX_PACKETS	"rdma_rx_packets"
#define RX_BYTES	"rdma_rx_bytes"
/* For nldev_optional(). */
#define ALL_TRAFFIC	TX_PACKETS, TX_BYTES, RX_PACKETS, RX_BYTES
#define ALL_CONGESTION	"cc_rx_ce_pkts", "cc_rx_cnp_pkts", "cc_tx_cnp_pkts"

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
	_Atomic bool stop;
	__u64 packets;
};

void stream_start(struct stream *stream, const struct dut *dut, const struct ibv_qp *qp);
/* Returns how many went each way. */
__u64 stream_stop(struct stream *stream);

#endif
