// SPDX-License-Identifier: GPL-2.0
/*
 * Flow counters.
 *
 * A bulk is a source whose query reads a range of slots, one for each hardware
 * counter. A slot keeps its last sample and the time of it, and is linked to no
 * view: a link would cost more memory than the slot, and 64-bit fields need no
 * extending. Nor do they need the sampler, so an idle bulk costs no commands.
 *
 * A reader first says which slots it wants, which only widens each bulk's range,
 * and then submits them all. So a bulk is queried once, however many of its slots
 * are wanted, and only over the range that holds them.
 *
 * Counters are never cleared. A free slot is clean if its sample is known to be
 * its value, which a new owner can start from, and dirty if not. One query cleans
 * all dirty slots of a bulk. A slot is stuck if the device would not stop counting
 * in it. It never becomes free, and its bulk lasts as long as the pool.
 *
 * Each verbs context has a pool of its own, so its memory is charged to its owner
 * and its flows lie close together. The owner serializes taking and putting slots.
 * Samples, ranges and the pending list are under the lock of port 0.
 */
#include <linux/slab.h>

#include "bulk.h"

struct slot_range {
	unsigned int first;
	unsigned int end;
};

struct slot_sample {
	ktime_t time;
	u64 values[];
};

/**
 * struct stat_bulk - hardware counters with consecutive ids
 * @source: its id is the first counter's
 * @flows: the device's
 * @pool: its owner; not for the worker, since the source outlives it
 * @open_node: in the pool's list while it has a free slot
 * @pending_node: in the pool's list
 * @stuck_node: likewise
 * @size: its number of slots
 * @top: no slot from here on has ever had a reader
 * @num_clean: bits in @clean
 * @num_dirty: bits in @dirty
 * @wanted: what the next query reads
 * @running: what the present query reads; empty if there is none
 * @clean: a bit for each slot that can be taken
 * @dirty: a bit for each other free slot
 * @stuck: a bit for each stuck slot; atomic, since the driver sets it
 * @memory: the samples, then the bitmaps
 */
struct stat_bulk {
	struct rdma_stat_source *source;
	const struct stat_flows *flows;
	struct stat_pool *pool;
	struct list_head open_node;
	struct list_head pending_node;
	struct list_head stuck_node;
	unsigned int size;
	unsigned int top;
	unsigned int num_clean;
	unsigned int num_dirty;
	struct slot_range wanted;
	struct slot_range running;
	unsigned long *clean;
	unsigned long *dirty;
	unsigned long *stuck;
	u64 memory[];
};

static spinlock_t *flows_lock(const struct stat_flows *flows)
{
	return &flows->group->port->lock;
}

static struct slot_sample *bulk_sample(struct stat_bulk *bulk, unsigned int slot)
{
	return (void *)&bulk->memory[slot * (1 + bulk->flows->table->num_fields)];
}

static void bulk_end_query(struct stat_bulk *bulk, const u64 *values, int err)
{
	lockdep_assert_held(flows_lock(bulk->flows));

	for (unsigned int slot = bulk->running.first; slot < bulk->running.end && !err; slot++) {
		struct slot_sample *sample = bulk_sample(bulk, slot);

		sample->time = max(sample->time, bulk->source->started);
		for (unsigned int i = 0; i < bulk->flows->table->num_fields; i++, values++)
			sample->values[i] = max(sample->values[i], *values);
	}
	bulk->running = (struct slot_range){};
}

/* The range is empty for a retiring bulk, or if the previous query took it along. */
static int bulk_read(struct rdma_stat_source *source, u64 *unused)
{
	struct stat_bulk *bulk = source->priv;
	const struct rdma_stat_flow_table *table = bulk->flows->table;
	unsigned int count;
	int err = -ENOMEM;
	u64 *values;

	scoped_guard(spinlock, flows_lock(bulk->flows)) {
		/* The range may have grown since the worker's stamp, for a later reader. */
		source->started = stat_now();
		swap(bulk->running, bulk->wanted);
	}
	count = bulk->running.end - bulk->running.first;
	if (!count)
		return 0;

	values = kvmalloc_array(count, table->num_fields * sizeof(*values), GFP_KERNEL);
	if (values)
		err = table->read(source->device, source->id + bulk->running.first, count, values);

	scoped_guard(spinlock, flows_lock(bulk->flows))
		bulk_end_query(bulk, values, err);
	kvfree(values);
	return err;
}

static void bulk_free(struct rdma_stat_source *source)
{
	struct stat_bulk *bulk = source->priv;

	bulk->flows->table->free(source->device, source->id);
	kvfree(bulk);
}

