// SPDX-License-Identifier: GPL-2.0
/* Counters that an administrator turns on. A request changes all that it names, or nothing. */
#include "user.h"

/* The counters of port 1, as requests name them: bank 0 has two, and the others one. */
#define A_NARROW	BIT(0)
#define A_WIDE		BIT(1)
#define B_WIDE		BIT(2)
#define C_WIDE		BIT(3)
#define ALWAYS_ON	BIT(4)

static struct mock_bank *start(struct kunit *test)
{
	struct mock *mock = test->priv;

	mock_bank_add(mock, 1, BIT(NARROW) | BIT(WIDE), RDMA_STAT_OPTIONAL);
	mock_bank_add(mock, 1, BIT(WIDE), RDMA_STAT_OPTIONAL);
	mock_bank_add(mock, 1, BIT(WIDE), RDMA_STAT_OPTIONAL);
	mock_bank_add(mock, 1, BIT(WIDE), MOCK_BY_QP);
	mock_register(mock);
	return mock->banks;
}

/* Exactly these are listed, and the hardware is held for no others. */
static void expect_enabled(struct kunit *test, unsigned long enabled)
{
	struct mock *mock = test->priv;
	struct mock_bank *banks = mock->banks;
	unsigned long listed = user_total(&banks[0], NARROW) >= 0 ? A_NARROW : 0;

	for (int i = 0; i < 3; i++) {
		unsigned long of_bank = i ? A_WIDE << i : A_NARROW | A_WIDE;

		listed |= user_total(&banks[i], WIDE) >= 0 ? A_WIDE << i : 0;
		KUNIT_EXPECT_EQ(test, banks[i].allocated, !!(enabled & of_bank));
	}
	KUNIT_EXPECT_EQ(test, listed, enabled);
}

static void list_replaces_the_enabled_counters(struct kunit *test)
{
	static const unsigned long lists[] = { A_WIDE | B_WIDE, A_NARROW | C_WIDE, C_WIDE, 0 };

	start(test);
	expect_enabled(test, 0);
	for (int i = 0; i < ARRAY_SIZE(lists); i++) {
		KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, lists[i], 0), 0);
		expect_enabled(test, lists[i]);
	}
}

static void optional_counters_have_no_file(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, A_WIDE, 0), 0);
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), -ENOENT);
}

static void totals_carry_on_after_a_pause(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	for (s64 round = 1; round <= 2; round++) {
		KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, A_NARROW, 0), 0);
		KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), (round - 1) * U32_MAX);
		mock_count(bank, NULL, NARROW, U32_MAX);
		KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, 0, 0), 0);
	}
}

static void failed_allocation_changes_nothing(struct kunit *test)
{
	struct mock_bank *banks = start(test);

	KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, A_WIDE, 0), 0);
	mock_count(banks, NULL, WIDE, 3);
	banks[2].alloc_error = -EIO;
	KUNIT_EXPECT_EQ(test, user_optional(test->priv, 1, B_WIDE | C_WIDE, 0), -EIO);
	expect_enabled(test, A_WIDE);
	KUNIT_EXPECT_EQ(test, user_total(banks, WIDE), 3);

	banks[2].alloc_error = 0;
	KUNIT_EXPECT_EQ(test, user_optional(test->priv, 1, B_WIDE | C_WIDE, 0), 0);
	expect_enabled(test, B_WIDE | C_WIDE);
}

static void bad_index_changes_nothing(struct kunit *test)
{
	start(test);
	KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, A_WIDE, 0), 0);
	KUNIT_EXPECT_EQ(test, user_optional(test->priv, 1, B_WIDE | ALWAYS_ON, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, user_optional(test->priv, 1, B_WIDE | ALWAYS_ON << 1, 0), -EINVAL);
	expect_enabled(test, A_WIDE);
}

static void refused_mode_changes_nothing(struct kunit *test)
{
	start(test);
	user_qp_in_new_set(test->priv, 1);
	KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, A_WIDE, 0), 0);
	KUNIT_EXPECT_EQ(test, user_optional(test->priv, 1, B_WIDE, RDMA_COUNTER_MASK_PID), -EBUSY);
	expect_enabled(test, A_WIDE);
}

static void failing_counter_can_be_turned_off(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, A_WIDE, 0), 0);
	bank->sets->error = -EIO;
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), -EIO);
	KUNIT_EXPECT_EQ(test, user_optional(test->priv, 1, 0, 0), 0);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), -ENODATA);
	expect_enabled(test, 0);
}

static void unregistration_turns_them_off(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	KUNIT_ASSERT_EQ(test, user_optional(test->priv, 1, A_WIDE, 0), 0);
	mock_unregister(test->priv);
	KUNIT_EXPECT_EQ(test, bank->allocated, 0);
}

static struct kunit_case optional_cases[] = {
	KUNIT_CASE(list_replaces_the_enabled_counters),
	KUNIT_CASE(optional_counters_have_no_file),
	KUNIT_CASE(totals_carry_on_after_a_pause),
	KUNIT_CASE(failed_allocation_changes_nothing),
	KUNIT_CASE(bad_index_changes_nothing),
	KUNIT_CASE(refused_mode_changes_nothing),
	KUNIT_CASE(failing_counter_can_be_turned_off),
	KUNIT_CASE(unregistration_turns_them_off),
	{}
};

MOCK_SUITE(optional, mock_init);
