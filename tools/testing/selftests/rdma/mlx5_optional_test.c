// SPDX-License-Identifier: GPL-2.0
/* The congestion counters that mlx5 keeps by steering rules, while they are enabled. */
#include "lib/harness.h"

#define MARKED		"cc_rx_ce_pkts"
#define CNP_IN		"cc_rx_cnp_pkts"
#define CNP_OUT		"cc_tx_cnp_pkts"

DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

/* Whether a counter is enabled. Only then may the port's reply have it. */
static bool enabled(const struct dut *dut, const char *name)
{
	struct nldev_reply status = {}, port = {};
	const struct value *counter;

	must(!nldev_status(dut, &status) && !nldev_port(dut, &port));
	counter = value_find(&status.top.values, name);
	must(counter && counter->optional);
	must(counter->enabled == !!value_find(&port.top.values, name));
	return counter->enabled;
}

TEST_F(on, list_replaces_the_enabled_counters)
{
	EXPECT_FALSE(enabled(DUT, MARKED) || enabled(DUT, CNP_IN) || enabled(DUT, CNP_OUT));
	ASSERT_EQ(0, nldev_optional(DUT, MARKED, CNP_IN, NULL));
	EXPECT_TRUE(enabled(DUT, MARKED) && enabled(DUT, CNP_IN) && !enabled(DUT, CNP_OUT));
	ASSERT_EQ(0, nldev_optional(DUT, CNP_IN, CNP_OUT, NULL));
	EXPECT_TRUE(!enabled(DUT, MARKED) && enabled(DUT, CNP_IN) && enabled(DUT, CNP_OUT));

	EXPECT_EQ(-EINVAL, nldev_optional(DUT, MARKED, COUNTER, NULL));
	EXPECT_TRUE(!enabled(DUT, MARKED) && enabled(DUT, CNP_IN) && enabled(DUT, CNP_OUT));
}

TEST_F(on, each_counts_its_own_packets)
{
	__u32 qpn = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS)->qp_num;
	__u64 marked, in, out;

	ASSERT_EQ(0, nldev_optional(DUT, MARKED, CNP_IN, CNP_OUT, NULL));
	marked = port_counter(DUT, MARKED);
	in = port_counter(DUT, CNP_IN);
	out = port_counter(DUT, CNP_OUT);
	sim_inject(DUT, "qp %u rx_packets=1 ecn=3", qpn);
	sim_inject(DUT, "qp %u rx_packets=2 opcode=0x81", qpn);
	sim_inject(DUT, "qp %u tx_packets=4 opcode=0x81", qpn);
	sim_inject(DUT, "qp %u rx_packets=8 tx_packets=16", qpn);
	EXPECT_EQ(marked + 1, port_counter(DUT, MARKED));
	EXPECT_EQ(in + 2, port_counter(DUT, CNP_IN));
	EXPECT_EQ(out + 4, port_counter(DUT, CNP_OUT));
}

TEST_F(on, total_carries_on_after_a_pause)
{
	__u32 qpn = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS)->qp_num;
	__u64 before;

	ASSERT_EQ(0, nldev_optional(DUT, CNP_IN, NULL));
	before = port_counter(DUT, CNP_IN);
	sim_inject(DUT, "qp %u rx_packets=1 opcode=0x81", qpn);
	ASSERT_EQ(0, nldev_optional(DUT, NULL));
	sim_inject(DUT, "qp %u rx_packets=2 opcode=0x81", qpn);
	ASSERT_EQ(0, nldev_optional(DUT, CNP_IN, NULL));
	sim_inject(DUT, "qp %u rx_packets=4 opcode=0x81", qpn);
	EXPECT_EQ(before + 5, port_counter(DUT, CNP_IN));
}

TEST_F(on, failure_changes_nothing_and_the_retry_works)
{
	__u64 entries = sim_read(DUT, "objects", "flow_entry");

	ASSERT_EQ(0, nldev_optional(DUT, CNP_OUT, NULL));
	for (int nth = 1; nth <= 3; nth++) {
		sim_write(DUT, "fail", "SET_FLOW_TABLE_ENTRY %d", nth);
		EXPECT_NE(0, nldev_optional(DUT, MARKED, CNP_IN, NULL));
		EXPECT_FALSE(enabled(DUT, MARKED) || enabled(DUT, CNP_IN));
		EXPECT_TRUE(enabled(DUT, CNP_OUT));
	}
	sim_write(DUT, "fail", "none");
	EXPECT_EQ(0, nldev_optional(DUT, MARKED, CNP_IN, NULL));
	EXPECT_LT(entries, sim_read(DUT, "objects", "flow_entry"));
	EXPECT_EQ(0, nldev_optional(DUT, NULL));
	EXPECT_EQ(entries, sim_read(DUT, "objects", "flow_entry"));
}

TEST_HARNESS_MAIN
