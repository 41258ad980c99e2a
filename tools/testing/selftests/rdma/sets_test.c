// SPDX-License-Identifier: GPL-2.0
/* Sets of QPs, made by hand and by auto mode, alone and under races. */
#include <pthread.h>

#include "lib/harness.h"

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

TEST_F(on, set_counts_its_qps_while_they_are_in_it)
{
	struct ibv_qp *second = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), *first;
	__u64 before = port_counter(DUT, COUNTER);
	__u32 id, other_id;

	first = qp_in_new_set(DUT, &id);
	traffic_count(DUT, qp_in_new_set(DUT, &other_id), 1);
	traffic_count(DUT, first, 2);
	traffic_count(DUT, second, 4);
	ASSERT_EQ(0, nldev_bind(DUT, second->qp_num, id));
	traffic_count(DUT, second, 8);
	ASSERT_EQ(0, nldev_unbind(DUT, first->qp_num, id));
	traffic_count(DUT, first, 16);

	EXPECT_EQ(2 + 8, set_counter(DUT, id, COUNTER));
	EXPECT_EQ(1, set_counter(DUT, other_id, COUNTER));
	EXPECT_EQ(before + 31, port_counter(DUT, COUNTER));
}

TEST_F(on, set_ends_with_its_last_qp)
{
	struct ibv_qp *second = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), *first;
	__u32 id;

	first = qp_in_new_set(DUT, &id);
	ASSERT_EQ(0, nldev_bind(DUT, second->qp_num, id));
	traffic_count(DUT, first, 3);
	ASSERT_EQ(0, ibv_destroy_qp(first));
	EXPECT_EQ(3, set_counter(DUT, id, COUNTER));
	ASSERT_EQ(0, nldev_unbind(DUT, second->qp_num, id));
	EXPECT_EQ(0, count_sets(DUT));
	EXPECT_EQ(-ENOENT, nldev_bind(DUT, second->qp_num, id));

	ASSERT_EQ(0, nldev_bind_new(DUT, second->qp_num, &id));
	EXPECT_EQ(0, set_counter(DUT, id, COUNTER));
}

TEST_F(on, qp_stays_in_its_set_through_a_reset)
{
	struct ibv_qp *qp;
	__u32 id;

	qp = qp_in_new_set(DUT, &id);
	traffic_count(DUT, qp, 1);
	qp_move(DUT, qp, IBV_QPS_RESET);
	qp_move(DUT, qp, IBV_QPS_RTS);
	traffic_count(DUT, qp, 2);
	EXPECT_EQ(3, set_counter(DUT, id, COUNTER));
}

TEST_F(on, auto_mode_groups_by_type)
{
	const struct nldev_object *rc_set, *ud_set;
	struct nldev_reply sets = {};
	struct ibv_qp *rc[2], *ud;

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_QP_TYPE));
	rc[0] = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	ud = qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS);
	rc[1] = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	traffic_count(DUT, rc[0], 1);
	traffic_count(DUT, rc[1], 2);
	traffic_count(DUT, ud, 4);

	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(2, sets.count);
	rc_set = set_of(&sets, rc[0]->qp_num);
	ud_set = set_of(&sets, ud->qp_num);
	ASSERT_TRUE(rc_set && ud_set);
	EXPECT_EQ(rc_set, set_of(&sets, rc[1]->qp_num));
	EXPECT_EQ(RDMA_COUNTER_MODE_AUTO, rc_set->mode);
	EXPECT_EQ(IBV_QPT_RC, rc_set->qp_type);
	EXPECT_EQ(IBV_QPT_UD, ud_set->qp_type);
	EXPECT_EQ(0, rc_set->pid);
	EXPECT_EQ(3, value_of(&rc_set->values, COUNTER));
	EXPECT_EQ(4, value_of(&ud_set->values, COUNTER));
}

static void *create_ud_qp(void *dut)
{
	return qp_create(dut, IBV_QPT_UD, IBV_QPS_RTS);
}

TEST_F(on, auto_mode_groups_threads_by_process)
{
	struct nldev_reply sets = {};
	pthread_t thread;

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	ASSERT_EQ(0, pthread_create(&thread, NULL, create_ud_qp, DUT));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);

	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(1, sets.count);
	EXPECT_EQ(2, sets.entries[0].nr_qps);
	EXPECT_EQ(getpid(), sets.entries[0].pid);
}

static int count_sets_with_own_qp(void *arg)
{
	const struct dut *parent = arg;
	struct dut dut;

	dut_attach(&dut, parent->name);
	qp_create(&dut, IBV_QPT_RC, IBV_QPS_INIT);
	return count_sets(&dut);
}

