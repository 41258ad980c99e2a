// SPDX-License-Identifier: GPL-2.0
/*
 * ICM: the host memory that the driver lends to the adapter for its tables.
 *
 * The model needs one of those, the translation table. The driver writes the
 * pages of every queue straight into it, with no command.
 */
#include "mlx4_sim.h"

#define ICM_PAGE_SIZE	BIT_ULL(MLX4_SIM_PAGE_SHIFT)
#define MTT_PRESENT	BIT_ULL(0)

/* The low bits of @physical hold the logarithm of its size in pages. */
struct icm_range {
	__be64 virtual;
	__be64 physical;
};

int mlx4_sim_set_icm_size(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	cmd->out = 1;	/* auxiliary pages */
	return MLX4_SIM_OK;
}

static bool map_page(struct mlx4_sim *fn, unsigned long page, u64 address)
{
	u64 *entry;

	mlx4_sim_del(fn, MLX4_SIM_ICM_PAGE, page);
	entry = mlx4_sim_add(fn, MLX4_SIM_ICM_PAGE, page, sizeof(*entry));
	if (entry)
		*entry = address;
	return entry;
}

int mlx4_sim_map_icm(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	const struct icm_range *range = rdma_sim_dma(cmd->in);

	if (cmd->modifier > MLX4_MAILBOX_SIZE / sizeof(*range))
		return MLX4_SIM_BAD_PARAMETER;

	for (u32 left = cmd->modifier; left; left--, range++) {
		unsigned long first = be64_to_cpu(range->virtual) / ICM_PAGE_SIZE;
		u64 physical = be64_to_cpu(range->physical);
		u64 address = ALIGN_DOWN(physical, ICM_PAGE_SIZE);

		for (unsigned long i = 0; i < BIT(physical % 32); i++)
			if (!map_page(fn, first + i, address + i * ICM_PAGE_SIZE))
				return MLX4_SIM_ICM_ERROR;
	}
	return MLX4_SIM_OK;
}

/* The driver unmaps whole chunks, even where it mapped less. */
int mlx4_sim_unmap_icm(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	for (u32 i = 0; i < cmd->modifier; i++)
		mlx4_sim_del(fn, MLX4_SIM_ICM_PAGE, cmd->in / ICM_PAGE_SIZE + i);
	return MLX4_SIM_OK;
}

/* The contexts of EQs, CQs and QPs describe their memory in the same eight bytes. */
struct mlx4_sim_buffer mlx4_sim_buffer(const u8 *description)
{
	return (struct mlx4_sim_buffer) {
		.mtt = get_unaligned_be64(description) & GENMASK_ULL(39, 3),
		.page_shift = MLX4_SIM_PAGE_SHIFT + description[0] % 32,
	};
}

/* Returns NULL if the driver has not mapped that part of @buffer. */
void *mlx4_sim_buffer_at(struct mlx4_sim *fn, const struct mlx4_sim_buffer *buffer, u64 offset)
{
	u64 icm = fn->mtt_base + buffer->mtt + (offset >> buffer->page_shift) * sizeof(__be64);
	const u64 *page = mlx4_sim_find(fn, MLX4_SIM_ICM_PAGE, icm / ICM_PAGE_SIZE);
	u64 entry = page ? be64_to_cpup(rdma_sim_dma(*page + icm % ICM_PAGE_SIZE)) : 0;

	if (!(entry & MTT_PRESENT))
		return NULL;
	return rdma_sim_dma((entry & ~MTT_PRESENT) + offset % BIT_ULL(buffer->page_shift));
}
