// SPDX-License-Identifier: GPL-2.0
/*
 * Giving a QP its counter set.
 *
 * The firmware takes a set on the way from INIT to RTR, and keeps it until the QP
 * is reset or destroyed. So long its binding keeps the set allocated.
 *
 * On Ethernet, a QP that blocks multicast loopback drops what was sent from its own
 * set, and so must share that set with no other QP.
 */
#include "stats.h"

static struct rdma_stat_binding *qp_binding(struct mlx4_ib_qp *qp)
{
	return &qp->ibqp.stats.bindings[MLX4_IB_SET_SLOT];
}

/* The port as users see it. */
static u32 qp_port(struct mlx4_ib_dev *dev, const struct mlx4_ib_qp *qp)
{
	return mlx4_is_bonded(dev->dev) ? 1 : qp->port;
}

/* What the engine asked for, unless the QP has since been moved to the other port. */
static struct rdma_stat_source *qp_source(struct mlx4_ib_qp *qp)
{
	struct rdma_stat_source *source = qp_binding(qp)->wanted;

	lockdep_assert_held(&qp->mutex);

	if (source && source->port_num != qp_port(to_mdev(qp->ibqp.device), qp))
		return NULL;
	return source;
}

bool mlx4_ib_qp_blocks_loopback(struct ib_qp *ibqp, u32 port_num)
{
	return to_mqp(ibqp)->flags & MLX4_IB_QP_BLOCK_MULTICAST_LOOPBACK &&
	       to_mdev(ibqp->device)->dev->caps.flags2 & MLX4_DEV_CAP_FLAG2_LB_SRC_CHK &&
	       rdma_protocol_roce(ibqp->device, port_num);
}

/* What an RSS QP receives counts in the sets of its WQs. */
bool mlx4_ib_qp_counts(struct ib_qp *ibqp, const struct rdma_stat_field *field)
{
	return ibqp && !ibqp->rwq_ind_tbl;
}

int mlx4_ib_qp_bind_set(struct ib_qp *ibqp, struct rdma_stat_source *source,
			struct netlink_ext_ack *extack)
{
	struct mlx4_ib_qp *qp = to_mqp(ibqp);

	if (ibqp->rwq_ind_tbl) {
		NL_SET_ERR_MSG(extack, "An RSS QP cannot have a counter set");
		return -EOPNOTSUPP;
	}

	guard(mutex)(&qp->mutex);
	if (qp->state != IB_QPS_RESET && qp->state != IB_QPS_INIT) {
		NL_SET_ERR_MSG(extack, "The QP took its counter set at RTR, and must be reset");
		return -EBUSY;
	}
	rdma_stat_binding_want(qp_binding(qp), source);
	return 0;
}

/*
 * Before any modification, with the QP unlocked. If it is about to take its set,
 * this is the last chance to get one that was not to be had on the way to INIT.
 */
int mlx4_ib_qp_prepare_set(struct ib_qp *ibqp, const struct ib_qp_attr *attr, int attr_mask)
{
	struct mlx4_ib_qp *qp = to_mqp(ibqp);
	bool blocks;
	int err;

	if (!(attr_mask & IB_QP_STATE) || attr->qp_state != IB_QPS_RTR)
		return 0;

	scoped_guard(mutex, &qp->mutex) {
		if (qp->state != IB_QPS_INIT || qp_source(qp))
			return 0;
		blocks = mlx4_ib_qp_blocks_loopback(ibqp, ibqp->port);
		if (!blocks && !qp_binding(qp)->wanted)
			return 0;
	}

	err = rdma_stat_qp_place(ibqp);
	return blocks ? err : 0;
}

/* Complete the path for INIT to RTR. A WQ is no ib_qp, and counts in its port's set. */
int mlx4_ib_qp_name_set(struct mlx4_ib_dev *dev, struct mlx4_ib_qp *qp, bool is_wq,
			struct mlx4_qp_path *path, enum mlx4_qp_optpar *optpar)
{
	const struct rdma_stat_source *source = is_wq ? NULL : qp_source(qp);
	int index = source ? source->id : dev->port_sets[qp_port(dev, qp) - 1].index;

	if (!is_wq && mlx4_ib_qp_blocks_loopback(&qp->ibqp, qp_port(dev, qp))) {
		if (!source)
			return -ENOSPC;
		path->fl |= MLX4_FL_ETH_SRC_CHECK_MC_LB;
		path->control |= MLX4_CTRL_ETH_SRC_CHECK_IF_COUNTER;
	}

	if (index < 0) {
		path->counter_index = MLX4_SINK_COUNTER_INDEX(dev->dev);
	} else {
		path->counter_index = index;
		*optpar |= MLX4_QP_OPTPAR_COUNTER_INDEX;
	}
	return 0;
}

/* The firmware has just moved @qp to its present state. */
void mlx4_ib_qp_set_modified(struct mlx4_ib_qp *qp)
{
	if (qp->state == IB_QPS_RESET)
		rdma_stat_binding_leave(qp_binding(qp));
	else if (qp->state == IB_QPS_RTR && qp_source(qp))
		rdma_stat_binding_take(qp_binding(qp));
}
