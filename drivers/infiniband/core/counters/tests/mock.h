/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A device for the engine to count on.
 *
 * Each case gets a mock with two ports as test->priv, adds banks to it and registers
 * it. A bank is the hardware behind one table of one port: sets of registers, which
 * QPs point to. It keeps books of its own, and the case fails if the engine reads or
 * frees a set that does not exist, frees one that a QP points to, or leaks one.
 *
 * Cases act through the verbs, and through sysfs and netlink (user.h). They reach
 * into the engine only to move its clocks and to wait for its workers.
 */
#ifndef _RDMA_COUNTERS_MOCK_H
#define _RDMA_COUNTERS_MOCK_H

#include <kunit/test.h>
#include <rdma/rdma_stats.h>

#define MOCK_PORTS	2
#define MOCK_BANKS	4
#define MOCK_SETS	16

/* A field's name is its bank's prefix, "a_" for the first bank, and this in lower case. */
enum mock_field {
	NARROW,		/* 32 bits, wraps */
	SHORT,		/* 16 bits, wraps */
	WIDE,		/* 64 bits */
	STICKY,		/* 8 bits, saturates */
	GAUGE,
	PORTWIDE,	/* 64 bits, port_only */
	MOCK_FIELDS
};

#define MOCK_ALL_FIELDS	(BIT(MOCK_FIELDS) - 1)
/* For mock_bank_add(), beside &enum rdma_stat_table_flags. */
#define MOCK_BY_QP	BIT(31)

extern const struct rdma_stat_field mock_fields[MOCK_FIELDS];

/**
 * struct mock_set - one set of registers
 * @exists: it is a member of its bank, or allocated
 * @error: what reading it returns
 * @qps: how many QPs point to it
 * @unseen: the events in NARROW since it was last read
 * @value: the registers
 */
struct mock_set {
	bool exists;
	int error;
	unsigned int qps;
	u64 unseen;
	u64 value[MOCK_FIELDS];
};

/**
 * struct mock_bank - the hardware behind a table
 * @mock: its device
 * @port: its port, or 0
 * @fields: a bit for each &enum mock_field that it has
 * @members: how many of @sets last as long as the device; the first is the default
 * @may_fall: for those
 * @spare: how many more sets can be allocated
 * @allocated: how many are
 * @alloc_error: what allocating returns
 * @refusals: this many reads return -EPERM
 * @delay_ms: how long a read takes
 * @held: reads take their values, but do not return until this is cleared
 * @stalls: the engine's clock runs on while a read is held
 * @reads: how many reads have taken their values
 * @grace: the RCU state that must have passed when a set is freed, if @check_grace
 * @check_grace: see @grace
 * @prefix: of the names
 * @table: what the engine is given
 * @group: what it gives back
 * @sets: by id
 */
struct mock_bank {
	struct mock *mock;
	u32 port;
	unsigned int fields;
	unsigned int members;
	bool may_fall;
	unsigned int spare;
	unsigned int allocated;
	int alloc_error;
	unsigned int refusals;
	unsigned int delay_ms;
	bool held;
	bool stalls;
	unsigned int reads;
	unsigned long grace;
	bool check_grace;
	char prefix[4];
	struct rdma_stat_table table;
	struct rdma_stat_group *group;
	struct mock_set sets[MOCK_SETS];
};

/**
 * struct mock - the device
 * @ib: as registered
 * @test: the case
 * @priv: the case's
 * @lock: protects the registers and the books
 * @wait: for reads to begin, and to be released
 * @misuse: the last thing that the engine did wrong
 * @registered: it is
 * @describe_error: what describing the last port returns
 * @pd: of all QPs
 * @qps: those that exist
 * @last_qp_num: numbers are not reused
 * @num_banks: how many of @banks are in use
 * @banks: in the order of mock_bank_add()
 */
struct mock {
	struct ib_device ib;
	struct kunit *test;
	void *priv;
	spinlock_t lock; /* see above */
	wait_queue_head_t wait;
	const char *misuse;
	bool registered;
	int describe_error;
	struct ib_pd *pd;
	struct list_head qps;
	u32 last_qp_num;
	unsigned int num_banks;
	struct mock_bank banks[MOCK_BANKS];
};

/**
 * struct mock_qp - a QP
 * @ib: as the verbs know it
 * @node: in its device's list
 * @exclusive: it must not share a set
 * @lags: it follows a bind only when it is next modified
 * @verb_error: what modifying or destroying it returns
 * @bind_error: by slot, what binding it returns
 * @sets: by slot, the set that it points to, or NULL for the default one
 */
struct mock_qp {
	struct ib_qp ib;
	struct list_head node;
	bool exclusive;
	bool lags;
	int verb_error;
	int bind_error[RDMA_STAT_SLOTS];
	struct mock_set *sets[RDMA_STAT_SLOTS];
};

static inline struct mock *to_mock(struct ib_device *device)
{
	return container_of(device, struct mock, ib);
}

static inline struct mock_qp *to_mock_qp(struct ib_qp *qp)
{
	return container_of(qp, struct mock_qp, ib);
}

/* The suite of the array NAME_cases. @_init is mock_init(), or calls it. */
#define MOCK_SUITE(_name, _init)					\
	static struct kunit_suite _name##_suite = {			\
		.name = "rdma_counters_" #_name,			\
		.init = (_init),					\
		.test_cases = _name##_cases,				\
	};								\
	kunit_test_suite(_name##_suite)

/* mock_device.c */
int mock_init(struct kunit *test);
int mock_try_register(struct mock *mock);
void mock_register(struct mock *mock);
void mock_unregister(struct mock *mock);
struct mock_qp *mock_qp_create(struct mock *mock, enum ib_qp_type type, bool kernel);
int mock_qp_modify(struct mock_qp *qp, enum ib_qp_state state, u32 port);
struct mock_qp *mock_qp_on(struct mock *mock, u32 port, bool exclusive);

/* mock_bank.c */
struct mock_bank *mock_bank_add(struct mock *mock, u32 port, unsigned int fields,
				unsigned int flags);
int mock_describe(struct ib_device *device, u32 port_num, struct rdma_stat_port *port);
void mock_qp_point(struct mock_qp *qp, unsigned int slot, struct rdma_stat_source *source);
void mock_qp_follow(struct mock_qp *qp, unsigned int slot);

void mock_set_count(struct mock_bank *bank, struct mock_set *set, enum mock_field field, u64 count);
void mock_count(struct mock_bank *bank, struct mock_qp *qp, enum mock_field field, u64 count);
struct mock_set *mock_set_of(struct mock_bank *bank, struct mock_qp *qp);

void mock_await_reads(struct mock_bank *bank, unsigned int reads);
void mock_await_waiters(struct mock_bank *bank, unsigned int waiters);
void mock_release(struct mock *mock);
unsigned int mock_allocated(struct mock_bank *bank);
void mock_age(struct mock_bank *bank, unsigned int ms);
bool mock_is_sampled(struct mock_bank *bank);
unsigned int mock_tick(struct mock_bank *bank);

#endif /* _RDMA_COUNTERS_MOCK_H */
