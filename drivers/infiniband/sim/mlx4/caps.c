// SPDX-License-Identifier: GPL-2.0
/*
 * What the adapter says of itself, and what it keeps of the driver's set-up.
 */
#include "mlx4_sim.h"

/* A big-endian field of a reply. */
struct field {
	u8 offset;
	u8 size;
	u64 value;
};

static const struct field firmware[] = {
	{ 0x00, 2, 1 },				/* pages that it needs */
	{ 0x02, 2, 2 },				/* version: major, */
	{ 0x06, 2, 42 },			/* minor, */
	{ 0x04, 2, 5000 },			/* subminor */
	{ 0x0a, 2, 3 },				/* command interface */
	{ 0x0f, 1, MLX4_SIM_LOG_SLOTS },
	{ 0x20, 8, MLX4_SIM_CLEAR_INTX },
	{ 0x30, 8, MLX4_SIM_ERROR_BUFFER },
	{ 0x38, 4, 1 },				/* words in that buffer */
};

#define FEATURES (MLX4_DEV_CAP_FLAG_RC | MLX4_DEV_CAP_FLAG_UC | MLX4_DEV_CAP_FLAG_UD | \
		  MLX4_DEV_CAP_FLAG_XRC | MLX4_DEV_CAP_FLAG_SRQ | MLX4_DEV_CAP_FLAG_DPDP | \
		  MLX4_DEV_CAP_FLAG_UD_MCAST | MLX4_DEV_CAP_FLAG_IBOE | \
		  MLX4_DEV_CAP_FLAG_FCS_KEEP | MLX4_DEV_CAP_FLAG_UDP_RSS | \
		  MLX4_DEV_CAP_FLAG_VEP_UC_STEER | MLX4_DEV_CAP_FLAG_VEP_MC_STEER | \
		  MLX4_DEV_CAP_FLAG_COUNTERS)

/* Limits of one byte are base-2 logarithms, but for ports and gather entries. */
static const struct field capabilities[] = {
	{ 0x10, 1, 14 },			/* work requests in an SRQ */
	{ 0x11, 1, 14 },			/* and in a QP */
	{ 0x12, 1, 6 },				/* QPs: reserved, */
	{ 0x13, 1, 24 },			/* all */
	{ 0x14, 1, 6 << 4 },			/* SRQs */
	{ 0x15, 1, 23 },
	{ 0x19, 1, 22 },			/* entries in a CQ */
	{ 0x1a, 1, 7 },				/* CQs */
	{ 0x1b, 1, 24 },
	{ 0x1d, 1, 24 },			/* memory regions */
	{ 0x1e, 1, 2 },				/* EQs */
	{ 0x1f, 1, 6 },
	{ 0x20, 1, 4 << 4 },			/* reserved translation entries */
	{ 0x22, 1, 8 },				/* reserved memory regions */
	{ 0x29, 1, 7 },				/* reads in flight: as requester, */
	{ 0x2b, 1, 7 },				/* as responder, */
	{ 0x2f, 1, 24 },			/* in all */
	{ 0x2d, 1, 17 },			/* segmentation offload */
	{ 0x2e, 1, 0x30 | 7 },			/* both RSS hashes, and the table */
	{ 0x35, 1, 15 },			/* acknowledgment delay */
	{ 0x37, 1, MLX4_SIM_PORTS },
	{ 0x38, 1, 30 },			/* message size */
	{ 0x40, 8, FEATURES },
	{ 0x48, 1, 1 << 4 },			/* one reserved doorbell page */
	{ 0x49, 1, MLX4_SIM_LOG_UAR_SIZE - 20 },
	{ 0x4b, 1, MLX4_SIM_PAGE_SHIFT },
	{ 0x51, 1, 62 },			/* send: gather entries, */
	{ 0x52, 2, 1008 },			/* bytes in a request */
	{ 0x55, 1, 32 },			/* receive */
	{ 0x56, 2, 512 },
	{ 0x61, 1, 8 },				/* QPs in a multicast group */
	{ 0x63, 1, 17 },			/* groups */
	{ 0x64, 1, 4 << 4 },			/* PDs */
	{ 0x65, 1, 23 },
	{ 0x66, 1, 2 << 4 },			/* XRC domains */
	{ 0x67, 1, 16 },
	{ 0x74, 1, 0x80 },			/* managed steering: on InfiniBand, */
	{ 0x76, 1, 0x80 },			/* on Ethernet, */
	{ 0x77, 1, 24 },			/* QPs in a rule */
	{ 0x80, 2, 32 },			/* bytes of ICM for a read, */
	{ 0x82, 2, 256 },			/* a QP, */
	{ 0x84, 2, 128 },			/* its auxiliary context, */
	{ 0x86, 2, 64 },			/* its alternate path, */
	{ 0x88, 2, 128 },			/* an EQ, */
	{ 0x8a, 2, 128 },			/* a CQ, */
	{ 0x8c, 2, 128 },			/* an SRQ, */
	{ 0x8e, 2, 64 },			/* a queue's region, */
	{ 0x90, 2, sizeof(__be64) },		/* a translation entry, */
	{ 0x92, 2, 64 },			/* a memory region */
	{ 0x94, 4, MLX4_BMME_FLAG_PORT_REMAP },
	{ 0xa0, 8, SZ_1T },			/* all of ICM */
};

static const struct field newer_capabilities[] = {
	{ 0x70, 4, BIT(19) },			/* loopback blocking by counter set */
	{ 0x9c, 4, BIT(17) },			/* diagnostics by port */
};

#define CAP_NR_SETS		0x68
#define ADAPTER_BOARD_ID	0xf0
#define INIT_LOG_GROUP_SIZE	0xd3
#define INIT_MTT_BASE		0x100

static void fill(struct mlx4_sim_cmd *cmd, const struct field *fields, size_t count)
{
	u8 *reply = rdma_sim_dma(cmd->out);

	for (const struct field *field = fields; field < fields + count; field++) {
		__be64 value = cpu_to_be64(field->value);

		memcpy(reply + field->offset, (u8 *)(&value + 1) - field->size, field->size);
	}
}

int mlx4_sim_query_fw(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	fill(cmd, firmware, ARRAY_SIZE(firmware));
	return MLX4_SIM_OK;
}

int mlx4_sim_query_dev_cap(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	fill(cmd, capabilities, ARRAY_SIZE(capabilities));
	if (!(fn->sim.options & MLX4_SIM_OLD))
		fill(cmd, newer_capabilities, ARRAY_SIZE(newer_capabilities));
	put_unaligned_be32(mlx4_sim_nr_sets(fn), rdma_sim_dma(cmd->out) + CAP_NR_SETS);
	return MLX4_SIM_OK;
}

int mlx4_sim_query_adapter(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	static const char board[16] = "RDMA_SIM_CX3";
	u8 *reply = rdma_sim_dma(cmd->out) + ADAPTER_BOARD_ID;

	/* Each word of the name is reversed. */
	for (int i = 0; i < sizeof(board); i++)
		reply[i ^ 3] = board[i];
	return MLX4_SIM_OK;
}

int mlx4_sim_init_hca(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	const u8 *in = rdma_sim_dma(cmd->in);

	if (in[INIT_LOG_GROUP_SIZE] > ilog2(MLX4_MAILBOX_SIZE))
		return MLX4_SIM_BAD_PARAMETER;
	fn->group_size = BIT(in[INIT_LOG_GROUP_SIZE]);
	fn->mtt_base = get_unaligned_be64(in + INIT_MTT_BASE);
	return MLX4_SIM_OK;
}
