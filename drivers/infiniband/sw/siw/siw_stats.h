/* SPDX-License-Identifier: GPL-2.0 */
/* The siw back end of the counter engine. */
#ifndef _SIW_STATS_H
#define _SIW_STATS_H

#include <rdma/rdma_stats_soft.h>

#include "iwarp.h"

struct siw_qp;

enum siw_counter {
	SIW_CNT_OUT_OF_BUFFER = RDMA_STAT_SOFT_DRIVER,
	SIW_CNT_ACCESS,
	SIW_CNT_CRC,
	SIW_CNT_PROTOCOL,
	SIW_CNT_CATASTROPHIC,
	SIW_CNT_SENT_TERMINATE,
	SIW_CNT_RCVD_TERMINATE,
	SIW_NUM_COUNTERS
};

int siw_describe_stats(struct ib_device *device, u32 port_num, struct rdma_stat_port *port);

void siw_count(struct siw_qp *qp, enum siw_counter counter);
void siw_count_tx_fpdu(struct siw_qp *qp);
void siw_count_rx_fpdu(struct siw_qp *qp);
void siw_count_error(struct siw_qp *qp, enum term_elayer layer, u8 etype, u8 ecode);
void siw_count_rx_failure(struct siw_qp *qp, int err);

#endif /* _SIW_STATS_H */
