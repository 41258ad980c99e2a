/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests and the benchmark of mlx4 share. */
#ifndef RDMA_SELFTESTS_MLX4_H
#define RDMA_SELFTESTS_MLX4_H

#include "verbs.h"

/* Of the model's 256 sets, the driver keeps a quarter back, and the RoCE port has one. */
#define MLX4_ACCOUNTING_SETS 191

/* A UD QP in @state that blocks multicast loopback. */
struct ibv_qp *mlx4_blocking_qp(struct dut *dut, enum ibv_qp_state state);
/* @count packets of 100 bytes sent, and twice as many of 1,000 received. */
void mlx4_traffic(const struct dut *dut, const struct ibv_qp *qp, __u64 count);
/* While the netdev is up, mlx4_en queries a set of its own four times a second. */
void mlx4_netdev_up(bool up);
/* Commands that have read counters so far. */
__u64 mlx4_queries(const struct dut *dut);

#endif
