// SPDX-License-Identifier: GPL-2.0
/* What rxe counts. A packet's bytes are its UDP payload, from the BTH to the ICRC. */
#include "rxe.h"

static const struct rdma_stat_field rxe_fields[] = {
	{ RDMA_STAT_SOFT_FIELD("sent_pkts", RDMA_STAT_SOFT_TX_PACKETS, PACKETS) },
	{ RDMA_STAT_SOFT_FIELD("rcvd_pkts", RDMA_STAT_SOFT_RX_PACKETS, PACKETS) },
	{ RDMA_STAT_SOFT_FIELD("duplicate_request", RXE_CNT_DUP_REQ, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("out_of_seq_request", RXE_CNT_OUT_OF_SEQ_REQ, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("rcvd_rnr_err", RXE_CNT_RCV_RNR, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("send_rnr_err", RXE_CNT_SND_RNR, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("rcvd_seq_err", RXE_CNT_RCV_SEQ_ERR, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("ack_deferred", RXE_CNT_SENDER_SCHED, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("retry_exceeded_err", RXE_CNT_RETRY_EXCEEDED, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("retry_rnr_exceeded_err", RXE_CNT_RNR_RETRY_EXCEEDED, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("completer_retry_err", RXE_CNT_COMP_RETRY, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("send_err", RXE_CNT_SEND_ERR, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("link_downed", RXE_CNT_LINK_DOWNED, EVENTS), .port_only = true },
	{ RDMA_STAT_SOFT_FIELD("rdma_sends", RXE_CNT_RDMA_SEND, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("rdma_recvs", RXE_CNT_RDMA_RECV, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD_TX_BYTES },
	{ RDMA_STAT_SOFT_FIELD_TX_PACKETS },
	{ RDMA_STAT_SOFT_FIELD_RX_BYTES },
	{ RDMA_STAT_SOFT_FIELD_RX_PACKETS },
};

static const struct rdma_stat_table rxe_table = RDMA_STAT_SOFT_TABLE(rxe_fields);

int rxe_describe_stats(struct ib_device *device, u32 port_num, struct rdma_stat_port *port)
{
	return rdma_stat_soft_describe(port, &rxe_table, to_rdev(device)->stats_counters);
}
