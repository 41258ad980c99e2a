// SPDX-License-Identifier: GPL-2.0
/* When the device fails, stalls or refuses, a reader gets a right number or an error. */
#include <linux/sched/signal.h>

#include "user.h"

/* Banks 0 and 1 are on port 1, and bank 2 is on port 2. Only bank 0 counts by QP. */
static int failure_init(struct kunit *test)
{
	int err = mock_init(test);

	if (err)
		return err;
	mock_bank_add(test->priv, 1, BIT(WIDE), MOCK_BY_QP);
	mock_bank_add(test->priv, 1, BIT(WIDE), 0);
	mock_bank_add(test->priv, 2, BIT(WIDE), 0);
	return 0;
}

static struct mock_bank *start(struct kunit *test)
{
	struct mock *mock = test->priv;

	mock_register(mock);
	user_lifespan(mock, 1, 0);
	user_lifespan(mock, 2, 0);
	for (int i = 0; i < mock->num_banks; i++)
		mock_count(&mock->banks[i], NULL, WIDE, 10 + i);
	return mock->banks;
}

static void expect_others_work(struct kunit *test, struct mock_bank *banks)
{
	for (int i = 1; i <= 2; i++) {
		KUNIT_EXPECT_EQ(test, user_file(&banks[i], WIDE), 10 + i);
		KUNIT_EXPECT_EQ(test, user_total(&banks[i], WIDE), 10 + i);
	}
}

static void failed_source_fails_only_its_fields(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	bank->sets->error = -EREMOTEIO;
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), -EREMOTEIO);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), -EREMOTEIO);
	expect_others_work(test, bank);

	bank->sets->error = 0;
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 10);
}

static void failure_is_not_cached(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	user_lifespan(test->priv, 1, 10000);
	mock_age(bank, 10000);
	bank->sets->error = -EIO;
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), -EIO);
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), -EIO);
	bank->sets->error = 0;
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 10);
}

static void failed_set_fails_its_port_and_no_other_set(struct kunit *test)
{
	struct mock_bank *bank = start(test);
	struct mock_qp *bad = user_qp_in_new_set(test->priv, 1);
	struct mock_qp *good = user_qp_in_new_set(test->priv, 1);

	mock_count(bank, bad, WIDE, 200);
	mock_count(bank, good, WIDE, 3000);
	mock_set_of(bank, bad)->error = -EIO;
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), -EIO);
	KUNIT_EXPECT_EQ(test, user_set(bank, user_set_of(bad), WIDE), -EIO);
	KUNIT_EXPECT_EQ(test, user_set(bank, user_set_of(good), WIDE), 3000);

	mock_set_of(bank, bad)->error = 0;
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 3210);
}

/* Its QP has gone, and it holds 200 events that nobody has seen. */
static struct mock_set *retire_failing_set(struct kunit *test, struct mock_bank *bank)
{
	struct mock_qp *qp = user_qp_in_new_set(test->priv, 1);
	struct mock_set *set = mock_set_of(bank, qp);

	mock_count(bank, qp, WIDE, 200);
	set->error = -EIO;
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&qp->ib), 0);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 1);
	return set;
}

static void failed_last_query_keeps_the_set(struct kunit *test)
{
	struct mock_bank *bank = start(test);
	struct mock_set *set = retire_failing_set(test, bank);

	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), -EIO);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), -EIO);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 1);

	set->error = 0;
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 210);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 0);
}

static void failed_last_query_is_retried_with_nobody_reading(struct kunit *test)
{
	struct mock_bank *bank = start(test);
	struct mock_set *set = retire_failing_set(test, bank);

	mock_tick(bank);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 1);
	set->error = 0;
	mock_tick(bank);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 0);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 210);

	mock_tick(bank);
	KUNIT_EXPECT_FALSE(test, mock_is_sampled(bank));
}

static void unregistration_frees_a_failing_set(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	retire_failing_set(test, bank);
	mock_unregister(test->priv);
	KUNIT_EXPECT_EQ(test, bank->allocated, 0);
}

static void readers_give_up_on_a_stall(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	bank->stalls = true;
	bank->held = true;
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), -ETIMEDOUT);
	mock_await_reads(bank, 1);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), -ETIMEDOUT);
	expect_others_work(test, bank);
	KUNIT_EXPECT_EQ(test, bank->reads, 1);

	/* The late reply counts, once. */
	mock_count(bank, NULL, WIDE, 5);
	bank->stalls = false;
	mock_release(test->priv);
	mock_await_reads(bank, 2);
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 15);
}

