// SPDX-License-Identifier: GPL-2.0
/* How the samples of each kind of field become totals, and which fields are offered. */
#include "user.h"

static struct mock_bank *registered_bank(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, MOCK_ALL_FIELDS, MOCK_BY_QP);

	mock_register(test->priv);
	return bank;
}

static void totals_start_at_zero(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, MOCK_ALL_FIELDS, 0);

	for (int field = 0; field < MOCK_FIELDS; field++)
		mock_count(bank, NULL, field, 100);
	mock_register(test->priv);

	for (int field = 0; field < MOCK_FIELDS; field++) {
		mock_count(bank, NULL, field, field + 1);
		KUNIT_EXPECT_EQ(test, user_total(bank, field), field + 1 + (field == GAUGE) * 100);
	}
}

static void narrow_fields_are_extended(struct kunit *test)
{
	struct mock_bank *bank = registered_bank(test);

	/* The longest step that two samples can tell. */
	for (s64 steps = 1; steps <= 3; steps++) {
		mock_count(bank, NULL, NARROW, U32_MAX);
		mock_count(bank, NULL, SHORT, U16_MAX);
		KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), steps * U32_MAX);
		KUNIT_EXPECT_EQ(test, user_total(bank, SHORT), steps * U16_MAX);
	}

	mock_count(bank, NULL, NARROW, 3);
	KUNIT_ASSERT_EQ(test, bank->sets->value[NARROW], 0);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 3LL << 32);
}

static void wide_field_that_falls_was_reset(struct kunit *test)
{
	struct mock_bank *bank = registered_bank(test);

	mock_count(bank, NULL, WIDE, 1LL << 40);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 1LL << 40);
	bank->sets->value[WIDE] = 7;
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), (1LL << 40) + 7);
}

static void saturated_field_goes_on_after_a_reset(struct kunit *test)
{
	struct mock_bank *bank = registered_bank(test);

	for (int i = 0; i < 2; i++) {
		mock_count(bank, NULL, STICKY, 300);
		KUNIT_EXPECT_EQ(test, user_total(bank, STICKY), 255);
	}

	/* Taken for a wrap, this would be one more. */
	bank->sets->value[STICKY] = 4;
	KUNIT_EXPECT_EQ(test, user_total(bank, STICKY), 259);
	bank->sets->value[STICKY] = 0;
	KUNIT_EXPECT_EQ(test, user_total(bank, STICKY), 259);
}

static void gauge_passes_through(struct kunit *test)
{
	static const u32 levels[] = { 10, 3, U32_MAX, 0, 5 };
	struct mock_bank *bank = registered_bank(test);

	for (int i = 0; i < ARRAY_SIZE(levels); i++) {
		bank->sets->value[GAUGE] = levels[i];
		KUNIT_EXPECT_EQ(test, user_total(bank, GAUGE), levels[i]);
	}
}

static void source_that_may_fall_is_not_extended(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, BIT(NARROW), MOCK_BY_QP);
	struct mock_qp *qp;

	bank->may_fall = true;
	mock_count(bank, NULL, NARROW, 1000);
	mock_register(test->priv);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 1000);
	bank->sets->value[NARROW] = 400;
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 400);
	KUNIT_EXPECT_FALSE(test, mock_is_sampled(bank));

	/* A set of the same table is an ordinary source. */
	qp = user_qp_in_new_set(test->priv, 1);
	KUNIT_EXPECT_TRUE(test, mock_is_sampled(bank));
	for (s64 steps = 1; steps <= 2; steps++) {
		mock_count(bank, qp, NARROW, U32_MAX);
		KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 400 + steps * U32_MAX);
	}
}

/* As for the members of a bond. Their sum wraps at no point that one sample could tell. */
static void each_member_wraps_on_its_own(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, BIT(NARROW), 0);

	bank->members = 3;
	mock_register(test->priv);
	for (s64 steps = 1; steps <= 2; steps++) {
		for (int id = 0; id < 3; id++)
			mock_set_count(bank, &bank->sets[id], NARROW, U32_MAX - id);
		KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), steps * (3LL * U32_MAX - 3));
	}
}

