// SPDX-License-Identifier: GPL-2.0
/* When firmware fails or stalls, a reader gets a right number or an error. */
#include <signal.h>

#include "lib/harness.h"
#include "lib/readers.h"

DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

TEST_F(on, failed_query_never_lowers_the_total)
{
	__u64 total = port_counter(DUT, COUNTER) + 111, value;

	traffic_count(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), 1);
	traffic_count(DUT, qp_in_new_set(DUT, NULL), 10);
	traffic_count(DUT, qp_in_new_set(DUT, NULL), 100);
	set_lifespan(DUT, 0);
	for (int nth = 1; nth <= 3; nth++) {
		/* The failure may instead hit a retry in the background. */
		value = total;
		sim_write(DUT, "fail", "QUERY_Q_COUNTER %d", nth);
		sysfs_read(DUT, "hw_counters", COUNTER, &value);
		EXPECT_EQ(1, sim_read(DUT, "fail", NULL));
		EXPECT_EQ(total, value);
		EXPECT_EQ(total, hw_counter(DUT, COUNTER));
	}
}

TEST_F(on, failed_source_fails_only_its_own_fields)
{
	struct nldev_reply port = {};
	struct values files;
	__u64 value;

	set_lifespan(DUT, 0);
	sim_write(DUT, "fail", "QUERY_CONG_STATISTICS all");
	EXPECT_EQ(-EIO, sysfs_read(DUT, "hw_counters", "np_cnp_sent", &value));
	EXPECT_EQ(-EIO, sysfs_scrape(DUT, "hw_counters", &files));
	EXPECT_EQ(27, files.count);
	EXPECT_REFUSED(EIO, nldev_port(DUT, &port));
	EXPECT_EQ(27, port.top.values.count);
	EXPECT_EQ(NULL, value_find(&port.top.values, "np_cnp_sent"));

	sim_write(DUT, "fail", "QUERY_VPORT_COUNTER all");
	sleep_ms(20);
	EXPECT_NE(0, sysfs_scrape(DUT, "counters", &files));
	EXPECT_EQ(13, files.count);
	EXPECT_EQ(0, sysfs_read(DUT, "hw_counters", "np_cnp_sent", &value));
}

TEST_F(on, dump_leaves_out_the_set_that_failed)
{
	struct nldev_reply sets = {};
	unsigned int complete = 0;

	for (int i = 0; i < 3; i++)
		traffic_count(DUT, qp_in_new_set(DUT, NULL), 5);
	sim_write(DUT, "fail", "QUERY_Q_COUNTER all");
	EXPECT_REFUSED(EIO, nldev_sets(DUT, &sets));
	ASSERT_EQ(3, sets.count);
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(1, sets.entries[i].nr_qps);
		EXPECT_EQ(NULL, value_find(&sets.entries[i].values, COUNTER));
	}

	sim_write(DUT, "fail", "none");
	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	for (int i = 0; i < 3; i++)
		complete += value_of(&sets.entries[i].values, COUNTER) == 5;
	EXPECT_EQ(3, complete);
}

TEST_F(on, set_that_ends_while_queries_fail_loses_nothing)
{
	__u64 before = port_counter(DUT, COUNTER), sets = sim_read(DUT, "objects", "q_counter");
	struct ibv_qp *qp = qp_in_new_set(DUT, NULL);

	traffic_count(DUT, qp, 7);
	sim_write(DUT, "fail", "QUERY_Q_COUNTER all");
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	ASSERT_TRUE(eventually(sim_read(DUT, "fail", NULL)));
	sim_write(DUT, "fail", "none");
	EXPECT_TRUE(eventually(sim_read(DUT, "objects", "q_counter") == sets));
	EXPECT_EQ(before + 7, port_counter(DUT, COUNTER));
}

TEST_F(on, background_retries_back_off_and_readers_do_not)
{
	__u64 lines = kernel_log_lines("mlx5"), value;

	set_lifespan(DUT, 0);
	sim_write(DUT, "fail", "QUERY_Q_COUNTER all");
	for (int i = 0; i < 200; i++)
		ASSERT_EQ(-EIO, sysfs_read(DUT, "hw_counters", COUNTER, &value));
	EXPECT_LE(200, sim_read(DUT, "fail", NULL));
	EXPECT_GE(40, kernel_log_lines("mlx5") - lines);

	/* Without backing off, there would be 20. */
	sim_write(DUT, "fail", "QUERY_Q_COUNTER all");
	sleep(2);
	EXPECT_GE(8, sim_read(DUT, "fail", NULL));
	sim_write(DUT, "fail", "none");
	EXPECT_EQ(0, sysfs_read(DUT, "hw_counters", COUNTER, &value));
}

