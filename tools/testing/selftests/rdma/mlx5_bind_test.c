// SPDX-License-Identifier: GPL-2.0
/* When an mlx5 QP takes its set, and what becomes of the hardware's sets. */
#include <linux/capability.h>
#include <sys/syscall.h>

#include "lib/harness.h"

#define HARDWARE_SETS 255

DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

static unsigned int sets_in_use(const struct dut *dut)
{
	return sim_read(dut, "objects", "q_counter");
}

TEST_F(on, bind_in_reset_takes_effect_at_init)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u32 id;

	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	qp_move(DUT, qp, IBV_QPS_RTR);
	traffic_count(DUT, qp, 3);
	EXPECT_EQ(3, set_counter(DUT, id, COUNTER));
}

TEST_F(on, bind_in_init_takes_effect_at_rts)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_INIT);
	__u64 before = port_counter(DUT, COUNTER);
	__u32 id;

	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	qp_move(DUT, qp, IBV_QPS_RTR);
	traffic_count(DUT, qp, 1);
	qp_move(DUT, qp, IBV_QPS_RTS);
	traffic_count(DUT, qp, 2);
	EXPECT_EQ(2, set_counter(DUT, id, COUNTER));
	EXPECT_EQ(before + 3, port_counter(DUT, COUNTER));
}

TEST_F(on, bind_in_rtr_is_refused)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTR);
	unsigned int sets = sets_in_use(DUT);

	EXPECT_REFUSED(EBUSY, nldev_bind_new(DUT, qp->qp_num, NULL));
	EXPECT_EQ(0, count_sets(DUT));
	EXPECT_TRUE(eventually(sets_in_use(DUT) == sets));
	qp_move(DUT, qp, IBV_QPS_RTS);
	EXPECT_EQ(0, nldev_bind_new(DUT, qp->qp_num, NULL));
}

TEST_F(on, unbind_in_rtr_is_refused)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u32 id;

	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	qp_move(DUT, qp, IBV_QPS_RTR);
	EXPECT_REFUSED(EBUSY, nldev_unbind(DUT, qp->qp_num, id));
	traffic_count(DUT, qp, 3);
	EXPECT_EQ(3, set_counter(DUT, id, COUNTER));
}

TEST_F(on, hardware_set_stays_until_its_qp_has_left)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u64 before = port_counter(DUT, COUNTER);
	unsigned int sets = sets_in_use(DUT);
	__u32 id, next_id;

	sim_write(DUT, "commands", "0");
	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	qp_move(DUT, qp, IBV_QPS_INIT);
	ASSERT_EQ(0, nldev_unbind(DUT, qp->qp_num, id));
	EXPECT_EQ(0, count_sets(DUT));

	/* Had the hardware set been freed, the next one would have its id. */
	qp_in_new_set(DUT, &next_id);
	qp_move(DUT, qp, IBV_QPS_RTR);
	traffic_count(DUT, qp, 3);
	EXPECT_EQ(0, set_counter(DUT, next_id, COUNTER));

	qp_move(DUT, qp, IBV_QPS_RTS);
	EXPECT_TRUE(eventually(sets_in_use(DUT) == sets + 1));
	EXPECT_EQ(before + 3, port_counter(DUT, COUNTER));
	EXPECT_EQ(0, sim_read(DUT, "refused", "DEALLOC_Q_COUNTER"));
}

TEST_F(on, sets_run_out_with_a_reserve_left)
{
	unsigned int sets = sets_in_use(DUT), count = 0;
	struct ibv_qp *qps[HARDWARE_SETS];
	int err = 0;

	while (!err && count < HARDWARE_SETS) {
		qps[count] = qp_create(DUT, IBV_QPT_UD, IBV_QPS_RESET);
		err = nldev_bind_new(DUT, qps[count++]->qp_num, NULL);
	}
	EXPECT_REFUSED(ENOSPC, err);
	/* The reserve, and the port's default set. */
	EXPECT_EQ(HARDWARE_SETS - HARDWARE_SETS / 8 - 1, count_sets(DUT));

	ASSERT_EQ(0, ibv_destroy_qp(qps[0]));
	EXPECT_EQ(0, nldev_bind_new(DUT, qps[count - 1]->qp_num, NULL));
	while (--count)
		ASSERT_EQ(0, ibv_destroy_qp(qps[count]));
	EXPECT_TRUE(eventually(sets_in_use(DUT) == sets));
}

