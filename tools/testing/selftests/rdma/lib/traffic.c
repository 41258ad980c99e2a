// SPDX-License-Identifier: GPL-2.0
/* Work requests. All of them use one region: its first half as source, the rest as sink. */
#include <sched.h>

#include "sim.h"
#include "traffic.h"

#define SINK_SIZE	(TRAFFIC_MAX_SIZE + sizeof(struct ibv_grh))
#define PATIENCE_NS	20000000000ULL

static struct ibv_sge buffer(struct dut *dut, size_t offset, size_t size)
{
	if (!dut->mr) {
		dut->mr = ibv_reg_mr(dut->pd, calloc(2, SINK_SIZE), 2 * SINK_SIZE,
				     IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
				     IBV_ACCESS_REMOTE_WRITE);
		must(dut->mr);
	}
	return (struct ibv_sge){ (uintptr_t)dut->mr->addr + offset, size, dut->mr->lkey };
}

void traffic_post_recv(struct dut *dut, struct ibv_qp *qp)
{
	struct ibv_sge sge = buffer(dut, SINK_SIZE, SINK_SIZE);
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	must(!ibv_post_recv(qp, &wr, &bad));
}

static struct ibv_ah *address_handle(struct dut *dut, struct ibv_qp *qp)
{
	if (!qp->qp_context) {
		struct ibv_ah_attr address = verbs_address(dut);

		qp->qp_context = ibv_create_ah(dut->pd, &address);
		must(qp->qp_context);
	}
	return qp->qp_context;
}

void traffic_post_send(struct dut *dut, struct ibv_qp *from, const struct ibv_qp *to,
		       enum ibv_wr_opcode opcode, size_t size)
{
	struct ibv_sge sge = buffer(dut, 0, size);
	struct ibv_send_wr *bad, wr = {
		.opcode = opcode,
		.sg_list = &sge,
		.num_sge = 1,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { sge.addr + SINK_SIZE, dut->mr->rkey },
	};

	must(size <= TRAFFIC_MAX_SIZE);
	if (from->qp_type == IBV_QPT_UD) {
		wr.wr.ud.ah = address_handle(dut, from);
		wr.wr.ud.remote_qpn = to->qp_num;
		wr.wr.ud.remote_qkey = QP_QKEY;
	}
	must(!ibv_post_send(from, &wr, &bad));
}

enum ibv_wc_status traffic_complete(struct dut *dut)
{
	__u64 deadline = now_ns() + PATIENCE_NS;
	struct ibv_wc wc;
	int found;

	while (!(found = ibv_poll_cq(dut->cq, 1, &wc))) {
		must(now_ns() < deadline);
		sched_yield();
	}
	must(found == 1);
	return wc.status;
}

void traffic(struct dut *dut, struct ibv_qp *from, struct ibv_qp *to,
	     enum ibv_wr_opcode opcode, size_t size, unsigned int count)
{
	bool received = opcode != IBV_WR_RDMA_WRITE && opcode != IBV_WR_RDMA_READ;

	while (count--) {
		if (received)
			traffic_post_recv(dut, to);
		traffic_post_send(dut, from, to, opcode, size);
		for (int i = 0; i < 1 + received; i++)
			must(traffic_complete(dut) == IBV_WC_SUCCESS);
	}
}

void traffic_count(struct dut *dut, struct ibv_qp *qp, __u64 count)
{
	const struct dut_kind *kind = dut->kind;

	if (kind->model)
		sim_inject(dut, "qp %u %s=%llu", qp->qp_num, kind->event ?: kind->counter, count);
	else
		traffic(dut, qp, qp, IBV_WR_SEND, 8, count);
}
