// SPDX-License-Identifier: GPL-2.0
/* Points on QPs and WQs, and what the counters methods refuse. */
#include <pthread.h>
#include <rdma/ib_user_counters.h>

#include "lib/cgroup.h"
#include "lib/counters.h"
#include "lib/harness.h"

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_ib);

#define VERBS		rdmastat(DUT)
#define LAST_INDEX	(IB_UVERBS_COUNTERS_MAX_VALUES - 1)
#define NO_HANDLE	12345

#define ATTACH(object, queue, index) object_attach(DUT, object, (queue)->handle, COUNTER, index)

TEST_F(on, whole_life_and_one_phase)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	struct ibv_qp *other = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	__u32 life = object_create(DUT), phase = object_create(DUT);

	ASSERT_EQ(0, ATTACH(life, qp, 0));
	qp_move(DUT, qp, IBV_QPS_RTS);
	traffic_count(DUT, qp, 1);
	ASSERT_EQ(0, ATTACH(phase, qp, 0));
	traffic_count(DUT, qp, 2);
	traffic_count(DUT, other, 9);
	EXPECT_EQ(2, object_value(DUT, phase, 0));
	traffic_count(DUT, qp, 4);
	ASSERT_EQ(0, rdmastat_detach(VERBS, phase, qp->handle));
	traffic_count(DUT, qp, 8);

	EXPECT_EQ(EBUSY, rdmastat_destroy_counters(VERBS, life));
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	EXPECT_EQ(15, object_value(DUT, life, 0));
	EXPECT_EQ(6, object_value(DUT, phase, 0));
	EXPECT_EQ(0, rdmastat_destroy_counters(VERBS, life));
	EXPECT_EQ(0, rdmastat_destroy_counters(VERBS, phase));
}

TEST_F(on, watched_qp_counts_once_in_its_port_and_its_set)
{
	__u64 before = port_counter(DUT, COUNTER);
	__u32 object = object_create(DUT), id;
	struct ibv_qp *qp = qp_in_new_set(DUT, &id);

	traffic_count(DUT, qp, 1);
	ASSERT_EQ(0, ATTACH(object, qp, 0));
	traffic_count(DUT, qp, 2);
	ASSERT_EQ(0, rdmastat_detach(VERBS, object, qp->handle));
	traffic_count(DUT, qp, 4);

	EXPECT_EQ(2, object_value(DUT, object, 0));
	EXPECT_EQ(7, set_counter(DUT, id, COUNTER));
	EXPECT_EQ(7, port_counter(DUT, COUNTER) - before);
}

TEST_F(on, qps_that_share_an_index_add_up)
{
	__u32 object = object_create(DUT);

	for (int i = 1; i <= 3; i++) {
		struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
		struct rdmastat_point points[] = { { COUNTER, 0 }, { COUNTER, i } };

		ASSERT_EQ(0, rdmastat_attach(VERBS, object, qp->handle, points, 2));
		traffic_count(DUT, qp, i);
	}
	EXPECT_EQ(6, object_value(DUT, object, 0));
	EXPECT_EQ(2, object_value(DUT, object, 2));
}

TEST_F(on, every_listed_name_attaches)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	struct rdmastat_point_info names[64] = {};
	struct rdmastat_point points[64];
	__u32 object = object_create(DUT), total, again;

	ASSERT_EQ(0, rdmastat_list_points(VERBS, qp->handle, names, 1, &total));
	ASSERT_LT(10, total);
	ASSERT_GE(ARRAY_SIZE(names), total);
	EXPECT_STREQ("", names[1].name);
	ASSERT_EQ(0, rdmastat_list_points(VERBS, qp->handle, names, total, &again));
	EXPECT_EQ(total, again);
	EXPECT_EQ(EFAULT, rdmastat_list_points(VERBS, qp->handle, NULL, total, &again));

	for (int i = 0; i < total; i++) {
		points[i].name = names[i].name;
		points[i].index = !strcmp(names[i].name, COUNTER);
	}
	ASSERT_EQ(0, rdmastat_attach(VERBS, object, qp->handle, points, total));
	traffic_count(DUT, qp, 3);
	EXPECT_EQ(3, object_value(DUT, object, 1));
}