static int (* const readers[])(void *) = { read_queue_file, read_port, read_sets };

TEST_F(on, stalled_readers_give_up_and_others_go_on)
{
	__u64 before = port_counter(DUT, COUNTER), value;
	pid_t pids[ARRAY_SIZE(readers)];

	traffic_count(DUT, qp_in_new_set(DUT, NULL), 3);
	set_lifespan(DUT, 0);
	sim_write(DUT, "stall", "QUERY_Q_COUNTER");
	for (unsigned int i = 0; i < ARRAY_SIZE(readers); i++)
		pids[i] = spawn(readers[i], DUT);
	for (unsigned int i = 0; i < ARRAY_SIZE(readers); i++) {
		ASSERT_TRUE(eventually(has_ended(pids[i])));
		EXPECT_EQ(-ETIMEDOUT, reap(pids[i]));
	}
	EXPECT_EQ(1, sim_read(DUT, "stall", NULL));
	EXPECT_EQ(0, sysfs_read(DUT, "hw_counters", "np_cnp_sent", &value));

	sim_write(DUT, "stall", "none");
	ASSERT_TRUE(eventually(!nldev_port(DUT, NULL)));
	EXPECT_EQ(before + 3, port_counter(DUT, COUNTER));
}

/* Whether a killed reader ends while one that is left alone still waits. */
static bool dies_first(struct dut *dut, int (*reader)(void *))
{
	pid_t victim, witness;
	bool first;

	sim_write(dut, "stall", "QUERY_Q_COUNTER");
	victim = spawn(reader, dut);
	must(eventually(sim_read(dut, "stall", NULL)));
	witness = spawn(reader, dut);
	must(!kill(victim, SIGKILL));
	must(eventually(has_ended(victim)));
	sleep_ms(100);
	first = !has_ended(witness);
	sim_write(dut, "stall", "none");
	reap(witness);
	must(eventually(!nldev_port(dut, NULL)));
	return reap(victim) == -EINTR && first;
}

TEST_F(on, stalled_reader_can_be_killed)
{
	qp_in_new_set(DUT, NULL);
	set_lifespan(DUT, 0);
	/* On a slow host, a round may take longer than the readers wait. */
	for (unsigned int i = 0; i < ARRAY_SIZE(readers); i++)
		EXPECT_TRUE(dies_first(DUT, readers[i]) || dies_first(DUT, readers[i]));
}

TEST_F(on, qps_come_and_go_while_queries_stall)
{
	__u64 before = port_counter(DUT, COUNTER);

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	sim_write(DUT, "stall", "QUERY_Q_COUNTER");
	alarm(30);
	for (int i = 0; i < 3; i++) {
		struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);

		traffic_count(DUT, qp, 1);
		ASSERT_EQ(0, ibv_destroy_qp(qp));
	}
	sim_write(DUT, "stall", "none");
	ASSERT_TRUE(eventually(!nldev_port(DUT, NULL)));
	EXPECT_EQ(before + 3, port_counter(DUT, COUNTER));
}

TEST(firmware_reset_brings_a_new_device_that_starts_at_zero)
{
	static const struct dut_kind doomed = {
		.name = "doomed", .driver = "mlx5", .model = "mlx5", .counter = "out_of_buffer",
	};
	struct dut dut;

	dut_open(&dut, &doomed);
	traffic_count(&dut, qp_in_new_set(&dut, NULL), 3);
	sim_inject(&dut, "port np_cnp_sent=5");
	ASSERT_EQ(3, port_counter(&dut, "out_of_buffer"));

	sim_inject(&dut, "crash");
	ASSERT_TRUE(eventually(nldev_status(&dut, NULL) == -EINVAL));
	sleep(1);
	dut_open(&dut, &doomed);
	EXPECT_EQ(0, port_counter(&dut, "out_of_buffer"));
	EXPECT_EQ(0, port_counter(&dut, "np_cnp_sent"));
	EXPECT_EQ(0, count_sets(&dut));
}

/* Such a caller reads one message, and would take the rest of the values for all. */
TEST_F(on, request_without_ack_gets_the_error_alone)
{
	struct nlmsghdr *nlh = nldev_begin(DUT, RDMA_NLDEV_CMD_STAT_GET, 0);
	struct nldev_reply reply = {};

	nlh->nlmsg_flags &= ~NLM_F_ACK;
	sim_write(DUT, "fail", "QUERY_Q_COUNTER all");
	EXPECT_REFUSED(EIO, nldev_send(nlh, &reply));
	EXPECT_EQ(0, reply.top.values.count);
}

TEST_HARNESS_MAIN