static const struct rdma_stat_table bulk_table = {
	.name = "flow",
	.read = bulk_read,
	.free = bulk_free,
};

static void turn_finish(struct stat_flows *flows, int err)
{
	struct stat_bulk *bulk = flows->turn.bulk;
	u64 values[RDMA_STAT_FLOW_MAX_FIELDS];

	err = err ?: flows->table->finish(flows->query, values);

	guard(spinlock)(flows_lock(flows));
	bulk_end_query(bulk, values, err);
	stat_turn_end(bulk->source, err);
}

static void turn_finish_late(struct work_struct *work)
{
	struct stat_flows *flows = container_of(work, struct stat_flows, turn.finisher);

	wait_for_completion(&flows->turn.done);
	turn_finish(flows, 0);
}

/* If all that is pending is one slot, try to read it without the worker. */
static bool turn_take(struct stat_pool *pool)
{
	struct stat_bulk *bulk;

	if (!pool->flows->table->start || !list_is_singular(&pool->pending))
		return false;

	bulk = list_first_entry(&pool->pending, struct stat_bulk, pending_node);
	if (bulk->wanted.end - bulk->wanted.first != 1 || !stat_turn_take(bulk->source))
		return false;

	list_del_init(&bulk->pending_node);
	swap(bulk->running, bulk->wanted);
	pool->flows->turn.bulk = bulk;
	return true;
}

static int turn_run(struct stat_flows *flows)
{
	struct stat_bulk *bulk = flows->turn.bulk;
	int refused, err;

	init_completion(&flows->turn.done);
	refused = flows->table->start(bulk->source->device, stat_slot_id(bulk, bulk->running.first),
				      flows->query, &flows->turn.done);
	err = refused ? 0 : stat_turn_wait(&flows->turn.done);
	if (err)
		queue_work(system_unbound_wq, &flows->turn.finisher);
	else
		turn_finish(flows, refused);
	return err;
}

/**
 * rdma_stat_add_flows - let verbs counters objects count the device's flows
 * @port: port 0 as passed to describe_stats(), the only place to call this from
 * @table: the table, which must outlive the device
 * @sizes: the sizes of bulk that the device can allocate and read at once, all
 *	powers of two, or'ed together; 1 for a device that has no bulks
 *
 * Return: 0 or an error.
 */
int rdma_stat_add_flows(struct rdma_stat_port *port, const struct rdma_stat_flow_table *table,
			unsigned long sizes)
{
	struct stat_flows *flows __free(kfree) = kmalloc(sizeof(*flows) + table->query_size,
							 GFP_KERNEL);

	sizes &= 2 * RDMA_STAT_FLOW_MAX_BULK - 1;
	if (WARN_ON(port->num || port->stats->flows || !sizes ||
		    table->num_fields > RDMA_STAT_FLOW_MAX_FIELDS))
		return -EINVAL;
	if (!flows)
		return -ENOMEM;

	flows->table = table;
	flows->sizes = sizes;
	INIT_WORK(&flows->turn.finisher, turn_finish_late);
	flows->group = rdma_stat_add_table(port, &bulk_table, 0);
	if (IS_ERR(flows->group))
		return PTR_ERR(flows->group);

	list_del_init(&flows->group->node);
	port->stats->flows = no_free_ptr(flows);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_stat_add_flows);

/**
 * rdma_stat_flow_stuck - the device may count in a flow counter that it should have left
 * @device: the device
 * @id: the counter; ignored unless it is the engine's
 *
 * Nobody else will be given that counter. Call this before the operation that
 * failed to remove it returns, and before rdma_counters_spec_put().
 */
void rdma_stat_flow_stuck(struct ib_device *device, u32 id)
{
	struct stat_flows *flows = device->stats->flows;
	struct rdma_stat_source *source;

	if (!flows)
		return;

	guard(spinlock)(flows_lock(flows));
	list_for_each_entry(source, &flows->group->sources, node) {
		struct stat_bulk *bulk = source->priv;

		if (id - source->id < bulk->size)
			set_bit(id - source->id, bulk->stuck);
	}
}
EXPORT_SYMBOL_GPL(rdma_stat_flow_stuck);

void stat_pool_init(struct stat_pool *pool, struct ib_device *device)
{
	*pool = (struct stat_pool){ .flows = device->stats->flows };
	INIT_LIST_HEAD(&pool->open);
	INIT_LIST_HEAD(&pool->stuck);
	INIT_LIST_HEAD(&pool->pending);
}

