// SPDX-License-Identifier: GPL-2.0
/*
 * The methods of UVERBS_OBJECT_COUNTERS, in ib_uverbs: handles, privileges and
 * copying. A handle finds only objects of the caller's own context, and each
 * object is locked for reading while a call uses it.
 */
#include <rdma/uverbs_std_types.h>

#include "../rdma_core.h"
#include "../uverbs.h"
#include "verbs.h"

#define READ_FLAGS IB_UVERBS_READ_COUNTERS_PREFER_CACHED

static int counters_free(struct ib_uobject *uobj, enum rdma_remove_reason why,
			 struct uverbs_attr_bundle *attrs)
{
	return rdma_counters_destroy(uobj->object);
}

/* Made for the first object, and destroyed with the verbs context. */
static struct rdma_counters_context *file_context(struct uverbs_attr_bundle *attrs)
{
	struct rdma_counters_context *context = READ_ONCE(attrs->ufile->counters), *other;

	if (context)
		return context;

	context = rdma_counters_context_create(attrs->context->device);
	other = cmpxchg(&attrs->ufile->counters, NULL, context);
	if (other)
		rdma_counters_context_destroy(context);
	return other ?: context;
}

static int UVERBS_HANDLER(UVERBS_METHOD_COUNTERS_CREATE)(struct uverbs_attr_bundle *attrs)
{
	struct rdma_counters_context *context = file_context(attrs);
	struct ib_counters *counters = context ? rdma_counters_create(context) : ERR_PTR(-ENOMEM);

	if (IS_ERR(counters))
		return PTR_ERR(counters);

	counters->uobject = uverbs_attr_get_uobject(attrs, UVERBS_ATTR_CREATE_COUNTERS_HANDLE);
	counters->uobject->object = counters;
	uverbs_finalize_uobj_create(attrs, UVERBS_ATTR_CREATE_COUNTERS_HANDLE);
	return 0;
}

static int UVERBS_HANDLER(UVERBS_METHOD_COUNTERS_READ)(struct uverbs_attr_bundle *attrs)
{
	struct ib_counters *counters = uverbs_attr_get_obj(attrs, UVERBS_ATTR_READ_COUNTERS_HANDLE);
	const struct uverbs_attr *buffer = uverbs_attr_get(attrs, UVERBS_ATTR_READ_COUNTERS_BUFF);
	struct rdma_counters_request request = {
		.objects = &counters,
		.count = 1,
		.values = u64_to_user_ptr(buffer->ptr_attr.data),
		.stride = buffer->ptr_attr.len / sizeof(u64),
	};
	u32 flags;
	int err;

	err = uverbs_get_flags32(&flags, attrs, UVERBS_ATTR_READ_COUNTERS_FLAGS, READ_FLAGS);
	if (err)
		return err;

	request.cached = flags;
	return rdma_counters_read(&request) ?:
	       uverbs_output_written(attrs, UVERBS_ATTR_READ_COUNTERS_BUFF);
}

/* The counters object that @uobj is, or has in its count spec. */
static struct ib_counters *named_counters(struct ib_uobject *uobj)
{
	struct ib_uflow_resources *resources;

	if (uobj_get_object_id(uobj) == UVERBS_OBJECT_COUNTERS)
		return uobj->object;
	if (uobj_get_object_id(uobj) != UVERBS_OBJECT_FLOW)
		return ERR_PTR(-EINVAL);

	resources = container_of(uobj, struct ib_uflow_object, uobject)->resources;
	return resources && resources->counters_num ? resources->counters[0] : ERR_PTR(-EINVAL);
}

