// SPDX-License-Identifier: GPL-2.0
/* Sets of QPs, and the life of the hardware behind them. */
#include "user.h"

/* Port 1 has banks 0 and 1, and port 2 has bank 2. All count by QP. */
static int set_init(struct kunit *test)
{
	int err = mock_init(test);

	if (err)
		return err;
	mock_bank_add(test->priv, 1, BIT(NARROW), MOCK_BY_QP);
	mock_bank_add(test->priv, 1, BIT(NARROW), MOCK_BY_QP);
	mock_bank_add(test->priv, 2, BIT(NARROW), MOCK_BY_QP);
	mock_register(test->priv);
	return 0;
}

static struct mock_bank *bank_at(struct kunit *test, unsigned int i)
{
	struct mock *mock = test->priv;

	return &mock->banks[i];
}

static void set_counts_its_qps_while_they_are_in_it(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *first = user_qp_in_new_set(test->priv, 1);
	struct mock_qp *second = mock_qp_on(test->priv, 1, false);
	u32 set = user_set_of(first);

	mock_count(bank, first, NARROW, 1);
	mock_count(bank, second, NARROW, 20);
	KUNIT_ASSERT_EQ(test, user_bind(second, 1, set), 0);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 1);
	mock_count(bank, second, NARROW, 300);
	KUNIT_ASSERT_EQ(test, user_unbind(first, set), 0);
	mock_count(bank, first, NARROW, 4000);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, NARROW), 301);

	mock_count(bank, second, NARROW, 50000);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&second->ib), 0);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, NARROW), -ENOENT);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 0);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 54321);

	/* The hardware comes back under another id, and empty. */
	KUNIT_ASSERT_EQ(test, user_bind(first, 1, USER_NO_SET), 0);
	KUNIT_EXPECT_NE(test, user_set_of(first), set);
	KUNIT_EXPECT_EQ(test, user_set(bank, user_set_of(first), NARROW), 0);
}

/* Its set has ended, but the device still counts it there. */
static struct mock_qp *unbound_but_lagging(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *qp = user_qp_in_new_set(test->priv, 1);
	u32 set = user_set_of(qp);

	qp->lags = true;
	KUNIT_ASSERT_EQ(test, user_unbind(qp, set), 0);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, NARROW), -ENOENT);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 1);

	mock_count(bank, qp, NARROW, 7);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 7);
	mock_count(bank, qp, NARROW, 10);
	return qp;
}

static void expect_left(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, mock_allocated(bank_at(test, 0)), 0);
	KUNIT_EXPECT_EQ(test, user_total(bank_at(test, 0), NARROW), 17);
}

static void id_is_kept_until_the_qp_follows(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, mock_qp_modify(unbound_but_lagging(test), IB_QPS_RTS, 0), 0);
	expect_left(test);
}

static void id_is_kept_until_the_qp_is_reset(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, mock_qp_modify(unbound_but_lagging(test), IB_QPS_RESET, 0), 0);
	expect_left(test);
}

static void id_is_kept_until_the_qp_is_really_destroyed(struct kunit *test)
{
	struct mock_qp *qp = unbound_but_lagging(test);

	qp->verb_error = -EIO;
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&qp->ib), -EIO);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank_at(test, 0)), 1);
	qp->verb_error = 0;
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&qp->ib), 0);
	expect_left(test);
}

static void qp_stays_in_its_set_through_a_reset(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *qp = user_qp_in_new_set(test->priv, 1);
	u32 set = user_set_of(qp);

	mock_count(bank, qp, NARROW, 1);
	KUNIT_ASSERT_EQ(test, mock_qp_modify(qp, IB_QPS_RESET, 0), 0);
	KUNIT_ASSERT_EQ(test, mock_qp_modify(qp, IB_QPS_INIT, 1), 0);
	mock_count(bank, qp, NARROW, 20);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, NARROW), 21);
}

