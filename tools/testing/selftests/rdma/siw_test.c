// SPDX-License-Identifier: GPL-2.0
/*
 * siw's counters against real traffic. Sizes and layouts are those of RFC 5040, 5041
 * and 5044. Where a QP's peer is a TCP socket, the test sees the stream itself.
 */
#include <arpa/inet.h>

#include "lib/counters.h"
#include "lib/harness.h"

DUT_VARIANT(siw);

/* The MPA length and the DDP and RDMAP headers. */
#define TAGGED_HEADER	16
#define UNTAGGED_HEADER	20
#define READ_HEADER	48
#define FPDU_SIZE(header, payload) ((((header) + (payload) + 3) & ~3) + 4)

/* The DDP and RDMAP control fields. */
#define TAGGED		0x8000
#define LAST		0x4000
#define DDP_V1		0x0100
#define RDMAP_V1	0x0040
#define V1		(DDP_V1 | RDMAP_V1)
enum { OP_WRITE, OP_READ, OP_READ_RESPONSE, OP_SEND, OP_SEND_SE = 5, OP_TERMINATE = 7 };

static const char *const errors[] = {
	"out_of_buffer", "access_err", "crc_err", "protocol_err", "catastrophic_err",
};

struct tally {
	__u64 packets, bytes;
};

static void tally_add(struct tally *tally, size_t header, size_t payload)
{
	tally->packets++;
	tally->bytes += FPDU_SIZE(header, payload);
}

/* A read response is counted just after the reader may have seen it. */
static void expect_tally(struct __test_metadata *_metadata, struct dut *dut, __u32 id,
			 const char *packets, const char *bytes, struct tally tally)
{
	EXPECT_TRUE(eventually(set_counter(dut, id, bytes) >= tally.bytes));
	EXPECT_EQ(tally.bytes, set_counter(dut, id, bytes));
	EXPECT_EQ(tally.packets, set_counter(dut, id, packets));
}

#define EXPECT_SENT(id, tally) \
	expect_tally(_metadata, DUT, id, "rdma_tx_packets", "rdma_tx_bytes", tally)
#define EXPECT_RECEIVED(id, tally) \
	expect_tally(_metadata, DUT, id, "rdma_rx_packets", "rdma_rx_bytes", tally)

static void pair_in_sets(struct dut *dut, struct ibv_qp *qp[2], __u32 id[2])
{
	qp_pair(dut, IBV_QPT_RC, qp);
	for (int i = 0; i < 2; i++)
		must(!nldev_bind_new(dut, qp[i]->qp_num, &id[i]));
}

static int socket_to_set(struct dut *dut, bool crc, struct ibv_qp **qp, __u32 *id)
{
	*qp = qp_create(dut, IBV_QPT_RC, IBV_QPS_INIT);
	must(!nldev_bind_new(dut, (*qp)->qp_num, id));
	return iwarp_connect_socket(dut, *qp, crc);
}

/* The set has one error of this kind, or with NULL none, and no other. */
static void expect_error(struct __test_metadata *_metadata, struct dut *dut, __u32 id,
			 const char *name)
{
	EXPECT_TRUE(!name || eventually(set_counter(dut, id, name)));
	for (unsigned int i = 0; i < ARRAY_SIZE(errors); i++) {
		EXPECT_EQ(name && !strcmp(name, errors[i]), set_counter(dut, id, errors[i]))
			TH_LOG("%s", errors[i]);
	}
}

TEST_F(on, each_operation_and_padding)
{
	/* Up to 32 bytes travel with the header, on a path of their own. */
	static const size_t sizes[] = { 0, 1, 2, 3, 4, 31, 32, 33, 1001, 3000 };
	struct tally out = {}, back = {};
	struct ibv_qp *qp[2];
	__u32 id[2];

	pair_in_sets(DUT, qp, id);
	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		traffic(DUT, qp[0], qp[1], IBV_WR_SEND, sizes[i], 1);
		tally_add(&out, UNTAGGED_HEADER, sizes[i]);
		traffic(DUT, qp[0], qp[1], IBV_WR_RDMA_WRITE, sizes[i], 1);
		tally_add(&out, TAGGED_HEADER, sizes[i]);
		traffic(DUT, qp[0], qp[1], IBV_WR_RDMA_READ, sizes[i], 1);
		tally_add(&out, READ_HEADER, 0);
		tally_add(&back, TAGGED_HEADER, sizes[i]);

		EXPECT_SENT(id[0], out);
		EXPECT_RECEIVED(id[1], out);
		EXPECT_SENT(id[1], back);
		EXPECT_RECEIVED(id[0], back);
	}
	expect_error(_metadata, DUT, id[0], NULL);
	expect_error(_metadata, DUT, id[1], NULL);
}