static int get_target(struct uverbs_attr_bundle *attrs, struct rdma_counters_target *target)
{
	struct ib_uobject *uobj = uverbs_attr_get_uobject(attrs, UVERBS_ATTR_COUNTERS_TARGET);

	*target = (struct rdma_counters_target){ .handle = uobj->id };
	switch (uobj_get_object_id(uobj)) {
	case UVERBS_OBJECT_FLOW:
		target->flow = uobj->object;
		return 0;
	case UVERBS_OBJECT_WQ:
		target->wq = uobj->object;
		return 0;
	case UVERBS_OBJECT_QP:
		/* An XRC target QP belongs to its domain, and not to this context. */
		target->qp = uobj->object;
		return target->qp->qp_type == IB_QPT_XRC_TGT ? -EOPNOTSUPP : 0;
	default:
		return -EINVAL;
	}
}

/* Whether creating @target took CAP_NET_RAW. */
static bool target_is_raw(const struct rdma_counters_target *target)
{
	if (!target->qp)
		return target->flow;
	return target->qp->qp_type == IB_QPT_RAW_PACKET || target->qp->uobject->has_source_qpn;
}

static int get_array(struct uverbs_attr_bundle *attrs, void __user **array, u32 *count, u32 max)
{
	u64 address = 0;
	int err;

	err = uverbs_copy_from(&address, attrs, UVERBS_ATTR_COUNTERS_ARRAY) ?:
	      uverbs_copy_from(count, attrs, UVERBS_ATTR_COUNTERS_COUNT);
	*array = u64_to_user_ptr(address);
	return err ?: *count > max ? -EINVAL : 0;
}

static struct ib_counters *get_counters(struct uverbs_attr_bundle *attrs)
{
	return named_counters(uverbs_attr_get_uobject(attrs, UVERBS_ATTR_COUNTERS_OBJECT));
}

static int UVERBS_HANDLER(UVERBS_METHOD_COUNTERS_IDENTIFY)(struct uverbs_attr_bundle *attrs)
{
	struct ib_counters *counters = get_counters(attrs);

	if (IS_ERR(counters))
		return PTR_ERR(counters);
	return uverbs_copy_to(attrs, UVERBS_ATTR_COUNTERS_RESP_HANDLE, &counters->uobject->id,
			      sizeof(u32));
}

static int UVERBS_HANDLER(UVERBS_METHOD_COUNTERS_ATTACH)(struct uverbs_attr_bundle *attrs)
{
	struct ib_uverbs_counters_point *points __free(kvfree) = NULL;
	struct ib_counters *counters = get_counters(attrs);
	struct rdma_counters_target target;
	void __user *array;
	u32 count;
	int err;

	err = PTR_ERR_OR_ZERO(counters) ?: get_target(attrs, &target) ?:
	      get_array(attrs, &array, &count, IB_UVERBS_COUNTERS_MAX_POINTS);
	if (err)
		return err;
	if (target_is_raw(&target) && !capable(CAP_NET_RAW))
		return -EPERM;

	points = kvmalloc_array(count, sizeof(*points), GFP_KERNEL_ACCOUNT);
	if (!points)
		return -ENOMEM;
	if (copy_from_user(points, array, count * sizeof(*points)))
		return -EFAULT;
	return rdma_counters_attach(counters, &target, points, count);
}

static int UVERBS_HANDLER(UVERBS_METHOD_COUNTERS_DETACH)(struct uverbs_attr_bundle *attrs)
{
	struct ib_counters *counters = get_counters(attrs);
	struct rdma_counters_target target;

	return PTR_ERR_OR_ZERO(counters) ?: get_target(attrs, &target) ?:
	       rdma_counters_detach(counters, &target);
}

static int UVERBS_HANDLER(UVERBS_METHOD_COUNTERS_LIST)(struct uverbs_attr_bundle *attrs)
{
	struct rdma_counters_target target;
	void __user *array;
	int total;
	u32 room;

	total = get_target(attrs, &target) ?: get_array(attrs, &array, &room, U32_MAX) ?:
		rdma_counters_list(&target, array, room);
	if (total < 0)
		return total;
	return uverbs_copy_to(attrs, UVERBS_ATTR_COUNTERS_RESP_TOTAL, &total, sizeof(total));
}