static void qp_that_changes_ports_leaves_its_set(struct kunit *test)
{
	struct mock_qp *qp = user_qp_in_new_set(test->priv, 1);

	mock_count(bank_at(test, 0), qp, NARROW, 1);
	KUNIT_ASSERT_EQ(test, mock_qp_modify(qp, IB_QPS_INIT, 2), 0);
	KUNIT_EXPECT_EQ(test, user_set_of(qp), USER_NO_SET);
	mock_count(bank_at(test, 2), qp, NARROW, 20);

	KUNIT_EXPECT_EQ(test, user_total(bank_at(test, 0), NARROW), 1);
	KUNIT_EXPECT_EQ(test, user_total(bank_at(test, 2), NARROW), 20);
	/* Port 2 has nothing in the slot of this one. */
	KUNIT_EXPECT_EQ(test, mock_allocated(bank_at(test, 1)), 0);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank_at(test, 0)), 0);
}

static void failed_bind_changes_nothing(struct kunit *test)
{
	struct mock_qp *qp = mock_qp_on(test->priv, 1, false);

	qp->bind_error[1] = -EBUSY;
	KUNIT_EXPECT_EQ(test, user_bind(qp, 1, USER_NO_SET), -EBUSY);
	qp->bind_error[1] = 0;
	bank_at(test, 1)->alloc_error = -EIO;
	KUNIT_EXPECT_EQ(test, user_bind(qp, 1, USER_NO_SET), -EIO);

	KUNIT_EXPECT_EQ(test, user_set_of(qp), USER_NO_SET);
	for (int slot = 0; slot < 2; slot++) {
		KUNIT_EXPECT_NULL(test, qp->sets[slot]);
		KUNIT_EXPECT_EQ(test, mock_allocated(bank_at(test, slot)), 0);
	}
	KUNIT_EXPECT_EQ(test, user_auto(test->priv, 1, RDMA_COUNTER_MASK_PID), 0);
}

static void failed_unbind_changes_nothing(struct kunit *test)
{
	struct mock_qp *qp = user_qp_in_new_set(test->priv, 1);
	u32 set = user_set_of(qp);

	qp->bind_error[1] = -EBUSY;
	KUNIT_EXPECT_EQ(test, user_unbind(qp, set), -EBUSY);
	for (int slot = 0; slot < 2; slot++) {
		mock_count(bank_at(test, slot), qp, NARROW, 5);
		KUNIT_EXPECT_EQ(test, user_set(bank_at(test, slot), set, NARROW), 5);
	}
}

static void retiring_set_makes_room_for_the_next(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *first, *second = mock_qp_on(test->priv, 1, false);

	bank->spare = 1;
	first = user_qp_in_new_set(test->priv, 1);
	KUNIT_EXPECT_EQ(test, user_bind(second, 1, USER_NO_SET), -ENOSPC);

	bank->delay_ms = 50;
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&first->ib), 0);
	KUNIT_EXPECT_EQ(test, user_bind(second, 1, USER_NO_SET), 0);
}

static u32 auto_set_of_new_qp(struct kunit *test, enum ib_qp_type type, bool kernel, u32 port)
{
	struct mock_qp *qp = mock_qp_create(test->priv, type, kernel);

	KUNIT_EXPECT_EQ(test, mock_qp_modify(qp, IB_QPS_INIT, port), 0);
	return user_set_of(qp);
}

static void auto_mode_groups_the_user_qps_of_its_port(struct kunit *test)
{
	u32 rc, ud;

	KUNIT_ASSERT_EQ(test, user_auto(test->priv, 1, RDMA_COUNTER_MASK_QP_TYPE), 0);
	rc = auto_set_of_new_qp(test, IB_QPT_RC, false, 1);
	ud = auto_set_of_new_qp(test, IB_QPT_UD, false, 1);
	KUNIT_EXPECT_TRUE(test, rc && ud && rc != ud);
	KUNIT_EXPECT_EQ(test, auto_set_of_new_qp(test, IB_QPT_RC, false, 1), rc);
	KUNIT_EXPECT_EQ(test, auto_set_of_new_qp(test, IB_QPT_RC, true, 1), USER_NO_SET);
	KUNIT_EXPECT_EQ(test, auto_set_of_new_qp(test, IB_QPT_RC, false, 2), USER_NO_SET);
}

