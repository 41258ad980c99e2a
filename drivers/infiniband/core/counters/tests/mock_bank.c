// SPDX-License-Identifier: GPL-2.0
/* The mock's counters: their tables, their registers, and the engine's clocks for them. */
#include <linux/delay.h>

#include "../engine.h"
#include "mock.h"

#define PATIENCE (20 * HZ)

#define FIELD(_name, _width, _kind, _index) \
	.name = (_name), .width = (_width), .kind = RDMA_STAT_##_kind, .offset = (_index)

const struct rdma_stat_field mock_fields[MOCK_FIELDS] = {
	{ FIELD("narrow", 32, WRAPS, NARROW), .needs = BIT(NARROW) },
	{ FIELD("short", 16, WRAPS, SHORT), .needs = BIT(SHORT) },
	{ FIELD("wide", 64, WRAPS, WIDE), .needs = BIT(WIDE) },
	{ FIELD("sticky", 8, SATURATES, STICKY), .needs = BIT(STICKY) },
	{ FIELD("gauge", 32, GAUGE, GAUGE), .needs = BIT(GAUGE) },
	{ FIELD("portwide", 64, WRAPS, PORTWIDE), .needs = BIT(PORTWIDE), .port_only = true },
};

static struct mock_bank *bank_of(const struct rdma_stat_source *source)
{
	struct mock_bank *bank = to_mock(source->device)->banks;

	while (&bank->table != source->group->table)
		bank++;
	return bank;
}

static int set_sample(struct mock_bank *bank, const struct rdma_stat_source *source, u64 *values)
{
	struct mock_set *set = &bank->sets[source->id];

	guard(spinlock)(&bank->mock->lock);
	bank->reads++;
	if (!set->exists)
		bank->mock->misuse = "read a set that does not exist";
	if (bank->refusals) {
		bank->refusals--;
		return -EPERM;
	}

	/* What a failed read leaves behind must not be taken for counts. */
	for (unsigned int i = 0; i < source->num_fields; i++)
		values[i] = set->error ? 0x55 : set->value[source->fields[i].offset];
	if (!set->error)
		set->unseen = 0;
	return set->error;
}

static int bank_read(struct rdma_stat_source *source, u64 *values)
{
	struct mock_bank *bank = bank_of(source);
	struct rdma_stat_group *group = source->group;
	int err;

	if (bank->table.flags & RDMA_STAT_SOFT)
		return set_sample(bank, source, values);

	/* However slowly a case runs, it sees no stall that it has not asked for. */
	scoped_guard(spinlock, &group->port->lock) {
		if (!bank->stalls)
			group->busy_since = ktime_add_ms(ktime_get(), 3600 * MSEC_PER_SEC);
	}

	err = set_sample(bank, source, values);
	wake_up_all(&bank->mock->wait);
	wait_event(bank->mock->wait, !READ_ONCE(bank->held));
	if (bank->delay_ms)
		msleep(bank->delay_ms);
	return err;
}

static int bank_alloc(struct rdma_stat_source *source)
{
	struct mock_bank *bank = bank_of(source);

	guard(spinlock)(&bank->mock->lock);
	if (bank->alloc_error || bank->allocated == bank->spare)
		return bank->alloc_error ?: -ENOSPC;

	for (source->id = 0; bank->sets[source->id].exists;)
		source->id++;
	bank->sets[source->id] = (struct mock_set){ .exists = true };
	bank->allocated++;
	return 0;
}

static void bank_free(struct rdma_stat_source *source)
{
	struct mock_bank *bank = bank_of(source);
	struct mock_set *set = &bank->sets[source->id];

	guard(spinlock)(&bank->mock->lock);
	if (!set->exists || source->id < bank->members)
		bank->mock->misuse = "freed a set that it had not allocated";
	if (set->qps)
		bank->mock->misuse = "freed a set that a QP counts in";
	if (bank->check_grace && !poll_state_synchronize_rcu(bank->grace))
		bank->mock->misuse = "freed a set that a packet may count in";
	set->exists = false;
	bank->allocated--;
}

/* The hardware's side of a binding. */
void mock_qp_point(struct mock_qp *qp, unsigned int slot, struct rdma_stat_source *source)
{
	guard(spinlock)(&to_mock(qp->ib.device)->lock);
	if (qp->sets[slot])
		qp->sets[slot]->qps--;
	qp->sets[slot] = source ? &bank_of(source)->sets[source->id] : NULL;
	if (source)
		qp->sets[slot]->qps++;
}

void mock_qp_follow(struct mock_qp *qp, unsigned int slot)
{
	struct rdma_stat_binding *binding = &qp->ib.stats.bindings[slot];

	mock_qp_point(qp, slot, binding->wanted);
	rdma_stat_binding_take(binding);
}

static int slot_bind(struct mock_qp *qp, unsigned int slot, struct rdma_stat_source *source)
{
	if (qp->bind_error[slot])
		return qp->bind_error[slot];

	rdma_stat_binding_want(&qp->ib.stats.bindings[slot], source);
	if (!qp->lags)
		mock_qp_follow(qp, slot);
	return 0;
}

static int first_bind(struct ib_qp *qp, struct rdma_stat_source *source,
		      struct netlink_ext_ack *extack)
{
	return slot_bind(to_mock_qp(qp), 0, source);
}

static int second_bind(struct ib_qp *qp, struct rdma_stat_source *source,
		       struct netlink_ext_ack *extack)
{
	return slot_bind(to_mock_qp(qp), 1, source);
}

static bool bank_exclusive(struct ib_qp *qp, u32 port_num)
{
	return to_mock_qp(qp)->exclusive;
}

