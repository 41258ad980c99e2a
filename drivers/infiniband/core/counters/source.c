// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a source, and the arithmetic that turns its samples into counts.
 *
 * References come from whatever may still count in it. Dropping the last one
 * retires it: it stays linked to its views until a query that began after that
 * has succeeded, and only then does its hardware go back. Until then a reader of
 * those views gets an error, not a smaller number.
 */
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "engine.h"

static struct rdma_stat_source *source_alloc(struct rdma_stat_group *group)
{
	struct rdma_stat_source *source;

	source = kzalloc(struct_size(source, raw, group->num_fields), GFP_KERNEL_ACCOUNT);
	if (!source)
		return NULL;

	source->device = group->port->stats->device;
	source->port_num = group->port->num;
	source->fields = group->fields;
	source->num_fields = group->num_fields;
	source->group = group;
	source->refs = 1;
	source->sampled = STAT_NEVER;
	INIT_LIST_HEAD(&source->links);
	INIT_LIST_HEAD(&source->queued);
	return source;
}

static void source_publish(struct rdma_stat_source *source)
{
	struct rdma_stat_group *group = source->group;

	guard(spinlock)(&group->port->lock);
	list_add_tail(&source->node, &group->sources);
	group->num_sources++;
}

/**
 * rdma_stat_add_source - give a table a source that lasts as long as the device
 * @group: what rdma_stat_add_table() returned, even if that is an error
 * @id: for the table's read operation
 * @priv: likewise
 *
 * For describe_stats() only. A port's value is the sum of what its sources have
 * counted since their first samples.
 *
 * Return: the source, or an ERR_PTR().
 */
struct rdma_stat_source *rdma_stat_add_source(struct rdma_stat_group *group,
					      unsigned long id, void *priv)
{
	struct rdma_stat_source *source;

	if (IS_ERR(group))
		return ERR_CAST(group);

	source = source_alloc(group);
	if (!source)
		return ERR_PTR(-ENOMEM);

	source->id = id;
	source->priv = priv;
	source->unprimed = true;
	source_publish(source);
	return source;
}
EXPORT_SYMBOL_GPL(rdma_stat_add_source);

static int source_alloc_hardware(struct rdma_stat_source *source)
{
	if (READ_ONCE(source->group->num_sources) >= STAT_MAX_SOURCES)
		return -ENOSPC;
	return source->group->table->alloc(source);
}

/* A new hardware set that feeds its port and, unless it is NULL, @owner. */
struct rdma_stat_source *stat_source_create(struct rdma_stat_group *group, struct stat_view *owner,
					    bool required)
{
	struct rdma_stat_port *port = group->port;
	struct rdma_stat_source *source;
	u64 ticket;
	int err;

	lockdep_assert_held(&port->stats->config);

	source = source_alloc(group);
	if (!source)
		return ERR_PTR(-ENOMEM);

	source->required = required;
	scoped_guard(spinlock, &port->lock)
		ticket = group->served < group->retire_ticket ? group->retire_ticket : 0;
	err = source_alloc_hardware(source);
	/* Sets that have just retired may be on their way back. */
	if (err == -ENOSPC && ticket && !stat_ticket_wait(group, ticket))
		err = source_alloc_hardware(source);
	if (err) {
		kfree(source);
		return ERR_PTR(err);
	}

	source->allocated = true;
	source->sampled = stat_now();
	source_publish(source);
	if (owner)
		source->owner = stat_link_create(source, owner);
	if ((owner && !source->owner) || !stat_link_create(source, port->view)) {
		stat_source_discard(source);
		return ERR_PTR(-ENOMEM);
	}
	stat_sampler_start(source);
	return source;
}

/* What @source counts from now on goes to @owner instead. Nothing changes on failure. */
int stat_source_set_owner(struct rdma_stat_source *source, struct stat_view *owner)
{
	struct rdma_stat_link *link = NULL;
	int err;

	if (owner == (source->owner ? source->owner->view : NULL))
		return 0;

	err = stat_source_sync(source);
	if (err)
		return err;

	if (owner) {
		link = stat_link_create(source, owner);
		if (!link)
			return -ENOMEM;
	}

	guard(spinlock)(&source->group->port->lock);
	if (source->owner)
		stat_link_destroy(source->owner);
	source->owner = link;
	return 0;
}