static void auto_mode_never_fails_a_qp(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *qp;

	KUNIT_ASSERT_EQ(test, user_auto(test->priv, 1, RDMA_COUNTER_MASK_PID), 0);
	bank_at(test, 1)->spare = 0;
	qp = mock_qp_on(test->priv, 1, false);
	KUNIT_EXPECT_EQ(test, user_set_of(qp), USER_NO_SET);
	mock_count(bank, qp, NARROW, 4);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 4);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 0);
}

static void failed_modify_leaves_no_auto_set(struct kunit *test)
{
	struct mock_qp *qp = mock_qp_create(test->priv, IB_QPT_RC, false);

	KUNIT_ASSERT_EQ(test, user_auto(test->priv, 1, RDMA_COUNTER_MASK_PID), 0);
	qp->verb_error = -EINVAL;
	KUNIT_EXPECT_EQ(test, mock_qp_modify(qp, IB_QPS_INIT, 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, user_set_of(qp), USER_NO_SET);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank_at(test, 0)), 0);
}

static void exclusive_qp_counts_in_its_port(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *qp = mock_qp_on(test->priv, 1, true);

	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 1);
	KUNIT_EXPECT_NOT_NULL(test, qp->sets[0]);
	mock_count(bank, qp, NARROW, 6);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&qp->ib), 0);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 0);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 6);
}

static void exclusive_qp_takes_its_source_along(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *sharing = user_qp_in_new_set(test->priv, 1);
	struct mock_qp *qp = mock_qp_on(test->priv, 1, true);
	struct mock_set *own = qp->sets[0];
	u32 set = user_set_of(sharing);

	mock_count(bank, qp, NARROW, 1);
	KUNIT_ASSERT_EQ(test, user_bind(qp, 1, set), 0);
	mock_count(bank, qp, NARROW, 20);
	mock_count(bank, sharing, NARROW, 300);
	KUNIT_ASSERT_EQ(test, user_unbind(qp, set), 0);
	mock_count(bank, qp, NARROW, 4000);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, NARROW), 320);

	KUNIT_ASSERT_EQ(test, user_bind(qp, 1, set), 0);
	KUNIT_EXPECT_PTR_EQ(test, qp->sets[0], own);
	KUNIT_EXPECT_EQ(test, own->qps, 1);
	mock_count(bank, qp, NARROW, 50000);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&qp->ib), 0);
	KUNIT_EXPECT_EQ(test, user_set(bank, set, NARROW), 50320);
	KUNIT_EXPECT_EQ(test, user_total(bank, NARROW), 54321);
}

/* Without a sample, nobody could say which of its events came after the bind. */
static void exclusive_qp_cannot_move_while_its_source_fails(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *qp = mock_qp_on(test->priv, 1, true);

	mock_count(bank, qp, NARROW, 1);
	qp->sets[0]->error = -EIO;
	KUNIT_EXPECT_EQ(test, user_bind(qp, 1, USER_NO_SET), -EIO);
	qp->sets[0]->error = 0;
	KUNIT_ASSERT_EQ(test, user_bind(qp, 1, USER_NO_SET), 0);
	KUNIT_EXPECT_EQ(test, user_set(bank, user_set_of(qp), NARROW), 0);
}

static void qps_outlive_the_registration(struct kunit *test)
{
	struct mock_bank *bank = bank_at(test, 0);
	struct mock_qp *bound = user_qp_in_new_set(test->priv, 1);
	struct mock_qp *exclusive = mock_qp_on(test->priv, 1, true);
	struct mock_qp *late = mock_qp_create(test->priv, IB_QPT_RC, true);

	mock_unregister(test->priv);
	bank->reads = 0;
	late->exclusive = true;
	KUNIT_EXPECT_EQ(test, mock_qp_modify(late, IB_QPS_INIT, 1), 0);
	KUNIT_EXPECT_EQ(test, bank->allocated, 2);

	/* The driver may be about to go, so the hardware is back when the verb returns. */
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&bound->ib), 0);
	KUNIT_EXPECT_EQ(test, bank->allocated, 1);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&exclusive->ib), 0);
	KUNIT_EXPECT_EQ(test, bank->allocated, 0);
	KUNIT_EXPECT_EQ(test, bank->reads, 0);
}

