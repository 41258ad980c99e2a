// SPDX-License-Identifier: GPL-2.0
/*
 * The methods of the uverbs counters object, on a context that libibverbs opened.
 * The kernel holds all state, so threads may share a struct rdmastat_verbs.
 */
#include <assert.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <libmnl/libmnl.h>
#include <rdma/ib_user_counters.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_netlink.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <rdmastat.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define MAX_ATTRS 6

static_assert(sizeof(struct rdmastat_point_info) == sizeof(struct ib_uverbs_counters_name),
	      "the kernel fills the caller's array");

struct rdmastat_verbs {
	int fd;
	uint32_t driver_id;
};

static int take_driver_id(const struct nlmsghdr *reply, void *driver_id)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, 0) {
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID) {
			*(uint32_t *)driver_id = mnl_attr_get_u32(attr);
			return MNL_CB_STOP;
		}
	}
	errno = EOPNOTSUPP;
	return MNL_CB_ERROR;
}

/* Every ioctl must name the driver, which libibverbs keeps to itself. */
static int query_driver_id(struct ibv_device *device, uint32_t *driver_id)
{
	struct mnl_socket *nl = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);
	uint32_t buffer[256] = {};
	struct nlmsghdr *request;
	ssize_t size;
	int err = 0;

	if (!nl)
		return errno;

	request = mnl_nlmsg_put_header(buffer);
	request->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET_CHARDEV);
	request->nlmsg_flags = NLM_F_REQUEST;
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, ibv_get_device_index(device));
	mnl_attr_put_strz(request, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs");

	size = mnl_socket_sendto(nl, request, request->nlmsg_len);
	if (size >= 0)
		size = mnl_socket_recvfrom(nl, buffer, sizeof(buffer));
	if (size < 0 || mnl_cb_run(buffer, size, 0, 0, take_driver_id, driver_id) < 0)
		err = errno;
	mnl_socket_close(nl);
	return err;
}

struct rdmastat_verbs *rdmastat_verbs_open(struct ibv_context *context)
{
	struct rdmastat_verbs *verbs;
	uint32_t driver_id = 0;

	errno = query_driver_id(context->device, &driver_id);
	verbs = errno ? NULL : malloc(sizeof(*verbs));
	if (verbs)
		*verbs = (struct rdmastat_verbs){ .fd = context->cmd_fd, .driver_id = driver_id };
	return verbs;
}

void rdmastat_verbs_close(struct rdmastat_verbs *verbs)
{
	free(verbs);
}

union call {
	struct ib_uverbs_ioctl_hdr header;
	char room[sizeof(struct ib_uverbs_ioctl_hdr) + MAX_ATTRS * sizeof(struct ib_uverbs_attr)];
};

static struct ib_uverbs_attr *put(union call *call, uint16_t id, uint16_t len, uint64_t data)
{
	struct ib_uverbs_attr *attr = &call->header.attrs[call->header.num_attrs++];

	*attr = (struct ib_uverbs_attr){
		.attr_id = id, .len = len, .flags = UVERBS_ATTR_F_MANDATORY, .data = data,
	};
	return attr;
}

static void put_u32(union call *call, uint16_t id, uint32_t value)
{
	memcpy(&put(call, id, sizeof(value), 0)->data, &value, sizeof(value));
}

static void put_array(union call *call, const void *array, uint32_t count)
{
	put(call, UVERBS_ATTR_COUNTERS_ARRAY, sizeof(uint64_t), (uintptr_t)array);
	put_u32(call, UVERBS_ATTR_COUNTERS_COUNT, count);
}

static int run(struct rdmastat_verbs *verbs, union call *call, uint16_t method)
{
	struct ib_uverbs_ioctl_hdr *header = &call->header;

	header->length = sizeof(*header) + header->num_attrs * sizeof(*header->attrs);
	header->object_id = UVERBS_OBJECT_COUNTERS;
	header->method_id = method;
	header->driver_id = verbs->driver_id;
	if (!ioctl(verbs->fd, RDMA_VERBS_IOCTL, header))
		return 0;
	return errno == EPROTONOSUPPORT ? EOPNOTSUPP : errno;
}

