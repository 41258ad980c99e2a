/* SPDX-License-Identifier: GPL-2.0 */
/* Which sources a port has, as a function of the device's shape alone. */
#ifndef _MLX5_IB_STATS_PLAN_H
#define _MLX5_IB_STATS_PLAN_H

#include <linux/minmax.h>
#include <linux/types.h>

/**
 * struct mlx5_ib_stats_shape - what the choice depends on
 * @switchdev: the ports are representors
 * @vport_counters: the firmware sums the sets of another vport on request
 * @congestion: it has congestion statistics
 * @port_register: it has the extended Ethernet group of the port counter register
 * @lag_ports: how many functions it can bond
 */
struct mlx5_ib_stats_shape {
	bool switchdev;
	bool vport_counters;
	bool congestion;
	bool port_register;
	unsigned int lag_ports;
};

/**
 * struct mlx5_ib_stats_plan - the choice
 * @own_set: the function's default queue counter set
 * @vport: the sum over the sets of the represented vport
 * @congestion: how many congestion sources: the function, then each possible peer
 * @port_register: the port counter register
 * @rules: the optional counters, which need steering rules
 */
struct mlx5_ib_stats_plan {
	bool own_set;
	bool vport;
	unsigned int congestion;
	bool port_register;
	bool rules;
};

/* Port 0 is the device, where a switchdev function shows what others show per port. */
static inline struct mlx5_ib_stats_plan mlx5_ib_stats_plan(const struct mlx5_ib_stats_shape *shape,
							   u32 port_num)
{
	if (shape->switchdev ? port_num : !port_num)
		return (struct mlx5_ib_stats_plan){ .vport = port_num && shape->vport_counters };

	return (struct mlx5_ib_stats_plan){
		.own_set = true,
		.congestion = shape->congestion ? max(shape->lag_ports, 1U) : 0,
		.port_register = shape->port_register,
		.rules = !shape->switchdev,
	};
}

/* Representors are too many to have a default set each, and share the device's. */
static inline unsigned int mlx5_ib_stats_default_sets(bool switchdev, unsigned int num_ports)
{
	return switchdev ? 1 : num_ports;
}

/* Which of those the QPs of a port count in. */
static inline unsigned int mlx5_ib_stats_default_set(unsigned int num_sets, u32 port_num)
{
	return in_range(port_num, 1, num_sets) ? port_num - 1 : 0;
}

#endif /* _MLX5_IB_STATS_PLAN_H */
