// SPDX-License-Identifier: GPL-2.0
/* Tells the counter engine which tables and sources each port of a device has. */
#include <linux/mlx5/eswitch.h>

#include "stats.h"
#include "stats_plan.h"

static unsigned int set_caps(struct mlx5_core_dev *mdev)
{
	return (MLX5_CAP_GEN(mdev, out_of_seq_cnt) ? MLX5_IB_STAT_OUT_OF_SEQ : 0) |
	       (MLX5_CAP_GEN(mdev, retransmission_q_counters) ? MLX5_IB_STAT_RETRANS : 0) |
	       (MLX5_CAP_GEN(mdev, enhanced_error_q_counters) ? MLX5_IB_STAT_ERRORS : 0) |
	       (MLX5_CAP_GEN(mdev, roce_accl) ? MLX5_IB_STAT_ROCE_ACCL : 0);
}

static int add_sets(struct mlx5_ib_dev *dev, u32 port_num, struct rdma_stat_port *port, bool vport)
{
	const struct rdma_stat_table *table = vport ? &mlx5_ib_vport_table : &mlx5_ib_set_table;
	struct rdma_stat_source *source;

	source = rdma_stat_add_source(rdma_stat_add_table(port, table, set_caps(dev->mdev)),
				      mlx5_ib_get_counters_id(dev, port_num ? port_num - 1 : 0),
				      vport ? &dev->port[port_num - 1] : NULL);
	if (IS_ERR(source))
		return PTR_ERR(source);

	/* The sum loses a set's counts when the vport's own driver frees that set. */
	source->may_fall = vport;
	return 0;
}

static int add_sources(struct rdma_stat_port *port, const struct rdma_stat_table *table,
		       unsigned int count)
{
	struct rdma_stat_group *group = count ? rdma_stat_add_table(port, table, 0) : NULL;
	int err = 0;

	for (unsigned int i = 0; i < count && !err; i++)
		err = PTR_ERR_OR_ZERO(rdma_stat_add_source(group, i, NULL));
	return err;
}

/* For a port with no function of its own, process_mad() answers with the device's counters. */
static bool owns_pma(struct ib_device *device, u32 port_num)
{
	struct mlx5_ib_dev *dev = to_mdev(device);
	struct mlx5_eswitch_rep *rep = READ_ONCE(dev->port[port_num - 1].rep);

	if (dev->is_rep)
		return rep && rep->vport == MLX5_VPORT_UPLINK &&
		       mlx5_eswitch_get_core_dev(rep->esw) == dev->mdev;
	if (!mlx5_ib_get_native_port_mdev(dev, port_num, NULL))
		return false;

	mlx5_ib_put_native_port_mdev(dev, port_num);
	return true;
}

static int describe_stats(struct ib_device *device, u32 port_num, struct rdma_stat_port *port)
{
	struct mlx5_ib_dev *dev = to_mdev(device);
	struct mlx5_core_dev *mdev = dev->mdev;
	const struct mlx5_ib_stats_shape shape = {
		.switchdev = is_mdev_switchdev_mode(mdev),
		.vport_counters = MLX5_CAP_GEN(mdev, q_counter_other_vport) &&
				  MLX5_CAP_GEN(mdev, q_counter_aggregation),
		.congestion = MLX5_CAP_GEN(mdev, cc_query_allowed),
		.port_register = MLX5_CAP_PCAM_FEATURE(mdev, rx_icrc_encapsulated_counter),
		.lag_ports = MLX5_CAP_GEN(mdev, num_lag_ports),
	};
	struct mlx5_ib_stats_plan plan = mlx5_ib_stats_plan(&shape, port_num);
	int err = 0;

	if (port_num && (dev->is_rep || mlx5_core_mp_enabled(mdev)))
		rdma_stat_check_pma(port, owns_pma);
	if (IS_ENABLED(CONFIG_INFINIBAND_USER_ACCESS) && !port_num)
		err = mlx5_ib_describe_flows(dev, port);
	if (err || !MLX5_CAP_GEN(mdev, max_qp_cnt))
		return err;

	if (plan.own_set || plan.vport)
		err = add_sets(dev, port_num, port, plan.vport);

	err = err ?: add_sources(port, &mlx5_ib_congestion_table, plan.congestion);
	err = err ?: add_sources(port, &mlx5_ib_register_table, plan.port_register);
	if (!err && plan.rules)
		err = mlx5_ib_describe_rules(dev, port);
	return err;
}

static const struct ib_device_ops stats_ops = {
	.describe_stats = describe_stats,
};

int mlx5_ib_counters_init(struct mlx5_ib_dev *dev)
{
	int err;

	ib_set_device_ops(&dev->ib_dev, &stats_ops);
	if (!MLX5_CAP_GEN(dev->mdev, max_qp_cnt))
		return 0;

	err = mlx5_ib_rules_init(dev) ?: mlx5_ib_default_sets_alloc(dev);
	if (err)
		mlx5_ib_rules_cleanup(dev);
	return err;
}

void mlx5_ib_counters_cleanup(struct mlx5_ib_dev *dev)
{
	mlx5_ib_default_sets_free(dev);
	mlx5_ib_rules_cleanup(dev);
}
