// SPDX-License-Identifier: GPL-2.0
/* What rxe counts, held against real traffic. Bytes run from the BTH through the ICRC. */
#include <arpa/inet.h>

#include "lib/harness.h"

#define FRAME	(12 + 4)	/* BTH and ICRC */
#define RETH	16
#define DETH	8
#define AETH	4
#define IMM	4
#define ACK	(FRAME + AETH)

DUT_VARIANT(rxe);

struct flow {
	__u64 packets;
	__u64 bytes;
};

/* One message of each kind at an MTU of 1,024. Payloads are padded to 4 bytes. */
static const struct {
	enum ibv_qp_type type;
	enum ibv_wr_opcode opcode;
	size_t size;
	struct flow out, back;
} messages[] = {
	{ IBV_QPT_RC, IBV_WR_SEND, 0, { 1, FRAME }, { 1, ACK } },
	{ IBV_QPT_RC, IBV_WR_SEND, 1, { 1, FRAME + 4 }, { 1, ACK } },
	{ IBV_QPT_RC, IBV_WR_SEND, 1024, { 1, FRAME + 1024 }, { 1, ACK } },
	{ IBV_QPT_RC, IBV_WR_SEND, 2049, { 3, 3 * FRAME + 2052 }, { 1, ACK } },
	{ IBV_QPT_RC, IBV_WR_SEND_WITH_IMM, 100, { 1, FRAME + IMM + 100 }, { 1, ACK } },
	{ IBV_QPT_RC, IBV_WR_RDMA_WRITE, 4096, { 4, 4 * FRAME + RETH + 4096 }, { 1, ACK } },
	{ IBV_QPT_RC, IBV_WR_RDMA_READ, 100, { 1, FRAME + RETH }, { 1, ACK + 100 } },
	{ IBV_QPT_RC, IBV_WR_RDMA_READ, 3072, { 1, FRAME + RETH }, { 3, 2 * ACK + FRAME + 3072 } },
	{ IBV_QPT_UC, IBV_WR_SEND, 2048, { 2, 2 * FRAME + 2048 } },
	{ IBV_QPT_UD, IBV_WR_SEND, 500, { 1, FRAME + DETH + 500 } },
};

/* The port's counter if @id is 0. */
static __u64 counter(const struct dut *dut, __u32 id, const char *name)
{
	return id ? set_counter(dut, id, name) : port_counter(dut, name);
}

static struct flow sent(const struct dut *dut, __u32 id)
{
	return (struct flow){
		counter(dut, id, "rdma_tx_packets"), counter(dut, id, "rdma_tx_bytes")
	};
}

static struct flow received(const struct dut *dut, __u32 id)
{
	return (struct flow){
		counter(dut, id, "rdma_rx_packets"), counter(dut, id, "rdma_rx_bytes")
	};
}

static struct flow plus(struct flow a, struct flow b, unsigned int times)
{
	return (struct flow){ a.packets + b.packets * times, a.bytes + b.bytes * times };
}

/* The receiver may complete before the sender has counted its last packet. */
static void expect_flows(struct __test_metadata *_metadata, const struct dut *dut, __u32 id,
			 struct flow tx, struct flow rx)
{
	eventually(sent(dut, id).bytes >= tx.bytes && received(dut, id).bytes >= rx.bytes);
	EXPECT_EQ(tx.packets, sent(dut, id).packets);
	EXPECT_EQ(tx.bytes, sent(dut, id).bytes);
	EXPECT_EQ(rx.packets, received(dut, id).packets);
	EXPECT_EQ(rx.bytes, received(dut, id).bytes);
	EXPECT_EQ(tx.packets, counter(dut, id, "sent_pkts"));
	EXPECT_EQ(rx.packets, counter(dut, id, "rcvd_pkts"));
}

TEST_F(on, bytes_and_packets_are_exact)
{
	const unsigned int times = 5;
	const struct flow none = {};

	for (unsigned int i = 0; i < ARRAY_SIZE(messages); i++) {
		struct flow out = plus(none, messages[i].out, times);
		struct flow back = plus(none, messages[i].back, times);
		struct flow tx = plus(sent(DUT, 0), plus(out, back, 1), 1);
		struct flow rx = plus(received(DUT, 0), plus(out, back, 1), 1);
		struct ibv_qp *qp[2];
		__u32 id[2];

		qp_pair(DUT, messages[i].type, qp);
		ASSERT_EQ(0, nldev_bind_new(DUT, qp[0]->qp_num, &id[0]));
		ASSERT_EQ(0, nldev_bind_new(DUT, qp[1]->qp_num, &id[1]));
		traffic(DUT, qp[0], qp[1], messages[i].opcode, messages[i].size, times);

		expect_flows(_metadata, DUT, id[0], out, back);
		expect_flows(_metadata, DUT, id[1], back, out);
		expect_flows(_metadata, DUT, 0, tx, rx);
		ASSERT_TRUE(__test_passed(_metadata))
			TH_LOG("message %u", i);
	}
}

