// SPDX-License-Identifier: GPL-2.0
/* The snapshot of the rdmastat netlink family, apart from what it says of cgroups. */
#include <sched.h>

#include "lib/genl.h"
#include "lib/harness.h"

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_ib);

static const struct snap_object *port_of(struct dut *dut)
{
	return snap_scope(snapshot_take(dut), RDMASTAT_SCOPE_PORT);
}

static const struct snap_object *port_in(const struct snapshot *snapshot, const struct dut *dut)
{
	for (unsigned int i = 0; i < snapshot->count; i++) {
		const struct snap_object *object = &snapshot->objects[i];

		if (object->scope == RDMASTAT_SCOPE_PORT && !strcmp(object->device, dut->name) &&
		    object->port == dut->port)
			return object;
	}
	return NULL;
}

static struct nlmsghdr *request_aged(const struct dut *dut, __u32 max_age)
{
	struct nlmsghdr *request = genl_begin(dut, RDMASTAT_CMD_SNAPSHOT_GET);

	mnl_attr_put_u32(request, RDMASTAT_A_STAT_MAX_AGE, max_age);
	return request;
}

static __u64 queries(const struct dut *dut)
{
	return sim_read(dut, "commands", "QUERY_Q_COUNTER") +
	       sim_read(dut, "commands", "QUERY_CONG_STATISTICS") +
	       sim_read(dut, "commands", "QUERY_VPORT_COUNTER") +
	       sim_read(dut, "commands", "ACCESS_REG");
}

TEST_F(on, has_every_file_with_its_value)
{
	const struct snap_object *port;
	struct values files = {};
	struct ibv_qp *qp;

	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	traffic_count(DUT, qp, 3);
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	set_lifespan(DUT, 0);

	port = port_of(DUT);
	ASSERT_EQ(0, sysfs_scrape(DUT, "hw_counters", &files));
	ASSERT_GT(files.count, 0);
	for (unsigned int i = 0; i < files.count; i++) {
		EXPECT_EQ(files.at[i].value, snap_value(port, files.at[i].name));
		EXPECT_NE(RDMASTAT_UNIT_UNSTATED, snap_counter(port, files.at[i].name)->unit);
		EXPECT_EQ(RDMASTAT_KIND_TOTAL, snap_counter(port, files.at[i].name)->kind);
	}
}

TEST_F(on, traffic_has_the_same_names)
{
	const struct snap_object *port = port_of(DUT);

	EXPECT_EQ(RDMASTAT_UNIT_BYTES, snap_counter(port, "rdma_tx_bytes")->unit);
	EXPECT_EQ(RDMASTAT_UNIT_BYTES, snap_counter(port, "rdma_rx_bytes")->unit);
	EXPECT_EQ(RDMASTAT_UNIT_PACKETS, snap_counter(port, "rdma_tx_packets")->unit);
	EXPECT_EQ(RDMASTAT_UNIT_PACKETS, snap_counter(port, "rdma_rx_packets")->unit);
}

TEST_F(on, sample_time_is_monotonic_time)
{
	__u64 before = now_ns();
	const struct snap_counter *counter = snap_counter(port_of(DUT), COUNTER);

	EXPECT_GE(counter->sample_time, before);
	EXPECT_LE(counter->sample_time + counter->age, now_ns());
}

TEST_F(on, values_only_follow_the_same_layout)
{
	struct snapshot bare = {};
	const struct snapshot *full;
	struct nlmsghdr *request;
	struct ibv_qp *qp;

	qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS);
	traffic_count(DUT, qp, 3);
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	full = snapshot_take(DUT);

	request = genl_begin(DUT, RDMASTAT_CMD_SNAPSHOT_GET);
	mnl_attr_put(request, RDMASTAT_A_STAT_VALUES_ONLY, 0, "");
	ASSERT_EQ(0, snapshot_send(request, &bare));
	ASSERT_EQ(full->count, bare.count);
	EXPECT_NE(bare.objects[0].layout, bare.objects[1].layout);

	for (unsigned int o = 0; o < bare.count; o++) {
		EXPECT_EQ(full->objects[o].layout, bare.objects[o].layout);
		ASSERT_EQ(full->objects[o].count, bare.objects[o].count);
		for (unsigned int i = 0; i < bare.objects[o].count; i++) {
			EXPECT_STREQ("", bare.objects[o].at[i].name);
			EXPECT_EQ(full->objects[o].at[i].value, bare.objects[o].at[i].value);
		}
	}
}

