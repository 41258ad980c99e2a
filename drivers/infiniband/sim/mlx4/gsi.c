// SPDX-License-Identifier: GPL-2.0
/*
 * Management datagrams on QP1, the only packets that the model really moves.
 *
 * A test sends the port a performance query, as a monitor elsewhere on the
 * fabric would, and reads the answer from the file "sent". QP1 belongs to the
 * kernel, so the addresses in its work requests are bus addresses.
 */
#include <linux/etherdevice.h>
#include <linux/mlx4/cq.h>
#include <net/addrconf.h>
#include <rdma/ib_pma.h>

#include "mlx4_sim.h"

#define SEGMENT_SIZE	16
#define SEGMENT_COUNT	0x3f
#define REQUEST_PARITY	BIT(31)
#define CQE_HAS_GRH	BIT(31)
#define NEXT_HEADER_BTH	0x1b

static u32 gsi_number(struct mlx4_sim *fn, unsigned int port)
{
	return fn->special_qps + MLX4_SIM_PORTS + port - 1;
}

static struct mlx4_sim_qp *find_gsi(struct mlx4_sim *fn, unsigned int port)
{
	struct mlx4_sim_qp *qp = mlx4_sim_find(fn, MLX4_SIM_QP, gsi_number(fn, port));

	return qp && qp->state == MLX4_QP_STATE_RTS ? qp : NULL;
}

/* A work queue's shape is one byte, with the logarithms of these two. */
static u32 entries(u8 shape)
{
	return BIT(shape >> 3 & 0xf);
}

static u32 stride(u8 shape)
{
	return SEGMENT_SIZE << (shape & 7);
}

static void *work_request(struct mlx4_sim *fn, const struct mlx4_sim_qp *qp, bool send)
{
	struct mlx4_sim_buffer buffer = mlx4_sim_buffer(&qp->context.log_page_size);
	u8 sq = qp->context.sq_size_stride, rq = qp->context.rq_size_stride;
	u8 own = send ? sq : rq, other = send ? rq : sq;
	u64 offset = (send ? qp->sent : qp->received) % entries(own) * stride(own);

	/* The queue with the larger entries comes first; of equals, the send queue. */
	if (send == (stride(rq) > stride(sq)))
		offset += entries(other) * stride(other);
	return mlx4_sim_buffer_at(fn, &buffer, offset);
}

/* Headers and the checksum are inline. The other segments hold the datagram. */
static void gather(struct mlx4_sim *fn, const struct mlx4_wqe_ctrl_seg *control)
{
	const void *end = (void *)control +
			  (control->qpn_vlan.fence_size & SEGMENT_COUNT) * SEGMENT_SIZE;
	const struct mlx4_wqe_data_seg *segment = (void *)(control + 1);
	void *mad = &fn->sent_mad;
	size_t done = 0;

	while ((void *)segment < end) {
		size_t size = be32_to_cpu(segment->byte_count);

		if (size & MLX4_INLINE_SEG) {
			size = (u16)size + sizeof(struct mlx4_wqe_inline_seg);
			segment += DIV_ROUND_UP(size, SEGMENT_SIZE);
			continue;
		}
		size = min(size, sizeof(fn->sent_mad) - done);
		memcpy(mad + done, rdma_sim_dma(be64_to_cpu(segment->addr)), size);
		done += size;
		segment++;
	}
}

static bool send_one(struct mlx4_sim *fn, struct mlx4_sim_qp *qp, u32 qpn)
{
	const struct mlx4_wqe_ctrl_seg *control = work_request(fn, qp, true);
	bool odd_lap = qp->sent & entries(qp->context.sq_size_stride);
	struct mlx4_cqe cqe = {
		.vlan_my_qpn = cpu_to_be32(qpn),
		.wqe_index = cpu_to_be16(qp->sent),
		.owner_sr_opcode = MLX4_CQE_IS_SEND_MASK | MLX4_OPCODE_SEND,
	};

	if (!control ||
	    odd_lap != !!(be32_to_cpu(READ_ONCE(control->owner_opcode)) & REQUEST_PARITY))
		return false;
	dma_rmb();
	gather(fn, control);
	qp->sent++;
	mlx4_sim_post_completion(fn, qp->context.cqn_send, &cqe);
	return true;
}

