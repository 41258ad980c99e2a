// SPDX-License-Identifier: GPL-2.0
/* Verbs set-up and the QP state machine. */
#include <netinet/in.h>

#include "nldev.h"
#include "verbs.h"

static void open_context(struct dut *dut)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	must(devices);
	for (int i = 0; devices[i]; i++)
		if (!strcmp(ibv_get_device_name(devices[i]), dut->name))
			dut->context = ibv_open_device(devices[i]);
	ibv_free_device_list(devices);
	must(dut->context);
}

void verbs_open(struct dut *dut)
{
	if (dut->pd)
		return;
	if (!dut->context)
		open_context(dut);
	dut->pd = ibv_alloc_pd(dut->context);
	must(dut->pd);
	dut->cq = ibv_create_cq(dut->context, 4 * QP_DEPTH, NULL, NULL, 0);
	must(dut->cq);
}

static bool find_ipv4_gid(struct dut *dut, struct ibv_global_route *route)
{
	struct ibv_gid_entry gids[32];
	ssize_t count = ibv_query_gid_table(dut->context, gids, ARRAY_SIZE(gids), 0);
	bool found = false;

	/* RoCE v2 comes after v1, where a port has both. */
	for (int i = 0; i < count; i++) {
		if (gids[i].port_num != dut->port ||
		    !IN6_IS_ADDR_V4MAPPED((struct in6_addr *)&gids[i].gid))
			continue;
		route->dgid = gids[i].gid;
		route->sgid_index = gids[i].gid_index;
		found = true;
	}
	return found;
}

struct ibv_ah_attr verbs_address(struct dut *dut)
{
	struct ibv_ah_attr address = { .port_num = dut->port, .grh.hop_limit = 1 };
	struct ibv_port_attr port;

	verbs_open(dut);
	must(!ibv_query_port(dut->context, dut->port, &port));
	address.dlid = port.lid;
	address.is_global = port.link_layer == IBV_LINK_LAYER_ETHERNET;
	if (address.is_global)
		must(eventually(find_ipv4_gid(dut, &address.grh)));
	return address;
}

/* The attributes that a QP of @type needs to enter @state. */
static int required(enum ibv_qp_type type, enum ibv_qp_state state)
{
	static const int masks[][IBV_QPS_ERR + 1] = {
		[IBV_QPT_RC] = {
			[IBV_QPS_INIT] = IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS,
			[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
					IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
					IBV_QP_MIN_RNR_TIMER,
			[IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
					IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
		},
		[IBV_QPT_UC] = {
			[IBV_QPS_INIT] = IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS,
			[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
					IBV_QP_RQ_PSN,
			[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
		},
		[IBV_QPT_UD] = {
			[IBV_QPS_INIT] = IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_QKEY,
			[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
		},
		[IBV_QPT_RAW_PACKET] = {
			[IBV_QPS_INIT] = IBV_QP_PORT,
		},
	};

	must(type < ARRAY_SIZE(masks));
	return IBV_QP_STATE | masks[type][state];
}

void qp_connect(struct dut *dut, struct ibv_qp *qp, enum ibv_qp_state state, __u32 peer)
{
	/* With no timeout, a slow guest never sends a packet twice. */
	struct ibv_qp_attr attr = {
		.port_num = dut->port,
		.qkey = QP_QKEY,
		.qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 1,
	};

	while (qp->state != state) {
		int mask;

		attr.qp_state = state > qp->state && state <= IBV_QPS_RTS ? qp->state + 1 : state;
		mask = required(qp->qp_type, attr.qp_state);
		if (mask & IBV_QP_AV)
			attr.ah_attr = verbs_address(dut);
		errno = ibv_modify_qp(qp, &attr, mask);
		if (errno)
			die("%s: QP from state %d to %d: %m", dut->name, qp->state, attr.qp_state);
	}
}

void qp_move(struct dut *dut, struct ibv_qp *qp, enum ibv_qp_state state)
{
	qp_connect(dut, qp, state, qp->qp_num);
}

struct ibv_qp *qp_create(struct dut *dut, enum ibv_qp_type type, enum ibv_qp_state state)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = type,
		.cap = {
			.max_send_wr = QP_DEPTH, .max_send_sge = 1,
			.max_recv_wr = QP_DEPTH, .max_recv_sge = 1,
		},
	};
	struct ibv_qp *qp;

	verbs_open(dut);
	attr.send_cq = dut->cq;
	attr.recv_cq = dut->cq;
	qp = ibv_create_qp(dut->pd, &attr);
	must(qp);
	qp_move(dut, qp, state);
	return qp;
}

void qp_pair(struct dut *dut, enum ibv_qp_type type, struct ibv_qp *qp[2])
{
	qp[0] = qp_create(dut, type, IBV_QPS_INIT);
	qp[1] = qp_create(dut, type, IBV_QPS_INIT);
	if (dut->context->device->transport_type == IBV_TRANSPORT_IWARP) {
		iwarp_connect(dut, qp[0], qp[1]);
		return;
	}
	qp_connect(dut, qp[0], IBV_QPS_RTS, qp[1]->qp_num);
	qp_connect(dut, qp[1], IBV_QPS_RTS, qp[0]->qp_num);
}

struct ibv_qp *qp_in_new_set(struct dut *dut, __u32 *id)
{
	/* Every device can bind a QP that has not yet left RESET. */
	struct ibv_qp *qp = qp_create(dut, IBV_QPT_RC, IBV_QPS_RESET);

	errno = -nldev_bind_new(dut, qp->qp_num, id);
	if (errno)
		die("%s: cannot bind a QP: %m. %s", dut->name, nldev_extack());
	qp_move(dut, qp, IBV_QPS_RTS);
	return qp;
}
