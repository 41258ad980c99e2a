// SPDX-License-Identifier: GPL-2.0
/* Attaching points to running flows, and reading many objects in one call. */
#include <pthread.h>
#include <signal.h>

#include "lib/counters.h"
#include "lib/harness.h"

DUT_VARIANT(mlx5_roce);
DUT_VARIANT(mlx5_old_roce);

#define HAS_BULKS	(variant->kind != &dut_mlx5_old_roce)
#define QUERIES		sim_read(DUT, "commands", "QUERY_FLOW_COUNTER")
#define HARDWARE	sim_read(DUT, "objects", "flow_counter")
#define VERBS		rdmastat(DUT)

#define ATTACH(object, flow) rdmastat_attach(VERBS, object, (flow)->handle, flow_points, NUM_VALUES)
#define DETACH(object, flow) rdmastat_detach(VERBS, object, (flow)->handle)

TEST_F(on, counts_only_while_attached)
{
	struct ibv_flow *flow = flow_create(DUT, 1, NULL);
	__u32 object = object_create(DUT);

	for (int round = 1; round <= 3; round++) {
		flow_inject(DUT, 1, 100);
		ASSERT_EQ(0, ATTACH(object, flow));
		flow_inject(DUT, 1, 2);
		EXPECT_EQ(EBUSY, rdmastat_destroy_counters(VERBS, object));
		ASSERT_EQ(0, DETACH(object, flow));
	}
	flow_inject(DUT, 1, 100);
	EXPECT_EQ(ENOENT, DETACH(object, flow));
	EXPECT_EQ(6, object_value(DUT, object, PACKETS));
	EXPECT_EQ(6 * FLOW_PACKET_SIZE, object_value(DUT, object, BYTES));
	EXPECT_EQ(0, rdmastat_destroy_counters(VERBS, object));
}

TEST_F(on, counts_outlive_the_flow)
{
	struct ibv_flow *flow = flow_create(DUT, 1, NULL);
	__u32 object = object_create(DUT);
	__u64 queries;

	ASSERT_EQ(0, ATTACH(object, flow));
	flow_inject(DUT, 1, 3);
	ASSERT_EQ(0, ibv_destroy_flow(flow));

	/* The next flow takes the same handle, and is not attached. */
	flow = flow_create(DUT, 1, NULL);
	flow_inject(DUT, 1, 100);
	EXPECT_EQ(ENOENT, DETACH(object, flow));
	EXPECT_EQ(3, object_value(DUT, object, PACKETS));
	queries = QUERIES;
	EXPECT_EQ(3, object_value(DUT, object, PACKETS));
	EXPECT_EQ(queries, QUERIES);
	EXPECT_EQ(0, rdmastat_destroy_counters(VERBS, object));
}

TEST_F(on, flow_names_the_object_of_its_spec)
{
	struct ibv_counters *counters = counters_create(DUT);
	struct ibv_flow *counted = flow_create(DUT, 1, counters);
	struct ibv_flow *other = flow_create(DUT, 2, NULL);
	__u32 second = object_create(DUT);
	__u64 value;

	EXPECT_EQ(-EINVAL, object_read(DUT, other->handle, 0, &value));
	ASSERT_EQ(0, object_attach(DUT, counted->handle, other->handle, RDMASTAT_PACKETS, 2));
	flow_inject(DUT, 1, 1);
	ASSERT_EQ(0, ATTACH(second, counted));
	flow_inject(DUT, 1, 2);
	flow_inject(DUT, 2, 4);
	ASSERT_EQ(0, DETACH(second, counted));
	EXPECT_EQ(ENOENT, DETACH(counted->handle, counted));
	flow_inject(DUT, 1, 8);

	EXPECT_EQ(11, object_value(DUT, counted->handle, PACKETS));
	EXPECT_EQ(4, counters_value(counters, 2));
	EXPECT_EQ(2, object_value(DUT, second, PACKETS));
}

