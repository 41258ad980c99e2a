// SPDX-License-Identifier: GPL-2.0
/* Accounting by cgroup. A case moves itself into a cgroup and makes its QPs there. */
#include <sched.h>
#include <signal.h>

#include "lib/cgroup.h"
#include "lib/genl.h"
#include "lib/harness.h"

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_ib);

/* Every case starts with nothing below /t. */
static void start_tracking(struct dut *dut)
{
	cgroup_remove("/t");
	must(!track(dut, true, NULL));
}

static struct ibv_qp *qp_in(struct dut *dut, const char *cgroup, enum ibv_qp_state state)
{
	struct ibv_qp *qp;

	cgroup_enter("%s", cgroup);
	qp = qp_create(dut, IBV_QPT_RC, state);
	cgroup_enter("/");
	return qp;
}

/* A process that comes, counts, and goes. */
static void run_in(struct dut *dut, const char *cgroup, __u64 count)
{
	struct ibv_qp *qp = qp_in(dut, cgroup, IBV_QPS_RTS);

	traffic_count(dut, qp, count);
	must(!ibv_destroy_qp(qp));
}

static const struct snap_object *job(struct dut *dut, const char *path)
{
	return snap_cgroup(snapshot_take(dut), path);
}

static __u64 job_count(struct dut *dut, const char *path)
{
	return snap_value(job(dut, path), dut->kind->counter);
}

static __u64 rest_count(struct dut *dut)
{
	return snap_value(snap_scope(snapshot_take(dut), RDMASTAT_SCOPE_UNATTRIBUTED),
			  dut->kind->counter);
}

TEST_F(on, totals_are_hierarchical)
{
	start_tracking(DUT);
	traffic_count(DUT, qp_in(DUT, "/t/a/x", IBV_QPS_RTS), 1);
	traffic_count(DUT, qp_in(DUT, "/t/a/x", IBV_QPS_RTS), 2);
	traffic_count(DUT, qp_in(DUT, "/t/a", IBV_QPS_RTS), 4);
	traffic_count(DUT, qp_in(DUT, "/t/b", IBV_QPS_RTS), 8);

	EXPECT_EQ(3, job_count(DUT, "/t/a/x"));
	EXPECT_EQ(7, job_count(DUT, "/t/a"));
	EXPECT_EQ(8, job_count(DUT, "/t/b"));
	EXPECT_EQ(15, job_count(DUT, "/t"));
	EXPECT_EQ(3, job(DUT, "/t/a")->qps);
	EXPECT_EQ(4, job(DUT, "/t")->qps);
	EXPECT_EQ(cgroup_id("/t/b"), job(DUT, "/t/b")->cgroup_id);
	EXPECT_EQ(3, count_sets(DUT));
}

TEST_F(on, slurm_job_outlives_its_steps)
{
	start_tracking(DUT);
	run_in(DUT, "/t/system.slice/slurmstepd.scope/job_7/step_0/user/task_0", 3);
	run_in(DUT, "/t/system.slice/slurmstepd.scope/job_7/step_0/user/task_1", 4);
	run_in(DUT, "/t/system.slice/slurmstepd.scope/job_8/step_0/user/task_0", 5);
	cgroup_remove("/t/system.slice/slurmstepd.scope/job_7/step_0");

	EXPECT_EQ(NULL, job(DUT, "/t/system.slice/slurmstepd.scope/job_7/step_0"));
	EXPECT_EQ(7, job_count(DUT, "/t/system.slice/slurmstepd.scope/job_7"));
	EXPECT_EQ(0, job(DUT, "/t/system.slice/slurmstepd.scope/job_7")->qps);

	cgroup_remove("/t/system.slice/slurmstepd.scope/job_7");
	EXPECT_EQ(12, job_count(DUT, "/t/system.slice/slurmstepd.scope"));
}

#define POD "/t/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12_34.slice"

TEST_F(on, pod_outlives_a_restarted_container)
{
	start_tracking(DUT);
	run_in(DUT, POD "/cri-containerd-aa.scope", 3);
	cgroup_remove(POD "/cri-containerd-aa.scope");
	run_in(DUT, POD "/cri-containerd-aa.scope", 4);

	EXPECT_EQ(4, job_count(DUT, POD "/cri-containerd-aa.scope"));
	EXPECT_EQ(7, job_count(DUT, POD));
}

