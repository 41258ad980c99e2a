// SPDX-License-Identifier: GPL-2.0
/* The counters that belong to a whole function: congestion control and the port register. */
#include <linux/mlx5/port.h>

#include "stats.h"

#define CONGESTION_FIELD(_name) {							\
	.name = #_name, .offset = __mlx5_bit_off(query_cong_statistics_out, _name##_high), \
	.width = 64, .unit = RDMA_STAT_PACKETS,						\
}

static const struct rdma_stat_field congestion_fields[] = {
	CONGESTION_FIELD(rp_cnp_ignored),
	CONGESTION_FIELD(rp_cnp_handled),
	CONGESTION_FIELD(np_ecn_marked_roce_packets),
	CONGESTION_FIELD(np_cnp_sent),
};

/* Member 0 is @mdev itself, and the others are its peers while it is bonded. */
static struct mlx5_core_dev *lag_member(struct mlx5_core_dev *mdev, unsigned long member)
{
	struct mlx5_core_dev *peer;
	int i;

	if (!member)
		return mdev;

	if (mlx5_lag_is_active(mdev)) {
		mlx5_lag_for_each_peer_mdev(mdev, peer, i) {
			if (!--member)
				return peer;
		}
	}
	return NULL;
}

/* The source's id is the number of a member. */
static int congestion_read(struct rdma_stat_source *source, u64 *values)
{
	u32 out[MLX5_ST_SZ_DW(query_cong_statistics_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_cong_statistics_in)] = {};
	struct mlx5_ib_dev *dev = to_mdev(source->device);
	u32 port_num = source->port_num ?: 1;
	struct mlx5_core_dev *mdev;
	int err = -ENODATA;

	/* The port of a multi-port device has no function until one is affiliated. */
	mdev = mlx5_ib_get_native_port_mdev(dev, port_num, NULL);
	if (!mdev)
		return err;

	MLX5_SET(query_cong_statistics_in, in, opcode, MLX5_CMD_OP_QUERY_CONG_STATISTICS);
	mdev = lag_member(mdev, source->id);
	if (mdev)
		err = mlx5_cmd_exec_inout(mdev, query_cong_statistics, in, out);
	mlx5_ib_put_native_port_mdev(dev, port_num);

	if (!err)
		rdma_stat_decode(source, out, values);
	return err;
}

const struct rdma_stat_table mlx5_ib_congestion_table = {
	.name = "congestion",
	RDMA_STAT_FIELDS(congestion_fields),
	.read = congestion_read,
};

#define REGISTER_FIELD(_name) {								\
	.name = #_name, .width = 64, .unit = RDMA_STAT_PACKETS,				\
	.offset = __mlx5_bit_off(ppcnt_reg,						\
				 counter_set.eth_extended_cntrs_grp_data_layout._name##_high), \
}

static const struct rdma_stat_field register_fields[] = {
	REGISTER_FIELD(rx_icrc_encapsulated),
};

static int register_read(struct rdma_stat_source *source, u64 *values)
{
	u32 reg[MLX5_ST_SZ_DW(ppcnt_reg)] = {};
	int err;

	MLX5_SET(ppcnt_reg, reg, local_port, 1);
	MLX5_SET(ppcnt_reg, reg, grp, MLX5_ETHERNET_EXTENDED_COUNTERS_GROUP);
	err = mlx5_core_access_reg(to_mdev(source->device)->mdev, reg, sizeof(reg), reg,
				   sizeof(reg), MLX5_REG_PPCNT, 0, 0);
	if (!err)
		rdma_stat_decode(source, reg, values);
	return err;
}

const struct rdma_stat_table mlx5_ib_register_table = {
	.name = "port register",
	RDMA_STAT_FIELDS(register_fields),
	.read = register_read,
};
