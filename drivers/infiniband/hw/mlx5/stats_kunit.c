// SPDX-License-Identifier: GPL-2.0
/*
 * Which sources mlx5_ib chooses for a port, in the configurations that need an
 * e-switch, a second function or a bond.
 */
#include <kunit/test.h>

#include "stats_plan.h"

#define CAPABLE .congestion = true, .port_register = true
/* What a port shows of the function that it belongs to. */
#define FUNCTION(members) .own_set = true, .congestion = (members), .port_register = true

static const struct choice {
	const char *name;
	struct mlx5_ib_stats_shape shape;
	u32 port_num;
	struct mlx5_ib_stats_plan plan;
} choices[] = {
	{ "a plain device has nothing beside its port", { CAPABLE }, 0, {} },
	{ "a plain port has its function's", { CAPABLE }, 1, { FUNCTION(1), .rules = true } },
	{ "old firmware has only sets", {}, 1, { .own_set = true, .rules = true } },
	{ "vport sums need switchdev", { CAPABLE, .vport_counters = true }, 1,
	  { FUNCTION(1), .rules = true } },
	{ "the second port of a multi-port device is like the first", { CAPABLE }, 2,
	  { FUNCTION(1), .rules = true } },
	{ "each member of a bond is a source", { CAPABLE, .lag_ports = 2 }, 1,
	  { FUNCTION(2), .rules = true } },
	{ "a bond of four", { CAPABLE, .lag_ports = 4 }, 1, { FUNCTION(4), .rules = true } },
	{ "a bond without congestion statistics", { .lag_ports = 2 }, 1,
	  { .own_set = true, .rules = true } },
	{ "a switchdev device has its function's, but no rules",
	  { CAPABLE, .switchdev = true, .vport_counters = true }, 0, { FUNCTION(1) } },
	{ "a bonded switchdev device", { CAPABLE, .switchdev = true, .lag_ports = 2 }, 0,
	  { FUNCTION(2) } },
	{ "a representor has its vport's sum alone",
	  { CAPABLE, .switchdev = true, .vport_counters = true, .lag_ports = 2 }, 3,
	  { .vport = true } },
	{ "a representor on older firmware has nothing", { CAPABLE, .switchdev = true }, 3, {} },
};

KUNIT_ARRAY_PARAM_DESC(choice, choices, name);

static void sources_follow_the_shape(struct kunit *test)
{
	const struct choice *choice = test->param_value;
	struct mlx5_ib_stats_plan plan = mlx5_ib_stats_plan(&choice->shape, choice->port_num);

	KUNIT_EXPECT_EQ(test, plan.own_set, choice->plan.own_set);
	KUNIT_EXPECT_EQ(test, plan.vport, choice->plan.vport);
	KUNIT_EXPECT_EQ(test, plan.congestion, choice->plan.congestion);
	KUNIT_EXPECT_EQ(test, plan.port_register, choice->plan.port_register);
	KUNIT_EXPECT_EQ(test, plan.rules, choice->plan.rules);
}

static void expect_each_set_shown_once(struct kunit *test, const struct mlx5_ib_stats_shape *shape,
				       unsigned int num_ports)
{
	unsigned int num_sets = mlx5_ib_stats_default_sets(shape->switchdev, num_ports);
	unsigned long shown = 0;

	for (u32 port_num = 0; port_num <= num_ports; port_num++) {
		unsigned int set = mlx5_ib_stats_default_set(num_sets, port_num);

		KUNIT_ASSERT_LT(test, set, num_sets);
		if (mlx5_ib_stats_plan(shape, port_num).own_set)
			KUNIT_EXPECT_FALSE(test, __test_and_set_bit(set, &shown));
	}
	KUNIT_EXPECT_EQ(test, hweight_long(shown), num_sets);
}

/* Otherwise the sum over a device's directories would miss events, or have them twice. */
static void each_default_set_is_shown_once(struct kunit *test)
{
	for (int i = 0; i < ARRAY_SIZE(choices); i++) {
		for (unsigned int num_ports = 1; num_ports <= 4; num_ports++)
			expect_each_set_shown_once(test, &choices[i].shape, num_ports);
	}
}

static void ports_have_a_default_set_each(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, mlx5_ib_stats_default_sets(false, 2), 2);
	KUNIT_EXPECT_EQ(test, mlx5_ib_stats_default_set(2, 1), 0);
	KUNIT_EXPECT_EQ(test, mlx5_ib_stats_default_set(2, 2), 1);
}

/* There can be more of them than the firmware has sets. */
static void representors_share_one_default_set(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, mlx5_ib_stats_default_sets(true, 513), 1);
	KUNIT_EXPECT_EQ(test, mlx5_ib_stats_default_set(1, 513), 0);
}

static struct kunit_case plan_cases[] = {
	KUNIT_CASE_PARAM(sources_follow_the_shape, choice_gen_params),
	KUNIT_CASE(each_default_set_is_shown_once),
	KUNIT_CASE(ports_have_a_default_set_each),
	KUNIT_CASE(representors_share_one_default_set),
	{}
};

static struct kunit_suite plan_suite = {
	.name = "mlx5_ib_stats_plan",
	.test_cases = plan_cases,
};

kunit_test_suite(plan_suite);

MODULE_DESCRIPTION("KUnit tests of the counter sources of mlx5_ib");
MODULE_LICENSE("GPL");
