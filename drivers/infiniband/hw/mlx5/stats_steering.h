/* SPDX-License-Identifier: GPL-2.0 */
/* The flow tables and rules behind the optional counters. See stats_steering.c. */
#ifndef _MLX5_IB_STATS_STEERING_H
#define _MLX5_IB_STATS_STEERING_H

#include <linux/mlx5/fs.h>

#include "mlx5_ib.h"

enum mlx5_ib_stat_dir {
	MLX5_IB_STAT_RX,
	MLX5_IB_STAT_TX,
	MLX5_IB_STAT_DIRS,
};

/* The tables of one direction, in the order that packets meet them. */
enum mlx5_ib_stat_stage {
	MLX5_IB_STAT_CE_ONWARD,
	MLX5_IB_STAT_CE,
	MLX5_IB_STAT_CNP_ONWARD,
	MLX5_IB_STAT_CNP,
	MLX5_IB_STAT_QP,
	MLX5_IB_STAT_QP_SPARE,
	MLX5_IB_STAT_ALL,
	MLX5_IB_STAT_EXIT,
	MLX5_IB_STAT_STAGES,
};

/**
 * struct mlx5_ib_stat_table - a flow table, which exists while it has users
 * @ft: the table; one that could not be taken out of the chain waits for its next user
 * @fg: its one group, made with its first rule
 * @next: where its rules send packets, or NULL if they allow them
 * @held: the table that it holds a use of: @next, or one that it keeps ready
 * @users: its rules, and the tables that hold it
 * @room: how many more rules fit
 */
struct mlx5_ib_stat_table {
	struct mlx5_flow_table *ft;
	struct mlx5_flow_group *fg;
	struct mlx5_ib_stat_table *next;
	struct mlx5_ib_stat_table *held;
	unsigned int users;
	unsigned int room;
};

/**
 * struct mlx5_ib_stat_steering - a device's tables, which its ports share
 * @lock: covers all here, and every rule
 * @defaults: the counters that have rules for a whole port
 * @tables: the tables
 */
struct mlx5_ib_stat_steering {
	struct mutex lock; /* see above */
	struct list_head defaults;
	struct mlx5_ib_stat_table tables[MLX5_IB_STAT_DIRS][MLX5_IB_STAT_STAGES];
};

/**
 * struct mlx5_ib_stat_match - which packets a rule counts
 * @dir: their direction
 * @stage: the rule's table, which decides what it looks at
 * @port_num: their port, unless the table is for QPs
 * @key: their QP's number in a table for QPs, or their IP version in one for CE
 */
struct mlx5_ib_stat_match {
	enum mlx5_ib_stat_dir dir;
	enum mlx5_ib_stat_stage stage;
	u32 port_num;
	u32 key;
};

struct mlx5_ib_stat_rule {
	struct mlx5_flow_handle *handle;
	struct mlx5_ib_stat_match match;
};

bool mlx5_ib_stat_can_match(struct mlx5_core_dev *mdev, enum mlx5_ib_stat_dir dir,
			    enum mlx5_ib_stat_stage stage);
int mlx5_ib_stat_rule_add(struct mlx5_ib_dev *dev, struct mlx5_ib_stat_rule **rule,
			  const struct mlx5_ib_stat_match *match, struct mlx5_fc *counter);
void mlx5_ib_stat_rule_del(struct mlx5_ib_dev *dev, struct mlx5_ib_stat_rule **rule);
void mlx5_ib_stat_tables_destroy(struct mlx5_ib_stat_steering *steering);

#endif /* _MLX5_IB_STATS_STEERING_H */
