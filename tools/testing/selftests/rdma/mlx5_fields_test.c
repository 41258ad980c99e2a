// SPDX-License-Identifier: GPL-2.0
/* Each mlx5 counter shows its own events, at its full width. */
#include "lib/harness.h"

#define BASIC_FIELDS 5

static const char * const queue_fields[] = {
	"rx_write_requests", "rx_read_requests", "rx_atomic_requests", "rx_dct_connect",
	"out_of_buffer", "out_of_sequence", "duplicate_request", "rnr_nak_retry_err",
	"packet_seq_err", "implied_nak_seq_err", "local_ack_timeout_err",
	"resp_local_length_error", "resp_cqe_error", "req_cqe_error", "req_remote_invalid_request",
	"req_remote_access_errors", "resp_remote_access_errors", "resp_cqe_flush_error",
	"req_cqe_flush_error", "req_transport_retries_exceeded", "req_rnr_retries_exceeded",
	"roce_adp_retrans", "roce_adp_retrans_to", "roce_slow_restart", "roce_slow_restart_cnps",
	"roce_slow_restart_trans",
};

static const char * const port_fields[] = {
	"rp_cnp_ignored", "rp_cnp_handled", "np_ecn_marked_roce_packets", "np_cnp_sent",
	"rx_icrc_encapsulated",
};

static const struct {
	const char *name;
	unsigned int width;
} pma_errors[] = {
	{ "symbol_error", 16 }, { "link_error_recovery", 8 }, { "link_downed", 8 },
	{ "port_rcv_errors", 16 }, { "port_rcv_remote_physical_errors", 16 },
	{ "port_rcv_switch_relay_errors", 16 }, { "port_xmit_discards", 16 },
	{ "port_xmit_constraint_errors", 8 }, { "port_rcv_constraint_errors", 8 },
	{ "local_link_integrity_errors", 4 }, { "excessive_buffer_overrun_errors", 4 },
	{ "VL15_dropped", 16 }, { "port_xmit_wait", 32 },
};

DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

TEST_F(on, each_queue_counter_has_its_own_events)
{
	struct nldev_reply before = {}, after = {}, set = {};
	__u32 id, qpn;

	qpn = qp_in_new_set(DUT, &id)->qp_num;
	ASSERT_EQ(0, nldev_port(DUT, &before));
	for (unsigned int i = 0; i < ARRAY_SIZE(queue_fields); i++)
		sim_inject(DUT, "qp %u %s=%u", qpn, queue_fields[i], 0x01020300 + i);
	ASSERT_EQ(0, nldev_port(DUT, &after));
	ASSERT_EQ(0, nldev_set(DUT, id, &set));

	ASSERT_EQ(ARRAY_SIZE(queue_fields) + ARRAY_SIZE(port_fields), after.top.values.count);
	for (unsigned int i = 0; i < ARRAY_SIZE(queue_fields); i++) {
		EXPECT_STREQ(queue_fields[i], after.top.values.at[i].name);
		EXPECT_EQ(0x01020300 + i, value_of(&set.top.values, queue_fields[i]));
		EXPECT_EQ(0x01020300 + i,
			  after.top.values.at[i].value - before.top.values.at[i].value);
	}
}

TEST_F(on, port_wide_counters_have_64_bits_and_read_zero_in_a_set)
{
	__u32 id;

	qp_in_new_set(DUT, &id);
	set_lifespan(DUT, 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(port_fields); i++) {
		__u64 before = hw_counter(DUT, port_fields[i]), events = (5ULL << 32) + i;

		sim_inject(DUT, "port %s=%llu", port_fields[i], events);
		EXPECT_EQ(before + events, hw_counter(DUT, port_fields[i]));
		EXPECT_EQ(0, set_counter(DUT, id, port_fields[i]));
	}
}

TEST_F(on, totals_pass_32_bits)
{
	struct ibv_qp *unbound = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), *bound;
	__u64 before = port_counter(DUT, COUNTER);
	const __u64 step = 3000000000;
	__u32 id;

	bound = qp_in_new_set(DUT, &id);
	for (int i = 1; i <= 3; i++) {
		traffic_count(DUT, unbound, step);
		traffic_count(DUT, bound, step);
		EXPECT_EQ(before + 2 * i * step, port_counter(DUT, COUNTER));
		EXPECT_EQ(i * step, set_counter(DUT, id, COUNTER));
	}
}

