// SPDX-License-Identifier: GPL-2.0
/* The life of verbs counters objects and of their attachments; see object.h. */
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "object.h"

/* Of one context: enough for a million objects that each count a flow. */
#define MAX_BYTES	SZ_256M
/* What goes with each allocation and is not itself counted: a handle, a slot, slack. */
#define OVERHEAD	32

static void *context_alloc(struct rdma_counters_context *context, size_t size)
{
	void *memory;

	lockdep_assert_held(&context->config);

	if (context->bytes + size + OVERHEAD > MAX_BYTES)
		return ERR_PTR(-ENOSPC);
	memory = kvzalloc(size, GFP_KERNEL_ACCOUNT);
	if (!memory)
		return ERR_PTR(-ENOMEM);

	context->bytes += size + OVERHEAD;
	return memory;
}

static void context_free(struct rdma_counters_context *context, void *memory, size_t size)
{
	lockdep_assert_held(&context->config);

	if (memory)
		context->bytes -= size + OVERHEAD;
	kvfree(memory);
}

/**
 * rdma_counters_flows_supported - whether a device can count flows
 * @device: a registered device
 *
 * Return: true if it can.
 */
bool rdma_counters_flows_supported(struct ib_device *device)
{
	return device->stats->flows;
}
EXPORT_SYMBOL_GPL(rdma_counters_flows_supported);

/**
 * rdma_counters_supported - whether a device can count any verbs object
 * @device: a registered device
 *
 * Return: true if it can.
 */
bool rdma_counters_supported(struct ib_device *device)
{
	u32 port_num;

	rdma_for_each_port(device, port_num) {
		if (stat_port_has_sets(stat_port(device, port_num)))
			return true;
	}
	return rdma_counters_flows_supported(device);
}
EXPORT_SYMBOL_GPL(rdma_counters_supported);

/**
 * rdma_counters_context_create - prepare a verbs context for counters objects
 * @device: its device
 *
 * Return: what its objects share, or NULL.
 */
struct rdma_counters_context *rdma_counters_context_create(struct ib_device *device)
{
	struct rdma_counters_context *context = kzalloc(sizeof(*context), GFP_KERNEL_ACCOUNT);

	if (!context)
		return NULL;

	context->device = device;
	mutex_init(&context->config);
	spin_lock_init(&context->lock);
	stat_pool_init(&context->pool, device);
	xa_init_flags(&context->targets, XA_FLAGS_ACCOUNT);
	return context;
}
EXPORT_SYMBOL_GPL(rdma_counters_context_create);

/**
 * rdma_counters_context_destroy - undo rdma_counters_context_create()
 * @context: one that has no objects left, or NULL
 */
void rdma_counters_context_destroy(struct rdma_counters_context *context)
{
	if (!context)
		return;

	stat_pool_destroy(&context->pool);
	WARN_ON(context->bytes || context->pool.capacity);
	xa_destroy(&context->targets);
	mutex_destroy(&context->config);
	kfree(context);
}
EXPORT_SYMBOL_GPL(rdma_counters_context_destroy);

/* The caller gives it a slot or a watch, and then publishes or frees it. */
struct stat_attachment *stat_attachment_alloc(struct stat_object *object,
					      const struct rdma_stat_point *points,
					      unsigned int count)
{
	struct stat_attachment *attachment;

	attachment = context_alloc(object->context, struct_size(attachment, points, count));
	if (IS_ERR(attachment))
		return attachment;

	attachment->object = object;
	attachment->ended = KTIME_MAX;
	attachment->num_points = count;
	for (unsigned int i = 0; i < count; i++) {
		attachment->points[i].field = points[i].field;
		attachment->points[i].index = points[i].index;
	}
	return attachment;
}

/* @start gets the values that the slot has before anything counts in it. */
int stat_attachment_take_slot(struct stat_attachment *attachment, u64 *start)
{
	struct stat_pool *pool = &attachment->object->context->pool;
	struct stat_bulk *bulk = stat_slot_take(pool, &attachment->slot);

	if (IS_ERR(bulk))
		return PTR_ERR(bulk);

	attachment->bulk = bulk;
	return stat_slot_read(bulk, attachment->slot, STAT_NEVER, start);
}

/* No reader can find @attachment, and no flow counts in it. */
void stat_attachment_free(struct stat_attachment *attachment)
{
	u64 last[RDMA_STAT_FLOW_MAX_FIELDS];

	if (attachment->is_watch)
		stat_watch_free(attachment->watch);
	else if (attachment->bulk)
		stat_slot_put(attachment->bulk, attachment->slot,
			      !stat_slot_read(attachment->bulk, attachment->slot, attachment->ended,
					      last));
	context_free(attachment->object->context, attachment,
		     struct_size(attachment, points, attachment->num_points));
}

/* After stat_object_reserve(). @start is for a slot, since a watch starts at zero. */
void stat_attachment_publish(struct stat_attachment *attachment, const u64 *start)
{
	struct stat_object *object = attachment->object;

	guard(spinlock)(&object->context->lock);
	for (unsigned int i = 0; i < attachment->num_points; i++) {
		u16 index = attachment->points[i].index;

		object->num_values = max_t(u16, object->num_values, index + 1);
		if (!attachment->is_watch)
			object->banked[index] -= start[attachment->points[i].field];
	}
	if (!attachment->is_watch)
		stat_slot_begin(attachment->bulk, attachment->slot);
	object->num_points += attachment->num_points;
	hlist_add_head(&attachment->node, &object->attachments);
}

