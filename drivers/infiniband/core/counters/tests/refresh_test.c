// SPDX-License-Identifier: GPL-2.0
/* When sources are queried: for readers, alone or together, and in the background. */
#include "../engine.h"
#include "user.h"

#define LONGEST_LIFESPAN	10000
#define LONGEST_PAUSE		10000

static struct mock_bank *bank_with_lifespan(struct kunit *test, unsigned int ms)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, BIT(WIDE) | BIT(STICKY), MOCK_BY_QP);

	mock_register(test->priv);
	user_lifespan(test->priv, 1, ms);
	return bank;
}

static void files_share_a_sample_for_its_lifespan(struct kunit *test)
{
	struct mock_bank *bank = bank_with_lifespan(test, LONGEST_LIFESPAN);

	mock_count(bank, NULL, WIDE, 5);
	mock_count(bank, NULL, STICKY, 6);
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 0);
	KUNIT_EXPECT_EQ(test, bank->reads, 0);

	mock_age(bank, LONGEST_LIFESPAN);
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 5);
	KUNIT_EXPECT_EQ(test, user_file(bank, STICKY), 6);
	KUNIT_EXPECT_EQ(test, bank->reads, 1);
}

static void lifespan_zero_is_always_fresh(struct kunit *test)
{
	struct mock_bank *bank = bank_with_lifespan(test, 0);

	for (int i = 1; i <= 20; i++) {
		mock_count(bank, NULL, WIDE, 1);
		KUNIT_ASSERT_EQ(test, user_file(bank, WIDE), i);
	}
	KUNIT_EXPECT_EQ(test, bank->reads, 20);
}

static void requests_query_each_source_once(struct kunit *test)
{
	struct mock_bank *bank = bank_with_lifespan(test, LONGEST_LIFESPAN);
	struct mock_qp *qp;

	for (int i = 1; i <= 4; i++) {
		qp = user_qp_in_new_set(test->priv, 1);
		mock_count(bank, qp, WIDE, i);
	}
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 10);
	KUNIT_EXPECT_EQ(test, bank->reads, 5);

	mock_count(bank, qp, WIDE, 1);
	KUNIT_EXPECT_EQ(test, user_set(bank, user_set_of(qp), WIDE), 5);
	KUNIT_EXPECT_EQ(test, bank->reads, 6);
}

static void file_queries_only_its_table(struct kunit *test)
{
	struct mock_bank *other = mock_bank_add(test->priv, 1, BIT(WIDE), 0);
	struct mock_bank *bank = bank_with_lifespan(test, 0);

	user_qp_in_new_set(test->priv, 1);
	KUNIT_EXPECT_EQ(test, user_file(other, WIDE), 0);
	KUNIT_EXPECT_EQ(test, other->reads, 1);
	KUNIT_EXPECT_EQ(test, bank->reads, 0);
}

/* One reader's query takes a 1 and is held. Then the register goes to 2, and more come. */
static void crowd_behind_a_query(struct kunit *test, unsigned int lifespan, int reads)
{
	struct mock_bank *bank = bank_with_lifespan(test, lifespan);
	struct user_reader *first, *crowd[8];

	mock_age(bank, lifespan);
	mock_count(bank, NULL, WIDE, 1);
	bank->held = true;
	first = user_reader_start(bank, WIDE);
	mock_await_reads(bank, 1);

	mock_count(bank, NULL, WIDE, 1);
	for (int i = 0; i < ARRAY_SIZE(crowd); i++)
		crowd[i] = user_reader_start(bank, WIDE);
	mock_await_waiters(bank, 1 + ARRAY_SIZE(crowd));
	mock_release(test->priv);

	KUNIT_EXPECT_GE(test, user_reader_result(first), 1);
	for (int i = 0; i < ARRAY_SIZE(crowd); i++)
		KUNIT_EXPECT_EQ(test, user_reader_result(crowd[i]), reads);
	KUNIT_EXPECT_EQ(test, bank->reads, reads);
}

static void readers_share_a_running_query(struct kunit *test)
{
	crowd_behind_a_query(test, LONGEST_LIFESPAN, 1);
}

static void fresh_readers_share_the_next_query(struct kunit *test)
{
	crowd_behind_a_query(test, 0, 2);
}

static void readers_do_not_wait_for_configuration(struct kunit *test)
{
	struct mock_bank *bank = bank_with_lifespan(test, 0);
	struct mutex *config = &bank->mock->ib.stats->config;
	struct user_reader *reader;

	mock_count(bank, NULL, WIDE, 3);
	bank->held = true;
	reader = user_reader_start(bank, WIDE);
	mock_await_reads(bank, 1);

	/* Nor does a reader that waits hold the lock. */
	KUNIT_ASSERT_TRUE(test, mutex_trylock(config));
	/* It stands for another thread's hold, so lockdep must not order it before netlink's. */
	mutex_release(&config->dep_map, _THIS_IP_);
	mock_release(test->priv);
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 3);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 3);
	mutex_acquire(&config->dep_map, 0, 1, _THIS_IP_);
	mutex_unlock(config);
	KUNIT_EXPECT_EQ(test, user_reader_result(reader), 3);
}

