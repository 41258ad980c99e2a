// SPDX-License-Identifier: GPL-2.0
/* mlx5's optional bytes and packets, per port and per set. */
#include "lib/cgroup.h"
#include "lib/genl.h"
#include "lib/harness.h"
#include "lib/rules.h"

#define SMALL_TABLE 128

static const struct dut_kind dut_small = {
	.name = "small0", .driver = "mlx5", .model = "mlx5 small",
};

FIXTURE_VARIANT_ADD(on, small) { &dut_small };

static bool set_lists(const struct dut *dut, __u32 id, const char *name)
{
	static struct nldev_reply reply;

	must(!nldev_set(dut, id, &reply));
	return value_find(&reply.top.values, name);
}

static __u32 id_of_set(const struct dut *dut, const struct ibv_qp *qp)
{
	static struct nldev_reply sets;

	must(!nldev_sets(dut, &sets) && set_of(&sets, qp->qp_num));
	return set_of(&sets, qp->qp_num)->id;
}

static void enable(const struct dut *dut)
{
	must(!rules_enable(dut, TRAFFIC));
	rules_mark(dut);
}

TEST_F(on, port_is_the_sum_of_its_sets_and_the_rest)
{
	struct ibv_qp *early, *late, *second, *rest = qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS);
	__u32 a, b;

	early = qp_in_new_set(DUT, &a);
	rules_inject(DUT, early, 1000, "");
	EXPECT_FALSE(set_lists(DUT, a, RX_BYTES));

	enable(DUT);
	late = qp_in_new_set(DUT, &b);
	second = qp_create(DUT, IBV_QPT_UC, IBV_QPS_RTS);
	ASSERT_EQ(0, nldev_bind(DUT, second->qp_num, b));
	rules_inject(DUT, early, 1, "");
	rules_inject(DUT, late, 2, "");
	rules_inject(DUT, second, 4, "");
	rules_inject(DUT, rest, 8, "");
	ASSERT_EQ(0, nldev_unbind(DUT, second->qp_num, b));
	rules_inject(DUT, second, 16, "");

	EXPECT_EQ(1, rules_packets(DUT, a));
	EXPECT_EQ(6, rules_packets(DUT, b));
	rules_inject(DUT, late, 32, "");
	ASSERT_EQ(0, ibv_destroy_qp(late));
	EXPECT_EQ(63, rules_packets(DUT, 0));
}

TEST_F(on, pause_removes_every_rule_and_keeps_the_totals)
{
	__u64 objects = rules_objects(DUT);
	struct ibv_qp *qp;
	__u32 id;

	enable(DUT);
	qp = qp_in_new_set(DUT, &id);
	rules_inject(DUT, qp, 1, "");
	ASSERT_EQ(0, nldev_optional(DUT, NULL));
	EXPECT_EQ(objects, rules_objects(DUT));
	EXPECT_FALSE(set_lists(DUT, id, RX_BYTES));
	rules_inject(DUT, qp, 2, "out_of_buffer=5");

	ASSERT_EQ(0, nldev_optional(DUT, RX_BYTES, NULL));
	EXPECT_TRUE(set_lists(DUT, id, RX_BYTES));
	EXPECT_FALSE(set_lists(DUT, id, RX_PACKETS) || set_lists(DUT, id, TX_BYTES));
	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC));
	rules_inject(DUT, qp, 4, "");
	EXPECT_EQ(5, rules_packets(DUT, id));
	EXPECT_EQ(5, set_counter(DUT, id, "out_of_buffer"));
	EXPECT_EQ(5, rules_packets(DUT, 0));
}

TEST_F(on, congestion_and_traffic_counters_both_see_a_packet)
{
	struct ibv_qp *qps[2] = { qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS) };
	__u64 marked, in, out;
	__u32 id;

	qps[1] = qp_in_new_set(DUT, &id);
	ASSERT_EQ(0, rules_enable(DUT, CONGESTION));
	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC | CONGESTION));
	rules_mark(DUT);
	marked = port_counter(DUT, "cc_rx_ce_pkts");
	in = port_counter(DUT, "cc_rx_cnp_pkts");
	out = port_counter(DUT, "cc_tx_cnp_pkts");

	for (int i = 0; i < 2; i++) {
		rules_inject(DUT, qps[i], 1, "ecn=3");
		rules_inject(DUT, qps[i], 2, "opcode=0x81");
		rules_inject(DUT, qps[i], 4, "");
	}
	EXPECT_EQ(14, rules_packets(DUT, 0));
	EXPECT_EQ(7, rules_packets(DUT, id));

	ASSERT_EQ(0, rules_enable(DUT, CONGESTION));
	rules_inject(DUT, qps[1], 8, "ecn=3");
	EXPECT_EQ(marked + 10, port_counter(DUT, "cc_rx_ce_pkts"));
	EXPECT_EQ(in + 4, port_counter(DUT, "cc_rx_cnp_pkts"));
	EXPECT_EQ(out + 4, port_counter(DUT, "cc_tx_cnp_pkts"));
}