static void absent_member_keeps_its_counts(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, BIT(WIDE), 0);
	struct mock_set *peer = &bank->sets[1];

	bank->members = 2;
	mock_register(test->priv);
	mock_set_count(bank, peer, WIDE, 20);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 20);

	peer->error = -ENODATA;
	mock_count(bank, NULL, WIDE, 1);
	mock_set_count(bank, peer, WIDE, 300);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 21);
	peer->error = 0;
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 321);
}

static void fields_need_their_capabilities(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, BIT(SHORT) | BIT(STICKY), 0);

	mock_register(test->priv);
	user_lifespan(test->priv, 1, 0);
	for (int field = 0; field < MOCK_FIELDS; field++) {
		bool offered = bank->fields & BIT(field);

		mock_count(bank, NULL, field, field + 1);
		KUNIT_EXPECT_EQ(test, user_file(bank, field), offered ? field + 1 : -ENOENT);
		KUNIT_EXPECT_EQ(test, user_total(bank, field), offered ? field + 1 : -ENODATA);
	}
}

static void sets_leave_out_port_only_fields(struct kunit *test)
{
	struct mock_bank *bank = registered_bank(test);
	u32 set = user_set_of(user_qp_in_new_set(test->priv, 1));

	mock_count(bank, NULL, PORTWIDE, 2);
	KUNIT_EXPECT_EQ(test, user_total(bank, PORTWIDE), 2);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, PORTWIDE), -ENODATA);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, WIDE), 0);
}

static void device_and_ports_count_apart(struct kunit *test)
{
	struct mock *mock = test->priv;

	for (u32 port = 0; port <= MOCK_PORTS; port++)
		mock_bank_add(mock, port, BIT(NARROW), 0);
	mock_register(mock);

	for (u32 port = 0; port <= MOCK_PORTS; port++) {
		user_lifespan(mock, port ?: USER_DEVICE, 0);
		mock_count(&mock->banks[port], NULL, NARROW, 10 + port);
	}
	for (u32 port = 0; port <= MOCK_PORTS; port++)
		KUNIT_EXPECT_EQ(test, user_file(&mock->banks[port], NARROW), 10 + port);
	KUNIT_EXPECT_EQ(test, user_read(mock, 1, "hw_counters", "a_narrow"), -ENOENT);
}

static void decode_takes_big_endian_bits(struct kunit *test)
{
	static const u8 reply[] = { 0xa5, 0xf1, 0xe2, 0xd3, 0xc4, 0xb5, 0xa6, 0x97, 0x88, 0x79 };
	static const struct rdma_stat_field fields[] = {
		{ .offset = 0, .width = 4 }, { .offset = 4, .width = 4 },
		{ .offset = 2, .width = 3 }, { .offset = 15, .width = 1 },
		{ .offset = 72, .width = 8 }, { .offset = 8, .width = 16 },
		{ .offset = 24, .width = 32 }, { .offset = 8, .width = 64 },
	};
	static const u64 expected[] = {
		0xa, 0x5, 0x4, 0x1, 0x79, 0xf1e2, 0xd3c4b5a6, 0xf1e2d3c4b5a69788,
	};
	const struct rdma_stat_source source = { RDMA_STAT_FIELDS(fields) };
	u64 values[ARRAY_SIZE(fields)];

	rdma_stat_decode(&source, reply, values);
	KUNIT_EXPECT_MEMEQ(test, values, expected, sizeof(expected));
}

static struct kunit_case field_cases[] = {
	KUNIT_CASE(totals_start_at_zero),
	KUNIT_CASE(narrow_fields_are_extended),
	KUNIT_CASE(wide_field_that_falls_was_reset),
	KUNIT_CASE(saturated_field_goes_on_after_a_reset),
	KUNIT_CASE(gauge_passes_through),
	KUNIT_CASE(source_that_may_fall_is_not_extended),
	KUNIT_CASE(each_member_wraps_on_its_own),
	KUNIT_CASE(absent_member_keeps_its_counts),
	KUNIT_CASE(fields_need_their_capabilities),
	KUNIT_CASE(sets_leave_out_port_only_fields),
	KUNIT_CASE(device_and_ports_count_apart),
	KUNIT_CASE(decode_takes_big_endian_bits),
	{}
};

MOCK_SUITE(field, mock_init);
