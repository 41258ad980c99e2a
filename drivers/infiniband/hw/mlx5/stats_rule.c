// SPDX-License-Identifier: GPL-2.0
/*
 * The optional counters. Each is a flow counter behind count-and-allow rules that
 * every RDMA packet of the port has to pass. A field's offset is its rule type.
 */
#include <linux/mlx5/fs.h>

#include "stats.h"

static int rule_read(struct rdma_stat_source *source, u64 *values)
{
	struct mlx5_ib_op_fc *counter = source->priv;
	u64 bytes;

	return mlx5_fc_query(to_mdev(source->device)->mdev, counter->fc, values, &bytes);
}

static int rule_alloc(struct rdma_stat_source *source)
{
	struct mlx5_ib_op_fc *counter __free(kfree) = kzalloc(sizeof(*counter), GFP_KERNEL);
	struct mlx5_ib_dev *dev = to_mdev(source->device);
	int err;

	if (!counter)
		return -ENOMEM;

	counter->fc = mlx5_fc_create(dev->mdev, false);
	if (IS_ERR(counter->fc))
		return PTR_ERR(counter->fc);

	err = mlx5_ib_fs_add_op_fc(dev, source->port_num, counter, source->fields->offset);
	if (err) {
		mlx5_fc_destroy(dev->mdev, counter->fc);
		return err;
	}
	source->priv = no_free_ptr(counter);
	return 0;
}

static void rule_free(struct rdma_stat_source *source)
{
	struct mlx5_ib_dev *dev = to_mdev(source->device);
	struct mlx5_ib_op_fc *counter = source->priv;

	mlx5_ib_fs_remove_op_fc(dev, counter, source->fields->offset);
	mlx5_fc_destroy(dev->mdev, counter->fc);
	kfree(counter);
}

#define RULE_TABLE(_name, _type) {						\
	.name = #_name,								\
	.fields = &(const struct rdma_stat_field){				\
		.name = #_name, .offset = MLX5_IB_OPCOUNTER_##_type,		\
		.width = 64, .unit = RDMA_STAT_PACKETS,				\
	},									\
	.num_fields = 1,							\
	.flags = RDMA_STAT_OPTIONAL,						\
	.read = rule_read,							\
	.alloc = rule_alloc,							\
	.free = rule_free,							\
}

static const struct rdma_stat_table rx_ce_table = RULE_TABLE(cc_rx_ce_pkts, CC_RX_CE_PKTS);
static const struct rdma_stat_table rx_cnp_table = RULE_TABLE(cc_rx_cnp_pkts, CC_RX_CNP_PKTS);
static const struct rdma_stat_table tx_cnp_table = RULE_TABLE(cc_tx_cnp_pkts, CC_TX_CNP_PKTS);

static int add_rule(struct rdma_stat_port *port, const struct rdma_stat_table *table, bool offered)
{
	return offered ? PTR_ERR_OR_ZERO(rdma_stat_add_table(port, table, 0)) : 0;
}

int mlx5_ib_describe_rules(struct mlx5_ib_dev *dev, struct rdma_stat_port *port)
{
	bool rx = MLX5_CAP_FLOWTABLE(dev->mdev, ft_field_support_2_nic_receive_rdma.bth_opcode);
	bool tx = MLX5_CAP_FLOWTABLE(dev->mdev, ft_field_support_2_nic_transmit_rdma.bth_opcode);

	return add_rule(port, &rx_ce_table, true) ?: add_rule(port, &rx_cnp_table, rx) ?:
	       add_rule(port, &tx_cnp_table, tx);
}