TEST_F(on, qp_of_a_removed_cgroup_counts_in_its_ancestors)
{
	struct ibv_qp *qp;

	start_tracking(DUT);
	qp = qp_in(DUT, "/t/a/x", IBV_QPS_RTS);
	cgroup_remove("/t/a");
	traffic_count(DUT, qp, 5);
	EXPECT_EQ(5, job_count(DUT, "/t"));
}

TEST_F(on, very_deep_cgroup_counts_as_an_ancestor)
{
	char path[128] = "/t";

	start_tracking(DUT);
	for (int level = 2; level <= 40; level++)
		strcat(path, "/d");
	run_in(DUT, path, 2);

	path[2 * 33] = '\0';
	EXPECT_EQ(NULL, job(DUT, path));
	path[2 * 32] = '\0';
	EXPECT_EQ(2, job_count(DUT, path));
}

TEST_F(on, port_is_all_jobs_plus_the_rest)
{
	__u64 rest = rest_count(DUT);
	const struct snapshot *snapshot;
	struct ibv_qp *manual;
	__u32 id;

	run_in(DUT, "/", 1);
	manual = qp_in_new_set(DUT, &id);
	start_tracking(DUT);
	traffic_count(DUT, manual, 2);
	run_in(DUT, "/t/a", 4);
	cgroup_remove("/t");

	EXPECT_EQ(rest + 3, rest_count(DUT));
	snapshot = snapshot_take(DUT);
	EXPECT_EQ(snap_value(snap_scope(snapshot, RDMASTAT_SCOPE_PORT), COUNTER),
		  snap_value(snap_cgroup(snapshot, "/"), COUNTER) + rest + 3);
}

TEST_F(on, running_qps_are_adopted_without_their_past)
{
	struct ibv_qp *qp, *manual;
	struct swept swept;
	__u32 id;

	cgroup_remove("/t");
	cgroup_enter("/t/a");
	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	manual = qp_in_new_set(DUT, &id);
	qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	traffic_count(DUT, qp, 5);

	ASSERT_EQ(0, track(DUT, true, &swept));
	EXPECT_EQ(1, swept.moved);
	EXPECT_EQ(1, swept.missed);
	traffic_count(DUT, qp, 2);
	traffic_count(DUT, manual, 4);
	EXPECT_EQ(2, job_count(DUT, "/t/a"));
	EXPECT_EQ(4, set_counter(DUT, id, COUNTER));

	ASSERT_EQ(0, track(DUT, true, &swept));
	EXPECT_EQ(0, swept.moved);
	EXPECT_EQ(1, swept.missed);
	EXPECT_EQ(1, job(DUT, "/t/a")->missed_qps);
}

TEST_F(on, off_lets_qps_go_and_keeps_totals)
{
	struct ibv_qp *qp;
	struct swept swept;

	start_tracking(DUT);
	cgroup_enter("/t/a");
	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	traffic_count(DUT, qp, 1);

	ASSERT_EQ(0, track(DUT, false, &swept));
	EXPECT_EQ(1, swept.moved);
	EXPECT_EQ(0, count_sets(DUT));
	EXPECT_EQ(0, snap_scope(snapshot_take(DUT), RDMASTAT_SCOPE_PORT)->tracking);
	traffic_count(DUT, qp, 2);
	EXPECT_EQ(1, job_count(DUT, "/t/a"));

	ASSERT_EQ(0, track(DUT, true, NULL));
	EXPECT_EQ(1, snap_scope(snapshot_take(DUT), RDMASTAT_SCOPE_PORT)->tracking);
	traffic_count(DUT, qp, 4);
	EXPECT_EQ(5, job_count(DUT, "/t/a"));
}