TEST(totals_pass_32_bits_with_nobody_reading)
{
	const __u64 step = 3000000000;
	struct ibv_qp *qp[2];
	struct dut dut;
	__u64 before;
	__u32 id;

	dut_open(&dut, &dut_mlx5_ib);
	qp[0] = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	qp[1] = qp_in_new_set(&dut, &id);
	before = port_counter(&dut, "out_of_buffer");
	for (int i = 0; i < 4; i++) {
		/* The longest time that a set may go without a sample. */
		if (i == 2)
			sleep(10);
		traffic_count(&dut, qp[i % 2], step);
	}
	EXPECT_EQ(2 * step, set_counter(&dut, id, "out_of_buffer"));
	EXPECT_EQ(before + 4 * step, port_counter(&dut, "out_of_buffer"));
}

TEST_F(on, pma_traffic_is_in_words_and_a_polled_file_is_fresh)
{
	__u32 qpn = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS)->qp_num;
	struct values before, after;
	__u64 polled;

	sleep_ms(20);
	ASSERT_EQ(0, sysfs_scrape(DUT, "counters", &before));
	sim_inject(DUT, "qp %u tx_packets=2 tx_bytes=%llu rx_packets=3 rx_bytes=400", qpn,
		   4ULL << 40);
	sleep_ms(20);
	ASSERT_EQ(0, sysfs_scrape(DUT, "counters", &after));
	ASSERT_EQ(21, after.count);
	for (unsigned int i = 0; i < after.count; i++)
		after.at[i].value -= before.at[i].value;
	EXPECT_EQ(1ULL << 40, value_of(&after, "port_xmit_data"));
	EXPECT_EQ(100, value_of(&after, "port_rcv_data"));
	EXPECT_EQ(2, value_of(&after, "port_xmit_packets"));
	EXPECT_EQ(2, value_of(&after, "unicast_xmit_packets"));
	EXPECT_EQ(3, value_of(&after, "port_rcv_packets"));
	EXPECT_EQ(3, value_of(&after, "unicast_rcv_packets"));
	EXPECT_EQ(0, value_of(&after, "multicast_rcv_packets"));

	polled = pma_counter(DUT, "port_rcv_packets");
	for (int i = 0; i < 20; i++) {
		sim_inject(DUT, "qp %u rx_packets=1", qpn);
		ASSERT_EQ(++polled, pma_counter(DUT, "port_rcv_packets"));
	}
}

/* A function of its own, since what has saturated stays so. */
static const struct dut_kind fresh = { .name = "fresh", .driver = "mlx5", .model = "mlx5" };

TEST(new_device_starts_at_zero_and_pma_errors_saturate_until_reset)
{
	struct values files;
	struct dut dut;

	dut_provide(&dut, &fresh);
	EXPECT_EQ(10, hw_counter(&dut, "lifespan"));
	ASSERT_EQ(0, sysfs_scrape(&dut, "hw_counters", &files));
	for (unsigned int i = 0; i < files.count; i++)
		EXPECT_EQ(0, files.at[i].value);

	for (unsigned int i = 0; i < ARRAY_SIZE(pma_errors); i++) {
		const char *name = pma_errors[i].name;

		EXPECT_EQ(0, pma_counter(&dut, name));
		sim_inject(&dut, "port %s=%u", name, i + 1);
		EXPECT_EQ(i + 1, pma_counter(&dut, name));
		sim_inject(&dut, "port %s=%llu", name, 1ULL << 33);
		EXPECT_EQ((1ULL << pma_errors[i].width) - 1, pma_counter(&dut, name));
	}

	sim_inject(&dut, "pma_reset");
	sleep_ms(20);
	EXPECT_EQ(0, pma_counter(&dut, "symbol_error"));
}

TEST(old_device_offers_the_basic_queue_counters)
{
	struct values files;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_old);
	ASSERT_EQ(0, sysfs_scrape(&dut, "hw_counters", &files));
	for (unsigned int i = 0; i < ARRAY_SIZE(queue_fields); i++)
		EXPECT_EQ(i < BASIC_FIELDS, !!value_find(&files, queue_fields[i]));
}

TEST_HARNESS_MAIN