static struct stat_bulk *bulk_create(struct stat_pool *pool, unsigned int size)
{
	const struct rdma_stat_flow_table *table = pool->flows->table;
	struct ib_device *device = pool->flows->group->port->stats->device;
	size_t samples = size * (1 + table->num_fields), bitmap = BITS_TO_U64(size);
	struct stat_bulk *bulk __free(kvfree) = NULL;
	int err;
	u32 id;

	bulk = kvzalloc(struct_size(bulk, memory, samples + 3 * bitmap), GFP_KERNEL_ACCOUNT);
	if (!bulk)
		return ERR_PTR(-ENOMEM);

	bulk->size = size;
	bulk->stuck = (void *)&bulk->memory[samples + 2 * bitmap];
	err = table->alloc(device, size, &id);
	if (err)
		return ERR_PTR(err);

	bulk->source = rdma_stat_add_source(pool->flows->group, id, bulk);
	if (IS_ERR(bulk->source)) {
		table->free(device, id);
		return ERR_CAST(bulk->source);
	}

	bulk->source->allocated = true;
	bulk->flows = pool->flows;
	bulk->pool = pool;
	bulk->num_clean = size;
	bulk->clean = (void *)&bulk->memory[samples];
	bulk->dirty = (void *)&bulk->memory[samples + bitmap];
	bitmap_set(bulk->clean, 0, size);
	INIT_LIST_HEAD(&bulk->pending_node);
	INIT_LIST_HEAD(&bulk->stuck_node);
	list_add_tail(&bulk->open_node, &pool->open);
	pool->capacity += size;
	return no_free_ptr(bulk);
}

/* The group's worker frees it, so that nobody waits for the firmware here. */
static void bulk_retire(struct stat_bulk *bulk)
{
	list_del(&bulk->open_node);
	bulk->pool->capacity -= bulk->size;
	scoped_guard(spinlock, flows_lock(bulk->flows)) {
		list_del(&bulk->pending_node);
		bulk->wanted = (struct slot_range){};
	}
	stat_source_put(bulk->source);
}

/* Every slot has been put. The entries that held stuck ones have probably gone too. */
void stat_pool_destroy(struct stat_pool *pool)
{
	struct stat_bulk *bulk, *next;

	list_for_each_entry_safe(bulk, next, &pool->stuck, stuck_node)
		bulk_retire(bulk);
	if (pool->spare)
		bulk_retire(pool->spare);
}

/*
 * Double the pool, so that few queries read it all and at most half of it is
 * waste. Single counters are the last resort.
 */
static struct stat_bulk *pool_grow(struct stat_pool *pool)
{
	unsigned long sizes = pool->flows->sizes, bulks = sizes & ~1UL;
	struct stat_bulk *bulk;

	if (bulks)
		sizes &= GENMASK(__fls(pool->capacity | BIT(__ffs(bulks))), 0);
	do {
		bulk = bulk_create(pool, BIT(__fls(sizes)));
		sizes -= BIT(__fls(sizes));
	} while (bulk == ERR_PTR(-ENOSPC) && sizes);
	return bulk;
}

static void bulk_want(struct stat_bulk *bulk, unsigned int first, unsigned int end)
{
	lockdep_assert_held(flows_lock(bulk->flows));

	bulk->wanted.first = bulk->wanted.end ? min(bulk->wanted.first, first) : first;
	bulk->wanted.end = max(bulk->wanted.end, end);
	if (list_empty(&bulk->pending_node))
		list_add_tail(&bulk->pending_node, &bulk->pool->pending);
}

/* Submit what has been wanted, and wait for it. stat_slot_read() has the outcome. */
int stat_pool_sync(struct stat_pool *pool)
{
	struct rdma_stat_group *group = pool->flows->group;
	struct stat_bulk *bulk;
	u64 ticket;

	spin_lock(flows_lock(pool->flows));
	if (turn_take(pool)) {
		spin_unlock(flows_lock(pool->flows));
		return turn_run(pool->flows);
	}

	while ((bulk = list_first_entry_or_null(&pool->pending, struct stat_bulk, pending_node))) {
		list_del_init(&bulk->pending_node);
		stat_source_enqueue(bulk->source);
		cond_resched_lock(flows_lock(pool->flows));
	}
	ticket = group->tickets;
	spin_unlock(flows_lock(pool->flows));

	return stat_ticket_wait(group, ticket);
}

