// SPDX-License-Identifier: GPL-2.0
/*
 * Querying sources.
 *
 * A firmware command cannot be interrupted, so readers sleep in none. They queue
 * the sources that are too old for them, each of which draws a ticket, and wait
 * until the last one they need has been served. A source is in the queue at most
 * once, so readers that come together share its query. Each group has its own
 * worker: one that is stuck holds up no other table, port or device, and a port
 * never occupies more command slots than it has tables.
 */
#include "engine.h"

/* At 200 million events a second, 32 bits last 21 s. */
#define SAMPLE_PERIOD	ms_to_ktime(8000)
#define FIRST_BACKOFF	ms_to_ktime(100)

/*
 * The time, but never the same twice. However coarse the clock, a query that
 * began before a request then has an earlier time than that request.
 */
ktime_t stat_now(void)
{
	static atomic64_t latest;
	s64 last = atomic64_read(&latest);
	ktime_t now = ktime_get();

	do {
		now = max(now, last + 1);
	} while (!atomic64_try_cmpxchg_relaxed(&latest, &last, now));
	return now;
}

static unsigned long to_jiffies(ktime_t time)
{
	return nsecs_to_jiffies(time) + 1;
}

/* Whether counts are lost unless @source is read in time. */
static bool source_can_wrap(const struct rdma_stat_source *source)
{
	for (unsigned int i = 0; i < source->num_fields; i++) {
		if (source->fields[i].kind == RDMA_STAT_WRAPS && source->fields[i].width < 64)
			return !source->may_fall;
	}
	return false;
}

u64 stat_source_enqueue(struct rdma_stat_source *source)
{
	struct rdma_stat_group *group = source->group;

	lockdep_assert_held(&group->port->lock);

	if (list_empty(&source->queued)) {
		if (list_empty(&group->queue))
			queue_work(system_unbound_wq, &group->worker);
		list_add_tail(&source->queued, &group->queue);
		source->ticket = ++group->tickets;
	}
	return source->ticket;
}

static void source_read_soft(struct rdma_stat_source *source)
{
	struct rdma_stat_group *group = source->group;

	source->started = stat_now();
	stat_source_update(source, group->scratch, group->table->read(source, group->scratch));
}

/* See to it that @source has, or will try for, a sample from @since or later. */
void stat_source_request(struct rdma_stat_source *source, ktime_t since)
{
	struct rdma_stat_group *group = source->group;

	lockdep_assert_held(&group->port->lock);

	if (source->sampled >= since)
		return;

	if (stat_group_is(group, RDMA_STAT_SOFT))
		source_read_soft(source);
	else if (source->ticket <= group->served || source->started < since)
		stat_source_enqueue(source);
}

/* Bring all views of @source up to date. */
int stat_source_sync(struct rdma_stat_source *source)
{
	struct rdma_stat_group *group = source->group;
	ktime_t since = stat_now();
	u64 ticket;
	int err;

	scoped_guard(spinlock, &group->port->lock) {
		stat_source_request(source, since);
		ticket = source->ticket;
	}
	err = stat_ticket_wait(group, ticket);

	guard(spinlock)(&group->port->lock);
	return source->sampled >= since ? 0 : err ?: source->error;
}

static bool ticket_served(struct rdma_stat_group *group, u64 ticket)
{
	guard(spinlock)(&group->port->lock);
	if (group->served >= ticket)
		return true;
	group->wake_at = min(group->wake_at, ticket);
	return false;
}

/* Wait for as long as each query ends within @patience. Returns 0, -EINTR or -ETIMEDOUT. */
int stat_ticket_wait_for(struct rdma_stat_group *group, u64 ticket, ktime_t patience)
{
	ktime_t begin = ktime_get();
	ktime_t left;
	long ret;

	do {
		scoped_guard(spinlock, &group->port->lock) {
			if (group->served >= ticket)
				return 0;
			left = (group->busy_since ?: begin) + patience - ktime_get();
		}
		if (left <= 0)
			return -ETIMEDOUT;
		ret = wait_event_killable_timeout(group->wait, ticket_served(group, ticket),
						  to_jiffies(left));
	} while (!ret);

	return ret < 0 ? -EINTR : 0;
}

int stat_ticket_wait(struct rdma_stat_group *group, u64 ticket)
{
	return stat_ticket_wait_for(group, ticket, STAT_STALL_TIME);
}

/* Wait however long it takes. The caller keeps the device registered. */
void stat_ticket_flush(struct rdma_stat_group *group, u64 ticket)
{
	wait_event(group->wait, ticket_served(group, ticket));
}

static void source_failed(struct rdma_stat_source *source, bool again)
{
	struct rdma_stat_group *group = source->group;
	struct rdma_stat_port *port = group->port;

	if (!again)
		ibdev_warn_ratelimited(source->device, "port %u: cannot read the %s counters: %pe\n",
				       port->num, group->table->name, ERR_PTR(source->error));

	if (!group->backoff) {
		group->backoff = FIRST_BACKOFF;
		mod_delayed_work(system_unbound_wq, &group->sampler, to_jiffies(FIRST_BACKOFF));
	}
}

static void source_take_outcome(struct rdma_stat_source *source, int err)
{
	bool again = source->error || source->unprimed;

	stat_source_update(source, source->group->scratch, err);
	if (source->error)
		source_failed(source, again);
}

