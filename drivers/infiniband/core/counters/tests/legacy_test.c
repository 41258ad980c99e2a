// SPDX-License-Identifier: GPL-2.0
/* Drivers that have get_hw_stats(). Whatever they say passes through unchanged. */
#include "user.h"

#define VALUES	3
/* With the device itself, as port 0. */
#define PORTS	(MOCK_PORTS + 1)

static const struct rdma_stat_desc descs[VALUES] = { { "first" }, { "active_qps" }, { "last" } };

/**
 * struct driver - an unconverted driver
 * @by_index: it fills only the value that it is asked for
 * @lifespan: what it asks for
 * @errors: by index, what get_hw_stats() returns
 * @calls: of get_hw_stats()
 * @values: by port
 */
struct driver {
	bool by_index;
	unsigned int lifespan;
	int errors[VALUES];
	unsigned int calls;
	u64 values[PORTS][VALUES];
};

static struct rdma_hw_stats *alloc_device_stats(struct ib_device *device)
{
	struct driver *driver = to_mock(device)->priv;

	return rdma_alloc_hw_stats_struct(descs, VALUES, driver->lifespan);
}

static struct rdma_hw_stats *alloc_port_stats(struct ib_device *device, u32 port_num)
{
	return alloc_device_stats(device);
}

static int get_hw_stats(struct ib_device *device, struct rdma_hw_stats *hw, u32 port_num, int index)
{
	struct mock *mock = to_mock(device);
	struct driver *driver = mock->priv;

	scoped_guard(spinlock, &mock->lock)
		driver->calls++;
	if (index < 0 || index >= VALUES) {
		mock->misuse = "asked for a value that does not exist";
		return -EINVAL;
	}
	if (driver->errors[index])
		return driver->errors[index];

	if (driver->by_index) {
		hw->value[index] = driver->values[port_num][index];
		return index;
	}
	memcpy(hw->value, driver->values[port_num], sizeof(driver->values[port_num]));
	return VALUES;
}

static struct driver *load(struct kunit *test, bool by_index)
{
	struct driver *driver = kunit_kzalloc(test, sizeof(*driver), GFP_KERNEL);
	struct mock *mock = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, driver);
	driver->by_index = by_index;
	for (int port = 0; port <= MOCK_PORTS; port++) {
		for (int i = 0; i < VALUES; i++)
			driver->values[port][i] = 100 * (port + 1) + i;
	}

	mock->priv = driver;
	mock->ib.ops.alloc_hw_port_stats = alloc_port_stats;
	mock->ib.ops.get_hw_stats = get_hw_stats;
	return driver;
}

static void start(struct kunit *test, struct driver *driver)
{
	mock_register(test->priv);
	driver->calls = 0;
}

static s64 file(struct kunit *test, int port, int index)
{
	return user_read(test->priv, port, "hw_counters", descs[index].name);
}

static s64 listed(struct kunit *test, u32 port, int index)
{
	return user_stat(test->priv, port, USER_NO_SET, descs[index].name);
}

static const struct style {
	const char *name;
	bool by_index;
} styles[] = {
	{ "whole array", false },
	{ "one index at a time", true },
};

KUNIT_ARRAY_PARAM_DESC(style, styles, name);

static struct driver *load_style(struct kunit *test)
{
	const struct style *style = test->param_value;

	return load(test, style->by_index);
}

static void values_are_the_drivers(struct kunit *test)
{
	struct driver *driver = load_style(test);

	start(test, driver);
	for (int port = 1; port <= MOCK_PORTS; port++) {
		for (int i = 0; i < VALUES; i++) {
			KUNIT_EXPECT_EQ(test, file(test, port, i), driver->values[port][i]);
			driver->values[port][i] += 1ULL << 40;
			KUNIT_EXPECT_EQ(test, listed(test, port, i), driver->values[port][i]);
		}
	}
	KUNIT_EXPECT_EQ(test, file(test, USER_DEVICE, 0), -ENOENT);
}

static void gauge_rises_and_falls(struct kunit *test)
{
	static const s64 levels[] = { 7, 2, U32_MAX, 0, S64_MAX, 1 };
	struct driver *driver = load_style(test);

	start(test, driver);
	for (int i = 0; i < ARRAY_SIZE(levels); i++) {
		driver->values[1][1] = levels[i];
		KUNIT_EXPECT_EQ(test, file(test, 1, 1), levels[i]);
		KUNIT_EXPECT_EQ(test, listed(test, 1, 1), levels[i]);
	}
}