TEST_F(on, port_misses_nothing_while_rules_change)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	struct stream stream;
	__u64 packets;
	__u32 id;

	enable(DUT);
	stream_start(&stream, DUT, qp);
	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC | CONGESTION));
	ASSERT_EQ(0, nldev_unbind(DUT, qp->qp_num, id));
	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC));
	packets = stream_stop(&stream);
	EXPECT_EQ(packets, rules_packets(DUT, 0));
}

TEST_F(on, congestion_counters_miss_nothing_while_traffic_is_switched)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	struct stream stream;
	__u64 marked, out, each;

	ASSERT_EQ(0, rules_enable(DUT, CONGESTION));
	marked = port_counter(DUT, "cc_rx_ce_pkts");
	out = port_counter(DUT, "cc_tx_cnp_pkts");

	stream_start(&stream, DUT, qp);
	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC | CONGESTION));
	ASSERT_EQ(0, rules_enable(DUT, CONGESTION));
	each = stream_stop(&stream) / 3;
	EXPECT_EQ(marked + each, port_counter(DUT, "cc_rx_ce_pkts"));
	EXPECT_EQ(out + each, port_counter(DUT, "cc_tx_cnp_pkts"));
}

TEST(auto_mode_counts_traffic_only_if_asked)
{
	struct nldev_reply mode = {};
	struct ibv_qp *qp;
	struct dut dut;

	dut_open(&dut, &dut_small);
	enable(&dut);
	ASSERT_EQ(0, nldev_mode(&dut, &mode));
	EXPECT_FALSE(mode.top.has_optional);

	ASSERT_EQ(0, nldev_auto(&dut, RDMA_COUNTER_MASK_PID));
	ASSERT_EQ(0, nldev_mode(&dut, &mode));
	EXPECT_TRUE(mode.top.has_optional && !mode.top.optional);
	sim_write(&dut, "commands", "0");
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	EXPECT_EQ(0, sim_read(&dut, "commands", "SET_FLOW_TABLE_ENTRY"));
	EXPECT_FALSE(set_lists(&dut, id_of_set(&dut, qp), RX_BYTES));
	EXPECT_EQ(0, nldev_auto_optional(&dut, RDMA_COUNTER_MASK_PID, 0));
	EXPECT_REFUSED(EBUSY, nldev_auto_optional(&dut, RDMA_COUNTER_MASK_PID, 1));
	ASSERT_EQ(0, ibv_destroy_qp(qp));

	ASSERT_EQ(0, nldev_auto_optional(&dut, RDMA_COUNTER_MASK_PID, 2));
	ASSERT_EQ(0, nldev_mode(&dut, &mode));
	EXPECT_TRUE(mode.top.optional);
	qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	rules_inject(&dut, qp, 3, "");
	EXPECT_EQ(3, rules_packets(&dut, id_of_set(&dut, qp)));
	EXPECT_EQ(0, nldev_auto_optional(&dut, RDMA_COUNTER_MASK_PID, 1));
	EXPECT_REFUSED(EBUSY, nldev_auto(&dut, RDMA_COUNTER_MASK_PID));
	dut_reset(&dut);
}

static void *destroy_qp(void *qp)
{
	must(!ibv_destroy_qp(qp));
	return NULL;
}

