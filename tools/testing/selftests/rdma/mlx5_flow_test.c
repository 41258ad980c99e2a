// SPDX-License-Identifier: GPL-2.0
/* ibv_read_counters() on a flow, with nothing but libibverbs. */
#include "lib/harness.h"

DUT_VARIANT(mlx5_roce);

TEST_F(on, flow_counts_the_packets_that_it_matches)
{
	struct ibv_counter_attach_attr packets = { IBV_COUNTER_PACKETS, 0 };
	struct ibv_counter_attach_attr bytes = { IBV_COUNTER_BYTES, 1 };
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RAW_PACKET, IBV_QPS_RTR);
	struct ibv_counters *counters;
	struct {
		/* The specs must follow the attributes with no gap. */
		__u32 alignment;
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_counter_action count;
		struct ibv_flow_spec_eth eth;
	} rule = {
		.attr = { .num_of_specs = 2, .port = DUT->port },
		.count = { IBV_FLOW_SPEC_ACTION_COUNT, sizeof(rule.count) },
		.eth = { IBV_FLOW_SPEC_ETH, sizeof(rule.eth), { { 2, 0, 0, 0, 0, 1 } } },
	};
	struct ibv_flow *flow;
	uint64_t values[2];

	counters = ibv_create_counters(DUT->context, &(struct ibv_counters_init_attr){});
	ASSERT_NE(NULL, counters);
	ASSERT_EQ(0, ibv_attach_counters_point_flow(counters, &packets, NULL));
	ASSERT_EQ(0, ibv_attach_counters_point_flow(counters, &bytes, NULL));
	EXPECT_EQ(EINVAL, ibv_read_counters(counters, values, 2, 0));

	rule.count.counters = counters;
	memset(rule.eth.mask.dst_mac, 0xff, sizeof(rule.eth.mask.dst_mac));
	flow = ibv_create_flow(qp, &rule.attr);
	ASSERT_NE(NULL, flow);
	sim_inject(DUT, "packet packets=3 bytes=5000000000 dmac=02:00:00:00:00:01");
	sim_inject(DUT, "packet packets=4 bytes=400 dmac=02:00:00:00:00:02");
	ASSERT_EQ(0, ibv_read_counters(counters, values, 2, 0));
	EXPECT_EQ(3, values[0]);
	EXPECT_EQ(5000000000, values[1]);

	EXPECT_EQ(EBUSY, ibv_destroy_counters(counters));
	EXPECT_EQ(0, ibv_destroy_flow(flow));
	EXPECT_EQ(0, ibv_destroy_counters(counters));
}

TEST_HARNESS_MAIN
