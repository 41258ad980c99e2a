// SPDX-License-Identifier: GPL-2.0
/* Flows with a count spec, through unmodified libibverbs alone. */
#include <pthread.h>

#include "lib/counters.h"
#include "lib/harness.h"

DUT_VARIANT(mlx5_roce);
DUT_VARIANT(mlx5_old_roce);

#define HAS_BULKS	(variant->kind != &dut_mlx5_old_roce)
#define QUERIES		sim_read(DUT, "commands", "QUERY_FLOW_COUNTER")
#define ALLOCATIONS	sim_read(DUT, "commands", "ALLOC_FLOW_COUNTER")
#define CACHED		IBV_READ_COUNTERS_ATTR_PREFER_CACHED

#define FLOW_TRY(...) flow_try(DUT, flow_qp(DUT), &(struct flow_request){ __VA_ARGS__ })

TEST_F(on, points_and_flows_add_up)
{
	struct ibv_counters *counters = counters_create(DUT);

	counters_add_point(counters, IBV_COUNTER_PACKETS, 3);
	counters_add_point(counters, IBV_COUNTER_BYTES, 3);
	flow_create(DUT, 1, counters);
	flow_create(DUT, 2, counters);
	flow_create(DUT, 3, NULL);
	flow_inject(DUT, 1, 1ULL << 33);
	flow_inject(DUT, 2, 2);
	flow_inject(DUT, 3, 4);

	EXPECT_EQ((1ULL << 33) + 2, counters_value(counters, PACKETS));
	EXPECT_EQ(((1ULL << 33) + 2) * FLOW_PACKET_SIZE, counters_value(counters, BYTES));
	EXPECT_EQ(0, counters_value(counters, 2));
	EXPECT_EQ(((1ULL << 33) + 2) * (FLOW_PACKET_SIZE + 1), counters_value(counters, 3));
}

TEST_F(on, errors_leave_the_object_usable)
{
	struct ibv_counters *counters = counters_create(DUT);
	uint64_t values[NUM_VALUES];
	struct ibv_flow *flow;

	EXPECT_EQ(EINVAL, ibv_read_counters(counters, values, NUM_VALUES, 0));
	EXPECT_EQ(NULL, FLOW_TRY(.counters = counters, .bad = true));
	flow = flow_create(DUT, 1, counters);
	flow_inject(DUT, 1, 5);

	EXPECT_EQ(EBUSY, ibv_destroy_counters(counters));
	EXPECT_EQ(EINVAL, ibv_read_counters(counters, values, 1, 0));
	EXPECT_EQ(EINVAL, ibv_read_counters(counters, values, NUM_VALUES, 2));
	EXPECT_EQ(EFAULT, ibv_read_counters(counters, NULL, NUM_VALUES, 0));
	sim_write(DUT, "fail", "QUERY_FLOW_COUNTER 1");
	EXPECT_EQ(EIO, ibv_read_counters(counters, values, NUM_VALUES, 0));
	EXPECT_EQ(5, counters_value(counters, PACKETS));

	ASSERT_EQ(0, ibv_destroy_flow(flow));
	EXPECT_EQ(EINVAL, ibv_read_counters(counters, values, NUM_VALUES, 0));
	EXPECT_EQ(0, ibv_destroy_counters(counters));
}

TEST_F(on, values_carry_on_with_the_next_flow)
{
	struct ibv_counters *counters = counters_create(DUT);

	for (int round = 1; round <= 3; round++) {
		struct ibv_flow *flow = flow_create(DUT, 1, counters);

		flow_inject(DUT, 1, 10);
		ASSERT_EQ(0, ibv_destroy_flow(flow));
		if (round == 2)
			counters_add_point(counters, IBV_COUNTER_PACKETS, 2);
	}
	flow_create(DUT, 1, counters);
	EXPECT_EQ(30, counters_value(counters, PACKETS));
	EXPECT_EQ(10, counters_value(counters, 2));
}