TEST_F(on, failed_bind_says_why_and_leaves_nothing)
{
	static const char * const steps[] = { "ALLOC_Q_COUNTER", "RTS2RTS_QP" };
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	unsigned int sets = sets_in_use(DUT);

	for (unsigned int i = 0; i < ARRAY_SIZE(steps); i++) {
		sim_write(DUT, "fail", "%s 1", steps[i]);
		EXPECT_EQ(-EIO, nldev_bind_new(DUT, qp->qp_num, NULL));
		EXPECT_EQ(RDMA_COUNTER_MODE_NONE, port_mode(DUT));
		EXPECT_TRUE(eventually(sets_in_use(DUT) == sets));
	}
	EXPECT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
}

TEST_F(on, failed_unbind_keeps_the_qp_in_its_set)
{
	struct ibv_qp *qp;
	__u32 id;

	qp = qp_in_new_set(DUT, &id);
	sim_write(DUT, "fail", "RTS2RTS_QP 1");
	EXPECT_REFUSED(EIO, nldev_unbind(DUT, qp->qp_num, id));
	traffic_count(DUT, qp, 3);
	EXPECT_EQ(3, set_counter(DUT, id, COUNTER));
	EXPECT_EQ(0, nldev_unbind(DUT, qp->qp_num, id));
}

TEST_F(on, auto_mode_never_makes_a_qp_fail)
{
	__u64 before = port_counter(DUT, COUNTER);

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	sim_write(DUT, "fail", "ALLOC_Q_COUNTER all");
	traffic_count(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), 3);
	EXPECT_LT(0, sim_read(DUT, "fail", NULL));
	EXPECT_EQ(0, count_sets(DUT));
	EXPECT_EQ(before + 3, port_counter(DUT, COUNTER));
}

TEST(raw_qp_moves_at_once)
{
	struct dut dut;

	dut_open(&dut, &dut_mlx5_roce);
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		struct ibv_qp *qp = qp_create(&dut, IBV_QPT_RAW_PACKET, state);
		__u64 before = port_counter(&dut, "out_of_buffer");
		__u32 id;

		traffic_count(&dut, qp, 1);
		ASSERT_EQ(0, nldev_bind_new(&dut, qp->qp_num, &id));
		traffic_count(&dut, qp, 2);
		EXPECT_EQ(2, set_counter(&dut, id, "out_of_buffer"));
		ASSERT_EQ(0, nldev_unbind(&dut, qp->qp_num, id));
		traffic_count(&dut, qp, 4);
		EXPECT_EQ(before + 7, port_counter(&dut, "out_of_buffer"));
	}
}

TEST(raw_qp_needs_cap_net_raw)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct only[2] = { { 1 << CAP_NET_ADMIN, 1 << CAP_NET_ADMIN } };
	struct ibv_qp *raw, *rc;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_roce);
	raw = qp_create(&dut, IBV_QPT_RAW_PACKET, IBV_QPS_RTS);
	rc = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	ASSERT_EQ(0, syscall(SYS_capset, &header, only));
	EXPECT_REFUSED(ENOENT, nldev_bind_new(&dut, raw->qp_num, NULL));
	EXPECT_EQ(0, nldev_bind_new(&dut, rc->qp_num, NULL));
}

TEST(wq_counts_in_its_port)
{
	struct ibv_wq_attr ready = { .attr_mask = IBV_WQ_ATTR_STATE, .wq_state = IBV_WQS_RDY };
	struct ibv_wq_init_attr attr = { .wq_type = IBV_WQT_RQ, .max_wr = 16, .max_sge = 1 };
	struct ibv_wq *wq;
	struct dut dut;
	__u64 before;

	dut_open(&dut, &dut_mlx5_roce);
	verbs_open(&dut);
	attr.pd = dut.pd;
	attr.cq = dut.cq;
	wq = ibv_create_wq(dut.context, &attr);
	ASSERT_NE(NULL, wq);
	ASSERT_EQ(0, ibv_modify_wq(wq, &ready));
	before = port_counter(&dut, "out_of_buffer");
	sim_inject(&dut, "qp %u out_of_buffer=3", wq->wq_num);
	EXPECT_EQ(before + 3, port_counter(&dut, "out_of_buffer"));
}

TEST_F(on, gsi_qp_has_no_set)
{
	/* The resource id of a GSI QP has its port above its number. */
	EXPECT_REFUSED(EOPNOTSUPP, nldev_bind_new(DUT, DUT->port << 24 | 1, NULL));
	EXPECT_EQ(0, count_sets(DUT));
}

TEST_HARNESS_MAIN