TEST_F(on, own_handle_outlasts_the_flow_that_named_the_object)
{
	struct ibv_counters *counters = counters_create(DUT);
	struct ibv_flow *counted = flow_create(DUT, 1, counters);
	struct ibv_flow *other = flow_create(DUT, 2, NULL);
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);
	__u32 object;

	EXPECT_EQ(EINVAL, rdmastat_flow_counters(VERBS, other->handle, &object));
	ASSERT_EQ(0, rdmastat_flow_counters(VERBS, counted->handle, &object));
	ASSERT_EQ(0, ATTACH(counted->handle, other));
	ASSERT_EQ(0, object_attach(DUT, counted->handle, qp->handle, COUNTER, 2));
	flow_inject(DUT, 1, 1);
	ASSERT_EQ(0, ibv_destroy_flow(counted));
	flow_inject(DUT, 2, 2);

	EXPECT_EQ(3, object_value(DUT, object, PACKETS));
	EXPECT_EQ(EBUSY, ibv_destroy_counters(counters));
	EXPECT_EQ(0, DETACH(object, other));
	EXPECT_EQ(0, DETACH(object, qp));
	EXPECT_EQ(0, ibv_destroy_counters(counters));
}

TEST_F(on, both_rules_of_a_default_flow_change_or_neither)
{
	struct flow_request request = { .type = IBV_FLOW_ATTR_ALL_DEFAULT };
	struct ibv_flow *flow = flow_try(DUT, flow_qp(DUT), &request);
	__u32 object = object_create(DUT);

	ASSERT_NE(NULL, flow);
	for (int nth = 1; nth <= 2; nth++) {
		sim_write(DUT, "fail", "SET_FLOW_TABLE_ENTRY %d", nth);
		EXPECT_EQ(EIO, ATTACH(object, flow));
	}
	sim_inject(DUT, "packet dmac=03:00:00:00:00:01 packets=100");
	ASSERT_EQ(0, ATTACH(object, flow));
	for (int nth = 1; nth <= 2; nth++) {
		sim_write(DUT, "fail", "SET_FLOW_TABLE_ENTRY %d", nth);
		EXPECT_EQ(EIO, DETACH(object, flow));
	}
	sim_inject(DUT, "packet dmac=02:00:00:00:00:01 packets=1");
	sim_inject(DUT, "packet dmac=03:00:00:00:00:01 packets=2");
	ASSERT_EQ(0, DETACH(object, flow));
	sim_inject(DUT, "packet dmac=03:00:00:00:00:01 packets=100");
	EXPECT_EQ(3, object_value(DUT, object, PACKETS));
}

TEST_F(on, counter_that_stays_in_an_entry_is_not_reused)
{
	struct ibv_flow *flow = flow_create(DUT, 1, counters_create(DUT));
	struct ibv_flow *twin = flow_create(DUT, 1, NULL);
	struct ibv_flow *other = flow_create(DUT, 2, NULL);
	__u32 first = object_create(DUT), second = object_create(DUT);
	__u64 refused = sim_read(DUT, "refused", "total");

	ASSERT_EQ(0, ATTACH(first, twin));
	sim_write(DUT, "fail", "SET_FLOW_TABLE_ENTRY 1");
	ASSERT_EQ(0, ibv_destroy_flow(twin));
	ASSERT_EQ(1, sim_read(DUT, "fail", NULL));
	/* With its last sample taken, the counter would be the next to be given out. */
	EXPECT_EQ(0, object_value(DUT, first, PACKETS));
	ASSERT_EQ(0, rdmastat_destroy_counters(VERBS, first));

	ASSERT_EQ(0, ATTACH(second, other));
	flow_inject(DUT, 1, 100);
	flow_inject(DUT, 2, 1);
	EXPECT_EQ(1, object_value(DUT, second, PACKETS));
	EXPECT_EQ(100, object_value(DUT, flow->handle, PACKETS));
	EXPECT_EQ(refused, sim_read(DUT, "refused", "total"));
}