TEST_F(on, auto_mode_groups_by_type_and_process)
{
	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID));
	for (int i = 0; i < 4; i++)
		qp_create(DUT, i % 2 ? IBV_QPT_RC : IBV_QPT_UD, IBV_QPS_INIT);
	EXPECT_EQ(2, count_sets(DUT));
	EXPECT_EQ(-3, reap(spawn(count_sets_with_own_qp, DUT)));
	EXPECT_EQ(2, count_sets(DUT));
}

/* A window between two steps in the kernel is wider when commands are slow. */
static void slow_down(const struct dut *dut)
{
	if (dut->kind->model)
		sim_write(dut, "latency_ns", "200000");
}

#define CHURN_ROUNDS 60

static void *churn(void *dut)
{
	for (int i = 0; i < CHURN_ROUNDS; i++) {
		struct ibv_qp *qp = qp_create(dut, IBV_QPT_RC, IBV_QPS_RTS);

		traffic_count(dut, qp, 5);
		must(!ibv_destroy_qp(qp));
	}
	return NULL;
}

TEST_F(on, total_never_falls_while_sets_come_and_go)
{
	__u64 seen = port_counter(DUT, COUNTER), end = seen + 5 * CHURN_ROUNDS;
	unsigned int reads = 0, falls = 0;
	pthread_t thread;

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_QP_TYPE));
	set_lifespan(DUT, 0);
	slow_down(DUT);
	ASSERT_EQ(0, pthread_create(&thread, NULL, churn, DUT));
	while (pthread_tryjoin_np(thread, NULL)) {
		__u64 now = reads++ % 2 ? port_counter(DUT, COUNTER) : hw_counter(DUT, COUNTER);

		falls += now < seen || now > end;
		seen = now;
	}
	EXPECT_EQ(0, falls);
	EXPECT_EQ(end, port_counter(DUT, COUNTER));
}

struct unbind_race {
	const struct dut *dut;
	pthread_barrier_t start;
	__u32 qpn;
	__u32 id;
};

static void *unbind(void *arg)
{
	struct unbind_race *race = arg;

	pthread_barrier_wait(&race->start);
	return nldev_unbind(race->dut, race->qpn, race->id) ? NULL : race;
}

TEST_F(on, one_of_two_concurrent_unbinds_wins)
{
	struct unbind_race race = { .dut = DUT };
	struct ibv_qp *keeper = qp_in_new_set(DUT, &race.id);

	race.qpn = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS)->qp_num;
	pthread_barrier_init(&race.start, NULL, 2);
	slow_down(DUT);
	for (int round = 0; round < 50; round++) {
		void *ours, *theirs;
		pthread_t thread;

		ASSERT_EQ(0, nldev_bind(DUT, race.qpn, race.id));
		ASSERT_EQ(0, pthread_create(&thread, NULL, unbind, &race));
		ours = unbind(&race);
		ASSERT_EQ(0, pthread_join(thread, &theirs));
		ASSERT_NE(ours, theirs);
	}
	traffic_count(DUT, keeper, 1);
	EXPECT_EQ(1, set_counter(DUT, race.id, COUNTER));
}

TEST_F(on, dump_lists_each_of_many_sets_once)
{
	struct nldev_reply sets = {};
	__u32 qpns[40];

	for (unsigned int i = 0; i < ARRAY_SIZE(qpns); i++) {
		struct ibv_qp *qp = qp_in_new_set(DUT, NULL);

		traffic_count(DUT, qp, i % 4 + 1);
		qpns[i] = qp->qp_num;
	}
	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(ARRAY_SIZE(qpns), sets.count);
	for (unsigned int i = 0; i < ARRAY_SIZE(qpns); i++) {
		const struct nldev_object *set = set_of(&sets, qpns[i]);

		ASSERT_NE(NULL, set);
		EXPECT_EQ(RDMA_COUNTER_MODE_MANUAL, set->mode);
		EXPECT_EQ(i % 4 + 1, value_of(&set->values, COUNTER));
	}
}

TEST_F(on, large_set_needs_a_dump)
{
	struct nldev_reply sets = {};
	struct ibv_qp *qp;

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_QP_TYPE));
	qp_create(DUT, IBV_QPT_UD, IBV_QPS_INIT);
	for (int i = 0; i < 400; i++)
		qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_INIT);
	qp_create(DUT, IBV_QPT_UC, IBV_QPS_INIT);
	qp_move(DUT, qp, IBV_QPS_RTS);
	traffic_count(DUT, qp, 3);

	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(3, sets.count);
	EXPECT_EQ(&sets.entries[1], set_of(&sets, qp->qp_num));
	EXPECT_EQ(400, sets.entries[1].nr_qps);
	EXPECT_EQ(3, value_of(&sets.entries[1].values, COUNTER));
	EXPECT_REFUSED(EMSGSIZE, nldev_set(DUT, sets.entries[1].id, NULL));
}

TEST_HARNESS_MAIN