/* More rounds than a bulk has counters, while one flow keeps that bulk in use. */
TEST_F(on, reused_counter_reads_zero)
{
	struct ibv_counters *keeper = counters_create(DUT);
	__u64 allocations = ALLOCATIONS;

	flow_create(DUT, 0, keeper);
	for (int round = 0; round < 140; round++) {
		struct ibv_counters *counters = counters_create(DUT);
		struct ibv_flow *flow = flow_create(DUT, 1, counters);
		uint64_t values[NUM_VALUES];

		ASSERT_EQ(0, ibv_read_counters(counters, values, NUM_VALUES, CACHED));
		ASSERT_EQ(0, values[BYTES]);
		ASSERT_EQ(0, counters_value(counters, PACKETS));
		flow_inject(DUT, 1, 7);
		ASSERT_EQ(0, ibv_destroy_flow(flow));
		ASSERT_EQ(0, ibv_destroy_counters(counters));
	}
	EXPECT_EQ(0, counters_value(keeper, PACKETS));
	EXPECT_EQ(HAS_BULKS ? 1 : 2, ALLOCATIONS - allocations);
}

TEST_F(on, cached_reads_share_queries_and_idle_counters_cost_none)
{
	struct ibv_counters *counters[200];
	__u64 queries, allocations = ALLOCATIONS, begin;
	uint64_t values[NUM_VALUES];

	for (int i = 0; i < ARRAY_SIZE(counters); i++) {
		counters[i] = counters_create(DUT);
		flow_create(DUT, i, counters[i]);
		flow_inject(DUT, i, i + 1);
	}
	EXPECT_EQ(HAS_BULKS ? 2 : ARRAY_SIZE(counters), ALLOCATIONS - allocations);

	queries = QUERIES;
	sleep_ms(1100);
	EXPECT_EQ(queries, QUERIES);

	begin = now_ns();
	for (int i = 0; i < 2 * ARRAY_SIZE(counters); i++) {
		ASSERT_EQ(0, ibv_read_counters(counters[i / 2], values, NUM_VALUES, CACHED));
		ASSERT_EQ(i / 2 + 1, values[PACKETS]);
	}
	/* A slow guest may outlast the cache, once a second. */
	EXPECT_GE(ALLOCATIONS - allocations + (now_ns() - begin) / 1000000000, QUERIES - queries);

	queries = QUERIES;
	flow_inject(DUT, 0, 1);
	EXPECT_EQ(2, counters_value(counters[0], PACKETS));
	EXPECT_EQ(1, QUERIES - queries);
}

static int read_once(void *counters)
{
	uint64_t values[NUM_VALUES];

	return ibv_read_counters(counters, values, NUM_VALUES, 0);
}

TEST_F(on, reader_gives_up_while_the_firmware_stalls)
{
	struct ibv_counters *counters = counters_create(DUT);

	flow_create(DUT, 1, counters);
	flow_inject(DUT, 1, 3);
	sim_write(DUT, "stall", "QUERY_FLOW_COUNTER");
	EXPECT_EQ(ETIMEDOUT, read_once(counters));
	sim_write(DUT, "stall", "none");
	EXPECT_TRUE(eventually(!read_once(counters)));
	EXPECT_EQ(3, counters_value(counters, PACKETS));
}

TEST_F(on, default_flow_counts)
{
	struct ibv_counters *counters = counters_create(DUT);

	ASSERT_NE(NULL, FLOW_TRY(.type = IBV_FLOW_ATTR_ALL_DEFAULT, .counters = counters));
	sim_inject(DUT, "packet dmac=02:00:00:00:00:01 packets=2");
	sim_inject(DUT, "packet dmac=03:00:00:00:00:01 packets=3");
	EXPECT_EQ(5, counters_value(counters, PACKETS));
}

TEST_F(on, sniffer_flow_counts)
{
	struct ibv_counters *counters = counters_create(DUT);

	ASSERT_NE(NULL, FLOW_TRY(.type = IBV_FLOW_ATTR_SNIFFER, .counters = counters));
	flow_inject(DUT, 1, 4);
	EXPECT_EQ(4, counters_value(counters, PACKETS));
}

TEST_F(on, index_out_of_reach_is_refused)
{
	static const __u32 indexes[] = { 0xffffffff, 0x10000, 8191 };

	for (int i = 0; i < ARRAY_SIZE(indexes); i++) {
		struct ibv_counters *counters = counters_create(DUT);

		counters_add_point(counters, IBV_COUNTER_PACKETS, indexes[i]);
		ASSERT_EQ(NULL, FLOW_TRY(.counters = counters));
		EXPECT_EQ(EINVAL, errno);
		EXPECT_EQ(0, ibv_destroy_counters(counters));
	}
}

