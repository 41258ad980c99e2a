// SPDX-License-Identifier: GPL-2.0
/*
 * QPs that block multicast loopback on a ConnectX-3's Ethernet port. The adapter
 * knows their packets by their counter set, so each has one to itself.
 */
#include "lib/cgroup.h"
#include "lib/genl.h"
#include "lib/harness.h"
#include "lib/mlx4.h"

DUT_VARIANT(mlx4_roce);

static __u64 sent(const struct dut *dut)
{
	return pma_counter(dut, "port_xmit_packets");
}

/* Whether a multicast packet of @from comes back to @to. */
static bool loops_back(const struct dut *dut, const struct ibv_qp *from, const struct ibv_qp *to)
{
	__u64 before = pma_counter(dut, "port_rcv_packets");

	sim_inject(dut, "qp %u tx_packets=1 multicast_to=%u", from->qp_num, to->qp_num);
	return pma_counter(dut, "port_rcv_packets") > before;
}

TEST_F(on, counts_outlive_the_qp)
{
	struct ibv_qp *qp = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	__u64 before = sent(DUT);

	mlx4_traffic(DUT, qp, 5);
	EXPECT_EQ(before + 5, sent(DUT));
	qp_move(DUT, qp, IBV_QPS_RESET);
	EXPECT_EQ(before + 5, sent(DUT));

	qp_move(DUT, qp, IBV_QPS_RTS);
	mlx4_traffic(DUT, qp, 20);
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	EXPECT_EQ(before + 25, sent(DUT));
}

TEST_F(on, blocks_only_its_own_packets)
{
	struct ibv_qp *blocking = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	struct ibv_qp *plain = qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS);

	EXPECT_FALSE(loops_back(DUT, blocking, blocking));
	EXPECT_TRUE(loops_back(DUT, mlx4_blocking_qp(DUT, IBV_QPS_RTS), blocking));
	EXPECT_TRUE(loops_back(DUT, plain, blocking));
	EXPECT_TRUE(loops_back(DUT, plain, plain));
}

TEST_F(on, sharing_an_auto_set_changes_nothing)
{
	__u64 before = sent(DUT);
	struct nldev_reply sets = {};
	struct ibv_qp *qps[3];

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	qps[0] = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	qps[1] = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	qps[2] = qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS);
	for (int i = 0; i < ARRAY_SIZE(qps); i++)
		EXPECT_EQ(i != 0, loops_back(DUT, qps[i], qps[0]));
	ASSERT_EQ(0, ibv_destroy_qp(qps[1]));

	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(1, sets.count);
	EXPECT_EQ(3, value_of(&sets.entries[0].values, "rdma_tx_packets"));
	EXPECT_EQ(2, value_of(&sets.entries[0].values, "rdma_rx_packets"));
	EXPECT_EQ(before + 3, sent(DUT));
}

TEST_F(on, joins_and_leaves_a_set_while_it_runs)
{
	struct ibv_qp *qp = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	__u64 before = sent(DUT);
	__u32 id;

	qp_in_new_set(DUT, &id);
	mlx4_traffic(DUT, qp, 1);
	ASSERT_EQ(0, nldev_bind(DUT, qp->qp_num, id));
	mlx4_traffic(DUT, qp, 10);
	ASSERT_EQ(0, nldev_unbind(DUT, qp->qp_num, id));
	mlx4_traffic(DUT, qp, 100);

	EXPECT_EQ(10, set_counter(DUT, id, "rdma_tx_packets"));
	EXPECT_EQ(before + 111, sent(DUT));
	EXPECT_FALSE(loops_back(DUT, qp, qp));
}