/* A flow is let go at once, so that it can be destroyed during a long read. */
static struct ib_counters *lock_counters(struct uverbs_attr_bundle *attrs,
					 const u32 __user *from)
{
	struct ib_counters *counters;
	struct ib_uobject *uobj;
	u32 handle;

	if (get_user(handle, from))
		return ERR_PTR(-EFAULT);

	uobj = uobj_get_read(UVERBS_IDR_ANY_OBJECT, handle, attrs);
	if (IS_ERR(uobj))
		return ERR_CAST(uobj);

	counters = named_counters(uobj);
	if (counters == uobj->object)
		return counters;

	if (!IS_ERR(counters))
		counters = uobj_get_obj_read(counters, UVERBS_OBJECT_COUNTERS,
					     (u32)counters->uobject->id, attrs);
	uobj_put_read(uobj);
	return counters;
}

static int read_named(struct uverbs_attr_bundle *attrs, struct rdma_counters_request *request,
		      const u32 __user *handles)
{
	struct ib_counters **objects __free(kvfree) =
		kvmalloc_array(request->count, sizeof(*objects), GFP_KERNEL_ACCOUNT);
	u32 locked;
	int err;

	request->done = request->count;
	if (!objects)
		return -ENOMEM;

	for (locked = 0; locked < request->count; locked++) {
		objects[locked] = lock_counters(attrs, &handles[locked]);
		if (IS_ERR(objects[locked]))
			break;
		cond_resched();
	}

	request->objects = objects;
	request->done = locked;
	err = locked < request->count ? PTR_ERR(objects[locked]) : rdma_counters_read(request);

	while (locked--) {
		uobj_put_obj_read(objects[locked]);
		cond_resched();
	}
	return err;
}

static int UVERBS_HANDLER(UVERBS_METHOD_COUNTERS_READ_MANY)(struct uverbs_attr_bundle *attrs)
{
	struct rdma_counters_request request = {};
	void __user *handles;
	u64 values;
	u32 flags;
	int err;

	err = get_array(attrs, &handles, &request.count, IB_UVERBS_COUNTERS_MAX_READ) ?:
	      uverbs_copy_from(&values, attrs, UVERBS_ATTR_COUNTERS_VALUES) ?:
	      uverbs_copy_from(&request.stride, attrs, UVERBS_ATTR_COUNTERS_STRIDE) ?:
	      uverbs_get_flags32(&flags, attrs, UVERBS_ATTR_COUNTERS_FLAGS, READ_FLAGS);
	if (err)
		return err;
	if (request.stride > IB_UVERBS_COUNTERS_MAX_VALUES)
		return -EINVAL;

	request.values = u64_to_user_ptr(values);
	request.cached = flags;
	err = read_named(attrs, &request, handles);
	if (request.done < request.count)
		uverbs_copy_to(attrs, UVERBS_ATTR_COUNTERS_RESP_CULPRIT, &request.done,
			       sizeof(request.done));
	return err;
}