TEST_F(on, refused_attach_changes_nothing)
{
	struct rdmastat_point points[] = { { COUNTER, 5 }, { "no_such_counter", 0 } };
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	char long_name[IB_UVERBS_COUNTERS_NAME_SIZE + 1] = {};
	__u32 object = object_create(DUT);
	uint64_t value;

	memset(long_name, 'x', sizeof(long_name) - 1);
	EXPECT_EQ(EOPNOTSUPP, rdmastat_attach(VERBS, object, qp->handle, points, 2));
	EXPECT_EQ(EINVAL, rdmastat_attach(VERBS, object, qp->handle, points, 0));
	EXPECT_EQ(-EINVAL, object_attach(DUT, object, qp->handle, long_name, 0));
	/* Of the port, and of no QP. */
	EXPECT_EQ(-EOPNOTSUPP, object_attach(DUT, object, qp->handle, "link_downed", 0));
	EXPECT_EQ(-EOPNOTSUPP, object_attach(DUT, object, qp->handle, "np_cnp_sent", 0));
	EXPECT_EQ(-EINVAL, ATTACH(object, qp, LAST_INDEX + 1));
	EXPECT_EQ(-EINVAL, ATTACH(object, qp, 0xffffffff));
	EXPECT_EQ(-EINVAL, ATTACH(object, DUT->pd, 0));
	EXPECT_EQ(-EINVAL, ATTACH(qp->handle, qp, 0));
	EXPECT_EQ(-ENOENT, ATTACH(NO_HANDLE, qp, 0));
	EXPECT_EQ(-ENOENT, object_attach(DUT, object, NO_HANDLE, COUNTER, 0));
	EXPECT_EQ(EINVAL, rdmastat_read_counters(VERBS, &object, 1, &value, 1, 0, NULL));

	ASSERT_EQ(0, ATTACH(object, qp, 0));
	traffic_count(DUT, qp, 2);
	ASSERT_EQ(0, rdmastat_read_counters(VERBS, &object, 1, &value, 1, 0, NULL));
	EXPECT_EQ(2, value);
}

TEST_F(on, refused_read_names_the_culprit)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	__u32 objects[] = { object_create(DUT), object_create(DUT), NO_HANDLE }, culprit;
	uint64_t values[6];

	ASSERT_EQ(0, ATTACH(objects[0], qp, 0));
	ASSERT_EQ(0, ATTACH(objects[1], qp, 1));
	EXPECT_EQ(ENOENT, rdmastat_read_counters(VERBS, objects, 3, values, 2, 0, &culprit));
	EXPECT_EQ(2, culprit);
	EXPECT_EQ(EINVAL, rdmastat_read_counters(VERBS, objects, 2, values, 1, 0, &culprit));
	EXPECT_EQ(1, culprit);
	EXPECT_EQ(EINVAL, rdmastat_read_counters(VERBS, objects, 2, values, 2, 2, &culprit));
	EXPECT_EQ(2, culprit);
	EXPECT_EQ(EINVAL, rdmastat_read_counters(VERBS, objects, 2, values, 8192, 0, NULL));
	EXPECT_EQ(EINVAL, rdmastat_read_counters(VERBS, objects, ~0U, values, 2, 0, NULL));
	EXPECT_EQ(EFAULT, rdmastat_read_counters(VERBS, NULL, 2, values, 2, 0, NULL));
	EXPECT_EQ(EFAULT, rdmastat_read_counters(VERBS, objects, 2, NULL, 2, 0, NULL));
	EXPECT_EQ(0, rdmastat_read_counters(VERBS, NULL, 0, NULL, 2, 0, NULL));

	/* No refusal has left an object locked. */
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	EXPECT_EQ(0, rdmastat_destroy_counters(VERBS, objects[0]));
	EXPECT_EQ(0, rdmastat_destroy_counters(VERBS, objects[1]));
}

