// SPDX-License-Identifier: GPL-2.0
/*
 * Counter sets and diagnostic counters, and the injected events that move them.
 *
 * A set counts the traffic of the QPs that name it, in 64 bits. The sink counts
 * like any other, so a driver that reads it sees other people's traffic.
 * Diagnostic counters are 32 bits wide and wrap. The device's report includes
 * those of both ports.
 */
#include "mlx4_sim.h"

#define IF_STAT_INDEX		GENMASK(7, 0)
#define IF_STAT_CLEAR		BIT(31)
#define DIAG_TRANSPORT_ERRORS	2
#define SCHEDULE_PORT_2		BIT(6)
#define NO_QP			U32_MAX

/* The words of a diagnostic report. */
static const char * const diagnostics[MLX4_SIM_DIAG_WORDS] = {
	[0] = "rq_num_lle", "sq_num_lle", "rq_num_lqpoe", "sq_num_lqpoe",
	[6] = "rq_num_lpe", "sq_num_lpe", "rq_num_wrfe", "sq_num_wrfe",
	[11] = "sq_num_mwbe",
	[13] = "sq_num_bre",
	[17] = "sq_num_rire", "rq_num_rire", "sq_num_rae", "rq_num_rae", "sq_num_roe",
	[23] = "sq_num_tree",
	[25] = "sq_num_rree", "rq_num_rnr", "sq_num_rnr",
	[64] = "rq_num_oos", "sq_num_oos",
	[70] = "rq_num_udsdprd",
	[76] = "rq_num_dup", "sq_num_to",
	[104] = "num_cqovf",
};

int mlx4_sim_query_if_stat(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	struct mlx4_counter *reply = rdma_sim_dma(cmd->out);
	unsigned int index = cmd->modifier & IF_STAT_INDEX;
	struct mlx4_sim_traffic *set = &fn->sets[index];

	if (cmd->modifier & ~(IF_STAT_INDEX | IF_STAT_CLEAR) || index >= mlx4_sim_nr_sets(fn))
		return MLX4_SIM_BAD_INDEX;

	*reply = (struct mlx4_counter) {
		.rx_frames = cpu_to_be64(set->rx_packets),
		.rx_bytes = cpu_to_be64(set->rx_bytes),
		.tx_frames = cpu_to_be64(set->tx_packets),
		.tx_bytes = cpu_to_be64(set->tx_bytes),
	};
	if (cmd->modifier & IF_STAT_CLEAR)
		memset(set, 0, sizeof(*set));
	return MLX4_SIM_OK;
}

int mlx4_sim_diag_rprt(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	u32 last_port = fn->sim.options & MLX4_SIM_OLD ? 0 : MLX4_SIM_PORTS;

	if (cmd->opmod != DIAG_TRANSPORT_ERRORS)
		return MLX4_SIM_BAD_OPCODE;
	if (cmd->modifier > last_port)
		return MLX4_SIM_BAD_PARAMETER;
	memcpy(rdma_sim_dma(cmd->out), fn->diag[cmd->modifier], MLX4_SIM_DIAG_SIZE);
	return MLX4_SIM_OK;
}

/* Port 0 is the device alone. */
int mlx4_sim_inject_errors(struct mlx4_sim *fn, struct rdma_sim_event *event, unsigned int port)
{
	u32 amounts[ARRAY_SIZE(diagnostics)] = {};
	u64 pma[MLX4_SIM_PMA_FIELDS] = {};
	int err;

	for (int i = 0; i < ARRAY_SIZE(diagnostics); i++)
		if (diagnostics[i])
			amounts[i] = rdma_sim_take(event, diagnostics[i], 0, U64_MAX);
	if (port && !mlx4_sim_is_ethernet(fn, port))
		mlx4_sim_pma_take(event, pma);
	err = rdma_sim_event_check(&fn->sim, event);
	if (err)
		return err;

	for (int i = 0; i < ARRAY_SIZE(diagnostics); i++) {
		be32_add_cpu(&fn->diag[0][i], amounts[i]);
		if (port)
			be32_add_cpu(&fn->diag[port][i], amounts[i]);
	}
	for (int i = 0; port && i < ARRAY_SIZE(pma); i++)
		fn->ports[port - 1].pma[i] += pma[i];
	return 0;
}

static struct mlx4_sim_traffic *set_of(struct mlx4_sim *fn, const struct mlx4_sim_qp *qp)
{
	return &fn->sets[qp->context.pri_path.counter_index];
}

static int find_ready(struct mlx4_sim *fn, u64 qpn, bool send, struct mlx4_sim_qp **found)
{
	struct mlx4_sim_qp *qp = mlx4_sim_find(fn, MLX4_SIM_QP, qpn);

	if (!qp)
		return rdma_sim_error(&fn->sim, -ENOENT, "no QP %llu outside RESET", qpn);
	if (qp->state != MLX4_QP_STATE_RTS && (send || qp->state != MLX4_QP_STATE_RTR))
		return rdma_sim_error(&fn->sim, -ENOTCONN, "QP %llu is not ready", qpn);
	*found = qp;
	return 0;
}

int mlx4_sim_inject_qp(struct mlx4_sim *fn, struct rdma_sim_event *event)
{
	struct mlx4_sim_traffic traffic = {
		.rx_packets = rdma_sim_take(event, "rx_packets", 0, U64_MAX),
		.rx_bytes = rdma_sim_take(event, "rx_bytes", 0, U64_MAX),
		.tx_packets = rdma_sim_take(event, "tx_packets", 0, U64_MAX),
		.tx_bytes = rdma_sim_take(event, "tx_bytes", 0, U64_MAX),
	};
	u32 member_qpn = rdma_sim_take(event, "multicast_to", NO_QP, NO_QP - 1);
	struct mlx4_sim_qp *qp, *member = NULL;
	struct mlx4_sim_traffic *set;
	int err;

	err = rdma_sim_event_check(&fn->sim, event) ?:
	      find_ready(fn, event->number, traffic.tx_packets || traffic.tx_bytes, &qp);
	if (!err && member_qpn != NO_QP)
		err = find_ready(fn, member_qpn, false, &member);
	if (err)
		return err;

	set = set_of(fn, qp);
	set->rx_packets += traffic.rx_packets;
	set->rx_bytes += traffic.rx_bytes;
	set->tx_packets += traffic.tx_packets;
	set->tx_bytes += traffic.tx_bytes;
	mlx4_sim_pma_count(&fn->ports[!!(qp->context.pri_path.sched_queue & SCHEDULE_PORT_2)],
			   &traffic);

	if (member && !(mlx4_sim_blocks_loopback(member) && set_of(fn, member) == set)) {
		set_of(fn, member)->rx_packets += traffic.tx_packets;
		set_of(fn, member)->rx_bytes += traffic.tx_bytes;
	}
	return 0;
}
