// SPDX-License-Identifier: GPL-2.0
/* The requests of "rdma statistic": privilege, modes, replies, and bad input. */
#include <sys/utsname.h>

#include "lib/harness.h"

#define NO_SUCH_ID 0xfffff0

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

TEST_F(on, anyone_reads_and_only_an_administrator_changes)
{
	struct ibv_qp *unbound = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), *bound;
	__u32 id;

	bound = qp_in_new_set(DUT, &id);
	become_nobody();
	EXPECT_EQ(0, nldev_port(DUT, NULL));
	EXPECT_EQ(0, nldev_status(DUT, NULL));
	EXPECT_EQ(0, nldev_mode(DUT, NULL));
	EXPECT_EQ(0, nldev_set(DUT, id, NULL));
	EXPECT_EQ(0, nldev_mrs(DUT, NULL));
	EXPECT_EQ(-EPERM, nldev_auto(DUT, 0));
	EXPECT_EQ(-EPERM, nldev_optional(DUT, NULL));
	EXPECT_EQ(-EPERM, nldev_bind_new(DUT, unbound->qp_num, NULL));
	EXPECT_EQ(-EPERM, nldev_unbind(DUT, bound->qp_num, id));
	EXPECT_EQ(1, count_sets(DUT));
}

TEST_F(on, mode_follows_the_sets)
{
	struct nldev_reply reply = {};
	struct ibv_qp *qp;

	EXPECT_EQ(RDMA_COUNTER_MODE_NONE, port_mode(DUT));
	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	ASSERT_EQ(0, nldev_mode(DUT, &reply));
	EXPECT_EQ(RDMA_COUNTER_MODE_AUTO, reply.top.mode);
	EXPECT_EQ(RDMA_COUNTER_MASK_PID, reply.top.mask);

	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	EXPECT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	EXPECT_REFUSED(EBUSY, nldev_auto(DUT, RDMA_COUNTER_MASK_QP_TYPE));
	EXPECT_EQ(0, nldev_auto(DUT, 0));
	EXPECT_EQ(RDMA_COUNTER_MODE_MANUAL, port_mode(DUT));
	EXPECT_EQ(1, count_sets(DUT));
	EXPECT_REFUSED(EBUSY, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));

	ASSERT_EQ(0, ibv_destroy_qp(qp));
	EXPECT_EQ(RDMA_COUNTER_MODE_NONE, port_mode(DUT));
}

TEST_F(on, no_manual_change_in_auto_mode)
{
	struct ibv_qp *earlier = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), *later;
	struct nldev_reply sets = {};

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_QP_TYPE));
	later = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(1, sets.count);
	EXPECT_REFUSED(EINVAL, nldev_bind_new(DUT, earlier->qp_num, NULL));
	EXPECT_REFUSED(EINVAL, nldev_bind(DUT, earlier->qp_num, sets.entries[0].id));
	EXPECT_REFUSED(EINVAL, nldev_unbind(DUT, later->qp_num, sets.entries[0].id));
}

TEST_F(on, reply_to_del_is_typed_as_on_stock)
{
	struct nldev_reply reply = {};
	struct nlmsghdr *request;
	struct utsname kernel;
	__u32 id, qpn;

	ASSERT_EQ(0, uname(&kernel));
	qpn = qp_in_new_set(DUT, &id)->qp_num;
	request = nldev_begin(DUT, RDMA_NLDEV_CMD_STAT_DEL, 0);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_RES_LQPN, qpn);
	ASSERT_EQ(0, nldev_send(request, &reply));
	EXPECT_EQ(strverscmp(kernel.release, "6.12.123") < 0 ? RDMA_NLDEV_CMD_STAT_SET :
							       RDMA_NLDEV_CMD_STAT_DEL,
		  reply.command);
	EXPECT_EQ(DUT->port, reply.top.port);
	EXPECT_EQ(id, reply.top.id);
	ASSERT_EQ(1, reply.top.nr_qps);
	EXPECT_EQ(qpn, reply.top.qps[0]);
}