TEST_F(on, points_and_attachments_are_limited)
{
	static struct rdmastat_point points[IB_UVERBS_COUNTERS_MAX_POINTS];
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	__u32 full = object_create(DUT), object = object_create(DUT);

	for (int i = 0; i < ARRAY_SIZE(points); i++)
		points[i].name = COUNTER;
	ASSERT_EQ(0, rdmastat_attach(VERBS, full, qp->handle, points, ARRAY_SIZE(points)));
	EXPECT_EQ(-ENOSPC, ATTACH(full, qp, 0));

	for (int i = 1; i < IB_UVERBS_COUNTERS_MAX_ATTACHMENTS; i++)
		ASSERT_EQ(0, ATTACH(object, qp, 0));
	EXPECT_EQ(-ENOSPC, ATTACH(object, qp, 0));

	traffic_count(DUT, qp, 1);
	ASSERT_EQ(0, rdmastat_detach(VERBS, full, qp->handle));
	EXPECT_EQ(0, ATTACH(full, qp, 0));
	EXPECT_EQ(ARRAY_SIZE(points), object_value(DUT, full, 0));
}

static long cgroup_kernel_memory(void)
{
	char text[4096];

	must(!file_read(text, sizeof(text), CGROUP_ROOT "/points/memory.stat"));
	return atol(strstr(text, "\nkernel ") + strlen("\nkernel "));
}

static int fill_context(void *dut)
{
	struct ibv_qp *qp = qp_create(dut, IBV_QPT_RC, IBV_QPS_RESET);
	long objects = 0;
	int err;

	cgroup_enter("/points");
	do {
		__u32 object = object_create(dut);

		err = object_attach(dut, object, qp->handle, RDMASTAT_TX_BYTES, LAST_INDEX);
		must(err || !rdmastat_detach(rdmastat(dut), object, qp->handle));
	} while (!err && ++objects < 5000);

	/* Each has 64 KiB of values, and a context may have 256 MiB. */
	must(objects > 4000 && cgroup_kernel_memory() > 240 << 20);
	return err;
}

TEST(memory_is_bounded_and_charged)
{
	struct dut dut;

	dut_open(&dut, &dut_rxe);
	ASSERT_EQ(0, file_write("+memory", CGROUP_ROOT "/cgroup.subtree_control"));
	EXPECT_EQ(-ENOSPC, reap(spawn(fill_context, &dut)));
	EXPECT_TRUE(eventually(cgroup_kernel_memory() < 8 << 20));
	cgroup_remove("/points");
}

static const struct rdmastat_point traffic_points[] = {
	{ RDMASTAT_TX_PACKETS, 0 }, { RDMASTAT_TX_BYTES, 1 },
	{ RDMASTAT_RX_PACKETS, 2 }, { RDMASTAT_RX_BYTES, 3 },
};

static int attach_traffic(struct dut *dut, __u32 object, struct ibv_qp *qp)
{
	return rdmastat_attach(rdmastat(dut), object, qp->handle, traffic_points,
			       ARRAY_SIZE(traffic_points));
}

TEST(rxe_counts_traffic_by_direction_for_any_user)
{
	struct ibv_qp *qp[2];
	__u32 objects[2];
	uint64_t values[2][4];
	struct dut dut;

	dut_open(&dut, &dut_rxe);
	become_nobody();
	qp_pair(&dut, IBV_QPT_UC, qp);
	for (int i = 0; i < 2; i++) {
		objects[i] = object_create(&dut);
		ASSERT_EQ(0, attach_traffic(&dut, objects[i], qp[i]));
	}
	traffic(&dut, qp[0], qp[1], IBV_WR_SEND, 3 * QP_MTU, 2);

	ASSERT_EQ(0, rdmastat_read_counters(rdmastat(&dut), objects, 2, *values, 4, 0, NULL));
	EXPECT_EQ(6, values[0][0]);
	EXPECT_LE(6 * QP_MTU, values[0][1]);
	EXPECT_EQ(0, values[0][2] + values[0][3] + values[1][0] + values[1][1]);
	EXPECT_EQ(6, values[1][2]);
	EXPECT_EQ(values[0][1], values[1][3]);
}