/* A port can have two banks that count by QP. They take the slots in order. */
struct mock_bank *mock_bank_add(struct mock *mock, u32 port, unsigned int fields,
				unsigned int flags)
{
	struct mock_bank *bank = &mock->banks[mock->num_banks];

	KUNIT_ASSERT_LT(mock->test, mock->num_banks, MOCK_BANKS);
	bank->mock = mock;
	bank->port = port;
	bank->fields = fields;
	bank->members = !(flags & RDMA_STAT_OPTIONAL);
	bank->spare = MOCK_SETS / 2;
	snprintf(bank->prefix, sizeof(bank->prefix), "%c_", 'a' + mock->num_banks++);
	bank->table = (struct rdma_stat_table){
		.name = "mock",
		.prefix = bank->prefix,
		RDMA_STAT_FIELDS(mock_fields),
		.flags = flags & ~MOCK_BY_QP,
		.read = bank_read,
		.alloc = bank_alloc,
		.free = bank_free,
	};

	if (flags & MOCK_BY_QP) {
		for (struct mock_bank *other = mock->banks; other < bank; other++)
			bank->table.slot += other->port == port && other->table.bind;
		bank->table.bind = bank->table.slot ? second_bind : first_bind;
		bank->table.exclusive = bank_exclusive;
	}
	return bank;
}

static int bank_describe(struct mock_bank *bank, struct rdma_stat_port *port)
{
	bank->group = rdma_stat_add_table(port, &bank->table, bank->fields);
	for (unsigned int id = 0; id < bank->members; id++) {
		struct rdma_stat_source *source = rdma_stat_add_source(bank->group, id, NULL);

		if (IS_ERR(source))
			return PTR_ERR(source);
		source->may_fall = bank->may_fall;
		bank->sets[id].exists = true;
	}
	return PTR_ERR_OR_ZERO(bank->group);
}

int mock_describe(struct ib_device *device, u32 port_num, struct rdma_stat_port *port)
{
	struct mock *mock = to_mock(device);
	int err = 0;

	for (unsigned int i = 0; i < mock->num_banks && !err; i++) {
		if (mock->banks[i].port == port_num)
			err = bank_describe(&mock->banks[i], port);
	}
	return err ?: port_num == MOCK_PORTS ? mock->describe_error : 0;
}

void mock_set_count(struct mock_bank *bank, struct mock_set *set, enum mock_field field, u64 count)
{
	u64 max = GENMASK_ULL(mock_fields[field].width - 1, 0);
	u64 *value = &set->value[field];

	guard(spinlock)(&bank->mock->lock);
	*value = field == STICKY ? min(*value + count, max) : (*value + count) & max;
	if (field == NARROW)
		set->unseen += count;
}

/* With no @qp, the default set. */
struct mock_set *mock_set_of(struct mock_bank *bank, struct mock_qp *qp)
{
	return qp && qp->sets[bank->table.slot] ? qp->sets[bank->table.slot] : bank->sets;
}

void mock_count(struct mock_bank *bank, struct mock_qp *qp, enum mock_field field, u64 count)
{
	mock_set_count(bank, mock_set_of(bank, qp), field, count);
}

void mock_await_reads(struct mock_bank *bank, unsigned int reads)
{
	struct mock *mock = bank->mock;

	wait_event_timeout(mock->wait, READ_ONCE(bank->reads) >= reads, PATIENCE);
	KUNIT_ASSERT_EQ(mock->test, bank->reads, reads);
}

static size_t count_waiters(struct wait_queue_head *wait)
{
	guard(spinlock_irq)(&wait->lock);
	return list_count_nodes(&wait->head);
}

/* Until this many readers have made their requests, and sleep. */
void mock_await_waiters(struct mock_bank *bank, unsigned int waiters)
{
	unsigned long end = jiffies + PATIENCE;

	while (count_waiters(&bank->group->wait) != waiters) {
		KUNIT_ASSERT_TRUE(bank->mock->test, time_before(jiffies, end));
		schedule_timeout_uninterruptible(1);
	}
}

/* Let every held read return. */
void mock_release(struct mock *mock)
{
	for (unsigned int i = 0; i < mock->num_banks; i++)
		WRITE_ONCE(mock->banks[i].held, false);
	wake_up_all(&mock->wait);
}

/* Once the engine has freed what it can. */
unsigned int mock_allocated(struct mock_bank *bank)
{
	flush_work(&bank->group->worker);
	return bank->allocated;
}

static void age(ktime_t *time, unsigned int ms)
{
	if (*time != STAT_NEVER && *time != KTIME_MAX)
		*time = ktime_sub_ms(*time, ms);
}

/* Make all samples of @bank older. */
void mock_age(struct mock_bank *bank, unsigned int ms)
{
	struct rdma_stat_group *group = bank->group;
	struct rdma_stat_source *source;

	guard(spinlock)(&group->port->lock);
	list_for_each_entry(source, &group->sources, node)
		age(&source->sampled, ms);
	age(&stat_lane(group->port->view, group)->oldest, ms);
}

/* Whether the background sampler is going to run. */
bool mock_is_sampled(struct mock_bank *bank)
{
	flush_work(&bank->group->sampler.work);
	return delayed_work_pending(&bank->group->sampler);
}

/* Skip to the sampler's next run and through its queries. Returns the milliseconds skipped. */
unsigned int mock_tick(struct mock_bank *bank)
{
	struct delayed_work *sampler = &bank->group->sampler;
	long left = mock_is_sampled(bank) ? sampler->timer.expires - jiffies : 0;
	unsigned int ms = jiffies_to_msecs(max(left, 0L));

	mock_age(bank, ms);
	flush_delayed_work(sampler);
	flush_work(&bank->group->worker);
	return ms;
}
