// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching points to a flow, a QP or a WQ by the names of its counters.
 *
 * The points of one call make one attachment for each table that they touch. All
 * of those get their hardware before any is published, so a call that fails has
 * changed nothing.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "object.h"

/**
 * struct target_tables - what a target can count
 * @queue: the target, unless it is a flow
 * @count: how many tables it has
 * @tables: for each, its group unless the target is a flow, and its fields
 */
struct target_tables {
	struct rdma_stat_queue *queue;
	unsigned int count;
	struct target_table {
		struct rdma_stat_group *group;
		const struct rdma_stat_field *fields;
		unsigned int num_fields;
	} tables[RDMA_STAT_SLOTS];
};

static void target_describe(const struct rdma_counters_target *target, struct target_tables *all)
{
	const struct stat_flows *flows = target->flow ? target->flow->device->stats->flows : NULL;
	struct rdma_stat_group *group;
	struct rdma_stat_port *port;

	*all = (struct target_tables){};
	if (flows)
		all->tables[all->count++] = (struct target_table){
			NULL, flows->table->fields, flows->table->num_fields
		};
	if (target->flow)
		return;

	all->queue = target->qp ? stat_qp_queue(target->qp) : stat_wq_queue(target->wq);
	port = stat_queue_port(all->queue);
	stat_for_each_group(group, port) {
		if (group->table->bind && all->count < RDMA_STAT_SLOTS)
			all->tables[all->count++] = (struct target_table){
				group, group->fields, group->num_fields
			};
	}
}

static bool table_counts(const struct target_tables *all, const struct target_table *table,
			 unsigned int i)
{
	return !all->queue || stat_queue_counts(all->queue, table->group, i);
}

/**
 * rdma_counters_list - tell user space what can be counted on a target now
 * @target: the target
 * @names: gets the first @room names
 * @room: the length of that array
 *
 * Return: how many names there are, or -EFAULT.
 */
int rdma_counters_list(const struct rdma_counters_target *target,
		       struct ib_uverbs_counters_name __user *names, u32 room)
{
	struct target_tables all;
	u32 total = 0;

	target_describe(target, &all);
	for (struct target_table *table = all.tables; table < all.tables + all.count; table++) {
		for (unsigned int i = 0; i < table->num_fields; i++) {
			struct ib_uverbs_counters_name name = {};

			if (!table_counts(&all, table, i))
				continue;

			strscpy(name.name, table->fields[i].name);
			if (table->fields[i].unit == RDMA_STAT_PACKETS)
				name.unit = IB_UVERBS_COUNTERS_PACKETS;
			if (table->fields[i].unit == RDMA_STAT_BYTES)
				name.unit = IB_UVERBS_COUNTERS_BYTES;
			if (total < room && copy_to_user(&names[total], &name, sizeof(name)))
				return -EFAULT;
			total++;
		}
	}
	return total;
}
EXPORT_SYMBOL_GPL(rdma_counters_list);

/**
 * struct attach - a call under way
 * @object: the object
 * @target: the target
 * @all: what that can count
 * @made: the attachments so far, chained as siblings
 * @num_made: how many there are
 * @num_old: how many the target has already
 * @start: for a flow, where its slot stood
 */
struct attach {
	struct stat_object *object;
	const struct rdma_counters_target *target;
	struct target_tables all;
	struct stat_attachment *made;
	unsigned int num_made;
	unsigned int num_old;
	u64 start[RDMA_STAT_FLOW_MAX_FIELDS];
};

/* Pick the points that name a field of @table. Returns how many do. */
static unsigned int table_pick(const struct target_tables *all, const struct target_table *table,
			       const struct ib_uverbs_counters_point *points, u32 count,
			       struct rdma_stat_point *picked)
{
	unsigned int found = 0;

	for (const struct ib_uverbs_counters_point *at = points; at < points + count; at++) {
		unsigned int i = 0;

		while (i < table->num_fields && strcmp(at->name, table->fields[i].name))
			i++;
		if (i < table->num_fields && table_counts(all, table, i))
			picked[found++] = (struct rdma_stat_point){ i, at->index };
	}
	return found;
}

static int attachment_start(struct attach *call, struct stat_attachment *attachment,
			    struct rdma_stat_group *group)
{
	struct stat_watch *watch;
	int err;

	if (call->target->flow) {
		err = stat_attachment_take_slot(attachment, call->start);
		return err ?: call->object->context->pool.flows->table->attach(call->target->flow,
				stat_slot_id(attachment->bulk, attachment->slot));
	}

	watch = stat_watch_begin(call->all.queue, group);
	if (IS_ERR(watch))
		return PTR_ERR(watch);

	attachment->watch = watch;
	attachment->is_watch = true;
	return 0;
}