TEST_F(on, port_counts_bound_unbound_and_destroyed_qps)
{
	const struct tally in_set = { 3, 3 * FPDU_SIZE(UNTAGGED_HEADER, 100) };
	__u64 tx = port_counter(DUT, "rdma_tx_bytes"), rx = port_counter(DUT, "rdma_rx_bytes");
	struct ibv_qp *qp[2];
	__u32 id;

	qp_pair(DUT, IBV_QPT_RC, qp);
	traffic(DUT, qp[0], qp[1], IBV_WR_SEND, 100, 2);
	ASSERT_EQ(0, nldev_bind_new(DUT, qp[0]->qp_num, &id));
	ASSERT_EQ(0, nldev_bind(DUT, qp[1]->qp_num, id));
	traffic(DUT, qp[0], qp[1], IBV_WR_SEND, 100, 3);
	EXPECT_SENT(id, in_set);

	ASSERT_EQ(0, nldev_unbind(DUT, qp[0]->qp_num, id));
	traffic(DUT, qp[0], qp[1], IBV_WR_SEND, 100, 4);
	EXPECT_SENT(id, in_set);
	EXPECT_EQ(7, set_counter(DUT, id, "rdma_rx_packets"));

	ASSERT_EQ(0, ibv_destroy_qp(qp[0]));
	ASSERT_EQ(0, ibv_destroy_qp(qp[1]));
	set_lifespan(DUT, 0);
	EXPECT_EQ(tx + 9 * FPDU_SIZE(UNTAGGED_HEADER, 100), hw_counter(DUT, "rdma_tx_bytes"));
	EXPECT_EQ(rx + 9 * FPDU_SIZE(UNTAGGED_HEADER, 100), port_counter(DUT, "rdma_rx_bytes"));
}

TEST_F(on, auto_mode_takes_qps_of_the_connection_manager)
{
	const struct tally sent = { 5, 5 * FPDU_SIZE(UNTAGGED_HEADER, 64) };
	struct nldev_reply sets = {};
	struct ibv_qp *qp[2];

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID | RDMA_COUNTER_MASK_QP_TYPE));
	qp[0] = qp_create_by_cm(DUT);
	qp[1] = qp_create_by_cm(DUT);
	iwarp_connect(DUT, qp[0], qp[1]);
	traffic(DUT, qp[0], qp[1], IBV_WR_SEND, 64, 5);

	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(1, sets.count);
	EXPECT_EQ(getpid(), sets.entries[0].pid);
	EXPECT_EQ(2, sets.entries[0].nr_qps);
	EXPECT_SENT(sets.entries[0].id, sent);
	EXPECT_RECEIVED(sets.entries[0].id, sent);
}

TEST_F(on, verbs_points_follow_one_qp)
{
	const __u64 size = FPDU_SIZE(UNTAGGED_HEADER, 100);
	__u64 before = port_counter(DUT, "rdma_tx_bytes");
	__u32 life = object_create(DUT), phase = object_create(DUT), id;
	struct ibv_qp *sender = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	struct ibv_qp *receiver = qp_create(DUT, IBV_QPT_RC, IBV_QPS_INIT);

	ASSERT_EQ(0, object_attach(DUT, life, receiver->handle, "rdma_rx_packets", 0));
	ASSERT_EQ(0, object_attach(DUT, life, sender->handle, "rcvd_terminates", 1));
	qp_move(DUT, sender, IBV_QPS_INIT);
	iwarp_connect(DUT, sender, receiver);
	ASSERT_EQ(0, nldev_bind_new(DUT, sender->qp_num, &id));

	traffic(DUT, sender, receiver, IBV_WR_SEND, 100, 1);
	ASSERT_EQ(0, object_attach(DUT, phase, sender->handle, "rdma_tx_bytes", 0));
	traffic(DUT, sender, receiver, IBV_WR_SEND, 100, 2);
	ASSERT_EQ(0, rdmastat_detach(rdmastat(DUT), phase, sender->handle));
	traffic(DUT, sender, receiver, IBV_WR_SEND, 100, 4);

	EXPECT_EQ(2 * size, object_value(DUT, phase, 0));
	EXPECT_EQ(7 * size, set_counter(DUT, id, "rdma_tx_bytes"));
	EXPECT_EQ(7 * size, port_counter(DUT, "rdma_tx_bytes") - before);

	/* This one finds no receive. */
	traffic_post_send(DUT, sender, receiver, IBV_WR_SEND, 100);
	EXPECT_TRUE(eventually(object_value(DUT, life, 1) == 1));
	ASSERT_EQ(0, ibv_destroy_qp(receiver));
	EXPECT_EQ(7, object_value(DUT, life, 0));
}