TEST_F(on, rules_go_before_the_number_does)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	__u32 id, qpn = qp->qp_num;
	pthread_t thread;
	__u64 entries;

	enable(DUT);
	qp_in_new_set(DUT, &id);
	entries = sim_read(DUT, "objects", "flow_entry");
	ASSERT_EQ(0, nldev_bind(DUT, qpn, id));
	rules_inject(DUT, qp, 1, "");

	sim_write(DUT, "stall", "DESTROY_QP");
	ASSERT_EQ(0, pthread_create(&thread, NULL, destroy_qp, qp));
	ASSERT_TRUE(eventually(sim_read(DUT, "stall", NULL)));
	EXPECT_EQ(entries, sim_read(DUT, "objects", "flow_entry"));
	/* Enabling must not give a rule to the QP that is on its way out. */
	ASSERT_EQ(0, nldev_optional(DUT, NULL));
	ASSERT_EQ(0, rules_enable(DUT, TRAFFIC));
	EXPECT_EQ(entries, sim_read(DUT, "objects", "flow_entry"));
	sim_write(DUT, "stall", "none");
	ASSERT_EQ(0, pthread_join(thread, NULL));

	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	ASSERT_EQ(qpn, qp->qp_num);
	rules_inject(DUT, qp, 2, "");
	EXPECT_EQ(1, rules_packets(DUT, id));
	EXPECT_EQ(3, rules_packets(DUT, 0));
}

TEST_F(on, enabling_is_all_or_nothing)
{
	struct ibv_qp *qp;
	__u64 objects;
	int nth = 0;
	__u32 id;

	ASSERT_EQ(0, rules_enable(DUT, CONGESTION));
	qp_in_new_set(DUT, &id);
	qp = qp_in_new_set(DUT, &id);
	objects = rules_objects(DUT);

	for (;;) {
		sim_write(DUT, "fail", "any %d", ++nth);
		if (!rules_enable(DUT, TRAFFIC | CONGESTION))
			break;
		EXPECT_STRNE("", nldev_extack());
		ASSERT_EQ(objects, rules_objects(DUT)) TH_LOG("command %d", nth);
		EXPECT_FALSE(set_lists(DUT, id, TX_BYTES) || set_lists(DUT, id, RX_BYTES));
	}
	EXPECT_EQ(0, sim_read(DUT, "fail", NULL));
	EXPECT_LT(20, nth);
	sim_write(DUT, "fail", "none");
	rules_inject(DUT, qp, 1, "ecn=3");
	EXPECT_EQ(1, rules_packets(DUT, id));
}

TEST_F(on, failed_rule_fails_a_manual_bind_but_no_qp)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	unsigned int port_set = sim_qp_set(DUT, qp->qp_num);

	enable(DUT);
	for (int nth = 1; nth <= 2; nth++) {
		sim_write(DUT, "fail", "SET_FLOW_TABLE_ENTRY %d", nth);
		EXPECT_REFUSED(EIO, nldev_bind_new(DUT, qp->qp_num, NULL));
		EXPECT_EQ(0, count_sets(DUT));
		EXPECT_EQ(port_set, sim_qp_set(DUT, qp->qp_num));
		rules_inject(DUT, qp, 1, "");
	}

	ASSERT_EQ(0, nldev_auto_optional(DUT, RDMA_COUNTER_MASK_PID, 1));
	sim_write(DUT, "fail", "SET_FLOW_TABLE_ENTRY all");
	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	rules_inject(DUT, qp, 4, "out_of_buffer=5");
	EXPECT_EQ(5, set_counter(DUT, id_of_set(DUT, qp), "out_of_buffer"));
	EXPECT_FALSE(set_lists(DUT, id_of_set(DUT, qp), RX_BYTES));
	EXPECT_EQ(6, rules_packets(DUT, 0));
}

TEST(full_table_costs_a_job_its_bytes_and_says_so)
{
	const struct snap_object *job;
	struct ibv_qp *first, *last;
	struct dut dut;

	dut_open(&dut, &dut_small);
	cgroup_remove("/t");
	ASSERT_EQ(0, track(&dut, true, NULL));
	rules_mark(&dut);

	sim_write(&dut, "commands", "0");
	cgroup_enter("/t/a");
	first = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	for (int i = 1; i < SMALL_TABLE; i++)
		qp_create(&dut, IBV_QPT_UD, IBV_QPS_INIT);
	EXPECT_EQ(2 * SMALL_TABLE, sim_read(&dut, "commands", "SET_FLOW_TABLE_ENTRY"));
	EXPECT_EQ(2, sim_read(&dut, "commands", "ALLOC_FLOW_COUNTER"));
	cgroup_enter("/t/b");
	last = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	cgroup_enter("/");

	rules_inject(&dut, first, 1, "");
	rules_inject(&dut, last, 2, "out_of_buffer=5");
	EXPECT_EQ(3, rules_packets(&dut, 0));
	EXPECT_FALSE(set_lists(&dut, id_of_set(&dut, last), RX_BYTES));

	/* Too many QPs do not keep the counters from being enabled, nor count twice. */
	ASSERT_EQ(0, nldev_optional(&dut, NULL));
	enable(&dut);
	job = snap_cgroup(snapshot_take(&dut), "/t/a");
	EXPECT_EQ(100, snap_value(job, RX_BYTES));
	EXPECT_EQ(0, job->missed_qps);
	job = snap_cgroup(snapshot_take(&dut), "/t/b");
	EXPECT_EQ(5, snap_value(job, "out_of_buffer"));
	EXPECT_EQ(1, job->missed_qps);
	dut_reset(&dut);
}