/* Returns true if @source has been read for the last time. */
static bool source_query(struct rdma_stat_source *source, bool last)
{
	struct rdma_stat_group *group = source->group;
	int err;

	if (stat_group_is(group, RDMA_STAT_SOFT)) {
		/* A packet on another CPU may have found it before its QP left. */
		cond_synchronize_rcu(source->grace);
		guard(spinlock)(&group->port->lock);
		source_read_soft(source);
		return last;
	}

	err = group->table->read(source, group->scratch);

	guard(spinlock)(&group->port->lock);
	source_take_outcome(source, err);
	return last && (!source->error || source->discard);
}

static void group_served(struct rdma_stat_group *group, u64 ticket)
{
	/* A source that was destroyed may have taken the next ticket with it. */
	group->served = list_empty(&group->queue) ? group->tickets : ticket;
	if (group->served >= group->wake_at) {
		group->wake_at = U64_MAX;
		wake_up_all(&group->wait);
	}
}

/*
 * Take the worker's place for one query of @source, if the group is idle. This
 * spares a reader two context switches, where the driver can issue a command
 * without waiting for it. Others queue behind that query, or share it, as ever.
 */
bool stat_turn_take(struct rdma_stat_source *source)
{
	struct rdma_stat_group *group = source->group;

	lockdep_assert_held(&group->port->lock);

	if (group->served < group->tickets)
		return false;

	group->turn_taken = true;
	source->ticket = ++group->tickets;
	source->started = stat_now();
	group->busy_since = source->started;
	return true;
}

/* Wait for that query as stat_ticket_wait() would. */
int stat_turn_wait(struct completion *done)
{
	long ret = wait_for_completion_killable_timeout(done, to_jiffies(STAT_STALL_TIME));

	return ret > 0 ? 0 : ret ? -EINTR : -ETIMEDOUT;
}

/* That query has ended, with its values in the group's scratch. */
void stat_turn_end(struct rdma_stat_source *source, int err)
{
	struct rdma_stat_group *group = source->group;

	source_take_outcome(source, err);
	group_served(group, group->served + 1);
	group->turn_taken = false;
	group->busy_since = 0;
	if (!list_empty(&group->queue))
		queue_work(system_unbound_wq, &group->worker);
}

static void group_work(struct work_struct *work)
{
	struct rdma_stat_group *group = container_of(work, struct rdma_stat_group, worker);
	struct rdma_stat_port *port = group->port;

	spin_lock(&port->lock);
	while (!list_empty(&group->queue) && !port->stopped && !group->turn_taken) {
		struct rdma_stat_source *source;
		bool last;
		u64 ticket;

		source = list_first_entry(&group->queue, struct rdma_stat_source, queued);
		list_del_init(&source->queued);
		ticket = source->ticket;
		last = source->retiring;
		source->started = stat_now();
		group->busy_since = source->started;
		spin_unlock(&port->lock);

		if (source_query(source, last))
			stat_source_destroy(source);
		cond_resched();

		spin_lock(&port->lock);
		group_served(group, ticket);
	}
	if (!group->turn_taken)
		group->busy_since = 0;
	spin_unlock(&port->lock);
}

/*
 * Query what could wrap unseen, and retired sources whose last query failed. A
 * port that is read more often than SAMPLE_PERIOD / 2 costs nothing here.
 */
static void group_sample(struct work_struct *work)
{
	struct rdma_stat_group *group = container_of(work, struct rdma_stat_group, sampler.work);
	ktime_t now = stat_now(), pause = KTIME_MAX;
	struct rdma_stat_source *source;
	bool failing = false;

	guard(spinlock)(&group->port->lock);
	list_for_each_entry(source, &group->sources, node) {
		if (!source_can_wrap(source) && !(source->retiring && source->error))
			continue;

		if (source->retiring || source->sampled < now - SAMPLE_PERIOD / 2) {
			stat_source_request(source, now);
			failing |= source->error != 0;
			pause = min(pause, SAMPLE_PERIOD);
		} else {
			pause = min(pause, source->sampled + SAMPLE_PERIOD - now);
		}
	}

	group->backoff = failing ? clamp(2 * group->backoff, FIRST_BACKOFF, SAMPLE_PERIOD) : 0;
	if (failing)
		pause = min(pause, group->backoff);
	if (pause != KTIME_MAX)
		mod_delayed_work(system_unbound_wq, &group->sampler, to_jiffies(pause));
}

void stat_sampler_start(struct rdma_stat_source *source)
{
	if (source_can_wrap(source))
		queue_delayed_work(system_unbound_wq, &source->group->sampler,
				   to_jiffies(SAMPLE_PERIOD));
}

void stat_refresh_init(struct rdma_stat_group *group)
{
	INIT_LIST_HEAD(&group->queue);
	init_waitqueue_head(&group->wait);
	INIT_WORK(&group->worker, group_work);
	INIT_DELAYED_WORK(&group->sampler, group_sample);
	group->wake_at = U64_MAX;
}

/* Whatever is queued from now on stays in the queue. */
void stat_refresh_stop(struct rdma_stat_group *group)
{
	disable_delayed_work_sync(&group->sampler);
	disable_work_sync(&group->worker);
}

/* For a group that has no source left. */
void stat_refresh_resume(struct rdma_stat_group *group)
{
	group->served = group->tickets;
	group->backoff = 0;
	enable_work(&group->worker);
	enable_delayed_work(&group->sampler);
}
