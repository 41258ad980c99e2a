// SPDX-License-Identifier: GPL-2.0
/*
 * Event queues and completion queues.
 *
 * Both are rings of 32-byte entries. The top bit of an entry's last byte holds
 * the parity of the lap in which it was written, so a new ring must have that
 * bit set throughout. Every entry raises an interrupt, armed or not.
 */
#include "mlx4_sim.h"

#define ENTRY_SIZE	32
#define LAP_PARITY	0x80

/* Both kinds of context have these in the same places. */
#define CONTEXT_LOG_SIZE	0x0c
#define CONTEXT_TARGET		0x17
#define CONTEXT_BUFFER		0x18

#define MAP_EQ_UNMAP		BIT(31)
#define MODIFY_CQ_MODERATION	1

static bool empty_ring(struct mlx4_sim *fn, const struct mlx4_sim_queue *queue)
{
	u8 *entry = NULL;

	for (u64 offset = 0; offset < (u64)queue->size * ENTRY_SIZE; offset += ENTRY_SIZE) {
		if (IS_ALIGNED(offset, BIT(MLX4_SIM_PAGE_SHIFT)))
			entry = mlx4_sim_buffer_at(fn, &queue->buffer, offset);
		if (!entry)
			return false;
		entry[ENTRY_SIZE - 1] = LAP_PARITY;
		entry += ENTRY_SIZE;
	}
	return true;
}

int mlx4_sim_create_queue(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long kind)
{
	struct mlx4_sim_queue *queue = mlx4_sim_add(fn, kind, cmd->modifier, sizeof(*queue));
	const u8 *context = rdma_sim_dma(cmd->in);

	if (!queue)
		return MLX4_SIM_BAD_STATE;
	queue->buffer = mlx4_sim_buffer(context + CONTEXT_BUFFER);
	queue->size = BIT(context[CONTEXT_LOG_SIZE] % 32);
	queue->target = context[CONTEXT_TARGET];
	if (empty_ring(fn, queue))
		return MLX4_SIM_OK;
	mlx4_sim_del(fn, kind, cmd->modifier);
	return MLX4_SIM_ICM_ERROR;
}

int mlx4_sim_map_eq(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	u32 eqn = cmd->modifier & ~MAP_EQ_UNMAP;

	if (!mlx4_sim_find(fn, MLX4_SIM_EQ, eqn))
		return MLX4_SIM_BAD_STATE;
	fn->event_queue = cmd->modifier & MAP_EQ_UNMAP ? 0 : eqn;
	return MLX4_SIM_OK;
}

/* Resizing is left out. */
int mlx4_sim_modify_cq(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	if (cmd->opmod != MODIFY_CQ_MODERATION)
		return MLX4_SIM_BAD_OPCODE;
	return mlx4_sim_use(fn, cmd, MLX4_SIM_CQ);
}

static bool post(struct mlx4_sim *fn, struct mlx4_sim_queue *queue, const u8 *entry)
{
	u8 *slot, parity;

	if (!queue)
		return false;
	slot = mlx4_sim_buffer_at(fn, &queue->buffer, queue->produced % queue->size * ENTRY_SIZE);
	if (!slot)
		return false;
	parity = queue->produced++ & queue->size ? LAP_PARITY : 0;
	memcpy(slot, entry, ENTRY_SIZE - 1);
	/* The driver reads the rest once it has seen this byte. */
	smp_store_release(&slot[ENTRY_SIZE - 1], entry[ENTRY_SIZE - 1] | parity);
	return true;
}

void mlx4_sim_post_event(struct mlx4_sim *fn, u32 eqn, const struct mlx4_eqe *eqe)
{
	struct mlx4_sim_queue *eq = mlx4_sim_find(fn, MLX4_SIM_EQ, eqn);

	if (post(fn, eq, (const u8 *)eqe))
		rdma_sim_interrupt(&fn->sim, eq->target);
}

void mlx4_sim_post_completion(struct mlx4_sim *fn, __be32 cqn, const void *cqe)
{
	struct mlx4_sim_queue *cq = mlx4_sim_find(fn, MLX4_SIM_CQ, be32_to_cpu(cqn));
	struct mlx4_eqe eqe = { .type = MLX4_EVENT_TYPE_COMP, .event.comp.cqn = cqn };

	if (post(fn, cq, cqe))
		mlx4_sim_post_event(fn, cq->target, &eqe);
}
