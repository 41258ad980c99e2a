// SPDX-License-Identifier: GPL-2.0
/* Which hardware set a queue with verbs points counts in, and when it gives that back. */
#include "lib/counters.h"
#include "lib/harness.h"
#include "lib/rules.h"

DUT_VARIANT(mlx5_ib);

#define OUT_OF_BUFFER	"out_of_buffer"
/* Of the model's 223 sets. */
#define USER_SETS	28
#define ALL_USERS_SETS	111

static __u32 watch(struct dut *dut, __u32 target, const char *name)
{
	__u32 object = object_create(dut);

	must(!object_attach(dut, object, target, name, 0));
	return object;
}

static void unwatch(struct dut *dut, __u32 object, __u32 target)
{
	must(!rdmastat_detach(rdmastat(dut), object, target));
}

static __u64 hardware_sets(const struct dut *dut)
{
	/* The sets of earlier queues go with their last query, which this waits for. */
	port_counter(dut, dut->kind->counter);
	return sim_read(dut, "objects", "q_counter");
}

TEST_F(on, attach_is_refused_where_events_would_be_missed)
{
	static const enum ibv_qp_state states[] = { IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_ERR };
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u64 sets = hardware_sets(DUT);
	__u32 object = object_create(DUT);

	for (int i = 0; i < ARRAY_SIZE(states); i++) {
		qp_move(DUT, qp, states[i]);
		EXPECT_EQ(-EBUSY, object_attach(DUT, object, qp->handle, COUNTER, 0));
	}
	EXPECT_EQ(sets, hardware_sets(DUT));
}

TEST_F(on, watches_share_one_set_and_give_it_back)
{
	__u32 id, first, second;
	struct ibv_qp *qp = qp_in_new_set(DUT, &id);
	unsigned int shared = sim_qp_set(DUT, qp->qp_num);
	__u64 sets = hardware_sets(DUT);

	first = watch(DUT, qp->handle, COUNTER);
	second = watch(DUT, qp->handle, "packet_seq_err");
	EXPECT_EQ(sets + 1, hardware_sets(DUT));
	unwatch(DUT, first, qp->handle);
	EXPECT_NE(shared, sim_qp_set(DUT, qp->qp_num));
	unwatch(DUT, second, qp->handle);
	EXPECT_EQ(shared, sim_qp_set(DUT, qp->qp_num));
	EXPECT_EQ(sets, hardware_sets(DUT));
}

TEST_F(on, responder_keeps_its_own_set_until_it_may_move)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u32 object = watch(DUT, qp->handle, COUNTER), again, id;
	__u64 before = port_counter(DUT, COUNTER);
	unsigned int own;

	qp_move(DUT, qp, IBV_QPS_RTR);
	own = sim_qp_set(DUT, qp->qp_num);
	traffic_count(DUT, qp, 1);
	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	traffic_count(DUT, qp, 2);
	unwatch(DUT, object, qp->handle);
	traffic_count(DUT, qp, 4);
	again = watch(DUT, qp->handle, COUNTER);
	traffic_count(DUT, qp, 8);
	unwatch(DUT, again, qp->handle);
	EXPECT_EQ(own, sim_qp_set(DUT, qp->qp_num));

	qp_move(DUT, qp, IBV_QPS_RTS);
	EXPECT_NE(own, sim_qp_set(DUT, qp->qp_num));
	traffic_count(DUT, qp, 16);
	EXPECT_EQ(3, object_value(DUT, object, 0));
	EXPECT_EQ(8, object_value(DUT, again, 0));
	EXPECT_EQ(30, set_counter(DUT, id, COUNTER));
	EXPECT_EQ(before + 31, port_counter(DUT, COUNTER));
}