static void calls_are_as_few_as_the_driver_allows(struct kunit *test)
{
	struct driver *driver = load_style(test);
	unsigned int for_all = driver->by_index ? VALUES : 1;

	driver->lifespan = 9000;
	start(test, driver);
	KUNIT_EXPECT_EQ(test, user_read(test->priv, 1, "hw_counters", "lifespan"), 9000);

	KUNIT_EXPECT_EQ(test, file(test, 1, VALUES - 1), 200 + VALUES - 1);
	KUNIT_EXPECT_EQ(test, driver->calls, 1);
	for (int i = 0; i < 2 * VALUES; i++)
		KUNIT_EXPECT_EQ(test, file(test, 1, i % VALUES), 200 + i % VALUES);
	KUNIT_EXPECT_EQ(test, driver->calls, for_all);

	KUNIT_EXPECT_EQ(test, listed(test, 1, 0), 200);
	KUNIT_EXPECT_EQ(test, driver->calls, 2 * for_all);
}

static void device_has_counters_of_its_own(struct kunit *test)
{
	struct driver *driver = load_style(test);
	struct mock *mock = test->priv;

	mock->ib.ops.alloc_hw_port_stats = NULL;
	mock->ib.ops.alloc_hw_device_stats = alloc_device_stats;
	start(test, driver);
	for (int i = 0; i < VALUES; i++)
		KUNIT_EXPECT_EQ(test, file(test, USER_DEVICE, i), 100 + i);
	KUNIT_EXPECT_EQ(test, file(test, 1, 0), -ENOENT);

	user_lifespan(mock, USER_DEVICE, 10000);
	driver->values[0][0] = 5;
	KUNIT_EXPECT_EQ(test, file(test, USER_DEVICE, 0), 100);
	user_lifespan(mock, USER_DEVICE, 0);
	KUNIT_EXPECT_EQ(test, file(test, USER_DEVICE, 0), 5);
}

static void error_at_registration_is_not_for_good(struct kunit *test)
{
	struct driver *driver = load_style(test);

	driver->errors[0] = -EINVAL;
	start(test, driver);
	KUNIT_EXPECT_EQ(test, file(test, 1, 0), -EINVAL);
	driver->errors[0] = 0;
	for (int i = 0; i < VALUES; i++)
		KUNIT_EXPECT_EQ(test, file(test, 1, i), 200 + i);
}

/* The engine's own meaning of -ENODATA would show the last value as fresh. */
static void failed_index_fails_alone(struct kunit *test)
{
	struct driver *driver = load(test, true);

	start(test, driver);
	driver->errors[1] = -ENODATA;
	KUNIT_EXPECT_EQ(test, file(test, 1, 1), -EIO);
	KUNIT_EXPECT_EQ(test, listed(test, 1, 1), -EIO);
	KUNIT_EXPECT_EQ(test, file(test, 1, 2), 202);
	KUNIT_EXPECT_EQ(test, listed(test, 1, 2), 202);
}

static void qps_work_and_have_no_sets(struct kunit *test)
{
	start(test, load(test, false));
	KUNIT_EXPECT_EQ(test, user_auto(test->priv, 1, RDMA_COUNTER_MASK_PID), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, user_bind(mock_qp_on(test->priv, 1, false), 1, USER_NO_SET),
			-EOPNOTSUPP);
}

static struct kunit_case legacy_cases[] = {
	KUNIT_CASE_PARAM(values_are_the_drivers, style_gen_params),
	KUNIT_CASE_PARAM(gauge_rises_and_falls, style_gen_params),
	KUNIT_CASE_PARAM(calls_are_as_few_as_the_driver_allows, style_gen_params),
	KUNIT_CASE_PARAM(device_has_counters_of_its_own, style_gen_params),
	KUNIT_CASE_PARAM(error_at_registration_is_not_for_good, style_gen_params),
	KUNIT_CASE(failed_index_fails_alone),
	KUNIT_CASE(qps_work_and_have_no_sets),
	{}
};

MOCK_SUITE(legacy, mock_init);
