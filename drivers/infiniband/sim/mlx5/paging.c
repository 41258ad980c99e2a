// SPDX-License-Identifier: GPL-2.0
/*
 * Page faults of on-demand paging, as a responder's RDMA write raises them.
 *
 * The model keeps no translations, so it raises every fault that it is asked
 * for. A fault lives on the stack of the task that waits for its answer.
 */
#include "cx5.h"

#define ANSWER_TIMEOUT	(30 * HZ)

/* Bits of the fault's type. */
#define FAULT_WRITE	BIT(1)
#define FAULT_RDMA	BIT(2)

struct fault {
	struct list_head node;
	u32 token;
	int result;
};

/* Raise a fault and wait, with the function's lock dropped, for the answer. */
int cx5_page_fault(struct cx5 *cx5, u32 key, u64 address, u32 length)
{
	struct fault fault = { .token = ++cx5->fault_token & GENMASK(23, 0), .result = -ETIMEDOUT };
	struct mlx5_eqe eqe = {
		.type = MLX5_EVENT_TYPE_PAGE_FAULT,
		.sub_type = MLX5_PFAULT_SUBTYPE_RDMA,
		.data.page_fault.rdma = {
			.r_key = cpu_to_be32(key),
			.rdma_va = cpu_to_be64(address),
			.rdma_op_len = cpu_to_be32(length),
			.pftype_token = cpu_to_be32((FAULT_RDMA | FAULT_WRITE) << 24 | fault.token),
		},
	};
	long left;

	if (!cx5_find(cx5, CX5_MKEY, mlx5_mkey_to_idx(key)) || !cx5_post_event(cx5, &eqe))
		return rdma_sim_error(&cx5->sim, -ENOENT, "no on-demand region has key %#x", key);

	list_add(&fault.node, &cx5->faults);
	mutex_unlock(&cx5->sim.lock);
	left = wait_event_killable_timeout(cx5->answered, list_empty_careful(&fault.node),
					   ANSWER_TIMEOUT);
	mutex_lock(&cx5->sim.lock);
	list_del(&fault.node);
	return left < 0 ? -EINTR : fault.result;
}

static void answer(struct cx5 *cx5, struct fault *fault, int result)
{
	fault->result = result;
	list_del_init_careful(&fault->node);
	wake_up_all(&cx5->answered);
}

void cx5_abort_faults(struct cx5 *cx5)
{
	struct fault *fault, *next;

	list_for_each_entry_safe(fault, next, &cx5->faults, node)
		answer(cx5, fault, -ENODEV);
}

int cx5_page_fault_resume(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			  void *in, void *out)
{
	const void *info = MLX5_ADDR_OF(page_fault_resume_in, in, page_fault_info);
	bool failed = MLX5_GET(trans_page_fault_info, info, error);
	struct cx5 *cx5 = to_cx5(sim);
	struct fault *fault;

	list_for_each_entry(fault, &cx5->faults, node) {
		if (fault->token == MLX5_GET(trans_page_fault_info, info, fault_token)) {
			answer(cx5, fault, failed ? -EFAULT : 0);
			break;
		}
	}
	return MLX5_CMD_STAT_OK;
}