TEST_F(on, rdma_statistic_sees_an_auto_mode)
{
	struct nldev_reply reply = {};
	struct ibv_qp *qp;

	start_tracking(DUT);
	qp = qp_in(DUT, "/t/a", IBV_QPS_RTS);
	traffic_count(DUT, qp, 3);

	ASSERT_EQ(0, nldev_mode(DUT, &reply));
	EXPECT_EQ(RDMA_COUNTER_MODE_AUTO, reply.top.mode);
	EXPECT_EQ(1U << 31, reply.top.mask);
	ASSERT_EQ(0, nldev_sets(DUT, &reply));
	ASSERT_EQ(1, reply.count);
	EXPECT_EQ(reply.entries, set_of(&reply, qp->qp_num));
	EXPECT_EQ(3, value_of(&reply.entries->values, COUNTER));

	EXPECT_REFUSED(EINVAL, nldev_bind_new(DUT, qp->qp_num, NULL));
	EXPECT_REFUSED(EINVAL, nldev_unbind(DUT, qp->qp_num, reply.entries->id));
	EXPECT_REFUSED(EBUSY, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));

	ASSERT_EQ(0, nldev_auto(DUT, 0));
	EXPECT_EQ(0, snap_scope(snapshot_take(DUT), RDMASTAT_SCOPE_PORT)->tracking);
	EXPECT_EQ(0, count_sets(DUT));
	EXPECT_REFUSED(EINVAL, nldev_auto(DUT, 1U << 31));

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_PID));
	EXPECT_REFUSED(EBUSY, track(DUT, true, NULL));
}

TEST_F(on, container_sees_its_own_jobs_only)
{
	struct nlmsghdr *request;
	struct nldev_reply sets = {};
	struct snapshot snapshot = {};
	struct ibv_qp *inside;
	__u32 outside_set;
	__u64 outside;

	start_tracking(DUT);
	qp_in(DUT, "/t/other", IBV_QPS_RTS);
	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	outside_set = sets.entries->id;
	outside = cgroup_id("/t/other");
	inside = qp_in(DUT, "/t/box/x", IBV_QPS_RTS);
	traffic_count(DUT, inside, 3);
	set_lifespan(DUT, 0);

	cgroup_enter("/t/box");
	ASSERT_EQ(0, unshare(CLONE_NEWCGROUP | CLONE_NEWNET));
	become_nobody();

	request = genl_begin(DUT, RDMASTAT_CMD_SNAPSHOT_GET);
	mnl_attr_put_u32(request, RDMASTAT_A_STAT_SCOPE, RDMASTAT_SCOPE_CGROUP);
	ASSERT_EQ(0, snapshot_send(request, &snapshot));
	ASSERT_EQ(2, snapshot.count);
	EXPECT_EQ(3, snap_value(snap_cgroup(&snapshot, "/"), COUNTER));
	EXPECT_EQ(3, snap_value(snap_cgroup(&snapshot, "/x"), COUNTER));

	request = genl_begin(DUT, RDMASTAT_CMD_SNAPSHOT_GET);
	mnl_attr_put_u64(request, RDMASTAT_A_STAT_CGROUP_ID, outside);
	EXPECT_REFUSED(ENOENT, snapshot_send(request, &snapshot));

	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	EXPECT_EQ(1, sets.count);
	EXPECT_NE(NULL, set_of(&sets, inside->qp_num));
	EXPECT_REFUSED(ENOENT, nldev_set(DUT, outside_set, &sets));
	EXPECT_REFUSED(EPERM, track(DUT, false, NULL));
}

TEST_F(on, filter_by_cgroup)
{
	struct snapshot snapshot = {};
	struct nlmsghdr *request;

	start_tracking(DUT);
	run_in(DUT, "/t/a/x", 1);
	run_in(DUT, "/t/b", 1);

	request = genl_begin(DUT, RDMASTAT_CMD_SNAPSHOT_GET);
	mnl_attr_put_u32(request, RDMASTAT_A_STAT_SCOPE, RDMASTAT_SCOPE_CGROUP);
	mnl_attr_put_u64(request, RDMASTAT_A_STAT_CGROUP_ID, cgroup_id("/t/a"));
	ASSERT_EQ(0, snapshot_send(request, &snapshot));
	ASSERT_EQ(2, snapshot.count);
	EXPECT_STREQ("/t/a", snapshot.objects[0].path);
	EXPECT_STREQ("/t/a/x", snapshot.objects[1].path);
}

