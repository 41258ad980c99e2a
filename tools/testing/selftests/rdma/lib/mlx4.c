// SPDX-License-Identifier: GPL-2.0
/* QPs and traffic on the ConnectX-3 model. */
#include "mlx4.h"
#include "sim.h"

struct ibv_qp *mlx4_blocking_qp(struct dut *dut, enum ibv_qp_state state)
{
	struct ibv_qp *qp;

	verbs_open(dut);
	qp = ibv_create_qp_ex(dut->context, &(struct ibv_qp_init_attr_ex){
		.qp_type = IBV_QPT_UD,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS,
		.create_flags = IBV_QP_CREATE_BLOCK_SELF_MCAST_LB,
		.pd = dut->pd,
		.send_cq = dut->cq,
		.recv_cq = dut->cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_recv_sge = 1 },
	});
	must(qp);
	qp_move(dut, qp, state);
	return qp;
}

void mlx4_traffic(const struct dut *dut, const struct ibv_qp *qp, __u64 count)
{
	sim_inject(dut, "qp %u tx_packets=%llu tx_bytes=%llu rx_packets=%llu rx_bytes=%llu",
		   qp->qp_num, count, 100 * count, 2 * count, 2000 * count);
}

void mlx4_netdev_up(bool up)
{
	shell("ip link set mlx4net %s", up ? "up" : "down");
}

__u64 mlx4_queries(const struct dut *dut)
{
	return sim_read(dut, "commands", "QUERY_IF_STAT") + sim_read(dut, "commands", "MAD_IFC") +
	       sim_read(dut, "commands", "DIAG_RPRT");
}