int rdmastat_create_counters(struct rdmastat_verbs *verbs, uint32_t *counters)
{
	union call call = {};
	struct ib_uverbs_attr *handle = put(&call, UVERBS_ATTR_CREATE_COUNTERS_HANDLE, 0, 0);
	int err = run(verbs, &call, UVERBS_METHOD_COUNTERS_CREATE);

	if (!err)
		*counters = handle->data;
	return err;
}

int rdmastat_destroy_counters(struct rdmastat_verbs *verbs, uint32_t counters)
{
	union call call = {};

	put(&call, UVERBS_ATTR_DESTROY_COUNTERS_HANDLE, 0, counters);
	return run(verbs, &call, UVERBS_METHOD_COUNTERS_DESTROY);
}

int rdmastat_flow_counters(struct rdmastat_verbs *verbs, uint32_t flow, uint32_t *counters)
{
	union call call = {};

	put(&call, UVERBS_ATTR_COUNTERS_OBJECT, 0, flow);
	put(&call, UVERBS_ATTR_COUNTERS_RESP_HANDLE, sizeof(*counters), (uintptr_t)counters);
	return run(verbs, &call, UVERBS_METHOD_COUNTERS_IDENTIFY);
}

int rdmastat_attach(struct rdmastat_verbs *verbs, uint32_t counters, uint32_t target,
		    const struct rdmastat_point *points, uint32_t count)
{
	struct ib_uverbs_counters_point *array = NULL;
	union call call = {};
	int err;

	errno = EINVAL;
	if (count && count <= IB_UVERBS_COUNTERS_MAX_POINTS)
		array = calloc(count, sizeof(*array));
	if (!array)
		return errno;

	/* The kernel refuses a name that is left without its NUL. */
	for (uint32_t i = 0; i < count; i++) {
		memcpy(array[i].name, points[i].name, strnlen(points[i].name, sizeof(array->name)));
		array[i].index = points[i].index;
	}
	put(&call, UVERBS_ATTR_COUNTERS_OBJECT, 0, counters);
	put(&call, UVERBS_ATTR_COUNTERS_TARGET, 0, target);
	put_array(&call, array, count);
	err = run(verbs, &call, UVERBS_METHOD_COUNTERS_ATTACH);
	free(array);
	return err;
}

int rdmastat_detach(struct rdmastat_verbs *verbs, uint32_t counters, uint32_t target)
{
	union call call = {};

	put(&call, UVERBS_ATTR_COUNTERS_OBJECT, 0, counters);
	put(&call, UVERBS_ATTR_COUNTERS_TARGET, 0, target);
	return run(verbs, &call, UVERBS_METHOD_COUNTERS_DETACH);
}

int rdmastat_list_points(struct rdmastat_verbs *verbs, uint32_t target,
			 struct rdmastat_point_info *points, uint32_t room, uint32_t *total)
{
	union call call = {};

	put(&call, UVERBS_ATTR_COUNTERS_TARGET, 0, target);
	put_array(&call, points, room);
	put(&call, UVERBS_ATTR_COUNTERS_RESP_TOTAL, sizeof(*total), (uintptr_t)total);
	return run(verbs, &call, UVERBS_METHOD_COUNTERS_LIST);
}

int rdmastat_read_counters(struct rdmastat_verbs *verbs, const uint32_t *counters, uint32_t count,
			   uint64_t *values, uint32_t stride, uint32_t flags, uint32_t *culprit)
{
	union call call = {};

	put_array(&call, counters, count);
	put(&call, UVERBS_ATTR_COUNTERS_VALUES, sizeof(uint64_t), (uintptr_t)values);
	put_u32(&call, UVERBS_ATTR_COUNTERS_STRIDE, stride);
	put_u32(&call, UVERBS_ATTR_COUNTERS_FLAGS, flags);
	if (culprit) {
		*culprit = count;
		put(&call, UVERBS_ATTR_COUNTERS_RESP_CULPRIT, sizeof(*culprit), (uintptr_t)culprit);
	}
	return run(verbs, &call, UVERBS_METHOD_COUNTERS_READ_MANY);
}
