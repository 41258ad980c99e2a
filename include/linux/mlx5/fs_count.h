/* SPDX-License-Identifier: GPL-2.0 */
/* Changing the counters of a steering rule while it is in use. */
#ifndef _MLX5_FS_COUNT_H
#define _MLX5_FS_COUNT_H

#include <linux/types.h>

struct mlx5_flow_handle;

int mlx5_flow_add_counter(struct mlx5_flow_handle **handle, u32 counter_id);
int mlx5_flow_del_counter(struct mlx5_flow_handle **handle, u32 counter_id);

#endif /* _MLX5_FS_COUNT_H */
