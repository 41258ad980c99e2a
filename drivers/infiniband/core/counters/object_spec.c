// SPDX-License-Identifier: GPL-2.0
/*
 * Count specs: flows that count in an object from their creation. The points come
 * with the first such flow, in a form that only its driver knows.
 */
#include "object.h"

static bool spec_has_points(const struct stat_attachment *spec,
			    const struct rdma_stat_point *points, unsigned int count)
{
	if (!spec || spec->num_points != count)
		return false;

	for (unsigned int i = 0; i < count; i++) {
		if (spec->points[i].field != points[i].field ||
		    spec->points[i].index != points[i].index)
			return false;
	}
	return true;
}

static int spec_replace(struct stat_object *object, const struct rdma_stat_point *points,
			unsigned int count)
{
	u64 start[RDMA_STAT_FLOW_MAX_FIELDS];
	struct stat_attachment *spec;
	u32 max_index = 0;
	int err;

	for (unsigned int i = 0; i < count; i++) {
		if (points[i].field >= object->context->pool.flows->table->num_fields)
			return -EINVAL;
		max_index = max(max_index, points[i].index);
	}
	err = stat_object_reserve(object, count, max_index);
	if (err)
		return err;

	spec = stat_attachment_alloc(object, points, count);
	if (IS_ERR(spec))
		return PTR_ERR(spec);

	err = stat_attachment_take_slot(spec, start);
	if (err) {
		stat_attachment_free(spec);
		return err;
	}

	if (object->spec)
		stat_attachment_end(object->spec);
	object->spec = spec;
	stat_attachment_publish(spec, start);
	return 0;
}

static int spec_get(struct stat_object *object, const struct rdma_stat_point *points,
		    unsigned int count, u32 *id)
{
	int err = 0;

	scoped_guard(spinlock, &object->context->lock) {
		if (points ? object->spec && object->spec->users : !object->spec)
			return -EINVAL;
	}

	if (points && !spec_has_points(object->spec, points, count))
		err = spec_replace(object, points, count);
	if (err)
		return err;

	*id = stat_slot_id(object->spec->bulk, object->spec->slot);
	guard(spinlock)(&object->context->lock);
	object->spec->users++;
	return 0;
}

/**
 * rdma_counters_spec_get - get the hardware counter for a flow with a count spec
 * @counters: the object in the spec
 * @points: what to count, or NULL for the same as the object's last such flow
 * @count: how many points there are
 * @id: set to the counter that the new flow must count in
 *
 * For the create_flow() of a driver that has called rdma_stat_add_flows().
 *
 * Return: 0, -EINVAL if the points are bad, missing, or given while another flow
 * has the object in its spec, or another error.
 */
int rdma_counters_spec_get(struct ib_counters *counters, const struct rdma_stat_point *points,
			   unsigned int count, u32 *id)
{
	struct stat_object *object = to_object(counters);
	int err = mutex_lock_killable(&object->context->config);

	if (err)
		return err;
	err = spec_get(object, points, count, id);
	mutex_unlock(&object->context->config);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_counters_spec_get);

/**
 * rdma_counters_spec_put - undo rdma_counters_spec_get()
 * @counters: the object, or NULL
 *
 * The flow has left the device, or never reached it.
 */
void rdma_counters_spec_put(struct ib_counters *counters)
{
	if (counters) {
		guard(spinlock)(&to_object(counters)->context->lock);
		to_object(counters)->spec->users--;
	}
}
EXPORT_SYMBOL_GPL(rdma_counters_spec_put);
