/* SPDX-License-Identifier: GPL-2.0 */
/* On-demand-paging regions of a modelled adapter. Positions and lengths are in pages. */
#ifndef RDMA_SELFTESTS_ODP_H
#define RDMA_SELFTESTS_ODP_H

#include "verbs.h"

struct ibv_mr *odp_register(struct dut *dut, size_t pages);
void odp_fault(struct dut *dut, struct ibv_mr *mr, size_t first, size_t pages);
void odp_prefetch(struct ibv_mr *mr, size_t first, size_t pages);
void odp_invalidate(struct ibv_mr *mr, size_t first, size_t pages);

#endif