TEST_F(on, full_entry_refuses_more_counters)
{
	struct ibv_flow *flow = flow_create(DUT, 1, NULL);
	__u32 object = object_create(DUT);
	int attached = 0, err;

	while (!(err = ATTACH(object, flow)))
		attached++;
	EXPECT_EQ(ENOSPC, err);
	EXPECT_EQ(8, attached);
	flow_inject(DUT, 1, 1);
	ASSERT_EQ(0, DETACH(object, flow));
	flow_inject(DUT, 1, 1);
	EXPECT_EQ(attached, object_value(DUT, object, PACKETS));
}

TEST_F(on, flow_counts_packets_and_bytes_only)
{
	struct ibv_flow *flow = flow_create(DUT, 1, NULL);
	struct rdmastat_point_info names[3];
	__u32 object = object_create(DUT), total;

	ASSERT_EQ(0, rdmastat_list_points(VERBS, flow->handle, names, ARRAY_SIZE(names), &total));
	ASSERT_EQ(2, total);
	EXPECT_STREQ(RDMASTAT_PACKETS, names[0].name);
	EXPECT_EQ(RDMASTAT_POINT_PACKETS, names[0].unit);
	EXPECT_STREQ(RDMASTAT_BYTES, names[1].name);
	EXPECT_EQ(RDMASTAT_POINT_BYTES, names[1].unit);
	EXPECT_EQ(-EOPNOTSUPP, object_attach(DUT, object, flow->handle, "out_of_buffer", 0));
}

TEST_F(on, attaching_takes_the_privilege_of_the_flow)
{
	struct ibv_flow *flow = flow_create(DUT, 1, NULL);
	__u32 object = object_create(DUT);

	ASSERT_EQ(0, ATTACH(object, flow));
	flow_inject(DUT, 1, 1);
	ASSERT_EQ(0, seteuid(NOBODY));
	EXPECT_EQ(EPERM, ATTACH(object, flow));
	EXPECT_EQ(-EPERM, object_attach(DUT, object, flow_qp(DUT)->handle, "out_of_buffer", 0));
	EXPECT_EQ(1, object_value(DUT, object, PACKETS));
	EXPECT_EQ(0, DETACH(object, flow));
	ASSERT_EQ(0, seteuid(0));
}

TEST_F(on, one_call_reads_many)
{
	uint64_t values[300][3];
	__u32 handles[300], culprit;
	__u64 queries;

	for (int i = 0; i < ARRAY_SIZE(handles); i++) {
		handles[i] = flow_create(DUT, i, counters_create(DUT))->handle;
		flow_inject(DUT, i, i);
	}

	memset(values, 0xff, sizeof(values));
	queries = QUERIES;
	ASSERT_EQ(0, rdmastat_read_counters(VERBS, handles, ARRAY_SIZE(handles), *values, 3, 0,
					    &culprit));
	EXPECT_EQ(HAS_BULKS ? 3 : ARRAY_SIZE(handles), QUERIES - queries);
	for (int i = 0; i < ARRAY_SIZE(handles); i++) {
		ASSERT_EQ(i, values[i][PACKETS]);
		ASSERT_EQ(i * FLOW_PACKET_SIZE, values[i][BYTES]);
		ASSERT_EQ(0, values[i][2]);
	}

	/* A range that starts and ends off the firmware's alignment. */
	flow_inject(DUT, 135, 1000);
	ASSERT_EQ(0, rdmastat_read_counters(VERBS, &handles[131], 6, *values, 3, 0, NULL));
	EXPECT_EQ(131, values[0][PACKETS]);
	EXPECT_EQ(1135, values[4][PACKETS]);

	sim_write(DUT, "fail", "QUERY_FLOW_COUNTER 2");
	EXPECT_EQ(EIO, rdmastat_read_counters(VERBS, handles, ARRAY_SIZE(handles), *values, 3, 0,
					      &culprit));
	EXPECT_EQ(HAS_BULKS ? 128 : 1, culprit);
}

struct racer {
	struct dut *dut;
	__u32 object;
	bool stop;
};

static void *read_rising(void *arg)
{
	struct racer *racer = arg;
	__u64 last = 0;

	while (!__atomic_load_n(&racer->stop, __ATOMIC_RELAXED)) {
		__u64 value = object_value(racer->dut, racer->object, PACKETS);

		must(value >= last);
		last = value;
	}
	return NULL;
}

