// SPDX-License-Identifier: GPL-2.0
/* The snapshot and tracking calls of librdmastat. */
#include <rdmastat_snapshot.h>

#include "lib/cgroup.h"
#include "lib/harness.h"
#include "lib/syscalls.h"

FIXTURE(client) {
	struct rdmastat *rs;
	struct dut dut;
};

FIXTURE_SETUP(client)
{
	dut_open(DUT, &dut_mlx5_roce);
	self->rs = rdmastat_open();
	ASSERT_NE(NULL, self->rs);
}

FIXTURE_TEARDOWN_PARENT(client)
{
	dut_reset(DUT);
	cgroup_remove("/library");
}

static const struct rdmastat_record *port_record(struct rdmastat *rs, const struct dut *dut)
{
	struct rdmastat_snapshot *snapshot = rdmastat_take_snapshot(rs);

	must(snapshot);
	for (size_t i = 0; i < snapshot->num_records; i++) {
		const struct rdmastat_record *record = snapshot->records[i];

		if (record->scope == RDMASTAT_SCOPE_PORT && record->dev_index == dut->index)
			return record;
	}
	die("%s is not in the snapshot", dut->name);
}

static const struct rdmastat_filter fresh = { .flags = RDMASTAT_FILTER_MAX_AGE };

TEST_F(client, values_alone_mean_the_same_and_outlive_the_connection)
{
	const struct rdmastat_record *first, *second;

	ASSERT_EQ(0, rdmastat_set_filter(self->rs, &fresh));
	first = port_record(self->rs, DUT);
	sim_inject(DUT, "port np_cnp_sent=7");
	second = port_record(self->rs, DUT);
	rdmastat_close(self->rs);

	ASSERT_EQ(first->num_counters, second->num_counters);
	ASSERT_LT(30, first->num_counters);
	for (size_t i = 0; i < first->num_counters; i++) {
		const struct rdmastat_counter *a = &first->counters[i], *b = &second->counters[i];

		/* The same address: the name came once. */
		EXPECT_EQ(a->name, b->name);
		EXPECT_EQ(a->unit, b->unit);
		EXPECT_EQ(a->value + (strcmp(a->name, "np_cnp_sent") ? 0 : 7), b->value);
		EXPECT_LT(a->source->sample_time_ns, b->source->sample_time_ns);
	}
	EXPECT_EQ(RDMASTAT_UNIT_BYTES, rdmastat_find_counter(second, "rdma_tx_bytes")->unit);
}

static int take(void *rs)
{
	return rdmastat_take_snapshot(rs) ? 0 : -errno;
}

TEST_F(client, later_snapshots_take_two_system_calls)
{
	struct rdmastat_filter filter = { .dev_name = DUT->name };

	ASSERT_EQ(0, rdmastat_set_filter(self->rs, &filter));
	ASSERT_EQ(0, take(self->rs));
	EXPECT_EQ(2, count_syscalls(take, self->rs));
}

TEST_F(client, names_are_fetched_again_when_the_layout_changes)
{
	const struct rdmastat_record *before = port_record(self->rs, DUT);

	ASSERT_EQ(0, nldev_optional(DUT, "cc_rx_ce_pkts", NULL));
	EXPECT_NE(NULL, rdmastat_find_counter(port_record(self->rs, DUT), "cc_rx_ce_pkts"));
	ASSERT_EQ(0, nldev_optional(DUT, NULL));
	EXPECT_EQ(before->num_counters, port_record(self->rs, DUT)->num_counters);
	EXPECT_NE(NULL, rdmastat_find_counter(before, "np_cnp_sent"));
}

TEST_F(client, bad_filters_change_nothing)
{
	static const char * const names[RDMASTAT_MAX_FILTERS + 1] = { "out_of_buffer" };
	struct rdmastat_filter one = { .names = names, .num_names = 1 };
	struct rdmastat_filter many = { .names = names, .num_names = ARRAY_SIZE(names) };
	struct rdmastat_filter flag = { .flags = 2 }, scope = { .scopes = 16 };
	struct rdmastat_filter huge = { .dev_name = memset(calloc(1, 40001), 'x', 40000) };
	struct rdmastat_filter absent = { .dev_name = "nosuch" };

	ASSERT_EQ(0, rdmastat_set_filter(self->rs, &one));
	EXPECT_EQ(E2BIG, rdmastat_set_filter(self->rs, &many));
	EXPECT_EQ(E2BIG, rdmastat_set_filter(self->rs, &huge));
	EXPECT_EQ(EINVAL, rdmastat_set_filter(self->rs, &flag));
	EXPECT_EQ(EINVAL, rdmastat_set_filter(self->rs, &scope));
	EXPECT_EQ(1, port_record(self->rs, DUT)->num_counters);

	ASSERT_EQ(0, rdmastat_set_filter(self->rs, &absent));
	EXPECT_EQ(-ENODEV, take(self->rs));
	EXPECT_STRNE("", rdmastat_explanation(self->rs));
	ASSERT_EQ(0, rdmastat_set_filter(self->rs, NULL));
	EXPECT_LT(1, port_record(self->rs, DUT)->num_counters);
	EXPECT_STREQ("", rdmastat_explanation(self->rs));
}

TEST_F(client, tracking_counts_for_the_cgroup)
{
	struct rdmastat_filter filter = fresh;
	struct rdmastat_snapshot *snapshot;
	struct rdmastat_track_result result;
	struct ibv_qp *qp;

	cgroup_enter("/library");
	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	EXPECT_EQ(EINVAL, rdmastat_track(self->rs, DUT->index, 1, 4, NULL));
	EXPECT_EQ(ENODEV, rdmastat_track(self->rs, DUT->index, 2, RDMASTAT_TRACK_ON, NULL));
	ASSERT_EQ(0, rdmastat_track(self->rs, DUT->index, 1,
				    RDMASTAT_TRACK_ON | RDMASTAT_TRACK_NO_TRAFFIC, &result));
	EXPECT_EQ(1, result.moved_qps);
	EXPECT_EQ(RDMASTAT_TRACKING_ON, port_record(self->rs, DUT)->tracking);
	traffic_count(DUT, qp, 3);

	filter.scopes = 1 << RDMASTAT_SCOPE_CGROUP;
	filter.cgroup_id = cgroup_id("/library");
	ASSERT_EQ(0, rdmastat_set_filter(self->rs, &filter));
	snapshot = rdmastat_take_snapshot(self->rs);
	ASSERT_NE(NULL, snapshot);
	ASSERT_EQ(1, snapshot->num_records);
	EXPECT_STREQ("/library", snapshot->records[0]->cgroup_path);
	EXPECT_EQ(1, snapshot->records[0]->qps);
	EXPECT_EQ(3, rdmastat_find_counter(snapshot->records[0], COUNTER)->value);
	EXPECT_EQ(NULL, rdmastat_find_counter(snapshot->records[0], "rdma_tx_bytes"));
	rdmastat_free_snapshot(snapshot);
}

TEST_HARNESS_MAIN