static struct kunit_case set_cases[] = {
	KUNIT_CASE(set_counts_its_qps_while_they_are_in_it),
	KUNIT_CASE(id_is_kept_until_the_qp_follows),
	KUNIT_CASE(id_is_kept_until_the_qp_is_reset),
	KUNIT_CASE(id_is_kept_until_the_qp_is_really_destroyed),
	KUNIT_CASE(qp_stays_in_its_set_through_a_reset),
	KUNIT_CASE(qp_that_changes_ports_leaves_its_set),
	KUNIT_CASE(failed_bind_changes_nothing),
	KUNIT_CASE(failed_unbind_changes_nothing),
	KUNIT_CASE(retiring_set_makes_room_for_the_next),
	KUNIT_CASE(auto_mode_groups_the_user_qps_of_its_port),
	KUNIT_CASE(auto_mode_never_fails_a_qp),
	KUNIT_CASE(failed_modify_leaves_no_auto_set),
	KUNIT_CASE(exclusive_qp_counts_in_its_port),
	KUNIT_CASE(exclusive_qp_takes_its_source_along),
	KUNIT_CASE(exclusive_qp_cannot_move_while_its_source_fails),
	KUNIT_CASE(qps_outlive_the_registration),
	{}
};

MOCK_SUITE(set, set_init);

static void qp_moves_to_a_port_without_sets(struct kunit *test)
{
	struct mock_bank *bank = mock_bank_add(test->priv, 1, BIT(WIDE), MOCK_BY_QP);
	struct mock_qp *bound, *exclusive;

	mock_register(test->priv);
	bound = user_qp_in_new_set(test->priv, 1);
	exclusive = mock_qp_on(test->priv, 1, true);
	KUNIT_ASSERT_EQ(test, mock_qp_modify(bound, IB_QPS_INIT, 2), 0);
	KUNIT_ASSERT_EQ(test, mock_qp_modify(exclusive, IB_QPS_INIT, 2), 0);
	KUNIT_EXPECT_EQ(test, user_set_of(bound), USER_NO_SET);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 0);
}

/* Packets find a software set under RCU, without a reference. */
static void soft_set_leaves(struct kunit *test, bool unregister)
{
	struct mock_bank *bank;
	struct mock_qp *qp;

	bank = mock_bank_add(test->priv, 1, BIT(WIDE), MOCK_BY_QP | RDMA_STAT_SOFT);
	mock_register(test->priv);
	qp = user_qp_in_new_set(test->priv, 1);
	mock_count(bank, qp, WIDE, 8);
	if (unregister)
		mock_unregister(test->priv);

	bank->grace = get_state_synchronize_rcu();
	/* On one CPU, to be able to sleep is enough, and no grace period is recorded. */
	bank->check_grace = !IS_ENABLED(CONFIG_TINY_RCU);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(&qp->ib), 0);
	KUNIT_EXPECT_EQ(test, mock_allocated(bank), 0);
	if (!unregister)
		KUNIT_EXPECT_EQ(test, user_total(bank, WIDE), 8);
}

static void soft_set_outlasts_its_packets(struct kunit *test)
{
	soft_set_leaves(test, false);
}

static void soft_set_outlasts_its_packets_after_unregistration(struct kunit *test)
{
	soft_set_leaves(test, true);
}

static struct kunit_case odd_device_cases[] = {
	KUNIT_CASE(qp_moves_to_a_port_without_sets),
	KUNIT_CASE(soft_set_outlasts_its_packets),
	KUNIT_CASE(soft_set_outlasts_its_packets_after_unregistration),
	{}
};

MOCK_SUITE(odd_device, mock_init);
