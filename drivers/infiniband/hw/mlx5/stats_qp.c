// SPDX-License-Identifier: GPL-2.0
/*
 * Giving a QP or a WQ its queue counter set.
 *
 * The firmware takes a set on the way from RESET to INIT, and again in RTS. The
 * receive queue of a raw packet QP or a WQ takes one whenever it is ready. In
 * between, a queue goes on counting in the set that it has, which its binding keeps
 * allocated.
 */
#include "stats.h"

static struct rdma_stat_binding *qp_binding(struct mlx5_ib_qp *qp)
{
	return &qp->ibqp.stats.bindings[MLX5_IB_SET_SLOT];
}

static u16 set_id(struct ib_device *device, const struct rdma_stat_source *source, u32 port_index)
{
	return source ? source->id : mlx5_ib_get_counters_id(to_mdev(device), port_index);
}

/* The set for the transition from RESET to INIT. */
u16 mlx5_ib_qp_counters_id(struct mlx5_ib_qp *qp, u32 port_index)
{
	lockdep_assert_held(&qp->mutex);
	return set_id(qp->ibqp.device, qp_binding(qp)->wanted, port_index);
}

static int cmd_move_rq(struct ib_pd *pd, struct mlx5_core_qp *rq, u16 id)
{
	u32 in[MLX5_ST_SZ_DW(modify_rq_in)] = {};

	MLX5_SET(modify_rq_in, in, uid, to_mpd(pd)->uid);
	MLX5_SET(modify_rq_in, in, rq_state, MLX5_RQC_STATE_RDY);
	MLX5_SET(modify_rq_in, in, ctx.state, MLX5_RQC_STATE_RDY);
	MLX5_SET(modify_rq_in, in, ctx.counter_set_id, id);
	MLX5_SET64(modify_rq_in, in, modify_bitmask,
		   MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_RQ_COUNTER_SET_ID);
	return mlx5_core_modify_rq(to_mdev(pd->device)->mdev, rq->qpn, in);
}

static int cmd_move_qp(struct mlx5_core_dev *mdev, struct mlx5_core_qp *qp, u16 id)
{
	u32 in[MLX5_ST_SZ_DW(rts2rts_qp_in)] = {};

	MLX5_SET(rts2rts_qp_in, in, opcode, MLX5_CMD_OP_RTS2RTS_QP);
	MLX5_SET(rts2rts_qp_in, in, uid, qp->uid);
	MLX5_SET(rts2rts_qp_in, in, qpn, qp->qpn);
	MLX5_SET(rts2rts_qp_in, in, qpc.counter_set_id, id);
	MLX5_SET(rts2rts_qp_in, in, opt_param_mask, MLX5_QP_OPTPAR_COUNTER_SET_ID);
	return mlx5_cmd_exec_in(mdev, rts2rts_qp, in);
}

static bool qp_can_move_now(const struct mlx5_ib_qp *qp)
{
	if (mlx5_ib_qp_is_raw(qp))
		return qp->rq.wqe_cnt && qp->raw_packet_qp.rq.state == MLX5_RQC_STATE_RDY;
	return qp->state == IB_QPS_RTS;
}

static int qp_move(struct mlx5_ib_qp *qp, const struct rdma_stat_source *source)
{
	struct mlx5_core_dev *mdev = to_mdev(qp->ibqp.device)->mdev;
	u16 id = set_id(qp->ibqp.device, source, qp->port - 1);

	if (mlx5_ib_qp_is_raw(qp))
		return cmd_move_rq(qp->ibqp.pd, &qp->raw_packet_qp.rq.base.mqp, id);
	return cmd_move_qp(mdev, &qp->trans_qp.base.mqp, id);
}