TEST_F(on, is_adopted_into_its_job_when_other_qps_cannot_be)
{
	struct ibv_qp *blocking, *plain;
	const struct snapshot *snapshot;
	struct swept swept;
	__u64 rest;

	rest = snap_value(snap_scope(snapshot_take(DUT), RDMASTAT_SCOPE_UNATTRIBUTED), COUNTER);
	cgroup_enter("/mlx4");
	blocking = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	plain = qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS);
	mlx4_traffic(DUT, blocking, 1);

	ASSERT_EQ(0, track(DUT, true, &swept));
	EXPECT_EQ(1, swept.moved);
	EXPECT_EQ(1, swept.missed);
	mlx4_traffic(DUT, plain, 2);
	mlx4_traffic(DUT, blocking, 4);
	mlx4_traffic(DUT, qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS), 8);

	snapshot = snapshot_take(DUT);
	EXPECT_EQ(12, snap_value(snap_cgroup(snapshot, "/mlx4"), COUNTER));
	EXPECT_EQ(rest + 3, snap_value(snap_scope(snapshot, RDMASTAT_SCOPE_UNATTRIBUTED), COUNTER));
	cgroup_enter("/");
	cgroup_remove("/mlx4");
}

TEST_F(on, keeps_its_set_when_a_modification_fails)
{
	struct ibv_qp *qp = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	__u64 before = sent(DUT);

	sim_write(DUT, "fail", "RTS2RTS_QP 1");
	ASSERT_NE(0, ibv_modify_qp(qp, &(struct ibv_qp_attr){}, IBV_QP_QKEY));
	mlx4_traffic(DUT, qp, 5);
	EXPECT_EQ(before + 5, sent(DUT));
}

static int to_rtr(struct ibv_qp *qp)
{
	return ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_RTR }, IBV_QP_STATE);
}

/* All but the sink, the two of mlx4_core and the port's. */
TEST_F(on, may_take_the_whole_pool_and_never_gets_the_sink)
{
	struct ibv_qp *running = NULL, *waiting;

	for (int i = 0; i < 256 - 4; i++)
		running = mlx4_blocking_qp(DUT, IBV_QPS_RTS);
	waiting = mlx4_blocking_qp(DUT, IBV_QPS_INIT);
	EXPECT_EQ(ENOSPC, to_rtr(waiting));
	qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS);

	ASSERT_EQ(0, ibv_destroy_qp(running));
	ASSERT_EQ(0, to_rtr(waiting));
	qp_move(DUT, waiting, IBV_QPS_RTS);
	EXPECT_FALSE(loops_back(DUT, waiting, waiting));
}

TEST(takes_no_set_on_infiniband)
{
	struct dut dut;

	dut_open(&dut, &dut_mlx4_ib);
	EXPECT_EQ(sim_qp_set(&dut, qp_create(&dut, IBV_QPT_UD, IBV_QPS_RTS)->qp_num),
		  sim_qp_set(&dut, mlx4_blocking_qp(&dut, IBV_QPS_RTS)->qp_num));
}

/* Bonding registers the device anew, with one port. Its verbs device goes first and comes last. */
static bool bonded(const struct dut *dut)
{
	return access(sysfs_path(dut, "..", "2"), F_OK) &&
	       !access(sysfs_path(dut, "../../device", "infiniband_verbs"), F_OK);
}

/* The driver spreads QPs over the bond's two physical ports in turn. */
TEST(bond_counts_both_of_its_ports_once)
{
	static const struct dut_kind kind = {
		.name = "cx3bond", .driver = "mlx4", .model = "mlx4 eth",
	};
	struct dut dut;

	dut_open(&dut, &kind);
	shell("modprobe bonding max_bonds=0 && ip link add mlx4bond up type bond mode 1");
	shell("ls %s | xargs -I{} ip link set {} master mlx4bond",
	      sysfs_path(&dut, "../../device", "net"));
	ASSERT_TRUE(eventually(bonded(&dut)));
	dut_open(&dut, &kind);

	for (int i = 0; i < 2; i++)
		mlx4_traffic(&dut, qp_create(&dut, IBV_QPT_UD, IBV_QPS_RTS), 1 << i);
	for (int i = 2; i < 4; i++)
		mlx4_traffic(&dut, mlx4_blocking_qp(&dut, IBV_QPS_RTS), 1 << i);
	EXPECT_EQ(15, sent(&dut));

	sim_inject(&dut, "port 1 sq_num_to=1\nport 2 sq_num_to=2");
	set_lifespan(&dut, 0);
	EXPECT_EQ(3, hw_counter(&dut, "sq_num_to"));

	ibv_close_device(dut.context);
	sim_del(kind.name);
	shell("ip link del mlx4bond");
}

TEST_HARNESS_MAIN