static void sweep_does_not_expire_its_own_scrape(struct kunit *test)
{
	const unsigned int lifespan = 800;
	struct mock_bank *bank = bank_with_lifespan(test, lifespan);

	user_qp_in_new_set(test->priv, 1);
	mock_age(bank, lifespan);
	bank->delay_ms = lifespan / 2;
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 0);
	bank->delay_ms = 0;

	mock_count(bank, NULL, STICKY, 1);
	KUNIT_EXPECT_EQ(test, user_file(bank, STICKY), 0);
	KUNIT_EXPECT_EQ(test, bank->reads, 2);

	/* Whoever did not wait for the sweep finds its first sample too old. */
	KUNIT_EXPECT_EQ(test, user_reader_result(user_reader_start(bank, STICKY)), 1);
}

static struct mock_bank *narrow_bank(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, BIT(NARROW), MOCK_BY_QP);

	mock_register(test->priv);
	return bank;
}

static void wraps_are_seen_with_nobody_reading(struct kunit *test)
{
	const s64 per_pause = 200000LL * LONGEST_PAUSE;
	struct mock_bank *bank = narrow_bank(test);
	struct mock_qp *qp = user_qp_in_new_set(test->priv, 1);

	for (int i = 0; i < 10; i++) {
		mock_count(bank, NULL, NARROW, per_pause);
		mock_count(bank, qp, NARROW, per_pause);
		KUNIT_ASSERT_TRUE(test, mock_is_sampled(bank));
		KUNIT_EXPECT_LE(test, mock_tick(bank), LONGEST_PAUSE);
	}
	KUNIT_EXPECT_EQ(test, bank->reads, 2 * 10);
	KUNIT_EXPECT_EQ(test, user_set(bank, user_set_of(qp), NARROW), 10 * per_pause);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 20 * per_pause);
}

static void fields_that_cannot_wrap_cost_nothing(struct kunit *test)
{
	struct mock_bank *bank = bank_with_lifespan(test, 0);

	user_qp_in_new_set(test->priv, 1);
	KUNIT_EXPECT_FALSE(test, mock_is_sampled(bank));
}

static void readers_spare_the_sampler_its_query(struct kunit *test)
{
	struct mock_bank *bank = narrow_bank(test);

	mock_age(bank, LONGEST_PAUSE);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 0);
	mock_age(bank, 2000);
	flush_delayed_work(&bank->group->sampler);
	flush_work(&bank->group->worker);
	KUNIT_EXPECT_EQ(test, bank->reads, 1);

	/* The next one is due by the age of the reader's sample. */
	KUNIT_EXPECT_LE(test, 2000 + mock_tick(bank), LONGEST_PAUSE - 1000);
	KUNIT_EXPECT_EQ(test, bank->reads, 2);
}

static void sampler_backs_off_and_readers_do_not(struct kunit *test)
{
	struct mock_bank *bank = narrow_bank(test);
	unsigned int elapsed, pause, reads;

	mock_count(bank, NULL, NARROW, 9);
	bank->sets->error = -EIO;
	mock_tick(bank);
	KUNIT_EXPECT_GE(test, bank->reads, 1);

	/* A wrap may be near, so the first retry comes soon. */
	KUNIT_EXPECT_LE(test, mock_tick(bank), 1000);
	KUNIT_EXPECT_GE(test, bank->reads, 2);
	for (elapsed = 0; elapsed < 60000 && bank->reads < 100; elapsed += pause) {
		KUNIT_ASSERT_TRUE(test, mock_is_sampled(bank));
		pause = mock_tick(bank);
		KUNIT_EXPECT_LE(test, pause, LONGEST_PAUSE);
	}
	KUNIT_EXPECT_LE(test, bank->reads, 20);

	reads = bank->reads;
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), -EIO);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), -EIO);
	KUNIT_EXPECT_EQ(test, bank->reads, reads + 2);

	/* Once it has recovered, the next failure is retried soon again. */
	bank->sets->error = 0;
	mock_tick(bank);
	KUNIT_EXPECT_EQ(test, bank->sets->unseen, 0);
	mock_tick(bank);
	bank->sets->error = -EIO;
	mock_tick(bank);
	KUNIT_EXPECT_LE(test, mock_tick(bank), 1000);
}

static void unregistration_stops_the_sampler(struct kunit *test)
{
	struct mock_bank *bank = narrow_bank(test);

	user_qp_in_new_set(test->priv, 1);
	mock_unregister(test->priv);
	KUNIT_EXPECT_FALSE(test, mock_is_sampled(bank));
}

static struct kunit_case refresh_cases[] = {
	KUNIT_CASE(files_share_a_sample_for_its_lifespan),
	KUNIT_CASE(lifespan_zero_is_always_fresh),
	KUNIT_CASE(requests_query_each_source_once),
	KUNIT_CASE(file_queries_only_its_table),
	KUNIT_CASE(readers_share_a_running_query),
	KUNIT_CASE(fresh_readers_share_the_next_query),
	KUNIT_CASE(readers_do_not_wait_for_configuration),
	KUNIT_CASE_SLOW(sweep_does_not_expire_its_own_scrape),
	KUNIT_CASE(wraps_are_seen_with_nobody_reading),
	KUNIT_CASE(fields_that_cannot_wrap_cost_nothing),
	KUNIT_CASE(readers_spare_the_sampler_its_query),
	KUNIT_CASE(sampler_backs_off_and_readers_do_not),
	KUNIT_CASE(unregistration_stops_the_sampler),
	{}
};

MOCK_SUITE(refresh, mock_init);