static int bulk_clean(struct stat_bulk *bulk)
{
	unsigned int slot = find_first_bit(bulk->dirty, bulk->size);
	ktime_t since = stat_now();
	int err;

	scoped_guard(spinlock, flows_lock(bulk->flows))
		bulk_want(bulk, slot, find_last_bit(bulk->dirty, bulk->size) + 1);
	err = stat_pool_sync(bulk->pool);

	guard(spinlock)(flows_lock(bulk->flows));
	for_each_set_bit_from(slot, bulk->dirty, bulk->size) {
		if (bulk_sample(bulk, slot)->time < since)
			return err ?: bulk->source->error ?: -EIO;
		__clear_bit(slot, bulk->dirty);
		__set_bit(slot, bulk->clean);
		bulk->num_dirty--;
		bulk->num_clean++;
	}
	return 0;
}

/* A bulk with a clean slot. Cleaning waits until it pays, or nothing else is left. */
static struct stat_bulk *pool_find(struct stat_pool *pool)
{
	struct stat_bulk *bulk, *dirtiest = NULL;
	int err;

	list_for_each_entry(bulk, &pool->open, open_node) {
		if (bulk->num_clean)
			return bulk;
		if (!dirtiest ||
		    bulk->num_dirty * dirtiest->size > dirtiest->num_dirty * bulk->size)
			dirtiest = bulk;
	}

	if (!dirtiest || 2 * dirtiest->num_dirty < dirtiest->size) {
		bulk = pool_grow(pool);
		if (bulk != ERR_PTR(-ENOSPC) || !dirtiest)
			return bulk;
	}
	err = bulk_clean(dirtiest);
	return err ? ERR_PTR(err) : dirtiest;
}

/* A counter that nothing counts in, and whose sample is its value. */
struct stat_bulk *stat_slot_take(struct stat_pool *pool, u16 *slot)
{
	struct stat_bulk *bulk = pool_find(pool);

	if (IS_ERR(bulk))
		return bulk;

	*slot = find_first_bit(bulk->clean, bulk->size);
	__clear_bit(*slot, bulk->clean);
	if (!--bulk->num_clean && !bulk->num_dirty)
		list_del_init(&bulk->open_node);
	if (pool->spare == bulk)
		pool->spare = NULL;
	return bulk;
}

/* Readers are about to see @slot. For those that began earlier, it has counted nothing. */
void stat_slot_begin(struct stat_bulk *bulk, u16 slot)
{
	guard(spinlock)(flows_lock(bulk->flows));
	bulk->top = max(bulk->top, slot + 1U);
	bulk_sample(bulk, slot)->time = stat_now();
}

/*
 * Nothing counts in @slot any more. A pool that is still in use keeps one empty
 * bulk, lest a flow that comes and goes take a large one with it each time.
 */
void stat_slot_put(struct stat_bulk *bulk, u16 slot, bool clean)
{
	struct stat_pool *pool = bulk->pool;

	if (test_bit(slot, bulk->stuck)) {
		list_move(&bulk->stuck_node, &pool->stuck);
		return;
	}

	if (!bulk->num_clean && !bulk->num_dirty)
		list_add_tail(&bulk->open_node, &pool->open);
	__set_bit(slot, clean ? bulk->clean : bulk->dirty);
	bulk->num_clean += clean;
	bulk->num_dirty += !clean;
	if (bulk->num_clean + bulk->num_dirty < bulk->size)
		return;

	if (pool->spare)
		bulk_retire(pool->spare);
	pool->spare = pool->capacity > bulk->size ? bulk : NULL;
	if (!pool->spare)
		bulk_retire(bulk);
}

u32 stat_slot_id(const struct stat_bulk *bulk, u16 slot)
{
	return bulk->source->id + slot;
}

/*
 * Ask for a sample from @since or later, @with_others for the bulk's other slots
 * too. Returns true if that takes a call of stat_pool_sync().
 */
bool stat_slot_want(struct stat_bulk *bulk, u16 slot, ktime_t since, bool with_others)
{
	guard(spinlock)(flows_lock(bulk->flows));
	if (bulk_sample(bulk, slot)->time >= since)
		return false;

	if (slot < bulk->running.first || slot >= bulk->running.end ||
	    bulk->source->started < since)
		bulk_want(bulk, with_others ? 0 : slot, with_others ? bulk->top : slot + 1);
	return true;
}

/* Copy the last sample. Fails if that is older than @since. */
int stat_slot_read(struct stat_bulk *bulk, u16 slot, ktime_t since, u64 *values)
{
	struct slot_sample *sample = bulk_sample(bulk, slot);

	guard(spinlock)(flows_lock(bulk->flows));
	for (unsigned int i = 0; i < bulk->flows->table->num_fields; i++)
		values[i] = sample->values[i];
	return sample->time >= since ? 0 : bulk->source->error ?: -EIO;
}
