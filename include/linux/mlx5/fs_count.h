/* SPDX-License-Identifier: GPL-2.0 */
/* Changing the counters of a steering rule while it is in use. */
#ifndef _MLX5_FS_COUNT_H
#define _MLX5_FS_COUNT_H

#include <linux/types.h>

/* Of a handle that mlx5_flow_add_counter() has grown, its counters included. */
#define MLX5_FLOW_MAX_DESTS 80

struct mlx5_flow_handle;

int mlx5_flow_add_counter(struct mlx5_flow_handle **handle, u32 counter_id);
int mlx5_flow_del_counter(struct mlx5_flow_handle **handle, u32 counter_id);
unsigned int mlx5_flow_get_counters(const struct mlx5_flow_handle *handle, u32 *ids);
int mlx5_flow_del_rules(struct mlx5_flow_handle *handle);

#endif /* _MLX5_FS_COUNT_H */