/* Whether @qp will follow in time, if it is asked in its present state to take @source. */
static int qp_check_move(struct mlx5_ib_qp *qp, const struct rdma_stat_source *source,
			 struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *mdev = to_mdev(qp->ibqp.device)->mdev;
	bool raw = mlx5_ib_qp_is_raw(qp);

	if (!mlx5_ib_qp_has_set(qp)) {
		NL_SET_ERR_MSG(extack, "DCT, GSI and RSS QPs cannot have a counter set");
		return -EOPNOTSUPP;
	}
	if (raw ? !MLX5_CAP_GEN(mdev, modify_rq_counter_set_id) :
	    qp->state != IB_QPS_RESET && !MLX5_CAP_GEN(mdev, rts2rts_qp_counters_set_id)) {
		NL_SET_ERR_MSG(extack, "The firmware cannot change this QP's counter set");
		return -EOPNOTSUPP;
	}

	if (raw || qp->state == IB_QPS_RESET || qp->state == IB_QPS_RTS)
		return 0;

	/* A responder may stay in RTR for good, counting in a set that it is not in. */
	if (qp->state == IB_QPS_RTR) {
		NL_SET_ERR_MSG(extack, "A QP cannot change its counter set in RTR, only in RTS");
		return -EBUSY;
	}
	if (source && source->exclusive) {
		NL_SET_ERR_MSG(extack, "A QP takes a set of its own only in RESET or RTS");
		return -EBUSY;
	}
	return 0;
}

int mlx5_ib_qp_bind_set(struct ib_qp *ibqp, struct rdma_stat_source *source,
			struct netlink_ext_ack *extack)
{
	struct mlx5_ib_qp *qp = to_mqp(ibqp);
	struct rdma_stat_binding *binding = qp_binding(qp);
	bool moved;
	int err;

	guard(mutex)(&qp->mutex);

	moved = rdma_stat_binding_is(binding, source);
	err = moved ? 0 : qp_check_move(qp, source, extack);
	if (err)
		return err;

	if (!moved && qp_can_move_now(qp)) {
		err = qp_move(qp, source);
		if (err) {
			NL_SET_ERR_MSG(extack, "The firmware refused to change the QP's set");
			return err;
		}
		moved = true;
	}

	rdma_stat_binding_want(binding, source);
	if (moved)
		rdma_stat_binding_take(binding);
	return 0;
}

/* @qp has just been modified. A set that it cannot take now waits for the next time. */
void mlx5_ib_qp_counters_modified(struct mlx5_ib_qp *qp, enum ib_qp_state old_state)
{
	struct rdma_stat_binding *binding = qp_binding(qp);

	lockdep_assert_held(&qp->mutex);

	if (qp->state == IB_QPS_RESET) {
		/* A receive queue keeps its context, and with it the set. */
		if (!mlx5_ib_qp_is_raw(qp))
			rdma_stat_binding_leave(binding);
	} else if (!rdma_stat_binding_is(binding, binding->wanted)) {
		if ((old_state == IB_QPS_RESET && qp->state == IB_QPS_INIT) ||
		    (qp_can_move_now(qp) && !qp_move(qp, binding->wanted)))
			rdma_stat_binding_take(binding);
	}
}

static struct rdma_stat_binding *wq_binding(struct mlx5_ib_rwq *rwq)
{
	return &rwq->ibwq.stats.bindings[MLX5_IB_SET_SLOT];
}

/* The set for the transition from RESET to RDY. */
u16 mlx5_ib_wq_counters_id(struct mlx5_ib_rwq *rwq)
{
	lockdep_assert_held(&rwq->mutex);
	return set_id(rwq->ibwq.device, wq_binding(rwq)->wanted, 0);
}

/* That transition has succeeded. */
void mlx5_ib_wq_counters_taken(struct mlx5_ib_rwq *rwq)
{
	lockdep_assert_held(&rwq->mutex);
	rdma_stat_binding_take(wq_binding(rwq));
}

/* A WQ that is not ready receives nothing, so it misses nothing by waiting. */
int mlx5_ib_wq_bind_set(struct ib_wq *wq, struct rdma_stat_source *source)
{
	struct mlx5_ib_rwq *rwq = to_mrwq(wq);
	int err = 0;

	if (!MLX5_CAP_GEN(to_mdev(wq->device)->mdev, modify_rq_counter_set_id))
		return -EOPNOTSUPP;

	guard(mutex)(&rwq->mutex);
	if (wq->state == IB_WQS_RDY)
		err = cmd_move_rq(wq->pd, &rwq->core_qp, set_id(wq->device, source, 0));
	if (err)
		return err;

	rdma_stat_binding_want(wq_binding(rwq), source);
	if (wq->state == IB_WQS_RDY)
		rdma_stat_binding_take(wq_binding(rwq));
	return 0;
}
