// SPDX-License-Identifier: GPL-2.0
/*
 * What a ConnectX-3 counts: errors by device and by port, and traffic by set.
 *
 * Only the physical function of an InfiniBand port can ask the firmware's
 * performance management agent. On any other port the engine is the agent, and
 * answers with the sum of the port's sets.
 */
#include "stats.h"

int mlx4_ib_describe_stats(struct ib_device *ibdev, u32 port_num, struct rdma_stat_port *port)
{
	struct mlx4_ib_dev *dev = to_mdev(ibdev);
	int err = mlx4_ib_describe_diagnostics(dev, port_num, port);

	if (err || !port_num)
		return err;

	err = mlx4_ib_describe_sets(dev, port_num, port);
	if (!err && (mlx4_is_slave(dev->dev) || !rdma_protocol_ib(ibdev, port_num)))
		err = rdma_stat_add_agent(port);
	return err;
}