TEST_F(on, retry_after_a_failed_command)
{
	static const char * const opcodes[] = { "ALLOC_FLOW_COUNTER", "SET_FLOW_TABLE_ENTRY" };

	flow_create(DUT, 0, NULL);
	for (int i = 0; i < ARRAY_SIZE(opcodes); i++) {
		struct ibv_counters *counters = counters_create(DUT);

		sim_write(DUT, "fail", "%s 1", opcodes[i]);
		ASSERT_EQ(NULL, FLOW_TRY(.number = 1 + i, .counters = counters));
		flow_create(DUT, 1 + i, counters);
		flow_inject(DUT, 1 + i, 2);
		EXPECT_EQ(2, counters_value(counters, PACKETS));
	}
}

TEST_F(on, equal_flows_count_apart)
{
	struct ibv_counters *first = counters_create(DUT), *second = counters_create(DUT);
	struct ibv_flow *flow = flow_create(DUT, 1, first), *twin;

	flow_inject(DUT, 1, 1);
	flow_create(DUT, 1, second);
	flow_inject(DUT, 1, 2);
	EXPECT_EQ(3, counters_value(first, PACKETS));
	ASSERT_EQ(0, ibv_destroy_flow(flow));
	flow_inject(DUT, 1, 4);
	EXPECT_EQ(6, counters_value(second, PACKETS));

	/* A packet counts once in an object, however many of its flows take it. */
	twin = flow_create(DUT, 1, second);
	flow_inject(DUT, 1, 8);
	ASSERT_EQ(0, ibv_destroy_flow(twin));
	flow_inject(DUT, 1, 16);
	EXPECT_EQ(30, counters_value(second, PACKETS));
}

TEST_F(on, drop_flow_takes_its_counter_out_of_a_shared_entry)
{
	struct ibv_counters *counters = counters_create(DUT);
	struct ibv_flow *flow = FLOW_TRY(.number = 1, .drop = true, .counters = counters);

	ASSERT_NE(NULL, flow);
	ASSERT_NE(NULL, FLOW_TRY(.number = 1, .drop = true));
	flow_inject(DUT, 1, 1);
	ASSERT_EQ(0, ibv_destroy_flow(flow));
	flow_inject(DUT, 1, 2);
	flow_create(DUT, 2, counters);
	EXPECT_EQ(1, counters_value(counters, PACKETS));
}

static void *destroy_flow(void *flow)
{
	must(!ibv_destroy_flow(flow));
	return NULL;
}

static struct dut *racing_dut;

static void *create_bad_flow(void *counters)
{
	struct flow_request request = { .bad = true, .counters = counters };

	must(!flow_try(racing_dut, flow_qp(racing_dut), &request));
	return NULL;
}

/* The second user is a flow that is being refused, which a stall can hold in place. */
TEST_F(on, points_go_when_the_last_two_users_leave_at_once)
{
	struct ibv_counters *counters = counters_create(DUT);
	struct ibv_flow *flow = flow_create(DUT, 1, counters);
	pthread_t destroyer, creator;

	racing_dut = DUT;
	flow_create(DUT, 0, NULL);
	sim_write(DUT, "stall", "DELETE_FLOW_TABLE_ENTRY");
	ASSERT_EQ(0, pthread_create(&destroyer, NULL, destroy_flow, flow));
	ASSERT_TRUE(eventually(sim_read(DUT, "stall", NULL)));
	ASSERT_EQ(0, pthread_create(&creator, NULL, create_bad_flow, counters));
	sleep_ms(200);
	sim_write(DUT, "stall", "none");
	pthread_join(destroyer, NULL);
	pthread_join(creator, NULL);

	ASSERT_NE(NULL, FLOW_TRY(.number = 1, .counters = counters));
	flow_inject(DUT, 1, 2);
	EXPECT_EQ(2, counters_value(counters, PACKETS));
}

TEST_HARNESS_MAIN
