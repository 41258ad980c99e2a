// SPDX-License-Identifier: GPL-2.0
/*
 * Under random events, binds, unbinds, wraps and failed queries, totals never fall and
 * end equal to the events injected.
 *
 * The books here know nothing of hardware sets: an event belongs to its QP's port, and
 * to the set that the QP is in at the time. A fresh read must match them exactly, or
 * fail while a query of its bank fails. Retired sets are read and freed meanwhile.
 */
#include <linux/module.h>
#include <linux/prandom.h>

#include "user.h"

#define QPS 12

static unsigned int steps = 1000;
module_param(steps, uint, 0444);
MODULE_PARM_DESC(steps, "Random steps for each seed of the property test");

static ulong seed;
module_param(seed, ulong, 0444);
MODULE_PARM_DESC(seed, "Added to each seed of the property test");

/* The fields that the banks have. */
static const enum mock_field fields[] = { NARROW, WIDE };

struct books {
	u32 set;
	s64 events[MOCK_BANKS][MOCK_FIELDS];
};

/**
 * struct world - one run
 * @mock: its device
 * @random: its generator
 * @step: for messages
 * @qps: NULL where there is none now
 * @member_of: for each QP, the books of its set, or NULL
 * @sets: one is free while no QP is a member of it
 * @ports: the books of both ports, which share no bank
 * @shown: the last value of each file
 * @checked: fresh reads of sets that gave a value
 * @failed: reads that did not
 */
struct world {
	struct mock *mock;
	struct rnd_state random;
	unsigned int step;
	struct mock_qp *qps[QPS];
	struct books *member_of[QPS];
	struct books sets[QPS];
	struct books ports;
	struct books shown;
	unsigned int checked;
	unsigned int failed;
};

static u32 below(struct world *world, u32 limit)
{
	return prandom_u32_state(&world->random) % limit;
}

static struct mock_bank *any_bank(struct world *world, u32 port)
{
	return &world->mock->banks[2 * (port - 1) + below(world, 2)];
}

static enum mock_field any_field(struct world *world)
{
	return fields[below(world, ARRAY_SIZE(fields))];
}

static s64 *entry(struct books *books, struct mock_bank *bank, enum mock_field field)
{
	return &books->events[bank - bank->mock->banks][field];
}

static bool bank_fails(struct mock_bank *bank)
{
	for (int id = 0; id < MOCK_SETS; id++) {
		if (bank->sets[id].exists && bank->sets[id].error)
			return true;
	}
	return false;
}

static bool has_members(struct world *world, struct books *set)
{
	for (int i = 0; i < QPS; i++) {
		if (world->member_of[i] == set)
			return true;
	}
	return false;
}

/* QP @i has been given a set, or none. */
static void enter(struct world *world, int i)
{
	u32 id = user_set_of(world->qps[i]);
	struct books *set = world->sets;

	if (id == USER_NO_SET)
		return;

	for (int other = 0; other < QPS; other++) {
		if (world->member_of[other] && world->member_of[other]->set == id) {
			world->member_of[i] = world->member_of[other];
			return;
		}
	}
	while (has_members(world, set))
		set++;
	*set = (struct books){ .set = id };
	world->member_of[i] = set;
}

static void create(struct world *world, int i)
{
	u32 port = 1 + below(world, MOCK_PORTS);

	world->qps[i] = mock_qp_on(world->mock, port, !below(world, 4));
	enter(world, i);
}

static void destroy(struct world *world, int i)
{
	KUNIT_ASSERT_EQ(world->mock->test, ib_destroy_qp(&world->qps[i]->ib), 0);
	world->qps[i] = NULL;
	world->member_of[i] = NULL;
}

/* No register gains 2^32 between two queries, for no engine could tell. */
static void inject(struct world *world, int i)
{
	struct mock_qp *qp = world->qps[i];
	struct mock_bank *bank = any_bank(world, qp->ib.port);
	enum mock_field field = any_field(world);
	u64 count = prandom_u32_state(&world->random);

	count >>= below(world, 2) ? 0 : below(world, 32);
	if (field == NARROW)
		count = min(count, U32_MAX - READ_ONCE(mock_set_of(bank, qp)->unseen));

	mock_count(bank, qp, field, count);
	*entry(&world->ports, bank, field) += count;
	if (world->member_of[i])
		*entry(world->member_of[i], bank, field) += count;
}

/* Many of these are refused: in auto mode, across ports, for want of sets, or by the mock. */
static void rebind(struct world *world, int i)
{
	struct books *other = world->member_of[below(world, QPS)];
	struct mock_qp *qp = world->qps[i];
	u32 before = user_set_of(qp);
	int err;

	if (!below(world, 8))
		qp->bind_error[below(world, 2)] = -EBUSY;
	if (world->member_of[i])
		err = user_unbind(qp, before);
	else
		err = user_bind(qp, qp->ib.port, other ? other->set : USER_NO_SET);
	memset(qp->bind_error, 0, sizeof(qp->bind_error));

	KUNIT_ASSERT_EQ_MSG(world->mock->test, !err, user_set_of(qp) != before, "step %u",
			    world->step);
	if (!err) {
		world->member_of[i] = NULL;
		enter(world, i);
	}
}

static void change_mode(struct world *world, int i)
{
	user_auto(world->mock, world->qps[i]->ib.port,
		  below(world, 3) ? 0 : RDMA_COUNTER_MASK_QP_TYPE);
}

static void break_set(struct world *world, int i)
{
	mock_set_of(any_bank(world, world->qps[i]->ib.port), world->qps[i])->error = -EIO;
}