void mlx4_sim_send_mads(struct mlx4_sim *fn)
{
	for (unsigned int port = 1; port <= MLX4_SIM_PORTS; port++) {
		struct mlx4_sim_qp *qp = find_gsi(fn, port);

		while (qp && send_one(fn, qp, gsi_number(fn, port)))
			;
	}
}

void mlx4_sim_show_sent(struct rdma_sim *sim, struct seq_file *file)
{
	seq_write(file, &to_mlx4_sim(sim)->sent_mad, sizeof(struct ib_mad));
}

static void link_local_gid(union ib_gid *gid, u64 mac)
{
	u8 address[ETH_ALEN];

	u64_to_ether_addr(mac, address);
	gid->global.subnet_prefix = MLX4_SIM_GID_PREFIX;
	addrconf_addr_eui48(&gid->raw[8], address);
}

static int receive(struct mlx4_sim *fn, unsigned int port, const struct ib_pma_mad *mad)
{
	struct mlx4_sim_qp *qp = find_gsi(fn, port);
	struct mlx4_cqe cqe = {
		.vlan_my_qpn = cpu_to_be32(gsi_number(fn, port)),
		.g_mlpath_rqpn = cpu_to_be32(1),
		.byte_cnt = cpu_to_be32(sizeof(struct ib_grh) + sizeof(*mad)),
		.owner_sr_opcode = MLX4_RECV_OPCODE_SEND,
	};
	const struct mlx4_wqe_data_seg *segment;
	struct ib_grh *grh;
	u16 posted;

	if (!qp || fn->dead)
		return rdma_sim_error(&fn->sim, -ENOTCONN, "QP1 of port %u is not ready", port);
	posted = be32_to_cpup(rdma_sim_dma(be64_to_cpu(qp->context.db_rec_addr)));
	segment = work_request(fn, qp, false);
	if (posted == (u16)qp->received || !segment ||
	    be32_to_cpu(segment->byte_count) < be32_to_cpu(cqe.byte_cnt))
		return rdma_sim_error(&fn->sim, -ENOTCONN, "QP1 of port %u has no buffer", port);

	grh = rdma_sim_dma(be64_to_cpu(segment->addr));
	memset(grh, 0, sizeof(*grh));
	memcpy(grh + 1, mad, sizeof(*mad));
	if (mlx4_sim_is_ethernet(fn, port)) {
		grh->version_tclass_flow = cpu_to_be32(6 << 28);
		grh->next_hdr = NEXT_HEADER_BTH;
		link_local_gid(&grh->sgid, mlx4_sim_mac(fn, 0));
		link_local_gid(&grh->dgid, mlx4_sim_mac(fn, port));
		cqe.g_mlpath_rqpn |= cpu_to_be32(CQE_HAS_GRH);
	} else {
		cqe.rlid = cpu_to_be16(1);
	}
	qp->received++;
	memset(&fn->sent_mad, 0, sizeof(fn->sent_mad));
	mlx4_sim_post_completion(fn, qp->context.cqn_recv, &cqe);
	return 0;
}

int mlx4_sim_inject_query(struct mlx4_sim *fn, struct rdma_sim_event *event)
{
	u16 absent = be16_to_cpu(IB_PMA_PORT_COUNTERS);
	u16 attribute = rdma_sim_take(event, "attribute", absent, U16_MAX);
	u16 clear = rdma_sim_take(event, "clear", 0, U16_MAX);
	struct ib_pma_mad mad = {
		.mad_hdr.base_version = IB_MGMT_BASE_VERSION,
		.mad_hdr.mgmt_class = IB_MGMT_CLASS_PERF_MGMT,
		.mad_hdr.class_version = 1,
		.mad_hdr.method = clear ? IB_MGMT_METHOD_SET : IB_MGMT_METHOD_GET,
		.mad_hdr.tid = cpu_to_be64(rdma_sim_take(event, "tid", 1, U64_MAX)),
		.mad_hdr.attr_id = cpu_to_be16(attribute),
		.data = { 0, event->number, clear >> 8, clear },
	};

	return rdma_sim_event_check(&fn->sim, event) ?: receive(fn, event->number, &mad);
}
