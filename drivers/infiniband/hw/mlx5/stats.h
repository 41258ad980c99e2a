/* SPDX-License-Identifier: GPL-2.0 */
/* The mlx5 back end of the counter engine. */
#ifndef _MLX5_IB_STATS_H
#define _MLX5_IB_STATS_H

#include <rdma/rdma_stats_flow.h>

#include "mlx5_ib.h"

/* Which of a QP's bindings is its queue counter set. */
#define MLX5_IB_SET_SLOT 0
/* The next two are for the traffic that it receives and sends. */
#define MLX5_IB_TRAFFIC_SLOT 1

/* For &rdma_stat_field.needs. */
enum {
	MLX5_IB_STAT_OUT_OF_SEQ		= BIT(0),
	MLX5_IB_STAT_RETRANS		= BIT(1),
	MLX5_IB_STAT_ERRORS		= BIT(2),
	MLX5_IB_STAT_ROCE_ACCL		= BIT(3),
};

extern const struct rdma_stat_table mlx5_ib_set_table;
extern const struct rdma_stat_table mlx5_ib_vport_table;
extern const struct rdma_stat_table mlx5_ib_congestion_table;
extern const struct rdma_stat_table mlx5_ib_register_table;

/* stats.c */
int mlx5_ib_counters_init(struct mlx5_ib_dev *dev);
void mlx5_ib_counters_cleanup(struct mlx5_ib_dev *dev);

/* stats_set.c */
int mlx5_ib_default_sets_alloc(struct mlx5_ib_dev *dev);
void mlx5_ib_default_sets_free(struct mlx5_ib_dev *dev);
u16 mlx5_ib_get_counters_id(struct mlx5_ib_dev *dev, u32 port_index);

/* stats_qp.c */
int mlx5_ib_qp_bind_set(struct ib_qp *ibqp, struct rdma_stat_source *source,
			struct netlink_ext_ack *extack);
u16 mlx5_ib_qp_counters_id(struct mlx5_ib_qp *qp, u32 port_index);
void mlx5_ib_qp_counters_modified(struct mlx5_ib_qp *qp, enum ib_qp_state old_state);
int mlx5_ib_wq_bind_set(struct ib_wq *wq, struct rdma_stat_source *source);
u16 mlx5_ib_wq_counters_id(struct mlx5_ib_rwq *rwq);
void mlx5_ib_wq_counters_taken(struct mlx5_ib_rwq *rwq);

static inline bool mlx5_ib_qp_is_raw(const struct mlx5_ib_qp *qp)
{
	return qp->type == IB_QPT_RAW_PACKET || qp->flags & IB_QP_CREATE_SOURCE_QPN;
}

/* The others have no queue in the firmware whose context could name a set. */
static inline bool mlx5_ib_qp_has_set(const struct mlx5_ib_qp *qp)
{
	return qp->type != MLX5_IB_QPT_DCT && qp->type != IB_QPT_GSI && !qp->is_rss;
}

/* stats_flow.c */
int mlx5_ib_describe_flows(struct mlx5_ib_dev *dev, struct rdma_stat_port *port);
struct ib_counters *mlx5_ib_flow_counter(const struct ib_flow_attr *attr,
					 const struct mlx5_ib_create_flow *ucmd,
					 struct mlx5_flow_destination *dest);
void mlx5_ib_del_counted_rule(struct mlx5_ib_dev *dev, struct mlx5_flow_handle *rule);

/* stats_rule.c */
int mlx5_ib_rules_init(struct mlx5_ib_dev *dev);
void mlx5_ib_rules_cleanup(struct mlx5_ib_dev *dev);
void mlx5_ib_qp_remove_rules(struct mlx5_ib_qp *qp);
int mlx5_ib_describe_rules(struct mlx5_ib_dev *dev, struct rdma_stat_port *port);

#endif /* _MLX5_IB_STATS_H */
