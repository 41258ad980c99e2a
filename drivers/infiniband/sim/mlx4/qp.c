// SPDX-License-Identifier: GPL-2.0
/*
 * The QP state machine. A QP in RESET is one that the firmware does not hold.
 *
 * A QP takes its port, its counter set and its loopback rule from the path
 * given at INIT to RTR. No later command changes them.
 */
#include <linux/bitfield.h>

#include "mlx4_sim.h"

#define QPN_MASK	GENMASK(23, 0)
#define FLAGS_STATE	GENMASK(31, 28)

/* In a mailbox, the context follows the mask of optional parameters. */
#define CONTEXT_OFFSET	8

int mlx4_sim_modify_qp(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long move)
{
	const struct mlx4_qp_context *context = rdma_sim_dma(cmd->in) + CONTEXT_OFFSET;
	u32 qpn = cmd->modifier & QPN_MASK;
	struct mlx4_sim_qp *qp = mlx4_sim_find(fn, MLX4_SIM_QP, qpn);
	enum mlx4_qp_state to = move & 0xff;

	if (!(move >> 8 & BIT(qp ? qp->state : MLX4_QP_STATE_RST)))
		return MLX4_SIM_BAD_QP_STATE;
	if (to == MLX4_QP_STATE_RST) {
		mlx4_sim_del(fn, MLX4_SIM_QP, qpn);
		return MLX4_SIM_OK;
	}

	if (!qp) {
		qp = mlx4_sim_add(fn, MLX4_SIM_QP, qpn, sizeof(*qp));
		if (!qp)
			return MLX4_SIM_INTERNAL_ERROR;
		qp->context = *context;
	} else if (to == MLX4_QP_STATE_RTR) {
		if (context->pri_path.counter_index >= mlx4_sim_nr_sets(fn))
			return MLX4_SIM_BAD_PARAMETER;
		qp->context.pri_path = context->pri_path;
		qp->context.mtu_msgmax = context->mtu_msgmax;
		qp->context.remote_qpn = context->remote_qpn;
		qp->counting = true;
	}
	qp->state = to;
	return MLX4_SIM_OK;
}

int mlx4_sim_query_qp(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	const struct mlx4_sim_qp *qp = mlx4_sim_find(fn, MLX4_SIM_QP, cmd->modifier);
	struct mlx4_qp_context *context = rdma_sim_dma(cmd->out) + CONTEXT_OFFSET;

	if (qp) {
		*context = qp->context;
		be32p_replace_bits(&context->flags, qp->state, FLAGS_STATE);
	}
	return MLX4_SIM_OK;
}

int mlx4_sim_conf_special_qp(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	fn->special_qps = cmd->modifier;
	return MLX4_SIM_OK;
}

/* Whether @qp drops the multicast packets of senders that count in its own set. */
bool mlx4_sim_blocks_loopback(const struct mlx4_sim_qp *qp)
{
	const struct mlx4_qp_path *path = &qp->context.pri_path;

	return path->fl & MLX4_FL_ETH_SRC_CHECK_MC_LB &&
	       path->control & MLX4_CTRL_ETH_SRC_CHECK_IF_COUNTER;
}

void mlx4_sim_show_qps(struct rdma_sim *sim, struct seq_file *file)
{
	static const char * const states[] = { "RESET", "INIT", "RTR", "RTS", "SQE", "SQD", "ERR" };
	struct mlx4_sim_qp *qp;
	unsigned long qpn;

	xa_for_each(&to_mlx4_sim(sim)->objects[MLX4_SIM_QP], qpn, qp)
		seq_printf(file, "%lu %s %d\n", qpn, states[qp->state],
			   qp->counting ? qp->context.pri_path.counter_index : -1);
}