/* Flows and a QP come, go, attach and detach at random, under a reader. */
TEST_F(on, value_never_falls_and_ends_exact)
{
	struct racer racer = { DUT, object_create(DUT) };
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RAW_PACKET, IBV_QPS_RTR);
	struct ibv_flow *flows[8] = { flow_create(DUT, 0, NULL) };
	bool attached[ARRAY_SIZE(flows)] = { true }, watched = false;
	unsigned int seed = 1;
	__u64 expected = 0;
	pthread_t reader;

	ASSERT_EQ(0, ATTACH(racer.object, flows[0]));
	ASSERT_EQ(0, pthread_create(&reader, NULL, read_rising, &racer));
	for (int step = 1; step <= 300; step++) {
		unsigned int i = rand_r(&seed) % ARRAY_SIZE(flows), action = rand_r(&seed) % 4;

		if (!flows[i]) {
			flows[i] = flow_create(DUT, i, NULL);
		} else if (action == 0) {
			ASSERT_EQ(0, ibv_destroy_flow(flows[i]));
			flows[i] = NULL;
			attached[i] = false;
		} else if (action == 1 && HAS_BULKS) {
			ASSERT_EQ(0, watched ? DETACH(racer.object, qp) :
				  object_attach(DUT, racer.object, qp->handle, COUNTER, PACKETS));
			watched = !watched;
		} else {
			ASSERT_EQ(0, attached[i] ? DETACH(racer.object, flows[i]) :
						   ATTACH(racer.object, flows[i]));
			attached[i] = !attached[i];
		}
		flow_inject(DUT, i, step);
		sim_inject(DUT, "qp %u %s=1", qp->qp_num, COUNTER);
		expected += attached[i] * step + watched;
	}
	__atomic_store_n(&racer.stop, true, __ATOMIC_RELAXED);
	pthread_join(reader, NULL);
	EXPECT_EQ(expected, object_value(DUT, racer.object, PACKETS));
}

static __u32 attach_some(struct dut *dut)
{
	__u32 object = object_create(dut);

	for (int i = 0; i < 3; i++)
		must(!object_attach(dut, object, flow_create(dut, i, counters_create(dut))->handle,
				    RDMASTAT_BYTES, i));
	return object;
}

static int read_stalled(void *dut)
{
	__u32 object = attach_some(dut);
	__u64 value;

	sim_write(dut, "stall", "QUERY_FLOW_COUNTER");
	while (object_read(dut, object, 0, &value))
		;
	return 0;
}

TEST_F(on, killed_reader_leaves_nothing)
{
	__u64 hardware = HARDWARE, refused = sim_read(DUT, "refused", "total");
	pid_t child = spawn(read_stalled, DUT);

	ASSERT_TRUE(eventually(sim_read(DUT, "stall", NULL)));
	kill(child, SIGKILL);
	EXPECT_EQ(-EINTR, reap(child));
	sim_write(DUT, "stall", "none");
	EXPECT_TRUE(eventually(hardware >= HARDWARE));
	EXPECT_EQ(refused, sim_read(DUT, "refused", "total"));
}

static void bind_driver(const struct dut *dut, const char *action)
{
	shell("cd /sys/bus/pci/devices/$(cat " SIM_ROOT "/%s/pci) && echo mlx5_core.rdma.* > %s/%s",
	      dut->kind->name, "/sys/bus/auxiliary/drivers/mlx5_ib.rdma", action);
}

TEST_F(on, removing_the_device_frees_everything)
{
	__u64 hardware = HARDWARE, value;
	__u32 object = attach_some(DUT);
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RESET);

	ASSERT_EQ(0, object_attach(DUT, object, qp->handle, COUNTER, 3));
	ASSERT_LT(hardware, HARDWARE);
	bind_driver(DUT, "unbind");
	EXPECT_GE(hardware, HARDWARE);
	EXPECT_EQ(-EIO, object_read(DUT, object, 0, &value));
	bind_driver(DUT, "bind");
}

TEST_HARNESS_MAIN
