// SPDX-License-Identifier: GPL-2.0
/* mlx5 devices that can do less: a restricted function, and old firmware. */
#include "lib/harness.h"
#include "lib/readers.h"

DUT_VARIANT(mlx5_restricted_ib);
DUT_VARIANT(mlx5_restricted_roce);

TEST_F(on, every_file_that_is_offered_reads)
{
	struct values files;

	EXPECT_EQ(0, sysfs_scrape(DUT, "counters", &files));
	EXPECT_EQ(8, files.count);
	EXPECT_NE(NULL, value_find(&files, "port_xmit_data"));
	EXPECT_EQ(0, sysfs_scrape(DUT, "hw_counters", &files));
	EXPECT_EQ(30, files.count);
	EXPECT_EQ(NULL, value_find(&files, "rx_icrc_encapsulated"));
	EXPECT_EQ(0, nldev_port(DUT, NULL));
}

TEST_F(on, scrapes_do_not_fill_the_log)
{
	__u64 lines = kernel_log_lines("mlx5");
	unsigned int failed = 0;

	for (int i = 0; i < 1000; i++)
		failed += read_counters(DUT) || read_port(DUT);
	EXPECT_EQ(0, failed);
	EXPECT_GE(3, kernel_log_lines("mlx5") - lines);
}

TEST(old_device_binds_in_reset_only)
{
	struct ibv_qp *qp;
	struct dut dut;
	__u32 id;

	dut_open(&dut, &dut_mlx5_old);
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		qp = qp_create(&dut, IBV_QPT_RC, state);
		EXPECT_REFUSED(EOPNOTSUPP, nldev_bind_new(&dut, qp->qp_num, NULL));
	}
	EXPECT_EQ(0, count_sets(&dut));

	qp = qp_in_new_set(&dut, &id);
	EXPECT_REFUSED(EOPNOTSUPP, nldev_unbind(&dut, qp->qp_num, id));
	traffic_count(&dut, qp, 3);
	EXPECT_EQ(3, set_counter(&dut, id, "out_of_buffer"));
}

TEST(old_device_has_auto_mode_and_no_optional_counters)
{
	struct nldev_reply reply = {};
	struct dut dut;

	dut_open(&dut, &dut_mlx5_old);
	ASSERT_EQ(0, nldev_auto(&dut, RDMA_COUNTER_MASK_PID));
	traffic_count(&dut, qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS), 3);
	ASSERT_EQ(0, nldev_sets(&dut, &reply));
	ASSERT_EQ(1, reply.count);
	EXPECT_EQ(3, value_of(&reply.entries[0].values, "out_of_buffer"));

	EXPECT_REFUSED(EOPNOTSUPP, nldev_optional(&dut, "cc_rx_ce_pkts", NULL));
	ASSERT_EQ(0, nldev_status(&dut, &reply));
	EXPECT_EQ(NULL, value_find(&reply.top.values, "cc_rx_cnp_pkts"));
	dut_reset(&dut);
}

TEST_HARNESS_MAIN
