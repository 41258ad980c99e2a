// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: qp_phase DEVICE GID_INDEX
 *
 * An RC QP on a RoCE port writes to itself in three phases. Count what it sends
 * and receives in the middle one.
 */
#include <stdio.h>

#include "example.h"

#define MESSAGE_SIZE 4096

static void connect_to_itself(struct ibv_qp *qp, int gid_index)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.ah_attr = { .port_num = 1, .is_global = 1 },
	};

	attr.ah_attr.grh = (struct ibv_global_route){ .sgid_index = gid_index, .hop_limit = 1 };
	check(ibv_query_gid(qp->context, 1, gid_index, &attr.ah_attr.grh.dgid) ? EINVAL : 0,
	      "find the GID");
	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
		check(ibv_modify_qp(qp, &attr, IBV_QP_STATE | masks[attr.qp_state]), "connect");
}

static void write_messages(struct ibv_qp *qp, struct ibv_mr *mr, int count)
{
	struct ibv_sge sge = { (uintptr_t)mr->addr, mr->length, mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { sge.addr, mr->rkey },
	};
	struct ibv_wc wc;
	int polled;

	while (count--) {
		check(ibv_post_send(qp, &wr, &bad), "post a write");
		while (!(polled = ibv_poll_cq(qp->send_cq, 1, &wc)))
			;
		check(polled < 0 || wc.status ? EIO : 0, "complete a write");
	}
}

int main(int argc, char **argv)
{
	static const struct rdmastat_point points[] = {
		{ RDMASTAT_TX_PACKETS, 0 }, { RDMASTAT_TX_BYTES, 1 },
		{ RDMASTAT_RX_PACKETS, 2 }, { RDMASTAT_RX_BYTES, 3 },
	};
	static char message[MESSAGE_SIZE];
	struct rdmastat_verbs *verbs;
	uint64_t values[4];
	uint32_t counters;
	struct ibv_qp *qp;
	struct ibv_mr *mr;

	if (argc != 3)
		errx(2, "usage: qp_phase DEVICE GID_INDEX");

	qp = open_qp(argv[1], IBV_QPT_RC);
	mr = need(ibv_reg_mr(qp->pd, message, sizeof(message),
			     IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE), "register memory");
	connect_to_itself(qp, atoi(argv[2]));
	verbs = need(rdmastat_verbs_open(qp->context), "open librdmastat");
	check(rdmastat_create_counters(verbs, &counters), "create counters");

	write_messages(qp, mr, 3);
	check(rdmastat_attach(verbs, counters, qp->handle, points, 4), "attach");
	write_messages(qp, mr, 10);
	check(rdmastat_detach(verbs, counters, qp->handle), "detach");
	write_messages(qp, mr, 3);

	check(rdmastat_read_counters(verbs, &counters, 1, values, 4, 0, NULL), "read");
	for (int i = 0; i < 4; i++)
		printf("%s %llu\n", points[i].name, (unsigned long long)values[i]);
	return 0;
}
