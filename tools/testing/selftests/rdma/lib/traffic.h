/* SPDX-License-Identifier: GPL-2.0 */
/* Real traffic between the QPs of one software device, and its stand-in on a model. */
#ifndef RDMA_SELFTESTS_TRAFFIC_H
#define RDMA_SELFTESTS_TRAFFIC_H

#include "verbs.h"

#define TRAFFIC_MAX_SIZE 65536

void traffic_post_recv(struct dut *dut, struct ibv_qp *qp);
/* A UD send goes to @to, by the AH in @from->qp_context: by default, to the port itself. */
void traffic_post_send(struct dut *dut, struct ibv_qp *from, const struct ibv_qp *to,
		       enum ibv_wr_opcode opcode, size_t size);
/* Wait for the next completion. */
enum ibv_wc_status traffic_complete(struct dut *dut);

/* @count sends, writes or reads of @size bytes, each complete before the next. */
void traffic(struct dut *dut, struct ibv_qp *from, struct ibv_qp *to,
	     enum ibv_wr_opcode opcode, size_t size, unsigned int count);
/* Move the device's &dut_kind.counter by @count, on a QP in RTS that is its own peer. */
void traffic_count(struct dut *dut, struct ibv_qp *qp, __u64 count);

#endif
