// SPDX-License-Identifier: GPL-2.0
/*
 * Event queues and completion queues.
 *
 * Every queue is always armed: each entry raises its interrupt. No queue can
 * overflow, as an entry answers something for which the driver has made room.
 */
#include <linux/mlx5/cq.h>

#include "cx5.h"

struct cx5_eq {
	struct cx5_object object;
	struct cx5_ring ring;
	u64 types;
	u32 uar;
	u16 vector;
	__be64 pages[];
};

struct cx5_cq {
	struct cx5_object object;
	struct cx5_ring ring;
	u32 eqn;
	bool kernel;
	__be64 pages[];
};

/* The entry at ring->index, or NULL if the driver gave no page for it. */
void *cx5_ring_entry(const struct cx5_ring *ring)
{
	u64 at = ring->offset + ((ring->index & (BIT(ring->log_size) - 1)) << ring->log_stride);
	unsigned int shift = MLX5_ADAPTER_PAGE_SHIFT + ring->log_page_size;

	if (at >> shift >= ring->nr_pages)
		return NULL;
	return rdma_sim_dma(be64_to_cpu(ring->pages[at >> shift]) + (at & (BIT(shift) - 1)));
}

/* Write an entry whose last byte holds the owner bit, which flips at each lap. */
static void ring_push(struct cx5_ring *ring, const void *entry, size_t size)
{
	u8 last = ((const u8 *)entry)[size - 1] | (ring->index >> ring->log_size & 1);
	u8 *slot = cx5_ring_entry(ring);

	if (!slot)
		return;
	slot += BIT(ring->log_stride) - size;
	memcpy(slot, entry, size - 1);
	/* The entry is complete before it is the driver's. */
	smp_store_release(&slot[size - 1], last);
	ring->index++;
}

/* The length of the page list that ends the running command. */
unsigned int cx5_pages_given(struct cx5 *cx5, const void *pages)
{
	return max(cx5->in + cx5->in_size - pages, 0) / sizeof(__be64);
}

void cx5_ring_keep_pages(struct cx5_ring *ring, __be64 *copy, const void *pages, unsigned int count)
{
	ring->pages = memcpy(copy, pages, array_size(count, sizeof(*copy)));
	ring->nr_pages = count;
}

static void eq_push(struct cx5 *cx5, struct cx5_eq *eq, const struct mlx5_eqe *eqe)
{
	ring_push(&eq->ring, eqe, sizeof(*eqe));
	rdma_sim_interrupt(&cx5->sim, eq->vector);
}

/* Returns false if no queue takes events of this type. */
bool cx5_post_event(struct cx5 *cx5, const struct mlx5_eqe *eqe)
{
	struct cx5_eq *eq;
	unsigned long eqn;

	xa_for_each(&cx5->objects[CX5_EQ], eqn, eq) {
		if (eq->types & BIT_ULL(eqe->type)) {
			eq_push(cx5, eq, eqe);
			return true;
		}
	}
	return false;
}

int cx5_create_eq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *eqc = MLX5_ADDR_OF(create_eq_in, in, eq_context_entry);
	const void *pages = MLX5_ADDR_OF(create_eq_in, in, pas);
	struct cx5 *cx5 = to_cx5(sim);
	unsigned int nr_pages = cx5_pages_given(cx5, pages);
	struct cx5_eq *eq;

	eq = cx5_new(cx5, CX5_EQ, struct_size(eq, pages, nr_pages), out);
	if (!eq)
		return MLX5_CMD_STAT_LIM_ERR;

	cx5_ring_keep_pages(&eq->ring, eq->pages, pages, nr_pages);
	eq->ring.log_page_size = MLX5_GET(eqc, eqc, log_page_size);
	eq->ring.log_size = MLX5_GET(eqc, eqc, log_eq_size);
	eq->ring.log_stride = ilog2(sizeof(struct mlx5_eqe));
	eq->types = MLX5_GET64(create_eq_in, in, event_bitmask[0]);
	eq->uar = MLX5_GET(eqc, eqc, uar_page);
	eq->vector = MLX5_GET(eqc, eqc, intr);
	if (eq->types & BIT_ULL(MLX5_EVENT_TYPE_CMD))
		cx5->command_eq = eq;
	return MLX5_CMD_STAT_OK;
}

/* Never write to this queue again. */
void cx5_silence_eq(struct cx5 *cx5, u32 eqn)
{
	struct cx5_eq *eq = cx5_find(cx5, CX5_EQ, eqn);

	if (!eq)
		return;
	eq->types = 0;
	eq->ring.nr_pages = 0;
	if (cx5->command_eq == eq)
		cx5->command_eq = NULL;
}

int cx5_destroy_eq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	cx5_silence_eq(to_cx5(sim), cx5_named_id(in));
	return cx5_destroy(sim, op, in, out);
}

int cx5_create_cq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *cqc = MLX5_ADDR_OF(create_cq_in, in, cq_context);
	const void *pages = MLX5_ADDR_OF(create_cq_in, in, pas);
	struct cx5 *cx5 = to_cx5(sim);
	unsigned int nr_pages;
	struct cx5_eq *eq;
	struct cx5_cq *cq;
	bool kernel;

	eq = cx5_find(cx5, CX5_EQ, MLX5_GET(cqc, cqc, c_eqn_or_apu_element));
	if (!eq)
		return MLX5_CMD_STAT_BAD_RES_ERR;

	/* The kernel arms its CQs through the page of its EQs, which no process has. */
	kernel = MLX5_GET(cqc, cqc, uar_page) == eq->uar;
	nr_pages = kernel ? cx5_pages_given(cx5, pages) : 0;
	cq = cx5_new(cx5, CX5_CQ, struct_size(cq, pages, nr_pages), out);
	if (!cq)
		return MLX5_CMD_STAT_LIM_ERR;

	cx5_ring_keep_pages(&cq->ring, cq->pages, pages, nr_pages);
	cq->ring.log_page_size = MLX5_GET(cqc, cqc, log_page_size);
	cq->ring.log_size = MLX5_GET(cqc, cqc, log_cq_size);
	cq->ring.log_stride = MLX5_GET(cqc, cqc, cqe_sz) == CQE_STRIDE_64 ? 6 : 7;
	cq->eqn = eq->object.id;
	cq->kernel = kernel;
	return MLX5_CMD_STAT_OK;
}

bool cx5_is_kernel_cq(struct cx5 *cx5, u32 cqn)
{
	struct cx5_cq *cq = cx5_find(cx5, CX5_CQ, cqn);

	return cq && cq->kernel;
}

void cx5_post_completion(struct cx5 *cx5, u32 cqn, const struct mlx5_cqe64 *cqe)
{
	struct mlx5_eqe eqe = { .type = MLX5_EVENT_TYPE_COMP, .data.comp.cqn = cpu_to_be32(cqn) };
	struct cx5_cq *cq = cx5_find(cx5, CX5_CQ, cqn);
	struct cx5_eq *eq;

	if (!cq)
		return;
	ring_push(&cq->ring, cqe, sizeof(*cqe));
	eq = cx5_find(cx5, CX5_EQ, cq->eqn);
	if (eq)
		eq_push(cx5, eq, &eqe);
}
