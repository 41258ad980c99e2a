// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's send queues. Every work request succeeds at once and does
 * nothing, which is enough for memory registration (UMR), management datagrams
 * and the netdev's packets. None of them moves a counter.
 */
#include <linux/mlx5/cq.h>
#include <linux/mlx5/qp.h>

#include "cx5.h"

void cx5_sender_enable(struct cx5 *cx5, struct cx5_sender *sender, bool enable)
{
	list_del_init(&sender->node);
	if (enable && sender->ring.nr_pages)
		list_add(&sender->node, &cx5->senders);
}

static void complete_requests(struct cx5 *cx5, struct cx5_sender *sender)
{
	const __be32 *record = rdma_sim_dma(sender->doorbell_record);
	u16 posted = be32_to_cpu(READ_ONCE(record[MLX5_SND_DBR]));
	struct cx5_ring *ring = &sender->ring;

	/* The requests were written before the record. */
	dma_rmb();
	while ((s16)(posted - ring->index) > 0) {
		const struct mlx5_wqe_ctrl_seg *ctrl = cx5_ring_entry(ring);
		struct mlx5_cqe64 cqe = { .op_own = MLX5_CQE_REQ << 4 };
		u32 segments;

		if (!ctrl)
			return;
		cqe.wqe_counter = cpu_to_be16(ring->index);
		cqe.sop_drop_qpn = cpu_to_be32(be32_to_cpu(ctrl->opmod_idx_opcode) << 24 |
					       sender->number);
		segments = be32_to_cpu(ctrl->qpn_ds) & MLX5_WQE_CTRL_DS_MASK;
		ring->index += DIV_ROUND_UP(segments, MLX5_SEND_WQEBB_NUM_DS) ?: 1;
		if (ctrl->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE)
			cx5_post_completion(cx5, sender->cqn, &cqe);
	}
}

void cx5_send_poll(struct cx5 *cx5)
{
	struct cx5_sender *sender;

	list_for_each_entry(sender, &cx5->senders, node)
		complete_requests(cx5, sender);
}
