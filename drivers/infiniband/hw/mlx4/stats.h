/* SPDX-License-Identifier: GPL-2.0 */
/* The mlx4 back end of the counter engine. */
#ifndef MLX4_IB_STATS_H
#define MLX4_IB_STATS_H

#include <rdma/rdma_stats.h>

#include "mlx4_ib.h"

/* Which of a QP's bindings is its counter set. */
#define MLX4_IB_SET_SLOT 0

/* stats.c */
int mlx4_ib_describe_stats(struct ib_device *ibdev, u32 port_num, struct rdma_stat_port *port);

/* stats_diag.c */
int mlx4_ib_describe_diagnostics(struct mlx4_ib_dev *dev, u32 port_num,
				 struct rdma_stat_port *port);

/* stats_set.c */
void mlx4_ib_port_sets_alloc(struct mlx4_ib_dev *dev);
void mlx4_ib_port_sets_free(struct mlx4_ib_dev *dev);
int mlx4_ib_describe_sets(struct mlx4_ib_dev *dev, u32 port_num, struct rdma_stat_port *port);

/* stats_qp.c */
bool mlx4_ib_qp_blocks_loopback(struct ib_qp *ibqp, u32 port_num);
bool mlx4_ib_qp_counts(struct ib_qp *ibqp, const struct rdma_stat_field *field);
int mlx4_ib_qp_bind_set(struct ib_qp *ibqp, struct rdma_stat_source *source,
			struct netlink_ext_ack *extack);
int mlx4_ib_qp_prepare_set(struct ib_qp *ibqp, const struct ib_qp_attr *attr, int attr_mask);
int mlx4_ib_qp_name_set(struct mlx4_ib_dev *dev, struct mlx4_ib_qp *qp, bool is_wq,
			struct mlx4_qp_path *path, enum mlx4_qp_optpar *optpar);
void mlx4_ib_qp_set_modified(struct mlx4_ib_qp *qp);

#endif /* MLX4_IB_STATS_H */