static int count_and_read_for_ever(void *arg)
{
	struct ibv_qp *qp;
	struct dut dut;

	dut_attach(&dut, "rxe0");
	qp = qp_in(&dut, "/t/last", IBV_QPS_RTS);
	for (;;) {
		traffic(&dut, qp, qp, IBV_WR_SEND, 8, 1);
		port_counter(&dut, "rdma_sends");
	}
	return 0;
}

TEST(shares_add_up_in_a_long_dump)
{
	const struct snapshot *snapshot;
	__u64 last = 0, first;
	struct dut dut;
	pid_t child;

	dut_open(&dut, &dut_rxe);
	start_tracking(&dut);
	for (int i = 0; i < 100; i++) {
		cgroup_enter("/t/%d", i);
		must(!ibv_destroy_qp(qp_create(&dut, IBV_QPT_RC, IBV_QPS_INIT)));
	}
	cgroup_enter("/");
	child = spawn(count_and_read_for_ever, NULL);
	EXPECT_TRUE(eventually(job(&dut, "/t/last")));

	first = job_count(&dut, "/t/last");
	for (int i = 0; i < 20 || last == first; i++) {
		snapshot = snapshot_take(&dut);
		last = snap_value(snap_cgroup(snapshot, "/t/last"), "rdma_sends");
		EXPECT_EQ(last, snap_value(snap_cgroup(snapshot, "/t"), "rdma_sends"));
	}
	kill(child, SIGKILL);
	EXPECT_EQ(-EINTR, reap(child));
}

TEST(rxe_jobs_have_exact_bytes)
{
	const struct snap_object *sender, *receiver;
	const struct snapshot *snapshot;
	struct ibv_qp *from, *to;
	struct dut dut;

	dut_open(&dut, &dut_rxe);
	start_tracking(&dut);
	from = qp_in(&dut, "/t/from", IBV_QPS_INIT);
	to = qp_in(&dut, "/t/to", IBV_QPS_INIT);
	qp_connect(&dut, from, IBV_QPS_RTS, to->qp_num);
	qp_connect(&dut, to, IBV_QPS_RTS, from->qp_num);
	traffic(&dut, from, to, IBV_WR_SEND, 1000, 10);
	ASSERT_EQ(0, ibv_destroy_qp(from) ?: ibv_destroy_qp(to));

	/* A send has a BTH and an ICRC, and its acknowledgment an AETH as well. */
	snapshot = snapshot_take(&dut);
	sender = snap_cgroup(snapshot, "/t/from");
	receiver = snap_cgroup(snapshot, "/t/to");
	EXPECT_EQ(10 * 1016, snap_value(sender, "rdma_tx_bytes"));
	EXPECT_EQ(10 * 1016, snap_value(receiver, "rdma_rx_bytes"));
	EXPECT_EQ(10 * 20, snap_value(receiver, "rdma_tx_bytes"));
	EXPECT_EQ(10, snap_value(sender, "rdma_rx_packets"));
	EXPECT_EQ(NULL, snap_counter(sender, "link_downed"));
}

TEST(mlx5_responder_is_adopted_once_it_can_move)
{
	struct swept swept;
	struct ibv_qp *qp;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	cgroup_remove("/t");
	cgroup_enter("/t/a");
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTR);

	ASSERT_EQ(0, track(&dut, true, &swept));
	EXPECT_EQ(0, swept.moved);
	EXPECT_EQ(1, swept.missed);
	EXPECT_EQ(1, job(&dut, "/t/a")->missed_qps);
	EXPECT_EQ(0, job(&dut, "/t/a")->qps);

	qp_move(&dut, qp, IBV_QPS_RTS);
	ASSERT_EQ(0, track(&dut, true, &swept));
	EXPECT_EQ(1, swept.moved);
	traffic_count(&dut, qp, 3);
	EXPECT_EQ(3, job_count(&dut, "/t/a"));
	EXPECT_EQ(NULL, snap_counter(job(&dut, "/t/a"), "np_cnp_sent"));
}