static void waiting_reader_can_be_killed(struct kunit *test)
{
	struct mock_bank *bank = start(test);
	struct user_reader *victim, *survivor;

	bank->held = true;
	victim = user_reader_start(bank, WIDE);
	mock_await_reads(bank, 1);
	survivor = user_reader_start(bank, WIDE);
	mock_await_waiters(bank, 2);

	send_sig(SIGKILL, victim->task, 1);
	KUNIT_EXPECT_EQ(test, user_reader_result(victim), -EINTR);
	mock_release(test->priv);
	KUNIT_EXPECT_EQ(test, user_reader_result(survivor), 10);
}

static void qp_comes_and_goes_during_a_query(struct kunit *test)
{
	struct mock_bank *bank = start(test);
	struct mock_qp *qp = user_qp_in_new_set(test->priv, 1);
	struct user_reader *reader;

	/* Only the set's sample is old, so the held query is the set's. */
	user_lifespan(test->priv, 1, 10000);
	mock_age(bank, 10000);
	mock_set_of(bank, qp)->error = -EIO;
	KUNIT_ASSERT_EQ(test, user_file(bank, WIDE), -EIO);
	mock_set_of(bank, qp)->error = 0;
	bank->held = true;
	reader = user_reader_start(bank, WIDE);
	mock_await_reads(bank, 3);

	/* That query began too early to be the set's last. */
	mock_count(bank, qp, WIDE, 200);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&qp->ib), 0);
	mock_count(bank, user_qp_in_new_set(test->priv, 1), WIDE, 3000);
	mock_release(test->priv);

	KUNIT_EXPECT_GE(test, user_reader_result(reader), 10);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 1);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 3210);
}

static const struct first_answer {
	const char *name;
	int error;
	bool offered;
} first_answers[] = {
	{ "EINVAL", -EINVAL }, { "EPERM", -EPERM }, { "EACCES", -EACCES },
	{ "EOPNOTSUPP", -EOPNOTSUPP }, { "EIO", -EIO, true }, { "ENOMEM", -ENOMEM, true },
};

KUNIT_ARRAY_PARAM_DESC(first_answer, first_answers, name);

static void error_at_registration(struct kunit *test)
{
	const struct first_answer *answer = test->param_value;
	struct mock *mock = test->priv;
	struct mock_bank *bank = mock->banks;

	bank->sets->error = answer->error;
	start(test);
	bank->sets->error = 0;

	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), answer->offered ? 10 : -ENOENT);
	KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), answer->offered ? 10 : -ENODATA);
	KUNIT_EXPECT_EQ(test, user_bind(mock_qp_on(mock, 1, false), 1, USER_NO_SET),
			answer->offered ? 0 : -EOPNOTSUPP);
	expect_others_work(test, bank);
	KUNIT_EXPECT_EQ(test, bank->reads != 0, answer->offered);

	/* A QP that cannot work without a set of its own gets one all the same. */
	KUNIT_EXPECT_NOT_NULL(test, mock_qp_on(mock, 1, true)->sets[0]);
}

static void one_refusal_is_not_for_good(struct kunit *test)
{
	struct mock *mock = test->priv;

	mock->banks->refusals = 1;
	KUNIT_EXPECT_EQ(test, user_file(start(test), WIDE), 10);
}

static void refusal_after_registration_is_an_error(struct kunit *test)
{
	struct mock_bank *bank = start(test);

	bank->refusals = 3;
	for (int i = 0; i < 3; i++)
		KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), -EPERM);
	KUNIT_EXPECT_EQ(test, user_file(bank, WIDE), 10);
}

static void failed_description_fails_the_registration(struct kunit *test)
{
	struct mock *mock = test->priv;
	struct mock_bank *narrow = mock_bank_add(mock, 1, BIT(NARROW), 0);

	mock->describe_error = -ENOMEM;
	KUNIT_EXPECT_EQ(test, mock_try_register(mock), -ENOMEM);
	KUNIT_EXPECT_FALSE(test, mock_is_sampled(narrow));
}

static struct kunit_case failure_cases[] = {
	KUNIT_CASE(failed_source_fails_only_its_fields),
	KUNIT_CASE(failure_is_not_cached),
	KUNIT_CASE(failed_set_fails_its_port_and_no_other_set),
	KUNIT_CASE(failed_last_query_keeps_the_set),
	KUNIT_CASE(failed_last_query_is_retried_with_nobody_reading),
	KUNIT_CASE(unregistration_frees_a_failing_set),
	KUNIT_CASE_SLOW(readers_give_up_on_a_stall),
	KUNIT_CASE(waiting_reader_can_be_killed),
	KUNIT_CASE(qp_comes_and_goes_during_a_query),
	KUNIT_CASE_PARAM(error_at_registration, first_answer_gen_params),
	KUNIT_CASE(one_refusal_is_not_for_good),
	KUNIT_CASE(refusal_after_registration_is_an_error),
	KUNIT_CASE(failed_description_fails_the_registration),
	{}
};

MOCK_SUITE(failure, failure_init);