TEST(mlx4_counts_a_qp_that_is_attached_early)
{
	struct ibv_qp *qp, *late;
	struct dut dut;
	__u32 object;

	dut_open(&dut, &dut_mlx4_roce);
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RESET);
	late = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	object = object_create(&dut);
	ASSERT_EQ(0, attach_traffic(&dut, object, qp));
	EXPECT_EQ(EBUSY, attach_traffic(&dut, object, late));
	qp_move(&dut, qp, IBV_QPS_RTS);
	sim_inject(&dut, "qp %u tx_packets=2 tx_bytes=300", qp->qp_num);
	EXPECT_EQ(300, object_value(&dut, object, 1));
}

TEST(mlx5_traffic_points_need_the_administrator)
{
	struct rdmastat_point mixed[] = { { "out_of_buffer", 4 }, { RDMASTAT_RX_BYTES, 3 } };
	struct ibv_qp *qp;
	struct dut dut;
	__u32 object;
	__u64 value;

	dut_open(&dut, &dut_mlx5_ib);
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	object = object_create(&dut);
	EXPECT_EQ(EOPNOTSUPP, rdmastat_attach(rdmastat(&dut), object, qp->handle, mixed, 2));

	ASSERT_EQ(0, nldev_optional(&dut, RDMASTAT_TX_PACKETS, RDMASTAT_TX_BYTES,
				    RDMASTAT_RX_PACKETS, RDMASTAT_RX_BYTES, NULL));
	ASSERT_EQ(0, attach_traffic(&dut, object, qp));
	ASSERT_EQ(0, rdmastat_attach(rdmastat(&dut), object, qp->handle, mixed, 2));
	sim_inject(&dut, "qp %u tx_packets=1 tx_bytes=20 rx_packets=3 rx_bytes=400 out_of_buffer=5",
		   qp->qp_num);
	EXPECT_EQ(20, object_value(&dut, object, 1));
	EXPECT_EQ(2 * 400, object_value(&dut, object, 3));
	EXPECT_EQ(5, object_value(&dut, object, 4));

	/* Without its rules the object would stand still, so it fails until it is detached. */
	ASSERT_EQ(0, nldev_optional(&dut, NULL));
	EXPECT_EQ(-EOPNOTSUPP, object_read(&dut, object, 1, &value));
	ASSERT_EQ(0, rdmastat_detach(rdmastat(&dut), object, qp->handle));
	EXPECT_EQ(20, object_value(&dut, object, 1));
}

TEST(mlx5_call_on_several_tables_keeps_to_the_limit)
{
	struct rdmastat_point mixed[] = { { "out_of_buffer", 0 }, { RDMASTAT_RX_BYTES, 1 } };
	struct ibv_qp *qp;
	struct dut dut;
	__u32 object;

	dut_open(&dut, &dut_mlx5_ib);
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	object = object_create(&dut);
	ASSERT_EQ(0, nldev_optional(&dut, RDMASTAT_RX_BYTES, NULL));
	for (int i = 1; i < IB_UVERBS_COUNTERS_MAX_ATTACHMENTS; i++)
		EXPECT_EQ(0, rdmastat_attach(rdmastat(&dut), object, qp->handle, mixed, 1));
	EXPECT_EQ(ENOSPC, rdmastat_attach(rdmastat(&dut), object, qp->handle, mixed, 2));
	EXPECT_EQ(0, rdmastat_attach(rdmastat(&dut), object, qp->handle, &mixed[1], 1));
	ASSERT_EQ(0, nldev_optional(&dut, NULL));
}

TEST(mlx5_qp_with_a_source_qpn_takes_privilege)
{
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_UD,
		.cap = { .max_send_wr = QP_DEPTH, .max_send_sge = 1 },
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS,
		.create_flags = IBV_QP_CREATE_SOURCE_QPN,
	};
	struct ibv_qp *qp;
	struct dut dut;
	__u32 object;

	dut_open(&dut, &dut_mlx5_ib);
	attr.source_qpn = qp_create(&dut, IBV_QPT_UD, IBV_QPS_RESET)->qp_num;
	attr.pd = dut.pd;
	attr.send_cq = dut.cq;
	attr.recv_cq = dut.cq;
	qp = ibv_create_qp_ex(dut.context, &attr);
	ASSERT_NE(NULL, qp);
	object = object_create(&dut);
	become_nobody();
	EXPECT_EQ(-EPERM, object_attach(&dut, object, qp->handle, "out_of_buffer", 0));
}