TEST_F(on, filters)
{
	struct nlmsghdr *request = genl_begin(NULL, RDMASTAT_CMD_SNAPSHOT_GET);
	struct snapshot snapshot = {};

	mnl_attr_put_strz(request, RDMASTAT_A_STAT_DEV_NAME, DUT->name);
	mnl_attr_put_u32(request, RDMASTAT_A_STAT_SCOPE, RDMASTAT_SCOPE_DEVICE);
	mnl_attr_put_u32(request, RDMASTAT_A_STAT_SCOPE, RDMASTAT_SCOPE_PORT);
	mnl_attr_put_strz(request, RDMASTAT_A_STAT_NAMES, COUNTER);
	mnl_attr_put_strz(request, RDMASTAT_A_STAT_NAMES, "rdma_rx_bytes");
	mnl_attr_put_strz(request, RDMASTAT_A_STAT_NAMES, "of_another_driver");
	ASSERT_EQ(0, snapshot_send(request, &snapshot));

	ASSERT_EQ(2, snapshot.count);
	EXPECT_EQ(RDMASTAT_SCOPE_DEVICE, snapshot.objects[0].scope);
	EXPECT_EQ(2, port_in(&snapshot, DUT)->count);
	EXPECT_NE(NULL, snap_counter(port_in(&snapshot, DUT), "rdma_rx_bytes"));
}

TEST_F(on, bad_requests)
{
	struct dut no_port = *DUT, no_device = *DUT;
	struct snapshot snapshot = {};
	struct nlmsghdr *request;

	no_port.port = 9;
	no_device.index = 0xffffffff;
	EXPECT_REFUSED(ENODEV, snapshot_send(request_aged(&no_port, 0), &snapshot));
	EXPECT_REFUSED(ENODEV, snapshot_send(request_aged(&no_device, 0), &snapshot));
	EXPECT_REFUSED(ENODEV, track(&no_port, true, NULL));
	EXPECT_REFUSED(ENODEV, track(&no_device, true, NULL));
	EXPECT_EQ(-EINVAL, track_send(genl_begin(DUT, RDMASTAT_CMD_TRACK_SET), NULL));

	request = request_aged(NULL, 0);
	mnl_attr_put_strz(request, RDMASTAT_A_STAT_DEV_NAME, "absent");
	EXPECT_REFUSED(ENODEV, snapshot_send(request, &snapshot));

	request = request_aged(DUT, 0);
	mnl_attr_put_u32(request, RDMASTAT_A_STAT_SCOPE, 4);
	EXPECT_REFUSED(ERANGE, snapshot_send(request, &snapshot));

	request = request_aged(DUT, 0);
	for (int i = 0; i <= RDMASTAT_MAX_FILTERS; i++)
		mnl_attr_put_strz(request, RDMASTAT_A_STAT_NAMES, "x");
	EXPECT_REFUSED(E2BIG, snapshot_send(request, &snapshot));

	EXPECT_EQ(0, snapshot_send(request_aged(DUT, 0xffffffff), &snapshot));
	EXPECT_EQ(0, port_of(DUT)->tracking);
}

TEST_F(on, root_of_a_user_namespace_changes_nothing)
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER | CLONE_NEWNET));
	EXPECT_REFUSED(EPERM, track(DUT, true, NULL));
	EXPECT_EQ(0, port_of(DUT)->tracking);
}

static int count_objects_in_new_netns(void *unused)
{
	struct snapshot snapshot = {};

	must(!unshare(CLONE_NEWNET));
	must(!snapshot_send(request_aged(NULL, 0), &snapshot));
	return -!!snapshot.count;
}