static void mend_bank(struct mock_bank *bank)
{
	guard(spinlock)(&bank->mock->lock);
	for (int id = 0; id < MOCK_SETS; id++)
		bank->sets[id].error = 0;
}

static void mend(struct world *world, int i)
{
	mend_bank(any_bank(world, world->qps[i]->ib.port));
}

static void pass_time(struct world *world, int i)
{
	mock_tick(any_bank(world, world->qps[i]->ib.port));
}

/* Returns true if @value is a failure that the bank accounts for. */
static bool excused(struct world *world, struct mock_bank *bank, s64 value)
{
	if (value != -EIO || !bank_fails(bank))
		return false;
	world->failed++;
	return true;
}

static void check_fresh(struct world *world, struct books *books, struct mock_bank *bank,
			enum mock_field field)
{
	s64 value = user_set(bank, books->set, field);

	if (excused(world, bank, value))
		return;
	KUNIT_ASSERT_EQ_MSG(world->mock->test, value, *entry(books, bank, field),
			    "step %u, set %u", world->step, books->set);
	world->checked += books->set != USER_NO_SET;
}

static void read_fresh(struct world *world, int i)
{
	struct books *books = below(world, 2) ? world->member_of[i] : NULL;
	struct mock_bank *bank = any_bank(world, world->qps[i]->ib.port);

	check_fresh(world, books ?: &world->ports, bank, any_field(world));
}

/* A cached value shows the totals between the engine's own queries. */
static void read_file(struct world *world, int i)
{
	struct mock_bank *bank = any_bank(world, world->qps[i]->ib.port);
	enum mock_field field = any_field(world);
	s64 *shown = entry(&world->shown, bank, field);
	s64 value = user_file(bank, field);

	if (excused(world, bank, value))
		return;
	KUNIT_ASSERT_GE_MSG(world->mock->test, value, *shown, "step %u", world->step);
	KUNIT_ASSERT_LE_MSG(world->mock->test, value, *entry(&world->ports, bank, field),
			    "step %u", world->step);
	*shown = value;
}

static const struct action {
	void (*run)(struct world *world, int i);
	unsigned int percent;
} actions[] = {
	{ inject, 36 }, { rebind, 14 }, { destroy, 5 }, { change_mode, 3 }, { break_set, 3 },
	{ mend, 6 }, { pass_time, 3 }, { read_fresh, 18 }, { read_file, 12 },
};

static void take_step(struct world *world)
{
	const struct action *action = actions;
	unsigned int roll = below(world, 100);
	int i = below(world, QPS);

	while (roll >= action->percent)
		roll -= action++->percent;
	if (world->qps[i])
		action->run(world, i);
	else
		create(world, i);
}

static void check_port(struct world *world, struct books *books, u32 port)
{
	for (int b = 0; b < MOCK_BANKS; b++) {
		struct mock_bank *bank = &world->mock->banks[b];

		for (int f = 0; bank->port == port && f < ARRAY_SIZE(fields); f++)
			check_fresh(world, books, bank, fields[f]);
	}
}

static const struct run {
	const char *name;
	u64 seed;
	unsigned int spare;
	u32 auto_mask;
} runs[] = {
	{ "plenty of sets", 1, MOCK_SETS - 1 },
	{ "few sets", 2, 3 },
	{ "auto mode at first", 3, 6, RDMA_COUNTER_MASK_PID },
};

KUNIT_ARRAY_PARAM_DESC(run, runs, name);

static void totals_equal_the_events(struct kunit *test)
{
	struct world *world = kunit_kzalloc(test, sizeof(*world), GFP_KERNEL);
	const struct run *run = test->param_value;
	struct mock *mock = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, world);
	world->mock = mock;
	prandom_seed_state(&world->random, run->seed + seed);
	for (int b = 0; b < MOCK_BANKS; b++) {
		mock_bank_add(mock, 1 + b / 2, BIT(NARROW) | BIT(WIDE), MOCK_BY_QP);
		mock->banks[b].spare = run->spare;
	}
	mock_register(mock);
	user_lifespan(mock, 1, 0);
	user_lifespan(mock, 2, 10000);
	for (u32 port = 1; port <= MOCK_PORTS; port++)
		KUNIT_ASSERT_EQ(test, user_auto(mock, port, run->auto_mask), 0);

	for (; world->step < steps; world->step++)
		take_step(world);

	/* The run has been through what it is meant to test. */
	KUNIT_EXPECT_GT(test, world->checked, steps / 200);
	KUNIT_EXPECT_GT(test, world->failed, steps / 200);
	for (int b = 0; b < MOCK_BANKS; b++) {
		KUNIT_EXPECT_GT(test, *entry(&world->ports, &mock->banks[b], NARROW), 1LL << 33);
		mend_bank(&mock->banks[b]);
	}

	for (int i = 0; i < QPS; i++) {
		if (world->member_of[i])
			check_port(world, world->member_of[i], world->qps[i]->ib.port);
		if (world->qps[i])
			destroy(world, i);
	}
	for (u32 port = 1; port <= MOCK_PORTS; port++)
		check_port(world, &world->ports, port);
	for (int b = 0; b < MOCK_BANKS; b++)
		KUNIT_EXPECT_EQ(test, mock_allocated(&mock->banks[b]), 0);
}

static struct kunit_case property_cases[] = {
	KUNIT_CASE_PARAM(totals_equal_the_events, run_gen_params),
	{}
};

MOCK_SUITE(property, mock_init);