/* Take one FPDU off the stream. Returns its control fields. */
static unsigned int fpdu_receive(int fd, struct tally *tally)
{
	static __be16 fpdu[FPDU_SIZE(2, 65535) / 2];
	size_t rest;

	must(recv(fd, fpdu, 2, MSG_WAITALL) == 2);
	rest = FPDU_SIZE(2, ntohs(fpdu[0])) - 2;
	must(recv(fd, fpdu + 1, rest, MSG_WAITALL) == rest);
	tally->packets++;
	tally->bytes += 2 + rest;
	return ntohs(fpdu[1]);
}

/* Nobody reads at first, so TCP takes FPDUs in parts, and siw has to come back to them. */
TEST_F(on, long_messages_count_as_the_stream_carries_them)
{
	struct tally seen = {};
	struct ibv_qp *qp;
	__u32 id;
	int fd = socket_to_set(DUT, true, &qp, &id);
	char more;

	for (int round = 0; round < 4; round++) {
		for (int i = 0; i < QP_DEPTH; i++)
			traffic_post_send(DUT, qp, NULL, i % 2 ? IBV_WR_SEND : IBV_WR_RDMA_WRITE,
					  TRAFFIC_MAX_SIZE - i);
		for (int done = 0; done < QP_DEPTH;)
			done += !!(fpdu_receive(fd, &seen) & LAST);
		for (int i = 0; i < QP_DEPTH; i++)
			ASSERT_EQ(IBV_WC_SUCCESS, traffic_complete(DUT));
	}
	EXPECT_EQ(-1, recv(fd, &more, 1, MSG_DONTWAIT));
	EXPECT_GT(seen.packets, 4 * QP_DEPTH);
	EXPECT_SENT(id, seen);
}

/* The words are those after the control fields; the payload and the CRC are zeros. */
struct fpdu {
	__u16 length;
	__u16 control;
	__u32 words[4];
};

#define SEND_FPDU(control, msn, offset, payload) \
	{ UNTAGGED_HEADER - 2 + (payload), (control), { 0, 0, (msn), (offset) } }

static void fpdu_send(int fd, const struct fpdu *fpdu, size_t piece)
{
	__be32 wire[64] = { htonl(fpdu->length << 16 | fpdu->control) };
	size_t size = FPDU_SIZE(2, fpdu->length);

	for (unsigned int i = 0; i < ARRAY_SIZE(fpdu->words); i++)
		wire[1 + i] = htonl(fpdu->words[i]);
	for (size_t at = 0; at < size; at += piece)
		must(send(fd, (char *)wire + at, piece < size - at ? piece : size - at, 0) > 0);
}

TEST_F(on, fpdu_in_pieces_counts_once)
{
	const struct fpdu first = SEND_FPDU(V1 | OP_SEND, 1, 0, 8);
	const struct fpdu last = SEND_FPDU(V1 | LAST | OP_SEND, 1, 8, 5);
	struct tally sent = {};
	struct ibv_qp *qp;
	__u32 id;
	int fd = socket_to_set(DUT, false, &qp, &id);

	traffic_post_recv(DUT, qp);
	fpdu_send(fd, &first, 1);
	fpdu_send(fd, &last, 1);
	ASSERT_EQ(IBV_WC_SUCCESS, traffic_complete(DUT));
	tally_add(&sent, UNTAGGED_HEADER, 8);
	tally_add(&sent, UNTAGGED_HEADER, 5);
	EXPECT_RECEIVED(id, sent);
}