static bool netns_mode(const char *mode)
{
	char command[64];

	snprintf(command, sizeof(command), "rdma system set netns %s 2> /dev/null", mode);
	return !system(command);
}

TEST(exclusive_network_namespace_sees_no_device_of_another)
{
	struct dut dut;

	dut_open(&dut, &dut_rxe);
	/* The mode changes only once the namespaces of earlier cases have gone. */
	ASSERT_TRUE(eventually(netns_mode("exclusive")));
	EXPECT_EQ(0, reap(spawn(count_objects_in_new_netns, NULL)));
	ASSERT_TRUE(eventually(netns_mode("shared")));
	EXPECT_EQ(-1, reap(spawn(count_objects_in_new_netns, NULL)));
}

TEST(pma_data_is_in_bytes)
{
	const struct snap_object *port;
	struct values files = {};
	__u64 bytes, packets;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	port = port_of(&dut);
	bytes = snap_value(port, "rdma_tx_bytes");
	packets = snap_value(port, "rdma_rx_packets");
	sim_inject(&dut, "qp %u tx_packets=1 tx_bytes=4000 rx_packets=7 rx_bytes=700",
		   qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS)->qp_num);

	port = port_of(&dut);
	EXPECT_EQ(bytes + 4000, snap_value(port, "rdma_tx_bytes"));
	EXPECT_EQ(bytes + 4000, snap_value(port, "port_xmit_data"));
	EXPECT_EQ(RDMASTAT_UNIT_BYTES, snap_counter(port, "port_xmit_data")->unit);
	EXPECT_EQ(packets + 7, snap_value(port, "rdma_rx_packets"));

	ASSERT_EQ(0, sysfs_scrape(&dut, "counters", &files));
	EXPECT_EQ(21, files.count);
	for (unsigned int i = 0; i < files.count; i++)
		EXPECT_NE(NULL, snap_counter(port, files.at[i].name));
}

TEST(saturation_shows_and_a_reset_lowers_nothing)
{
	const struct snap_counter *counter;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_old);
	sim_inject(&dut, "port link_downed=254");
	counter = snap_counter(port_of(&dut), "link_downed");
	EXPECT_EQ(RDMASTAT_KIND_SATURATING, counter->kind);
	EXPECT_FALSE(counter->saturated);

	sim_inject(&dut, "port link_downed=9");
	counter = snap_counter(port_of(&dut), "link_downed");
	EXPECT_EQ(255, counter->value);
	EXPECT_TRUE(counter->saturated);

	sim_inject(&dut, "pma_reset");
	sim_inject(&dut, "port link_downed=2");
	counter = snap_counter(port_of(&dut), "link_downed");
	EXPECT_EQ(257, counter->value);
	EXPECT_FALSE(counter->saturated);
	EXPECT_EQ(2, pma_counter(&dut, "link_downed"));
}

TEST(layout_changes_with_the_optional_counters)
{
	struct dut dut;
	__u64 layout;

	dut_open(&dut, &dut_mlx5_roce);
	layout = port_of(&dut)->layout;
	EXPECT_EQ(NULL, snap_counter(port_of(&dut), "cc_rx_cnp_pkts"));

	ASSERT_EQ(0, nldev_optional(&dut, "cc_rx_cnp_pkts", NULL));
	EXPECT_NE(layout, port_of(&dut)->layout);
	EXPECT_NE(NULL, snap_counter(port_of(&dut), "cc_rx_cnp_pkts"));
}

TEST(one_query_per_source_that_is_wanted)
{
	struct snapshot snapshot = {};
	struct nlmsghdr *request;
	struct dut dut;
	__u32 id;

	dut_open(&dut, &dut_mlx5_ib);
	for (int i = 0; i < 5; i++)
		qp_in_new_set(&dut, &id);
	snapshot_take(&dut);

	/* Six sets, congestion, the port register, and the two attributes of the PMA. */
	sim_write(&dut, "commands", "0");
	snapshot_take(&dut);
	EXPECT_EQ(10, queries(&dut));

	ASSERT_EQ(0, snapshot_send(request_aged(&dut, 60000), &snapshot));
	EXPECT_EQ(10, queries(&dut));

	request = request_aged(&dut, 0);
	mnl_attr_put_strz(request, RDMASTAT_A_STAT_NAMES, "rdma_tx_bytes");
	ASSERT_EQ(0, snapshot_send(request, &snapshot));
	EXPECT_EQ(11, queries(&dut));
}