/* Allocate first and start after, so that a bad name costs no command. */
static int attach_make(struct attach *call, const struct ib_uverbs_counters_point *points,
		       u32 count)
{
	struct rdma_stat_point *picked __free(kvfree) =
		kvmalloc_array(count, sizeof(*picked), GFP_KERNEL_ACCOUNT);
	struct rdma_stat_group *groups[RDMA_STAT_SLOTS];
	struct stat_attachment *attachment;
	unsigned int total = 0, i;
	int err = 0;

	if (!picked)
		return -ENOMEM;

	for (i = 0; i < call->all.count; i++) {
		const struct target_table *table = &call->all.tables[i];
		unsigned int found = table_pick(&call->all, table, points, count, picked);

		if (!found)
			continue;

		attachment = stat_attachment_alloc(call->object, picked, found);
		if (IS_ERR(attachment))
			return PTR_ERR(attachment);

		attachment->sibling = call->made;
		call->made = attachment;
		groups[call->num_made++] = table->group;
		total += found;
	}
	if (total != count)
		return -EOPNOTSUPP;
	if (call->num_old + call->num_made > IB_UVERBS_COUNTERS_MAX_ATTACHMENTS)
		return -ENOSPC;

	i = call->num_made;
	for (attachment = call->made; attachment && !err; attachment = attachment->sibling)
		err = attachment_start(call, attachment, groups[--i]);
	return err;
}

static int points_check(const struct ib_uverbs_counters_point *points, u32 count, u32 *max_index)
{
	*max_index = 0;
	for (u32 i = 0; i < count; i++) {
		if (points[i].reserved || !memchr(points[i].name, 0, sizeof(points->name)))
			return -EINVAL;
		*max_index = max(*max_index, points[i].index);
	}
	return 0;
}

static int attach_locked(struct attach *call, const struct ib_uverbs_counters_point *points,
			 u32 count)
{
	struct xarray *targets = &call->object->context->targets;
	struct stat_attachment *first = xa_load(targets, call->target->handle), *attachment;
	u32 max_index;
	int err;

	for (attachment = first; attachment; attachment = attachment->sibling)
		call->num_old++;

	err = points_check(points, count, &max_index) ?:
	      stat_object_reserve(call->object, count, max_index) ?:
	      xa_reserve(targets, call->target->handle, GFP_KERNEL_ACCOUNT) ?:
	      attach_make(call, points, count);

	while ((attachment = call->made)) {
		call->made = attachment->sibling;
		if (err) {
			stat_attachment_free(attachment);
			continue;
		}
		attachment->sibling = first;
		first = attachment;
		stat_attachment_publish(attachment, call->start);
		atomic_inc(&call->object->counters.usecnt);
		WRITE_ONCE(call->object->kept, true);
	}
	xa_store(targets, call->target->handle, first, GFP_KERNEL_ACCOUNT);
	return err;
}

/**
 * rdma_counters_attach - add what a target counts from now on to an object
 * @counters: the object
 * @target: one of the same context
 * @points: as user space gave them
 * @count: how many there are
 *
 * Return: 0, or an error with nothing changed: -EOPNOTSUPP if a name is not among
 * those of rdma_counters_list(), -ENOSPC past a limit, or as stat_watch_begin().
 */
int rdma_counters_attach(struct ib_counters *counters, const struct rdma_counters_target *target,
			 const struct ib_uverbs_counters_point *points, u32 count)
{
	struct attach call = { .object = to_object(counters), .target = target };
	int err = mutex_lock_killable(&call.object->context->config);

	if (err)
		return err;

	target_describe(target, &call.all);
	err = attach_locked(&call, points, count);
	mutex_unlock(&call.object->context->config);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_counters_attach);

/* @attachment has left its target's list. A watch gives its hardware back at once. */
static void attachment_release(struct stat_attachment *attachment)
{
	atomic_dec(&attachment->object->counters.usecnt);
	stat_attachment_end(attachment);
	if (attachment->is_watch)
		stat_attachment_remove(attachment);
}

static int attachment_stop(struct stat_attachment *attachment, struct ib_flow *flow)
{
	if (attachment->is_watch)
		return stat_watch_end(attachment->watch);
	return flow->device->stats->flows->table->detach(flow,
			stat_slot_id(attachment->bulk, attachment->slot));
}

/**
 * rdma_counters_detach - end all attachments of an object to a target
 * @counters: the object, which keeps what it has counted
 * @target: one of the same context
 *
 * Return: 0, -ENOENT if there are none, or the device's error. Those that have not
 * ended then go on counting.
 */
int rdma_counters_detach(struct ib_counters *counters, const struct rdma_counters_target *target)
{
	struct rdma_counters_context *context = to_object(counters)->context;
	struct stat_attachment *first, **at = &first, *attachment;
	int err = -ENOENT;

	if (mutex_lock_killable(&context->config))
		return -EINTR;

	first = xa_load(&context->targets, target->handle);
	while ((attachment = *at)) {
		if (attachment->object != to_object(counters)) {
			at = &attachment->sibling;
			continue;
		}
		err = attachment_stop(attachment, target->flow);
		if (err)
			break;
		*at = attachment->sibling;
		attachment_release(attachment);
	}
	xa_store(&context->targets, target->handle, first, GFP_KERNEL_ACCOUNT);
	mutex_unlock(&context->config);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_counters_detach);

/**
 * rdma_counters_target_gone - end the attachments to a verbs object
 * @context: its context's, or NULL
 * @handle: of any object that has just been destroyed
 */
void rdma_counters_target_gone(struct rdma_counters_context *context, u32 handle)
{
	struct stat_attachment *attachment, *next;

	if (!context || !xa_load(&context->targets, handle))
		return;

	guard(mutex)(&context->config);
	for (attachment = xa_erase(&context->targets, handle); attachment; attachment = next) {
		next = attachment->sibling;
		attachment_release(attachment);
	}
}
EXPORT_SYMBOL_GPL(rdma_counters_target_gone);