TEST(raw_packet_qp_gets_no_rule_and_is_no_shortfall)
{
	struct dut dut;
	__u32 id;

	dut_open(&dut, &dut_mlx5_roce);
	ASSERT_EQ(0, rules_enable(&dut, TRAFFIC));
	sim_write(&dut, "commands", "0");
	ASSERT_EQ(0, nldev_bind_new(&dut, qp_create(&dut, IBV_QPT_RAW_PACKET, IBV_QPS_RTS)->qp_num,
				    &id));
	EXPECT_EQ(0, sim_read(&dut, "commands", "SET_FLOW_TABLE_ENTRY"));
	EXPECT_EQ(0, rules_packets(&dut, id));
	dut_reset(&dut);
}

static __u64 tables_for(const struct dut_kind *kind, const char *counter)
{
	struct dut dut;
	__u64 tables;

	dut_open(&dut, kind);
	tables = sim_read(&dut, "objects", "flow_table");
	must(!nldev_optional(&dut, counter, NULL));
	tables = sim_read(&dut, "objects", "flow_table") - tables;
	dut_reset(&dut);
	return tables;
}

TEST(each_direction_ends_in_an_exit_table)
{
	EXPECT_EQ(3, tables_for(&dut_small, RX_BYTES));
	EXPECT_EQ(3, tables_for(&dut_small, TX_BYTES));
}

TEST(device_without_the_tables_offers_none)
{
	struct nldev_reply status = {};
	struct dut dut;

	dut_open(&dut, &dut_mlx5_old);
	ASSERT_EQ(0, nldev_status(&dut, &status));
	EXPECT_EQ(NULL, value_find(&status.top.values, RX_BYTES));
	EXPECT_EQ(NULL, value_find(&status.top.values, TX_BYTES));
}

TEST(device_goes_with_rules_in_place)
{
	struct dut dut;
	__u32 id;

	dut_open(&dut, &dut_small);
	ASSERT_EQ(0, rules_enable(&dut, TRAFFIC | CONGESTION));
	qp_in_new_set(&dut, &id);
	EXPECT_EQ(0, sim_read(&dut, "refused", "total"));
	sim_del(dut.kind->name);
	EXPECT_FALSE(sysfs_device_exists(dut.name));
}

/* Taking out the first table of a chain moves the root, and any other changes a miss. */
TEST_F(on, table_that_would_not_go_is_used_again)
{
	static const char * const opcodes[] = { "SET_FLOW_TABLE_ROOT", "MODIFY_FLOW_TABLE" };
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	__u64 objects = rules_objects(DUT);

	for (unsigned int i = 0; i < ARRAY_SIZE(opcodes); i++) {
		ASSERT_EQ(0, rules_enable(DUT, TRAFFIC));
		sim_write(DUT, "fail", "%s all", opcodes[i]);
		ASSERT_EQ(0, nldev_optional(DUT, NULL));
		ASSERT_TRUE(eventually(sim_read(DUT, "fail", NULL)));
		dut_reset(DUT);

		ASSERT_EQ(0, rules_enable(DUT, TRAFFIC));
		rules_mark(DUT);
		rules_inject(DUT, qp, 5, "");
		EXPECT_EQ(5, rules_packets(DUT, 0));
		ASSERT_EQ(0, nldev_optional(DUT, NULL));
		EXPECT_TRUE(eventually(rules_objects(DUT) == objects));
	}
}

TEST_HARNESS_MAIN