TEST_F(on, watch_lasts_through_auto_mode_and_a_reset)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u32 object = watch(DUT, qp->handle, COUNTER);
	struct nldev_reply sets = {};

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	qp_move(DUT, qp, IBV_QPS_RTS);
	traffic_count(DUT, qp, 1);
	traffic_count(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), 2);
	qp_move(DUT, qp, IBV_QPS_RESET);
	qp_move(DUT, qp, IBV_QPS_RTS);
	traffic_count(DUT, qp, 4);

	EXPECT_EQ(5, object_value(DUT, object, 0));
	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(1, sets.count);
	EXPECT_EQ(7, value_of(&sets.entries[0].values, COUNTER));
}

TEST_F(on, failed_commands_lose_no_count)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	__u64 before = port_counter(DUT, COUNTER), sets = hardware_sets(DUT);
	__u32 object = object_create(DUT);

	sim_write(DUT, "fail", "RTS2RTS_QP 1");
	EXPECT_EQ(-EIO, object_attach(DUT, object, qp->handle, COUNTER, 0));
	EXPECT_EQ(sets, hardware_sets(DUT));
	ASSERT_EQ(0, object_attach(DUT, object, qp->handle, COUNTER, 0));
	traffic_count(DUT, qp, 1);

	sim_write(DUT, "fail", "QUERY_Q_COUNTER all");
	EXPECT_EQ(EIO, rdmastat_detach(rdmastat(DUT), object, qp->handle));
	traffic_count(DUT, qp, 2);
	sim_write(DUT, "fail", "RTS2RTS_QP 1");
	unwatch(DUT, object, qp->handle);
	traffic_count(DUT, qp, 4);

	ASSERT_EQ(0, ibv_destroy_qp(qp));
	EXPECT_EQ(3, object_value(DUT, object, 0));
	EXPECT_EQ(before + 7, port_counter(DUT, COUNTER));
	EXPECT_EQ(sets, hardware_sets(DUT));
}

/* Returns how many QPs the user could watch. Each keeps its set after the detach. */
static unsigned int take_sets(struct dut *dut, uid_t uid)
{
	__u32 object = object_create(dut);
	unsigned int count;
	int err;

	for (count = 0;; count++) {
		struct ibv_qp *qp = qp_create(dut, IBV_QPT_UD, IBV_QPS_RESET);

		must(!setresuid(uid, uid, 0));
		err = object_attach(dut, object, qp->handle, OUT_OF_BUFFER, 0);
		must(!setresuid(0, 0, 0));
		if (err)
			break;
		qp_move(dut, qp, IBV_QPS_RTR);
		unwatch(dut, object, qp->handle);
	}
	must(err == -ENOSPC);
	return count;
}

TEST_F(on, quota_counts_kept_sets_and_limits_all_users_together)
{
	for (uid_t uid = 1000; uid < 1003; uid++)
		EXPECT_EQ(USER_SETS, take_sets(DUT, uid));
	EXPECT_EQ(ALL_USERS_SETS - 3 * USER_SETS, take_sets(DUT, 1003));
	EXPECT_EQ(0, take_sets(DUT, 1004));
	watch(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS)->handle, COUNTER);
}

TEST_F(on, set_misses_no_packet_while_its_qp_gains_and_loses_points)
{
	__u32 id, object, handle;
	struct stream stream;
	struct ibv_qp *qp;
	__u64 before, packets, objects;

	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC | CONGESTION));
	qp = qp_in_new_set(DUT, &id);
	handle = qp->handle;
	before = port_counter(DUT, RX_PACKETS);
	objects = rules_objects(DUT);

	stream_start(&stream, DUT, qp);
	object = watch(DUT, handle, RX_PACKETS);
	unwatch(DUT, watch(DUT, handle, TX_BYTES), handle);
	unwatch(DUT, object, handle);
	packets = stream_stop(&stream);

	EXPECT_EQ(packets, rules_packets(DUT, id));
	EXPECT_EQ(before + packets, port_counter(DUT, RX_PACKETS));
	EXPECT_TRUE(object_value(DUT, object, 0) && object_value(DUT, object, 0) < packets);
	EXPECT_TRUE(eventually(rules_objects(DUT) == objects));
}

