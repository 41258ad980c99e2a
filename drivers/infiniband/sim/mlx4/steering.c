// SPDX-License-Identifier: GPL-2.0
/*
 * Receive steering, in both of the driver's modes: a hash table of groups that
 * the driver keeps through the firmware, or rules that the firmware keeps. The
 * model stores them and steers nothing, since this adapter counts by QP alone.
 */
#include <linux/jhash.h>

#include "mlx4_sim.h"

/* The driver's smallest table has this many chains. */
#define HASH_CHAINS		128
#define WRITE_PROMISCUOUS	1

int mlx4_sim_hash_group(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	cmd->out = jhash(rdma_sim_dma(cmd->in), sizeof(union ib_gid), 0) % HASH_CHAINS;
	return MLX4_SIM_OK;
}

int mlx4_sim_read_group(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	const void *group = mlx4_sim_find(fn, MLX4_SIM_GROUP, cmd->modifier);

	if (group)
		memcpy(rdma_sim_dma(cmd->out), group, fn->group_size);
	else
		memset(rdma_sim_dma(cmd->out), 0, fn->group_size);
	return MLX4_SIM_OK;
}

int mlx4_sim_write_group(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	void *group;

	if (cmd->opmod == WRITE_PROMISCUOUS)
		return MLX4_SIM_OK;
	group = mlx4_sim_find(fn, MLX4_SIM_GROUP, cmd->modifier) ?:
		mlx4_sim_add(fn, MLX4_SIM_GROUP, cmd->modifier, fn->group_size);
	if (!group)
		return MLX4_SIM_INTERNAL_ERROR;
	memcpy(group, rdma_sim_dma(cmd->in), fn->group_size);
	return MLX4_SIM_OK;
}

int mlx4_sim_attach_flow(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	cmd->out = ++fn->last_flow;
	return mlx4_sim_add(fn, MLX4_SIM_FLOW, cmd->out, 1) ? MLX4_SIM_OK : MLX4_SIM_INTERNAL_ERROR;
}

int mlx4_sim_detach_flow(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	return mlx4_sim_del(fn, MLX4_SIM_FLOW, cmd->in) ? MLX4_SIM_OK : MLX4_SIM_BAD_INDEX;
}