/* For the group's worker, or for anyone once that has stopped. */
void stat_source_destroy(struct rdma_stat_source *source)
{
	struct rdma_stat_group *group = source->group;
	struct rdma_stat_link *link, *next;

	scoped_guard(spinlock, &group->port->lock) {
		list_for_each_entry_safe(link, next, &source->links, source_node)
			stat_link_destroy(link);
		list_del(&source->queued);
		list_del(&source->node);
		group->num_sources--;
	}
	/* After unregistration there is no last query that would have waited for packets. */
	if (source->allocated && stat_group_is(group, RDMA_STAT_SOFT))
		cond_synchronize_rcu(source->grace);
	if (source->allocated)
		group->table->free(source);
	kfree(source);
}

struct rdma_stat_source *stat_source_get(struct rdma_stat_source *source)
{
	if (source) {
		guard(spinlock)(&source->group->port->lock);
		source->refs++;
	}
	return source;
}

/* Returns the ticket of the query that retires @source, if there is one. */
static u64 source_put(struct rdma_stat_source *source, bool discard)
{
	struct rdma_stat_group *group = source->group;

	might_sleep();

	scoped_guard(spinlock, &group->port->lock) {
		source->grace = get_state_synchronize_rcu();
		if (--source->refs)
			return 0;
		stat_quota_release(source->account);
		if (!group->port->stopped) {
			source->retiring = true;
			source->discard = discard;
			group->retire_ticket = stat_source_enqueue(source);
			return group->retire_ticket;
		}
	}

	/* A driver may destroy QPs of its own after it has unregistered. */
	flush_work(&group->worker);
	stat_source_destroy(source);
	return 0;
}

void stat_source_put(struct rdma_stat_source *source)
{
	if (source)
		source_put(source, false);
}

/* Drop the only reference and free the hardware now, even if the last query fails. */
void stat_source_discard(struct rdma_stat_source *source)
{
	struct rdma_stat_group *group = source->group;

	stat_ticket_flush(group, source_put(source, true));
}

static u64 field_advance(const struct rdma_stat_source *source, unsigned int i, u64 value)
{
	const struct rdma_stat_field *field = &source->fields[i];
	u64 last = source->raw[i];

	/* Modulo 2^64, a drop takes the same amount off each total. */
	if (source->may_fall || field->kind == RDMA_STAT_GAUGE)
		return value - last;
	if (source->unprimed)
		return 0;
	if (field->kind == RDMA_STAT_WRAPS && field->width < 64)
		return (value - last) & GENMASK_ULL(field->width - 1, 0);
	return value >= last ? value - last : value;
}

static void view_add(struct stat_view *view, const struct rdma_stat_group *group, const u64 *counts)
{
	const u64 *end = counts + group->num_fields;
	u64 *total = &view->totals[group->base];

	while (counts < end)
		*total++ += *counts++;
}

/* Take in the outcome of the query that began at source->started. Clobbers @values. */
void stat_source_update(struct rdma_stat_source *source, u64 *values, int err)
{
	struct rdma_stat_group *group = source->group;
	struct rdma_stat_link *link;
	u64 moved = 0;

	lockdep_assert_held(&group->port->lock);

	source->error = err == -ENODATA ? 0 : err;
	if (!source->error)
		source->sampled = source->started;
	if (err) {
		/* With no first sample it counts from the device's zero, and loses nothing. */
		source->unprimed = false;
		return;
	}

	/* Most fields count errors, and stand still. */
	for (unsigned int i = 0; i < source->num_fields; i++) {
		u64 value = values[i];

		values[i] = value == source->raw[i] ? 0 : field_advance(source, i, value);
		source->raw[i] = value;
		moved |= values[i];
	}
	source->unprimed = false;
	if (!moved)
		return;

	list_for_each_entry(link, &source->links, source_node)
		view_add(link->view, group, values);
	for (struct stat_view *view = stat_source_account(source); view; view = view->parent)
		view_add(view, group, values);
}

/**
 * rdma_stat_decode - pick a source's fields out of a big-endian reply
 * @source: the source
 * @reply: the reply; a field's offset counts bits from its first byte's highest
 * @values: as passed to the read operation
 *
 * A field either lies within one byte, or is 16, 32 or 64 bits on a byte boundary.
 */
void rdma_stat_decode(const struct rdma_stat_source *source, const void *reply, u64 *values)
{
	for (unsigned int i = 0; i < source->num_fields; i++) {
		const struct rdma_stat_field *field = &source->fields[i];
		const u8 *at = reply + field->offset / 8;

		if (field->width == 64)
			values[i] = get_unaligned_be64(at);
		else if (field->width == 32)
			values[i] = get_unaligned_be32(at);
		else if (field->width == 16)
			values[i] = get_unaligned_be16(at);
		else
			values[i] = (u8)(*at << field->offset % 8) >> (8 - field->width);
	}
}
EXPORT_SYMBOL_GPL(rdma_stat_decode);