TEST_F(on, qp_binds_in_any_state)
{
	for (enum ibv_qp_state state = IBV_QPS_RESET; state <= IBV_QPS_RTS; state++) {
		struct ibv_qp *sender = qp_create(DUT, IBV_QPT_RC, IBV_QPS_INIT);
		struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
		__u32 id;

		qp_connect(DUT, qp, state, sender->qp_num);
		ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
		/* A pure responder never goes beyond RTR. */
		if (state < IBV_QPS_RTR)
			qp_connect(DUT, qp, IBV_QPS_RTR, sender->qp_num);
		qp_connect(DUT, sender, IBV_QPS_RTS, qp->qp_num);
		traffic(DUT, sender, qp, IBV_WR_SEND, 8, 2);
		EXPECT_EQ(2, set_counter(DUT, id, "rdma_rx_packets"));
		EXPECT_EQ(0, nldev_unbind(DUT, qp->qp_num, id));
	}
}

TEST_F(on, errors_count_where_they_happen)
{
	struct ibv_qp *qp[2];
	__u32 id[2];

	qp_pair(DUT, IBV_QPT_RC, qp);
	ASSERT_EQ(0, nldev_bind_new(DUT, qp[0]->qp_num, &id[0]));
	ASSERT_EQ(0, nldev_bind_new(DUT, qp[1]->qp_num, &id[1]));
	traffic_post_send(DUT, qp[0], qp[1], IBV_WR_SEND, 8);
	ASSERT_EQ(IBV_WC_RNR_RETRY_EXC_ERR, traffic_complete(DUT));

	EXPECT_EQ(1, set_counter(DUT, id[0], "rcvd_rnr_err"));
	EXPECT_EQ(1, set_counter(DUT, id[0], "retry_rnr_exceeded_err"));
	EXPECT_EQ(0, set_counter(DUT, id[0], "send_rnr_err"));
	EXPECT_EQ(1, set_counter(DUT, id[1], "send_rnr_err"));
	EXPECT_EQ(0, set_counter(DUT, id[1], "rcvd_rnr_err"));
}

TEST_F(on, multicast_is_received_once_by_the_port)
{
	const struct flow one = { 1, FRAME + DETH + 100 }, none = {};
	struct flow tx = plus(sent(DUT, 0), one, 1), rx = plus(received(DUT, 0), one, 1);
	struct ibv_ah_attr group = verbs_address(DUT);
	struct ibv_qp *qp[2];
	__u32 id;

	ASSERT_EQ(1, inet_pton(AF_INET6, "::ffff:224.0.0.1", &group.grh.dgid));
	qp_pair(DUT, IBV_QPT_UD, qp);
	ASSERT_EQ(0, nldev_bind_new(DUT, qp[0]->qp_num, &id));
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, ibv_attach_mcast(qp[i], &group.grh.dgid, 0));
		traffic_post_recv(DUT, qp[i]);
	}
	qp[0]->qp_context = ibv_create_ah(DUT->pd, &group);
	ASSERT_NE(NULL, qp[0]->qp_context);
	traffic_post_send(DUT, qp[0], &(struct ibv_qp){ .qp_num = 0xffffff }, IBV_WR_SEND, 100);
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(IBV_WC_SUCCESS, traffic_complete(DUT));

	expect_flows(_metadata, DUT, 0, tx, rx);
	expect_flows(_metadata, DUT, id, one, none);
}

TEST_F(on, link_downed_belongs_to_the_port)
{
	__u64 before = port_counter(DUT, "link_downed");
	struct nldev_reply set = {};
	__u32 id;

	qp_in_new_set(DUT, &id);
	shell("ip link set rxenet down && ip link set rxenet up");
	EXPECT_EQ(before + 1, port_counter(DUT, "link_downed"));
	ASSERT_EQ(0, nldev_set(DUT, id, &set));
	EXPECT_EQ(NULL, value_find(&set.top.values, "link_downed"));
}

TEST_HARNESS_MAIN