TEST(mlx5_qp_adopted_in_init_is_missed_if_it_runs_first)
{
	struct ibv_qp *qp;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	cgroup_remove("/t");
	cgroup_enter("/t/a");
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_INIT);
	ASSERT_EQ(0, track(&dut, true, NULL));
	EXPECT_EQ(0, job(&dut, "/t/a")->missed_qps);

	qp_move(&dut, qp, IBV_QPS_RTR);
	EXPECT_EQ(1, job(&dut, "/t/a")->missed_qps);
}

static bool enabled(struct dut *dut, const char *name)
{
	struct nldev_reply status = {};

	must(!nldev_status(dut, &status));
	return value_find(&status.top.values, name)->enabled;
}

TEST(mlx5_jobs_keep_their_bytes_when_the_optional_list_changes)
{
	struct ibv_qp *qp;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_roce);
	start_tracking(&dut);
	qp = qp_in(&dut, "/t/a", IBV_QPS_RTS);
	ASSERT_EQ(0, nldev_optional(&dut, "cc_rx_ce_pkts", "rdma_rx_bytes", NULL));
	sim_inject(&dut, "qp %u tx_packets=1 tx_bytes=100", qp->qp_num);
	EXPECT_EQ(100, snap_value(job(&dut, "/t/a"), "rdma_tx_bytes"));

	ASSERT_EQ(0, track(&dut, false, NULL));
	EXPECT_FALSE(enabled(&dut, "rdma_tx_bytes"));
	EXPECT_TRUE(enabled(&dut, "rdma_rx_bytes"));
	EXPECT_TRUE(enabled(&dut, "cc_rx_ce_pkts"));
}

TEST(mlx5_runs_out_of_sets_and_says_so)
{
	__u64 rest, missed, in_use;
	unsigned int sets;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	rest = rest_count(&dut);
	in_use = sim_read(&dut, "objects", "q_counter");
	missed = snap_scope(snapshot_take(&dut), RDMASTAT_SCOPE_PORT)->missed_qps;
	start_tracking(&dut);
	for (int i = 0; i < 260; i++) {
		cgroup_enter("/t/%d", i);
		traffic_count(&dut, qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS), 1);
	}

	sets = count_sets(&dut);
	EXPECT_GE(sets, 200);
	EXPECT_LE(sim_read(&dut, "objects", "q_counter"), 255 - 255 / 8);
	EXPECT_EQ(sets, job_count(&dut, "/t"));
	EXPECT_EQ(260 - sets, job(&dut, "/t")->missed_qps);
	EXPECT_EQ(1, job(&dut, "/t/259")->missed_qps);
	EXPECT_EQ(0, job(&dut, "/t/0")->missed_qps);
	EXPECT_EQ(rest + 260 - sets, rest_count(&dut));
	EXPECT_EQ(missed + 260 - sets,
		  snap_scope(snapshot_take(&dut), RDMASTAT_SCOPE_PORT)->missed_qps);

	ASSERT_EQ(0, track(&dut, false, NULL));
	EXPECT_TRUE(eventually(sim_read(&dut, "objects", "q_counter") == in_use));
}

TEST(mlx5_failed_set_fails_its_own_job_only)
{
	const struct snapshot *snapshot;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	start_tracking(&dut);
	traffic_count(&dut, qp_in(&dut, "/t/a", IBV_QPS_RTS), 1);
	traffic_count(&dut, qp_in(&dut, "/t/b", IBV_QPS_RTS), 2);
	snapshot_take(&dut);

	/* The default set is queried first, then the others as they were made. */
	sim_write(&dut, "fail", "QUERY_Q_COUNTER 2");
	snapshot = snapshot_take(&dut);
	EXPECT_EQ(EIO, snap_counter(snap_cgroup(snapshot, "/t/a"), "out_of_buffer")->error);
	EXPECT_EQ(1, snap_counter(snap_cgroup(snapshot, "/t/a"), "out_of_buffer")->value);
	EXPECT_EQ(EIO, snap_counter(snap_cgroup(snapshot, "/t"), "out_of_buffer")->error);
	EXPECT_EQ(2, snap_value(snap_cgroup(snapshot, "/t/b"), "out_of_buffer"));
	EXPECT_EQ(0, snap_counter(snap_scope(snapshot, RDMASTAT_SCOPE_UNATTRIBUTED),
				  "out_of_buffer")->error);
}

TEST_HARNESS_MAIN
