// SPDX-License-Identifier: GPL-2.0
/*
 * The command queue: descriptors and their mailbox chains in the driver's memory.
 *
 * A command is gathered into cx5->in only when it runs, and its reply is
 * scattered from cx5->out. Both buffers are larger than any command's fixed
 * part, so handlers check lengths only for what varies.
 */
#include <linux/vmalloc.h>

#include "cx5.h"

/* Input beyond this is the page list of a buffer that the model never touches. */
#define MAX_IN		SZ_64K
#define MAX_OUT		(SZ_4K + (MLX5_ST_SZ_BYTES(traffic_counter) << CX5_LOG_MAX_RANGE))

#define QUEUE_SHAPE	(CX5_LOG_SLOTS << 4 | ilog2(sizeof(struct mlx5_cmd_layout)))
#define DELIVERED	0
#define BAD_TOKEN	2

/*
 * One register holds the queue's address, the interface's state and the queue's
 * shape. The shape is read-only on a card. Here the driver's write wipes it, and
 * it has to be back before the next probe.
 */
static void set_queue_register(struct cx5 *cx5, u32 address, u32 state)
{
	cx5_write_register(address | state << MLX5_NIC_IFC_OFFSET | QUEUE_SHAPE,
			   &cx5_init_seg(cx5)->cmdq_addr_l_sz);
}

int cx5_command_init(struct cx5 *cx5)
{
	cx5->in = vzalloc(MAX_IN + MAX_OUT);
	if (!cx5->in)
		return -ENOMEM;
	cx5->out = cx5->in + MAX_IN;
	set_queue_register(cx5, 0, MLX5_INITIAL_SEG_NIC_INTERFACE_FULL_DRIVER);
	return 0;
}

void cx5_command_cleanup(struct cx5 *cx5)
{
	vfree(cx5->in);
}

/* Drop the commands under way, and show the interface as disabled. */
void cx5_command_halt(struct cx5 *cx5)
{
	rdma_sim_drop_commands(&cx5->sim);
	set_queue_register(cx5, 0, MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED);
}

void cx5_command_poll(struct cx5 *cx5)
{
	struct mlx5_init_seg __iomem *seg = cx5_init_seg(cx5);
	unsigned long rung = xchg(&cx5->rung, 0);
	unsigned int slot;
	u32 low;

	if (!rung || cx5->crashed)
		return;

	low = ioread32be(&seg->cmdq_addr_l_sz) & ~(MLX5_ADAPTER_PAGE_SIZE - 1);
	set_queue_register(cx5, low, MLX5_INITIAL_SEG_NIC_INTERFACE_FULL_DRIVER);
	cx5->descriptors = rdma_sim_dma((u64)ioread32be(&seg->cmdq_addr_h) << 32 | low);

	for_each_set_bit(slot, &rung, ARRAY_SIZE(cx5->slots)) {
		struct mlx5_cmd_layout *descriptor = &cx5->descriptors[slot];
		struct rdma_sim_cmd *cmd = &cx5->slots[slot];

		cmd->code = MLX5_GET(enable_hca_in, descriptor->in, opcode);
		cmd->reply_size = be32_to_cpu(descriptor->outlen);
		rdma_sim_submit(&cx5->sim, cmd);
	}
}

/*
 * Copy a message between @buf and the driver's memory. Returns false if a
 * mailbox is not this command's, as when the driver has timed out and freed it.
 */
static bool copy_message(struct mlx5_cmd_layout *descriptor, void *buf, u32 size, bool reply)
{
	__be64 next = reply ? descriptor->out_ptr : descriptor->in_ptr;
	void *part = reply ? descriptor->out : descriptor->in;
	u32 room = sizeof(descriptor->in);

	for (;;) {
		struct mlx5_cmd_prot_block *mailbox = rdma_sim_dma(be64_to_cpu(next));
		u32 n = min(size, room);

		memcpy(reply ? part : buf, reply ? buf : part, n);
		buf += n;
		size -= n;
		if (!size)
			return true;
		if (!next || !virt_addr_valid(mailbox) || mailbox->token != descriptor->token)
			return false;
		part = mailbox->data;
		room = sizeof(mailbox->data);
		next = mailbox->next;
	}
}

/* The driver frees a queue's memory even if its destruction fails. */
static void let_go(struct cx5 *cx5, const struct rdma_sim_opcode *op)
{
	u32 id = cx5_named_id(cx5->in);
	struct cx5_queue *queue;

	if (op->run == cx5_destroy_eq)
		cx5_silence_eq(cx5, id);
	queue = op->run == cx5_destroy_queue ? cx5_find(cx5, op->arg, id) : NULL;
	if (queue)
		cx5_sender_enable(cx5, &queue->sender, false);
}

static int run(struct cx5 *cx5, const struct rdma_sim_opcode *op, bool fail)
{
	if (fail) {
		if (op)
			let_go(cx5, op);
		return MLX5_CMD_STAT_INT_ERR;
	}
	if (!op)
		return MLX5_CMD_STAT_BAD_OP_ERR;
	return op->run ? op->run(&cx5->sim, op, cx5->in, cx5->out) : MLX5_CMD_STAT_OK;
}

bool cx5_execute(struct rdma_sim *sim, struct rdma_sim_cmd *cmd, bool fail)
{
	struct cx5 *cx5 = to_cx5(sim);
	unsigned int slot = cmd - cx5->slots;
	struct mlx5_cmd_layout *descriptor = &cx5->descriptors[slot];
	struct mlx5_eqe eqe = { .type = MLX5_EVENT_TYPE_CMD };
	bool had_eq = cx5->command_eq;
	int status = MLX5_CMD_STAT_OK;
	bool delivered;

	cx5->in_size = min(be32_to_cpu(descriptor->inlen), MAX_IN);
	cx5->out_size = min(cmd->reply_size, MAX_OUT);
	memset(cx5->out, 0, cx5->out_size);

	delivered = copy_message(descriptor, cx5->in, cx5->in_size, false);
	if (delivered) {
		status = run(cx5, cmd->op, fail);
		MLX5_SET(enable_hca_out, cx5->out, status, status);
		delivered = copy_message(descriptor, cx5->out, cx5->out_size, true);
	}
	/* The reply is complete before the descriptor goes back to the driver. */
	smp_store_release(&descriptor->status_own, (delivered ? DELIVERED : BAD_TOKEN) << 1);

	/* The driver polls for the creation and destruction of that queue itself. */
	if (had_eq && cx5->command_eq) {
		eqe.data.cmd.vector = cpu_to_be32(BIT(slot));
		cx5_post_event(cx5, &eqe);
	}
	return fail || (delivered && status == MLX5_CMD_STAT_OK);
}