TEST_F(on, bad_device_or_port)
{
	struct dut bad[] = { *DUT, *DUT };

	bad[0].index = NO_SUCH_ID;
	bad[1].port = 99;
	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_REFUSED(EINVAL, nldev_port(&bad[i], NULL));
		EXPECT_REFUSED(EINVAL, nldev_status(&bad[i], NULL));
		EXPECT_REFUSED(EINVAL, nldev_mode(&bad[i], NULL));
		EXPECT_REFUSED(EINVAL, nldev_sets(&bad[i], NULL));
		EXPECT_REFUSED(EINVAL, nldev_auto(&bad[i], RDMA_COUNTER_MASK_PID));
		EXPECT_REFUSED(EINVAL, nldev_unbind(&bad[i], 1, 1));
	}
}

TEST_F(on, incomplete_request)
{
	EXPECT_REFUSED(EINVAL, nldev_send(nldev_begin(NULL, RDMA_NLDEV_CMD_STAT_GET, 0), NULL));
	EXPECT_REFUSED(EINVAL, nldev_send(nldev_begin(DUT, RDMA_NLDEV_CMD_STAT_SET, 0), NULL));
	EXPECT_REFUSED(EINVAL, nldev_send(nldev_begin(DUT, RDMA_NLDEV_CMD_STAT_DEL, 0), NULL));
	EXPECT_REFUSED(EINVAL,
		       nldev_send(nldev_begin(DUT, RDMA_NLDEV_CMD_STAT_GET, NLM_F_DUMP), NULL));
	EXPECT_REFUSED(EINVAL, nldev_auto(DUT, 1U << 31));
	EXPECT_EQ(RDMA_COUNTER_MODE_NONE, port_mode(DUT));
}

TEST_F(on, bad_binding_has_its_own_error_and_changes_nothing)
{
	__u32 unbound = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS)->qp_num, bound, id, other_id;
	struct nldev_reply set = {};

	bound = qp_in_new_set(DUT, &id)->qp_num;
	qp_in_new_set(DUT, &other_id);

	EXPECT_REFUSED(ENOENT, nldev_set(DUT, NO_SUCH_ID, NULL));
	EXPECT_REFUSED(ENOENT, nldev_bind_new(DUT, NO_SUCH_ID, NULL));
	EXPECT_REFUSED(ENOENT, nldev_bind(DUT, unbound, NO_SUCH_ID));
	EXPECT_REFUSED(EINVAL, nldev_bind_new(DUT, bound, NULL));
	EXPECT_REFUSED(EINVAL, nldev_bind(DUT, bound, other_id));
	EXPECT_REFUSED(ENOENT, nldev_unbind(DUT, NO_SUCH_ID, id));
	EXPECT_REFUSED(EINVAL, nldev_unbind(DUT, unbound, id));
	EXPECT_REFUSED(EINVAL, nldev_unbind(DUT, bound, other_id));

	EXPECT_EQ(2, count_sets(DUT));
	ASSERT_EQ(0, nldev_set(DUT, id, &set));
	ASSERT_EQ(1, set.top.nr_qps);
	EXPECT_EQ(bound, set.top.qps[0]);
}

TEST_F(on, kernel_qp_joins_no_set_of_a_user)
{
	/* The kernel's QP 1 has its port in the top byte. */
	__u32 gsi = DUT->port << 24 | 1, id;

	qp_in_new_set(DUT, &id);
	EXPECT_REFUSED(EINVAL, nldev_bind(DUT, gsi, id));
}

TEST_F(on, only_optional_counters_can_be_switched)
{
	EXPECT_REFUSED(EINVAL, nldev_optional(DUT, COUNTER, NULL));
}

static int count_changes_of_mode(void *dut)
{
	unsigned int mode = port_mode(dut);

	for (int i = 0; i < 3000; i++)
		if (port_mode(dut) != mode)
			return 1;
	return 0;
}

TEST(concurrent_mode_replies_do_not_mix)
{
	struct dut automatic, plain;
	pid_t other;

	dut_open(&automatic, &dut_mlx5_ib);
	dut_open(&plain, &dut_rxe);
	ASSERT_EQ(0, nldev_auto(&automatic, RDMA_COUNTER_MASK_PID));
	other = spawn(count_changes_of_mode, &automatic);
	EXPECT_EQ(0, count_changes_of_mode(&plain));
	EXPECT_EQ(0, reap(other));
	dut_reset(&automatic);
}

TEST_HARNESS_MAIN
