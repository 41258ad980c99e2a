/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXE_HW_COUNTERS_H
#define RXE_HW_COUNTERS_H

#include <rdma/rdma_stats_soft.h>

enum rxe_counters {
	RXE_CNT_DUP_REQ = RDMA_STAT_SOFT_DRIVER,
	RXE_CNT_OUT_OF_SEQ_REQ,
	RXE_CNT_RCV_SEQ_ERR,
	RXE_CNT_RCV_RNR,
	RXE_CNT_SND_RNR,
	RXE_CNT_COMP_RETRY,
	RXE_CNT_RETRY_EXCEEDED,
	RXE_CNT_RNR_RETRY_EXCEEDED,
	RXE_CNT_SENDER_SCHED,
	RXE_CNT_SEND_ERR,
	RXE_CNT_RDMA_SEND,
	RXE_CNT_RDMA_RECV,
	RXE_CNT_LINK_DOWNED,
	RXE_NUM_OF_COUNTERS
};

int rxe_describe_stats(struct ib_device *device, u32 port_num, struct rdma_stat_port *port);

#endif /* RXE_HW_COUNTERS_H */
