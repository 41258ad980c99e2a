// SPDX-License-Identifier: GPL-2.0
/* Verbs counter points on a ConnectX-3, which counts QPs but not flows. */
#include "lib/counters.h"
#include "lib/harness.h"
#include "lib/mlx4.h"

DUT_VARIANT(mlx4_ib);
DUT_VARIANT(mlx4_roce);

#define ATTACH(dut, object, qp) object_attach(dut, object, (qp)->handle, RDMASTAT_TX_PACKETS, 0)

TEST_F(on, has_the_four_traffic_points)
{
	static const struct rdmastat_point points[] = {
		{ RDMASTAT_TX_PACKETS, 0 }, { RDMASTAT_TX_BYTES, 1 },
		{ RDMASTAT_RX_PACKETS, 2 }, { RDMASTAT_RX_BYTES, 3 },
	};
	static const __u64 expected[] = { 3, 300, 6, 6000 };
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u32 object = object_create(DUT), total;

	ASSERT_EQ(0, rdmastat_list_points(rdmastat(DUT), qp->handle, NULL, 0, &total));
	EXPECT_EQ(ARRAY_SIZE(points), total);
	EXPECT_EQ(-EOPNOTSUPP, object_attach(DUT, object, qp->handle, "sq_num_to", 0));

	ASSERT_EQ(0, rdmastat_attach(rdmastat(DUT), object, qp->handle, points, total));
	qp_move(DUT, qp, IBV_QPS_RTS);
	mlx4_traffic(DUT, qp, 3);
	mlx4_traffic(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), 50);
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	for (int i = 0; i < ARRAY_SIZE(expected); i++)
		EXPECT_EQ(expected[i], object_value(DUT, object, i));
}

TEST_F(on, running_qp_takes_points_only_if_it_has_some)
{
	struct ibv_qp *watched = qp_create(DUT, IBV_QPT_UD, IBV_QPS_INIT);
	__u32 life = object_create(DUT), phase = object_create(DUT);

	EXPECT_EQ(-EBUSY, ATTACH(DUT, phase, qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTR)));
	ASSERT_EQ(0, ATTACH(DUT, life, watched));
	qp_move(DUT, watched, IBV_QPS_RTS);
	mlx4_traffic(DUT, watched, 1);
	ASSERT_EQ(0, ATTACH(DUT, phase, watched));
	mlx4_traffic(DUT, watched, 2);
	EXPECT_EQ(3, object_value(DUT, life, 0));
	EXPECT_EQ(2, object_value(DUT, phase, 0));
}

TEST_F(on, detached_qp_keeps_its_set_and_counts_once)
{
	__u64 before = port_counter(DUT, COUNTER);
	__u32 object = object_create(DUT), id;
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	struct ibv_qp *fellow = qp_in_new_set(DUT, &id);

	ASSERT_EQ(0, nldev_bind(DUT, qp->qp_num, id));
	ASSERT_EQ(0, ATTACH(DUT, object, qp));
	qp_move(DUT, qp, IBV_QPS_RTS);
	mlx4_traffic(DUT, fellow, 1);
	mlx4_traffic(DUT, qp, 2);
	ASSERT_EQ(0, rdmastat_detach(rdmastat(DUT), object, qp->handle));
	mlx4_traffic(DUT, qp, 4);

	EXPECT_EQ(2, object_value(DUT, object, 0));
	EXPECT_EQ(7, set_counter(DUT, id, COUNTER));
	EXPECT_EQ(before + 7, port_counter(DUT, COUNTER));

	qp_move(DUT, qp, IBV_QPS_RESET);
	qp_move(DUT, qp, IBV_QPS_RTS);
	EXPECT_EQ(sim_qp_set(DUT, fellow->qp_num), sim_qp_set(DUT, qp->qp_num));
}

TEST(points_follow_a_qp_to_the_other_port)
{
	struct dut ib, roce;
	struct ibv_qp *qp;
	__u64 before;
	__u32 object;

	dut_open(&ib, &dut_mlx4_ib);
	dut_open(&roce, &dut_mlx4_roce);
	before = port_counter(&roce, RDMASTAT_TX_PACKETS);
	qp = qp_create(&ib, IBV_QPT_UD, IBV_QPS_INIT);
	object = object_create(&ib);
	ASSERT_EQ(0, ATTACH(&ib, object, qp));

	ASSERT_EQ(0, ibv_modify_qp(qp, &(struct ibv_qp_attr){ .port_num = 2 }, IBV_QP_PORT));
	qp_move(&roce, qp, IBV_QPS_RTS);
	mlx4_traffic(&roce, qp, 5);
	EXPECT_EQ(5, object_value(&ib, object, 0));
	EXPECT_EQ(before + 5, port_counter(&roce, RDMASTAT_TX_PACKETS));
}

TEST(qp_that_blocks_loopback_takes_points_while_it_runs)
{
	struct ibv_qp *qp;
	struct dut dut;
	__u32 object;

	dut_open(&dut, &dut_mlx4_roce);
	qp = mlx4_blocking_qp(&dut, IBV_QPS_RTS);
	object = object_create(&dut);
	mlx4_traffic(&dut, qp, 1);
	ASSERT_EQ(0, ATTACH(&dut, object, qp));
	sim_inject(&dut, "qp %u tx_packets=2 multicast_to=%u", qp->qp_num, qp->qp_num);
	ASSERT_EQ(0, rdmastat_detach(rdmastat(&dut), object, qp->handle));
	mlx4_traffic(&dut, qp, 4);
	EXPECT_EQ(2, object_value(&dut, object, 0));
}

TEST(flows_and_wqs_cannot_be_counted)
{
	/* libmlx4 makes no counters object, so this is how libibverbs would hold one. */
	struct {
		struct ibv_counters counters;
		__u32 handle;
	} object;
	struct flow_request request = { .number = 1, .counters = &object.counters };
	struct ibv_flow *flow;
	struct dut dut;
	__u64 flows;

	dut_open(&dut, &dut_mlx4_roce);
	flow = flow_create(&dut, 0, NULL);
	flows = sim_read(&dut, "objects", "flow");
	object.counters.context = dut.context;
	object.handle = object_create(&dut);

	EXPECT_EQ(NULL, flow_try(&dut, flow_qp(&dut), &request));
	EXPECT_EQ(EOPNOTSUPP, errno);
	EXPECT_EQ(flows, sim_read(&dut, "objects", "flow"));
	EXPECT_EQ(-EOPNOTSUPP, object_attach(&dut, object.handle, flow->handle, RDMASTAT_BYTES, 0));
	EXPECT_EQ(-EOPNOTSUPP, ATTACH(&dut, object.handle, wq_create(&dut)));
	EXPECT_EQ(0, rdmastat_destroy_counters(rdmastat(&dut), object.handle));
}

TEST_F(on, user_cannot_use_up_the_sets)
{
	__u32 object = object_create(DUT);
	unsigned int watched = 0;
	int err;

	become_nobody();
	while (!(err = ATTACH(DUT, object, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET))))
		ASSERT_GT(32, ++watched);
	EXPECT_EQ(-ENOSPC, err);
	EXPECT_LT(0, watched);
}

TEST_HARNESS_MAIN
