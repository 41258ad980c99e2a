// SPDX-License-Identifier: GPL-2.0
/*
 * Queue counter sets: 32-bit fields behind an 8-bit id, one query each.
 *
 * Each port has a default set from before registration until after it, for the
 * driver's own QPs live that long. A source's id is its set's.
 */
#include <linux/mlx5/eswitch.h>

#include "stats.h"
#include "stats_plan.h"

#define MAX_SETS	255
/* This part of the sets is left to the netdev, to VFs and to DEVX. */
#define RESERVE_SHARE	8

#define SET_FIELD(_name, _needs) {							\
	.name = #_name, .offset = __mlx5_bit_off(query_q_counter_out, _name),		\
	.width = 32, .needs = (_needs),							\
}

static const struct rdma_stat_field set_fields[] = {
	SET_FIELD(rx_write_requests, 0),
	SET_FIELD(rx_read_requests, 0),
	SET_FIELD(rx_atomic_requests, 0),
	SET_FIELD(rx_dct_connect, 0),
	SET_FIELD(out_of_buffer, 0),
	SET_FIELD(out_of_sequence, MLX5_IB_STAT_OUT_OF_SEQ),
	SET_FIELD(duplicate_request, MLX5_IB_STAT_RETRANS),
	SET_FIELD(rnr_nak_retry_err, MLX5_IB_STAT_RETRANS),
	SET_FIELD(packet_seq_err, MLX5_IB_STAT_RETRANS),
	SET_FIELD(implied_nak_seq_err, MLX5_IB_STAT_RETRANS),
	SET_FIELD(local_ack_timeout_err, MLX5_IB_STAT_RETRANS),
	SET_FIELD(resp_local_length_error, MLX5_IB_STAT_ERRORS),
	SET_FIELD(resp_cqe_error, MLX5_IB_STAT_ERRORS),
	SET_FIELD(req_cqe_error, MLX5_IB_STAT_ERRORS),
	SET_FIELD(req_remote_invalid_request, MLX5_IB_STAT_ERRORS),
	SET_FIELD(req_remote_access_errors, MLX5_IB_STAT_ERRORS),
	SET_FIELD(resp_remote_access_errors, MLX5_IB_STAT_ERRORS),
	SET_FIELD(resp_cqe_flush_error, MLX5_IB_STAT_ERRORS),
	SET_FIELD(req_cqe_flush_error, MLX5_IB_STAT_ERRORS),
	SET_FIELD(req_transport_retries_exceeded, MLX5_IB_STAT_ERRORS),
	SET_FIELD(req_rnr_retries_exceeded, MLX5_IB_STAT_ERRORS),
	SET_FIELD(roce_adp_retrans, MLX5_IB_STAT_ROCE_ACCL),
	SET_FIELD(roce_adp_retrans_to, MLX5_IB_STAT_ROCE_ACCL),
	SET_FIELD(roce_slow_restart, MLX5_IB_STAT_ROCE_ACCL),
	SET_FIELD(roce_slow_restart_cnps, MLX5_IB_STAT_ROCE_ACCL),
	SET_FIELD(roce_slow_restart_trans, MLX5_IB_STAT_ROCE_ACCL),
};

/* Returns the id. */
static int cmd_alloc_set(struct mlx5_core_dev *mdev)
{
	u32 out[MLX5_ST_SZ_DW(alloc_q_counter_out)] = {};
	u32 in[MLX5_ST_SZ_DW(alloc_q_counter_in)] = {};
	int err;
	u8 status;

	MLX5_SET(alloc_q_counter_in, in, opcode, MLX5_CMD_OP_ALLOC_Q_COUNTER);
	/* The QPs of any user context may then name it. */
	if (MLX5_CAP_GEN(mdev, log_max_uctx))
		MLX5_SET(alloc_q_counter_in, in, uid, MLX5_SHARED_RESOURCE_UID);

	err = mlx5_cmd_exec_inout(mdev, alloc_q_counter, in, out);
	status = MLX5_GET(alloc_q_counter_out, out, status);
	if (status == MLX5_CMD_STAT_LIM_ERR || status == MLX5_CMD_STAT_NO_RES_ERR)
		return -ENOSPC;
	return err ?: MLX5_GET(alloc_q_counter_out, out, counter_set_id);
}

static void cmd_free_set(struct mlx5_core_dev *mdev, u16 id)
{
	u32 in[MLX5_ST_SZ_DW(dealloc_q_counter_in)] = {};

	MLX5_SET(dealloc_q_counter_in, in, opcode, MLX5_CMD_OP_DEALLOC_Q_COUNTER);
	MLX5_SET(dealloc_q_counter_in, in, counter_set_id, id);
	mlx5_cmd_exec_in(mdev, dealloc_q_counter, in);
}