TEST(mlx5_user_cannot_use_up_the_sets)
{
	struct ibv_qp *qp, *first;
	unsigned int watched = 0;
	struct dut dut;
	__u32 object;
	int err;

	dut_open(&dut, &dut_mlx5_ib);
	object = object_create(&dut);
	first = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RESET);
	become_nobody();
	for (qp = first; !(err = object_attach(&dut, object, qp->handle, "out_of_buffer", 0));
	     qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RESET))
		ASSERT_GT(64, ++watched);
	EXPECT_EQ(-ENOSPC, err);
	EXPECT_LT(8, watched);

	ASSERT_EQ(0, ibv_destroy_qp(first));
	EXPECT_TRUE(eventually(!object_attach(&dut, object, qp->handle, "out_of_buffer", 0)));
}

TEST(mlx5_wq_counts_what_its_set_does)
{
	struct ibv_wq_attr ready = { .attr_mask = IBV_WQ_ATTR_STATE, .wq_state = IBV_WQS_RDY };
	struct rdmastat_point_info name;
	__u32 life, phase, total;
	struct ibv_wq *wq;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_roce);
	wq = wq_create(&dut);
	life = object_create(&dut);
	phase = object_create(&dut);
	ASSERT_EQ(0, rdmastat_list_points(rdmastat(&dut), wq->handle, &name, 1, &total));
	EXPECT_EQ(1, total);
	EXPECT_STREQ("out_of_buffer", name.name);
	EXPECT_EQ(-EOPNOTSUPP, object_attach(&dut, life, wq->handle, "packet_seq_err", 0));

	ASSERT_EQ(0, object_attach(&dut, life, wq->handle, name.name, 0));
	ASSERT_EQ(0, ibv_modify_wq(wq, &ready));
	sim_inject(&dut, "qp %u out_of_buffer=1", wq->wq_num);
	ASSERT_EQ(0, object_attach(&dut, phase, wq->handle, name.name, 0));
	sim_inject(&dut, "qp %u out_of_buffer=2", wq->wq_num);
	ASSERT_EQ(0, ibv_destroy_wq(wq));
	EXPECT_EQ(3, object_value(&dut, life, 0));
	EXPECT_EQ(2, object_value(&dut, phase, 0));
}

static void *destroy_wq(void *wq)
{
	must(!ibv_destroy_wq(wq));
	return NULL;
}

TEST(mlx5_wq_that_is_slow_to_go_holds_up_no_qp)
{
	pthread_t destroyer;
	struct ibv_wq *wq;
	struct ibv_qp *qp;
	struct dut dut;
	__u32 object;

	dut_open(&dut, &dut_mlx5_roce);
	wq = wq_create(&dut);
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RESET);
	object = object_create(&dut);
	ASSERT_EQ(0, object_attach(&dut, object, wq->handle, "out_of_buffer", 0));

	sim_write(&dut, "stall", "DESTROY_RQ");
	ASSERT_EQ(0, pthread_create(&destroyer, NULL, destroy_wq, wq));
	EXPECT_TRUE(eventually(sim_read(&dut, "stall", NULL)));
	EXPECT_EQ(0, object_attach(&dut, object, qp->handle, "out_of_buffer", 0));
	EXPECT_EQ(EBUSY, pthread_tryjoin_np(destroyer, NULL));
	sim_write(&dut, "stall", "none");
	pthread_join(destroyer, NULL);
}

TEST_F(on, object_with_many_values)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	static uint64_t values[LAST_INDEX + 1] = { 9 };
	__u32 object = object_create(DUT);

	ASSERT_EQ(0, ATTACH(object, qp, LAST_INDEX));
	traffic_count(DUT, qp, 3);
	ASSERT_EQ(0, rdmastat_read_counters(VERBS, &object, 1, values, LAST_INDEX + 1, 0, NULL));
	EXPECT_EQ(0, values[0]);
	EXPECT_EQ(3, values[LAST_INDEX]);
}

TEST_HARNESS_MAIN