TEST(old_firmware_watches_only_from_reset)
{
	struct ibv_qp *qp;
	struct dut dut;
	__u32 object;
	__u64 sets;

	dut_open(&dut, &dut_mlx5_old);
	sets = hardware_sets(&dut);
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	EXPECT_EQ(-EOPNOTSUPP,
		  object_attach(&dut, object_create(&dut), qp->handle, OUT_OF_BUFFER, 0));

	qp_move(&dut, qp, IBV_QPS_RESET);
	object = watch(&dut, qp->handle, OUT_OF_BUFFER);
	qp_move(&dut, qp, IBV_QPS_RTS);
	traffic_count(&dut, qp, 3);
	unwatch(&dut, object, qp->handle);
	EXPECT_EQ(3, object_value(&dut, object, 0));
	EXPECT_EQ(sets + 1, hardware_sets(&dut));
	qp_move(&dut, qp, IBV_QPS_RESET);
	EXPECT_EQ(sets, hardware_sets(&dut));
}

TEST(running_wq_moves_to_its_own_set_and_back)
{
	struct ibv_wq_attr ready = { .attr_mask = IBV_WQ_ATTR_STATE, .wq_state = IBV_WQS_RDY };
	__u64 before, sets;
	struct ibv_wq *wq;
	struct dut dut;
	__u32 object;

	dut_open(&dut, &dut_mlx5_roce);
	before = port_counter(&dut, OUT_OF_BUFFER);
	sets = hardware_sets(&dut);
	wq = wq_create(&dut);
	ASSERT_EQ(0, ibv_modify_wq(wq, &ready));

	sim_inject(&dut, "qp %u out_of_buffer=1", wq->wq_num);
	object = watch(&dut, wq->handle, OUT_OF_BUFFER);
	sim_inject(&dut, "qp %u out_of_buffer=2", wq->wq_num);
	unwatch(&dut, object, wq->handle);
	sim_inject(&dut, "qp %u out_of_buffer=4", wq->wq_num);

	EXPECT_EQ(2, object_value(&dut, object, 0));
	EXPECT_EQ(before + 7, port_counter(&dut, OUT_OF_BUFFER));
	EXPECT_EQ(sets, hardware_sets(&dut));
}

TEST(watch_follows_its_qp_from_port_to_port)
{
	__u64 on_first, on_second;
	struct dut first, second;
	struct ibv_qp *qp;
	__u32 object;

	dut_open(&first, &dut_mlx4_ib);
	qp = qp_create(&first, IBV_QPT_RC, IBV_QPS_RESET);
	second = first;
	second.port = dut_mlx4_roce.port;
	on_first = port_counter(&first, TX_PACKETS);
	on_second = port_counter(&second, TX_PACKETS);

	object = watch(&first, qp->handle, TX_PACKETS);
	qp_move(&second, qp, IBV_QPS_RTS);
	traffic_count(&second, qp, 1);
	qp_move(&second, qp, IBV_QPS_RESET);
	qp_move(&first, qp, IBV_QPS_RTS);
	traffic_count(&first, qp, 2);

	EXPECT_EQ(3, object_value(&first, object, 0));
	EXPECT_EQ(on_first + 2, port_counter(&first, TX_PACKETS));
	EXPECT_EQ(on_second + 1, port_counter(&second, TX_PACKETS));
}

TEST_F(on, user_has_a_share_of_the_rules)
{
	__u32 object = object_create(DUT);
	unsigned int watched = 0;
	int err;

	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC));
	become_nobody();
	while (!(err = object_attach(DUT, object, qp_create(DUT, IBV_QPT_RC, IBV_QPS_INIT)->handle,
				     RX_BYTES, 0)))
		ASSERT_GE(128, ++watched);
	EXPECT_EQ(-ENOSPC, err);
	EXPECT_EQ(128, watched);
}

TEST_HARNESS_MAIN