static int snapshots_as_nobody(void *dut)
{
	become_nobody();
	for (int i = 0; i < 5; i++)
		snapshot_take(dut);
	return 0;
}

TEST(nobody_is_held_to_the_lifespan_even_by_a_failing_source)
{
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	set_lifespan(&dut, 10000);
	snapshot_take(&dut);
	sim_write(&dut, "commands", "0");
	ASSERT_EQ(0, reap(spawn(snapshots_as_nobody, &dut)));
	EXPECT_EQ(0, queries(&dut));

	set_lifespan(&dut, 2000);
	sim_write(&dut, "fail", "QUERY_CONG_STATISTICS all");
	sleep_ms(2000);
	ASSERT_EQ(0, reap(spawn(snapshots_as_nobody, &dut)));
	EXPECT_EQ(1, sim_read(&dut, "commands", "QUERY_CONG_STATISTICS"));
}

TEST(failed_source_gives_its_last_good_values)
{
	const struct snap_object *port;
	struct snap_counter good;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	sim_inject(&dut, "port np_cnp_sent=3");
	good = *snap_counter(port_of(&dut), "np_cnp_sent");
	sim_inject(&dut, "port np_cnp_sent=4");
	sim_write(&dut, "fail", "QUERY_CONG_STATISTICS all");
	sleep_ms(20);

	port = port_of(&dut);
	EXPECT_EQ(EIO, snap_counter(port, "np_cnp_sent")->error);
	EXPECT_EQ(good.value, snap_counter(port, "np_cnp_sent")->value);
	EXPECT_EQ(good.sample_time, snap_counter(port, "np_cnp_sent")->sample_time);
	EXPECT_GE(snap_counter(port, "np_cnp_sent")->age, 20000000);
	EXPECT_EQ(0, snap_counter(port, "out_of_buffer")->error);

	sim_write(&dut, "fail", "none");
	EXPECT_EQ(good.value + 4, snap_value(port_of(&dut), "np_cnp_sent"));
}

TEST(stalled_device_leaves_the_others_fresh)
{
	struct snapshot snapshot = {};
	struct dut stalled, other;
	__u64 before;

	dut_open(&stalled, &dut_mlx5_ib);
	dut_open(&other, &dut_mlx5_roce);
	before = snap_value(port_of(&other), "np_cnp_sent");
	sim_inject(&other, "port np_cnp_sent=1");

	sim_write(&stalled, "stall", "any");
	EXPECT_EQ(0, snapshot_send(request_aged(NULL, 0), &snapshot));
	sim_write(&stalled, "stall", "none");

	EXPECT_EQ(ETIMEDOUT, snap_counter(port_in(&snapshot, &stalled), "np_cnp_sent")->error);
	EXPECT_EQ(before + 1, snap_value(port_in(&snapshot, &other), "np_cnp_sent"));
}

TEST(new_registration_starts_at_zero_under_a_new_generation)
{
	struct dut dut;
	char pci[32];
	__u64 generation;

	dut_open(&dut, &dut_mlx5_old);
	sim_inject(&dut, "port symbol_error=3");
	generation = port_of(&dut)->generation;

	ASSERT_EQ(0, file_read(pci, sizeof(pci), SIM_ROOT "/%s/pci", dut.kind->name));
	ASSERT_EQ(0, file_write(pci, "/sys/bus/pci/drivers/mlx5_core/unbind"));
	ASSERT_EQ(0, file_write(pci, "/sys/bus/pci/drivers/mlx5_core/bind"));

	dut_open(&dut, &dut_mlx5_old);
	EXPECT_NE(generation, port_of(&dut)->generation);
	EXPECT_EQ(0, snap_value(port_of(&dut), "symbol_error"));
}

TEST_HARNESS_MAIN
