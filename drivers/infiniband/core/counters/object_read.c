// SPDX-License-Identifier: GPL-2.0
/*
 * Reading verbs counters objects. A read goes over its objects twice: to request
 * all that is too old, so that each source is queried once and the queries run
 * side by side, and then to add up.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/wait_bit.h>

#include "object.h"

/* The age that PREFER_CACHED accepts. */
#define CACHE_TIME	ms_to_ktime(1000)
/* Values that need no allocation. */
#define FEW_VALUES	16

/**
 * struct reader - a read under way
 * @request: what it is for
 * @since: the earliest time whose samples it accepts
 * @stale: it has wanted a slot
 * @watches: it has met a watch
 * @error: why it did not get what it wanted of the pool, if known
 */
struct reader {
	struct rdma_counters_request *request;
	ktime_t since;
	bool stale;
	bool watches;
	int error;
};

/* Add what @attachment has counted to @values. Fails if a slot's sample is too old. */
int stat_attachment_sum(struct stat_attachment *attachment, ktime_t since, u64 *values)
{
	u64 sample[RDMA_STAT_FLOW_MAX_FIELDS];
	int err = 0;

	lockdep_assert_held(&attachment->object->context->lock);

	if (attachment->banked)
		return 0;
	if (!attachment->is_watch)
		err = stat_slot_read(attachment->bulk, attachment->slot,
				     min(since, attachment->ended), sample);

	for (unsigned int i = 0; i < attachment->num_points && !err; i++) {
		u16 field = attachment->points[i].field;

		values[attachment->points[i].index] +=
			attachment->is_watch ? stat_watch_total(attachment->watch, field) :
					       sample[field];
	}
	return err;
}

static int object_request(struct reader *reader, struct stat_object *object)
{
	struct stat_attachment *attachment;

	guard(spinlock)(&object->context->lock);
	if (!object->kept && !atomic_read(&object->counters.usecnt))
		return -EINVAL;
	if (object->num_values > reader->request->stride)
		return -EINVAL;

	hlist_for_each_entry(attachment, &object->attachments, node) {
		ktime_t since = min(reader->since, attachment->ended);

		reader->watches |= attachment->is_watch;
		if (attachment->is_watch)
			stat_watch_request(attachment->watch, since);
		else
			reader->stale |= stat_slot_want(attachment->bulk, attachment->slot, since,
							reader->request->cached);
	}
	return 0;
}

/* Drops the context's lock for each wait. */
static int object_wait_watches(struct reader *reader, struct stat_object *object)
{
	struct stat_attachment *attachment;

	hlist_for_each_entry(attachment, &object->attachments, node) {
		ktime_t since = min(reader->since, attachment->ended);
		int err;

		if (!attachment->is_watch || attachment->banked)
			continue;

		attachment->users++;
		spin_unlock(&object->context->lock);
		err = stat_watch_wait(attachment->watch, since);
		spin_lock(&object->context->lock);
		attachment->users--;

		if (attachment->banked)
			wake_up_var(attachment);
		else if (err)
			return err;
	}
	return 0;
}

static int object_sum(struct reader *reader, struct stat_object *object, u64 *values)
{
	struct stat_attachment *attachment;
	int err = 0;

	guard(spinlock)(&object->context->lock);
	if (reader->watches)
		err = object_wait_watches(reader, object);
	if (err)
		return err;

	/* Another thread may have attached more since the first pass. */
	if (object->num_values > reader->request->stride)
		return -EINVAL;

	for (unsigned int i = 0; i < reader->request->stride; i++)
		values[i] = i < object->num_values ? object->banked[i] : 0;
	hlist_for_each_entry(attachment, &object->attachments, node) {
		err = stat_attachment_sum(attachment, reader->since, values);
		if (err)
			return reader->error ?: err;
	}
	return 0;
}

static int reader_request(struct reader *reader)
{
	struct rdma_counters_request *request = reader->request;

	for (request->done = 0; request->done < request->count; request->done++) {
		int err = object_request(reader, to_object(request->objects[request->done]));

		if (err || fatal_signal_pending(current))
			return err ?: -EINTR;
		cond_resched();
	}

	if (reader->stale)
		reader->error = stat_pool_sync(&to_object(request->objects[0])->context->pool);
	return 0;
}

static int reader_deliver(struct reader *reader, u64 *values)
{
	struct rdma_counters_request *request = reader->request;
	u64 __user *to = request->values;

	for (request->done = 0; request->done < request->count; request->done++) {
		int err = object_sum(reader, to_object(request->objects[request->done]), values);

		if (err || fatal_signal_pending(current))
			return err ?: -EINTR;
		if (copy_to_user(to, values, request->stride * sizeof(*values)))
			return -EFAULT;
		to += request->stride;
		cond_resched();
	}
	return 0;
}

/**
 * rdma_counters_read - copy the values of counters objects to user space
 * @request: the objects, which must live through this call
 *
 * Return: 0, -EINVAL if an object is not attached or has too many values, or the
 * error of a query. Objects before the one that failed may have been delivered.
 */
int rdma_counters_read(struct rdma_counters_request *request)
{
	struct reader reader = {
		.request = request,
		.since = stat_now() - (request->cached ? CACHE_TIME : 0),
	};
	u64 *many __free(kvfree) = NULL;
	u64 few[FEW_VALUES];

	if (request->stride > FEW_VALUES) {
		many = kvmalloc_array(request->stride, sizeof(*many), GFP_KERNEL_ACCOUNT);
		if (!many)
			return -ENOMEM;
	}
	return reader_request(&reader) ?: reader_deliver(&reader, many ?: few);
}
EXPORT_SYMBOL_GPL(rdma_counters_read);