#define HANDLE(id, type, access) \
	UVERBS_ATTR_IDR(id, type, UVERBS_ACCESS_##access, UA_MANDATORY)
#define ANY_HANDLE(id) HANDLE(id, UVERBS_IDR_ANY_OBJECT, READ)
#define INPUT(id, type) UVERBS_ATTR_PTR_IN(id, UVERBS_ATTR_TYPE(type), UA_MANDATORY)

DECLARE_UVERBS_NAMED_METHOD(UVERBS_METHOD_COUNTERS_CREATE,
			    HANDLE(UVERBS_ATTR_CREATE_COUNTERS_HANDLE,
				   UVERBS_OBJECT_COUNTERS, NEW));

DECLARE_UVERBS_NAMED_METHOD_DESTROY(UVERBS_METHOD_COUNTERS_DESTROY,
				    HANDLE(UVERBS_ATTR_DESTROY_COUNTERS_HANDLE,
					   UVERBS_OBJECT_COUNTERS, DESTROY));

DECLARE_UVERBS_NAMED_METHOD(UVERBS_METHOD_COUNTERS_READ,
			    HANDLE(UVERBS_ATTR_READ_COUNTERS_HANDLE, UVERBS_OBJECT_COUNTERS, READ),
			    UVERBS_ATTR_PTR_OUT(UVERBS_ATTR_READ_COUNTERS_BUFF,
						UVERBS_ATTR_MIN_SIZE(0), UA_MANDATORY),
			    UVERBS_ATTR_FLAGS_IN(UVERBS_ATTR_READ_COUNTERS_FLAGS,
						 enum ib_uverbs_read_counters_flags));

DECLARE_UVERBS_NAMED_METHOD(UVERBS_METHOD_COUNTERS_IDENTIFY,
			    ANY_HANDLE(UVERBS_ATTR_COUNTERS_OBJECT),
			    UVERBS_ATTR_PTR_OUT(UVERBS_ATTR_COUNTERS_RESP_HANDLE,
						UVERBS_ATTR_TYPE(u32), UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(UVERBS_METHOD_COUNTERS_ATTACH,
			    ANY_HANDLE(UVERBS_ATTR_COUNTERS_OBJECT),
			    ANY_HANDLE(UVERBS_ATTR_COUNTERS_TARGET),
			    INPUT(UVERBS_ATTR_COUNTERS_ARRAY, u64),
			    INPUT(UVERBS_ATTR_COUNTERS_COUNT, u32));

DECLARE_UVERBS_NAMED_METHOD(UVERBS_METHOD_COUNTERS_DETACH,
			    ANY_HANDLE(UVERBS_ATTR_COUNTERS_OBJECT),
			    ANY_HANDLE(UVERBS_ATTR_COUNTERS_TARGET));

DECLARE_UVERBS_NAMED_METHOD(UVERBS_METHOD_COUNTERS_LIST,
			    ANY_HANDLE(UVERBS_ATTR_COUNTERS_TARGET),
			    INPUT(UVERBS_ATTR_COUNTERS_ARRAY, u64),
			    INPUT(UVERBS_ATTR_COUNTERS_COUNT, u32),
			    UVERBS_ATTR_PTR_OUT(UVERBS_ATTR_COUNTERS_RESP_TOTAL,
						UVERBS_ATTR_TYPE(u32), UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(UVERBS_METHOD_COUNTERS_READ_MANY,
			    INPUT(UVERBS_ATTR_COUNTERS_ARRAY, u64),
			    INPUT(UVERBS_ATTR_COUNTERS_COUNT, u32),
			    INPUT(UVERBS_ATTR_COUNTERS_VALUES, u64),
			    INPUT(UVERBS_ATTR_COUNTERS_STRIDE, u32),
			    UVERBS_ATTR_FLAGS_IN(UVERBS_ATTR_COUNTERS_FLAGS,
						 enum ib_uverbs_read_counters_flags),
			    UVERBS_ATTR_PTR_OUT(UVERBS_ATTR_COUNTERS_RESP_CULPRIT,
						UVERBS_ATTR_TYPE(u32), UA_OPTIONAL));

DECLARE_UVERBS_NAMED_OBJECT(UVERBS_OBJECT_COUNTERS, UVERBS_TYPE_ALLOC_IDR(counters_free),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_CREATE),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_DESTROY),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_READ),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_IDENTIFY),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_ATTACH),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_DETACH),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_LIST),
			    &UVERBS_METHOD(UVERBS_METHOD_COUNTERS_READ_MANY));

const struct uapi_definition uverbs_def_obj_counters[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(UVERBS_OBJECT_COUNTERS,
				      UAPI_DEF_IS_OBJ_SUPPORTED(rdma_counters_supported)),
	{}
};