/* A source whose priv is a port stands for all sets of the vport that it represents. */
static int set_read(struct rdma_stat_source *source, u64 *values)
{
	struct mlx5_core_dev *mdev = to_mdev(source->device)->mdev;
	u32 out[MLX5_ST_SZ_DW(query_q_counter_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_q_counter_in)] = {};
	struct mlx5_ib_port *port = source->priv;
	int err;

	MLX5_SET(query_q_counter_in, in, opcode, MLX5_CMD_OP_QUERY_Q_COUNTER);
	if (port) {
		struct mlx5_eswitch_rep *rep = READ_ONCE(port->rep);

		if (!rep || rep->vport == MLX5_VPORT_UPLINK)
			return -ENODATA;
		mdev = mlx5_eswitch_get_core_dev(rep->esw);
		if (!mdev)
			return -ENODEV;
		MLX5_SET(query_q_counter_in, in, other_vport, 1);
		MLX5_SET(query_q_counter_in, in, vport_number, rep->vport);
		MLX5_SET(query_q_counter_in, in, aggregate, 1);
	} else {
		MLX5_SET(query_q_counter_in, in, counter_set_id, source->id);
	}

	err = mlx5_cmd_exec_inout(mdev, query_q_counter, in, out);
	if (!err)
		rdma_stat_decode(source, out, values);
	return err;
}

static int set_alloc(struct rdma_stat_source *source)
{
	struct mlx5_ib_dev *dev = to_mdev(source->device);
	int id;

	if (atomic_dec_if_positive(&dev->spare_counter_sets) < 0)
		return -ENOSPC;

	id = cmd_alloc_set(dev->mdev);
	if (id < 0) {
		atomic_inc(&dev->spare_counter_sets);
		return id;
	}
	source->id = id;
	return 0;
}

static void set_free(struct rdma_stat_source *source)
{
	struct mlx5_ib_dev *dev = to_mdev(source->device);

	cmd_free_set(dev->mdev, source->id);
	atomic_inc(&dev->spare_counter_sets);
}

/* A receive queue outside a transport QP can only drop packets for lack of buffers. */
static bool set_counts(struct ib_qp *qp, const struct rdma_stat_field *field)
{
	if (qp && !mlx5_ib_qp_has_set(to_mqp(qp)))
		return false;
	return (qp && !mlx5_ib_qp_is_raw(to_mqp(qp))) ||
	       field->offset == __mlx5_bit_off(query_q_counter_out, out_of_buffer);
}

/* What is left after the reserve and the default sets. */
static unsigned int set_capacity(struct ib_device *device)
{
	struct mlx5_ib_dev *dev = to_mdev(device);
	int sets = min_t(int, MLX5_CAP_GEN(dev->mdev, max_qp_cnt), MAX_SETS);

	return max(sets - sets / RESERVE_SHARE - (int)dev->num_default_counter_sets, 0);
}

#define SET_TABLE(_prefix) {		\
	.name = "queue",		\
	.prefix = (_prefix),		\
	RDMA_STAT_FIELDS(set_fields),	\
	.slot = MLX5_IB_SET_SLOT,	\
	.read = set_read,		\
	.alloc = set_alloc,		\
	.free = set_free,		\
	.bind = mlx5_ib_qp_bind_set,	\
	.bind_wq = mlx5_ib_wq_bind_set,	\
	.counts = set_counts,		\
	.capacity = set_capacity,	\
}

const struct rdma_stat_table mlx5_ib_set_table = SET_TABLE(NULL);
const struct rdma_stat_table mlx5_ib_vport_table = SET_TABLE("vport_");

void mlx5_ib_default_sets_free(struct mlx5_ib_dev *dev)
{
	while (dev->num_default_counter_sets)
		cmd_free_set(dev->mdev,
			     dev->port[--dev->num_default_counter_sets].default_counter_set);
}

int mlx5_ib_default_sets_alloc(struct mlx5_ib_dev *dev)
{
	int count = mlx5_ib_stats_default_sets(is_mdev_switchdev_mode(dev->mdev), dev->num_ports);

	for (int i = 0; i < count; i++) {
		int id = cmd_alloc_set(dev->mdev);

		if (id < 0) {
			mlx5_ib_warn(dev, "no default counter set for port %d: %d\n", i + 1, id);
			mlx5_ib_default_sets_free(dev);
			return id;
		}
		dev->port[dev->num_default_counter_sets++].default_counter_set = id;
	}

	atomic_set(&dev->spare_counter_sets, set_capacity(&dev->ib_dev));
	return 0;
}

/* The default set of the port whose number is @port_index plus one. */
u16 mlx5_ib_get_counters_id(struct mlx5_ib_dev *dev, u32 port_index)
{
	unsigned int set = mlx5_ib_stats_default_set(dev->num_default_counter_sets, port_index + 1);

	return dev->port[set].default_counter_set;
}
