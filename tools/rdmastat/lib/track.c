// SPDX-License-Identifier: GPL-2.0
/* Turning a port's accounting by cgroup on and off. */
#include "netlink.h"

static int read_result(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *attrs[RDMASTAT_A_STAT_MAX + 1];
	struct rdmastat_track_result *result = context;

	if (result) {
		attrs_of_message(message, attrs, RDMASTAT_A_STAT_MAX);
		result->moved_qps = attr_number(attrs[RDMASTAT_A_STAT_MOVED_QPS]);
		result->missed_qps = attr_number(attrs[RDMASTAT_A_STAT_MISSED_QPS]);
	}
	return 0;
}

static int track(struct rdmastat *rs, uint32_t dev_index, uint32_t port, uint32_t flags,
		 struct rdmastat_track_result *result)
{
	struct nlmsghdr *request = request_begin(rs, RDMASTAT_CMD_TRACK_SET, 0);

	if (flags & ~(RDMASTAT_TRACK_ON | RDMASTAT_TRACK_NO_TRAFFIC))
		return -EINVAL;

	mnl_attr_put_u32(request, RDMASTAT_A_STAT_DEV_INDEX, dev_index);
	mnl_attr_put_u32(request, RDMASTAT_A_STAT_PORT, port);
	mnl_attr_put_u32(request, RDMASTAT_A_STAT_TRACKING, !!(flags & RDMASTAT_TRACK_ON));
	if (flags & RDMASTAT_TRACK_NO_TRAFFIC)
		mnl_attr_put(request, RDMASTAT_A_STAT_NO_TRAFFIC, 0, "");
	return request_send(rs, read_result, result);
}

int rdmastat_track(struct rdmastat *rs, uint32_t dev_index, uint32_t port, uint32_t flags,
		   struct rdmastat_track_result *result)
{
	return -track(rs, dev_index, port, flags, result);
}