/* Nothing counts in @attachment any more. */
void stat_attachment_end(struct stat_attachment *attachment)
{
	guard(spinlock)(&attachment->object->context->lock);
	attachment->ended = stat_now();
	attachment->object->num_ended += attachment->num_points;
}

static bool attachment_unlink(struct stat_attachment *attachment)
{
	guard(spinlock)(&attachment->object->context->lock);
	if (attachment->users)
		return false;
	hlist_del(&attachment->node);
	return true;
}

/* Bank the last counts of an ended attachment and free it, if they can be had. */
int stat_attachment_remove(struct stat_attachment *attachment)
{
	struct stat_object *object = attachment->object;
	int err = attachment->is_watch ? stat_watch_end(attachment->watch) : 0;

	scoped_guard(spinlock, &object->context->lock) {
		err = err ?: stat_attachment_sum(attachment, KTIME_MAX, object->banked);
		if (err)
			return err;

		object->num_points -= attachment->num_points;
		object->num_ended -= attachment->num_points;
		attachment->banked = true;
	}

	/* Readers that are waiting for it go on from its place in the list. */
	wait_var_event(attachment, attachment_unlink(attachment));
	stat_attachment_free(attachment);
	return 0;
}

static int object_remove_ended(struct stat_object *object)
{
	struct stat_attachment *attachment;
	struct hlist_node *next;
	bool stale = false;
	int err = 0;

	hlist_for_each_entry(attachment, &object->attachments, node) {
		if (attachment->ended != KTIME_MAX && !attachment->is_watch)
			stale |= stat_slot_want(attachment->bulk, attachment->slot,
						attachment->ended, false);
	}
	if (stale)
		err = stat_pool_sync(&object->context->pool);

	hlist_for_each_entry_safe(attachment, next, &object->attachments, node) {
		if (!err && attachment->ended != KTIME_MAX)
			err = stat_attachment_remove(attachment);
	}
	return err;
}

static int object_reserve_values(struct stat_object *object, unsigned int num_values)
{
	size_t old_size = object->banked ? sizeof(u64) << object->banked_order : 0;
	size_t size = sizeof(u64) << order_base_2(num_values);
	u64 *banked;

	if (size <= old_size)
		return 0;

	banked = context_alloc(object->context, size);
	if (IS_ERR(banked))
		return PTR_ERR(banked);

	scoped_guard(spinlock, &object->context->lock) {
		if (old_size)
			memcpy(banked, object->banked, old_size);
		swap(banked, object->banked);
		object->banked_order = order_base_2(num_values);
	}
	context_free(object->context, banked, old_size);
	return 0;
}

/*
 * Make room for more points. No reader sees a difference. Ended attachments go
 * once they are the greater part, so that one query serves many of them.
 */
int stat_object_reserve(struct stat_object *object, unsigned int num_points, u32 max_index)
{
	unsigned int room = IB_UVERBS_COUNTERS_MAX_POINTS - num_points;
	int err = 0;

	lockdep_assert_held(&object->context->config);

	if (!num_points || num_points > IB_UVERBS_COUNTERS_MAX_POINTS ||
	    max_index >= IB_UVERBS_COUNTERS_MAX_VALUES)
		return -EINVAL;

	if (object->num_ended &&
	    (2 * object->num_ended >= object->num_points || object->num_points > room))
		err = object_remove_ended(object);
	if (object->num_points > room)
		return err ?: -ENOSPC;
	return object_reserve_values(object, max_index + 1);
}

/**
 * rdma_counters_create - make a counters object
 * @context: its context
 *
 * Return: the object, or an ERR_PTR().
 */
struct ib_counters *rdma_counters_create(struct rdma_counters_context *context)
{
	struct stat_object *object;

	if (mutex_lock_killable(&context->config))
		return ERR_PTR(-EINTR);
	object = context_alloc(context, sizeof(*object));
	mutex_unlock(&context->config);
	if (IS_ERR(object))
		return ERR_CAST(object);

	object->counters.device = context->device;
	object->context = context;
	return &object->counters;
}
EXPORT_SYMBOL_GPL(rdma_counters_create);

/**
 * rdma_counters_destroy - free a counters object
 * @counters: one that no other call is using
 *
 * Return: 0, or -EBUSY while it is attached.
 */
int rdma_counters_destroy(struct ib_counters *counters)
{
	struct stat_object *object = to_object(counters);
	struct rdma_counters_context *context = object->context;
	struct stat_attachment *attachment;
	struct hlist_node *next;

	guard(mutex)(&context->config);
	if (atomic_read(&counters->usecnt))
		return -EBUSY;

	hlist_for_each_entry_safe(attachment, next, &object->attachments, node) {
		stat_attachment_free(attachment);
		cond_resched();
	}
	context_free(context, object->banked, sizeof(u64) << object->banked_order);
	context_free(context, object, sizeof(*object));
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_counters_destroy);