static const struct bad_stream {
	const char *what;
	const char *error;
	bool crc;
	bool unanswered;
	/* The last one is wrong. */
	struct fpdu fpdus[2];
} bad_streams[] = {
	{ "CRC", "crc_err", .crc = true, .fpdus = { SEND_FPDU(V1 | LAST | OP_SEND, 1, 0, 8) } },
	{ "DDP version", "protocol_err",
	  .fpdus = { SEND_FPDU(RDMAP_V1 | LAST | OP_SEND, 1, 0, 8) } },
	{ "tagged DDP version", "protocol_err",
	  .fpdus = { { TAGGED_HEADER + 2, RDMAP_V1 | TAGGED | LAST | OP_WRITE } } },
	{ "RDMAP version", "protocol_err",
	  .fpdus = { SEND_FPDU(DDP_V1 | LAST | OP_SEND, 1, 0, 8) } },
	{ "sequence number", "protocol_err", .fpdus = { SEND_FPDU(V1 | LAST | OP_SEND, 2, 0, 8) } },
	{ "offset", "protocol_err", .fpdus = { SEND_FPDU(V1 | LAST | OP_SEND, 1, 4, 8) } },
	{ "change of opcode", "protocol_err", .unanswered = true,
	  .fpdus = { SEND_FPDU(V1 | OP_SEND, 1, 0, 8),
		     SEND_FPDU(V1 | LAST | OP_SEND_SE, 1, 8, 8) } },
};

TEST_F(on, errors_in_the_stream)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(bad_streams); i++) {
		const struct bad_stream *bad = &bad_streams[i];
		unsigned int good = !!bad->fpdus[1].length;
		__u64 before = port_counter(DUT, bad->error);
		struct ibv_qp *qp;
		__u32 id;
		int fd = socket_to_set(DUT, bad->crc, &qp, &id);
		char more;

		traffic_post_recv(DUT, qp);
		for (unsigned int j = 0; j <= good; j++)
			fpdu_send(fd, &bad->fpdus[j], 256);
		EXPECT_TRUE(bad->unanswered ||
			    (fpdu_receive(fd, &(struct tally){}) & 0xf) == OP_TERMINATE);
		EXPECT_GE(0, recv(fd, &more, 1, 0));

		expect_error(_metadata, DUT, id, bad->error);
		EXPECT_EQ(before + 1, port_counter(DUT, bad->error));
		EXPECT_EQ(!bad->unanswered, set_counter(DUT, id, "sent_terminates"));
		EXPECT_EQ(good, set_counter(DUT, id, "rdma_rx_packets"));
		EXPECT_EQ(0, set_counter(DUT, id, "rdma_tx_packets"));
		ASSERT_TRUE(__test_passed(_metadata)) TH_LOG("with a wrong %s", bad->what);
	}
}

/* The first QP of a pair makes a request that the QP @finder objects to. */
static void bad_request(struct __test_metadata *_metadata, struct dut *dut,
			enum ibv_wr_opcode opcode, __u32 lkey_flip, __u32 rkey_flip, int finder,
			const char *error)
{
	struct ibv_qp *qp[2];
	__u32 id[2];

	pair_in_sets(dut, qp, id);
	traffic(dut, qp[0], qp[1], IBV_WR_SEND, 100, 1);
	dut->mr->lkey ^= lkey_flip;
	dut->mr->rkey ^= rkey_flip;
	traffic_post_send(dut, qp[0], qp[1], opcode, 100);

	EXPECT_TRUE(eventually(set_counter(dut, id[!finder], "rcvd_terminates") &&
			       set_counter(dut, id[finder], "sent_terminates")));
	expect_error(_metadata, dut, id[finder], error);
	expect_error(_metadata, dut, id[!finder], NULL);
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(i == finder, set_counter(dut, id[i], "sent_terminates"));
		EXPECT_EQ(i != finder, set_counter(dut, id[i], "rcvd_terminates"));
	}
}

TEST_F(on, send_without_a_receive)
{
	bad_request(_metadata, DUT, IBV_WR_SEND, 0, 0, 1, "out_of_buffer");
}

TEST_F(on, write_with_a_wrong_rkey)
{
	bad_request(_metadata, DUT, IBV_WR_RDMA_WRITE, 0, 0x100, 1, "access_err");
}

TEST_F(on, read_with_a_wrong_rkey)
{
	bad_request(_metadata, DUT, IBV_WR_RDMA_READ, 0, 0x100, 1, "access_err");
}

TEST_F(on, write_with_a_wrong_lkey)
{
	bad_request(_metadata, DUT, IBV_WR_RDMA_WRITE, 0x100, 0, 0, "catastrophic_err");
}

TEST_HARNESS_MAIN
