// SPDX-License-Identifier: GPL-2.0
/*
 * Counter sets: packets and bytes in 64 bits behind an 8-bit index, one query each.
 *
 * All ports, netdevs and virtual functions of an adapter draw on one pool, whose
 * last index is a sink for whoever gets none. Every set that this driver holds
 * comes from set_take(). A source's id is its set's index.
 *
 * QPs with no other set count in their port's. On InfiniBand that is the default
 * set of mlx4_core. On Ethernet the netdev counts in that one and clears it, so
 * the port takes its own. A port left with the netdev's set or with the sink
 * measures no traffic, and has sets only to block loopback with.
 */
#include <linux/mlx4/cmd.h>

#include "stats.h"

/* Accounting leaves this part of the pool to loopback blocking and to other functions. */
#define RESERVE_SHARE	4
/* And a virtual function, as one of many, takes no more than this part. */
#define VF_SHARE	16

#define SET_MEASURED	BIT(0)

#define SET_FIELD(_name, _member, _unit) {						\
	.name = #_name, .offset = BITS_PER_BYTE * offsetof(struct mlx4_counter, _member),	\
	.width = 64, .unit = RDMA_STAT_##_unit, .needs = SET_MEASURED,			\
}

static const struct rdma_stat_field set_fields[] = {
	SET_FIELD(rdma_tx_bytes, tx_bytes, BYTES),
	SET_FIELD(rdma_tx_packets, tx_frames, PACKETS),
	SET_FIELD(rdma_rx_bytes, rx_bytes, BYTES),
	SET_FIELD(rdma_rx_packets, rx_frames, PACKETS),
};

static unsigned int set_capacity(struct ib_device *ibdev)
{
	struct mlx4_dev *mdev = to_mdev(ibdev)->dev;
	u32 pool = mdev->caps.max_counters;

	return mlx4_is_slave(mdev) ? pool / VF_SHARE : pool - pool / RESERVE_SHARE;
}

/* Returns the index. A @required set may come out of the reserve. */
static int set_take(struct mlx4_ib_dev *dev, bool required)
{
	u32 index;

	if ((atomic_inc_return(&dev->counter_sets) <= set_capacity(&dev->ib_dev) || required) &&
	    !mlx4_counter_alloc(dev->dev, &index, MLX4_RES_USAGE_DRIVER))
		return index;

	atomic_dec(&dev->counter_sets);
	return -ENOSPC;
}

static void set_give_back(struct mlx4_ib_dev *dev, u32 index)
{
	mlx4_counter_free(dev->dev, index);
	atomic_dec(&dev->counter_sets);
}

static int set_read(struct rdma_stat_source *source, u64 *values)
{
	struct mlx4_counter reply = {};
	int err;

	/* The set only blocks loopback. */
	if (!source->num_fields)
		return 0;

	err = mlx4_get_counter_stats(to_mdev(source->device)->dev, source->id, &reply, false);
	if (err)
		return err;
	/* In any other mode the reply has another layout, and was not copied. */
	if (reply.counter_mode)
		return -EOPNOTSUPP;

	rdma_stat_decode(source, &reply, values);
	return 0;
}

static int set_alloc(struct rdma_stat_source *source)
{
	struct mlx4_ib_dev *dev = to_mdev(source->device);
	struct mlx4_counter stale = {};
	int index, err;

	index = set_take(dev, source->required);
	if (index < 0)
		return index;

	/*
	 * mlx4_core clears a set that it gets back, but ignores a failure. No QP
	 * counts in this one yet, so clearing it again can lose nothing. A QP that
	 * cannot work without the set has to trust the first attempt.
	 */
	err = mlx4_get_counter_stats(dev->dev, index, &stale, true);
	if (err && !source->required) {
		set_give_back(dev, index);
		return err;
	}
	source->id = index;
	return 0;
}

static void set_free(struct rdma_stat_source *source)
{
	set_give_back(to_mdev(source->device), source->id);
}

static const struct rdma_stat_table set_table = {
	.name = "traffic",
	RDMA_STAT_FIELDS(set_fields),
	.slot = MLX4_IB_SET_SLOT,
	.read = set_read,
	.alloc = set_alloc,
	.free = set_free,
	.bind = mlx4_ib_qp_bind_set,
	.exclusive = mlx4_ib_qp_blocks_loopback,
	.counts = mlx4_ib_qp_counts,
	.capacity = set_capacity,
};

static bool port_is_ethernet(struct mlx4_ib_dev *dev, u32 port_num)
{
	return dev->dev->caps.port_mask[port_num] == MLX4_PORT_TYPE_ETH;
}

void mlx4_ib_port_sets_alloc(struct mlx4_ib_dev *dev)
{
	for (u32 port_num = 1; port_num <= dev->ib_dev.phys_port_cnt; port_num++) {
		struct mlx4_ib_port_set *set = &dev->port_sets[port_num - 1];

		set->index = port_is_ethernet(dev, port_num) ? set_take(dev, true) : -1;
		set->own = set->index >= 0;
		if (!set->own)
			set->index = mlx4_get_default_counter_index(dev->dev, port_num);
	}
}

void mlx4_ib_port_sets_free(struct mlx4_ib_dev *dev)
{
	for (int i = 0; i < ARRAY_SIZE(dev->port_sets); i++) {
		if (dev->port_sets[i].own)
			set_give_back(dev, dev->port_sets[i].index);
	}
}

int mlx4_ib_describe_sets(struct mlx4_ib_dev *dev, u32 port_num, struct rdma_stat_port *port)
{
	const struct mlx4_ib_port_set *set = &dev->port_sets[port_num - 1];
	struct rdma_stat_group *group;

	if (set->index < 0)
		return 0;

	if (!set->own && (port_is_ethernet(dev, port_num) ||
			  set->index == MLX4_SINK_COUNTER_INDEX(dev->dev))) {
		ibdev_info(&dev->ib_dev, "port %u has no counter set, and measures no traffic\n",
			   port_num);
		return PTR_ERR_OR_ZERO(rdma_stat_add_table(port, &set_table, 0));
	}

	group = rdma_stat_add_table(port, &set_table, SET_MEASURED);
	return PTR_ERR_OR_ZERO(rdma_stat_add_source(group, set->index, NULL));
}
