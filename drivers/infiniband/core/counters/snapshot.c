// SPDX-License-Identifier: GPL-2.0
/*
 * The dump of every counter of a host.
 *
 * Its start asks for all queries of all devices, which then run side by side; the
 * rounds that follow wait for one port after the other. No device is held between
 * rounds, so a reader that stops reading keeps none from going away.
 */
#include <linux/slab.h>

#include "../core_priv.h"
#include "genl_gen.h"
#include "listing.h"

/* Everything in a message but its sources. */
#define HEAD_SIZE (PATH_MAX + 512)

/**
 * struct snapshot - a dump in progress
 * @began: when it was asked for
 * @max_age: the attribute, or NULL
 * @dev_name: likewise
 * @port_filter: likewise
 * @values_only: leave the descriptions out
 * @cgroups: which jobs to list
 * @index: the device that the dump has reached
 * @last_index: the last one that it may reach
 * @generation: that device's, once the dump has begun with it
 * @port_num: the port that the dump has reached
 * @listing: that port's, once the dump has waited for it
 * @capture: its totals, from then
 * @row: the one of those that the dump has reached
 * @filter: which counters to list
 * @path: room for a cgroup's
 */
struct snapshot {
	ktime_t began;
	const struct nlattr *max_age;
	const struct nlattr *dev_name;
	const struct nlattr *port_filter;
	bool values_only;
	struct stat_cgroups cgroups;

	unsigned long index;
	unsigned long last_index;
	u64 generation;
	u32 port_num;
	struct stat_listing *listing;
	struct stat_capture *capture;
	unsigned int row;

	struct stat_filter filter;
	char path[PATH_MAX];
};

static struct snapshot **snapshot_of(struct netlink_callback *cb)
{
	return (struct snapshot **)cb->ctx;
}

/* The first device from *@index up that the request matches, with a reference. */
static struct ib_device *device_next(struct netlink_callback *cb, unsigned long *index)
{
	struct snapshot *snap = *snapshot_of(cb);
	struct ib_device *device;

	for (; (device = ib_device_get_next(sock_net(cb->skb->sk), index, snap->last_index));
	     ++*index) {
		if (!snap->dev_name || !nla_strcmp(snap->dev_name, dev_name(&device->dev)))
			return device;
		ib_device_put(device);
	}
	return NULL;
}

static bool port_matches(const struct snapshot *snap, u32 port_num)
{
	if (!port_num)
		return !snap->port_filter && snap->filter.scopes & BIT(RDMASTAT_SCOPE_DEVICE);
	return !snap->port_filter || port_num == nla_get_u32(snap->port_filter);
}

/* Calling it again for the same dump starts no query twice. */
static struct stat_listing *port_request(struct netlink_callback *cb, struct rdma_stat_port *port)
{
	struct snapshot *snap = *snapshot_of(cb);
	u32 lifespan = READ_ONCE(port->lifespan);
	u32 age = snap->max_age ? nla_get_u32(snap->max_age) : lifespan;
	struct stat_listing *listing;

	if (age < lifespan && !stat_genl_admin(cb->skb, port->stats->device))
		age = lifespan;

	listing = stat_listing_create(port, &snap->filter);
	if (listing)
		stat_listing_request(listing, snap->began - ms_to_ktime(age),
				     snap->began - ms_to_ktime(min(age, lifespan)));
	return listing;
}

/* Counters in memory are read when the dump reaches them. */
static bool port_has_queries(struct rdma_stat_port *port)
{
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (!stat_group_is(group, RDMA_STAT_SOFT))
			return true;
	}
	return false;
}

/* Returns how many ports match, counting the device's own counters as one. */
static int device_request(struct netlink_callback *cb, struct rdma_stat_device *stats)
{
	int matches = 0;

	for (u32 num = 0; num < stats->num_ports; num++) {
		struct stat_listing *listing __free(kvfree) = NULL;
		struct rdma_stat_port *port = &stats->ports[num];

		if (!port_matches(*snapshot_of(cb), num))
			continue;

		matches++;
		cb->min_dump_alloc = max_t(size_t, cb->min_dump_alloc,
					   HEAD_SIZE + stat_listing_size(port));
		if (!port_has_queries(port))
			continue;

		listing = port_request(cb, port);
		if (!listing)
			return -ENOMEM;
	}
	return matches;
}

static int host_request(struct netlink_callback *cb)
{
	struct snapshot *snap = *snapshot_of(cb);
	unsigned long index = snap->index;
	bool device_found = false;
	struct ib_device *device;
	int ports = 0;

	for (; (device = device_next(cb, &index)); index++) {
		int ret = device_request(cb, device->stats);

		ib_device_put(device);
		if (ret < 0)
			return ret;
		device_found = true;
		ports += ret;
	}

	if (!device_found && (snap->dev_name || snap->index == snap->last_index)) {
		NL_SET_ERR_MSG(cb->extack, "No such device");
		return -ENODEV;
	}
	if (!ports && snap->port_filter) {
		NL_SET_ERR_MSG(cb->extack, "No such port");
		return -ENODEV;
	}
	return 0;
}

static int parse_filter(struct stat_filter *filter, const struct genl_info *info)
{
	const struct nlattr *attr;
	int rem;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, rem) {
		if (nla_type(attr) == RDMASTAT_A_STAT_SCOPE)
			filter->scopes |= BIT(nla_get_u32(attr));
		if (nla_type(attr) != RDMASTAT_A_STAT_NAMES)
			continue;

		if (filter->num_names == RDMASTAT_MAX_FILTERS) {
			NL_SET_ERR_MSG_ATTR(info->extack, attr, "Too many names");
			return -E2BIG;
		}
		filter->names[filter->num_names++] = attr;
	}
	filter->scopes = filter->scopes ?: STAT_WHOLE | STAT_SHARE;
	return 0;
}

/* The namespace is that of whoever asks, not of whoever reads the answer. */
static int parse_cgroups(struct stat_cgroups *cgroups, const struct genl_info *info)
{
	const struct nlattr *id = info->attrs[RDMASTAT_A_STAT_CGROUP_ID];

	cgroups->top = id ? stat_cgroup_find(nla_get_u64(id)) : stat_cgroup_get(stat_cgroup_root());
	if (IS_ERR(cgroups->top)) {
		NL_SET_ERR_MSG_ATTR(info->extack, id, "No such cgroup");
		return PTR_ERR(cgroups->top);
	}
	cgroups->root = stat_cgroup_get(stat_cgroup_root());
	return 0;
}

static void port_leave(struct snapshot *snap)
{
	kvfree(snap->listing);
	stat_capture_free(snap->capture);
	snap->listing = NULL;
	snap->capture = NULL;
	snap->row = 0;
}

int rdmastat_nl_snapshot_done(struct netlink_callback *cb)
{
	struct snapshot *snap = *snapshot_of(cb);

	stat_cgroup_put(snap->cgroups.root);
	stat_cgroup_put(snap->cgroups.top);
	port_leave(snap);
	kfree(snap);
	return 0;
}

int rdmastat_nl_snapshot_start(struct netlink_callback *cb)
{
	struct snapshot *snap __free(kfree) = kzalloc(sizeof(*snap), GFP_KERNEL_ACCOUNT);
	const struct genl_info *info = genl_info_dump(cb);
	const struct nlattr *index = info->attrs[RDMASTAT_A_STAT_DEV_INDEX];
	int err;

	if (!snap)
		return -ENOMEM;

	snap->began = stat_now();
	snap->max_age = info->attrs[RDMASTAT_A_STAT_MAX_AGE];
	snap->dev_name = info->attrs[RDMASTAT_A_STAT_DEV_NAME];
	snap->port_filter = info->attrs[RDMASTAT_A_STAT_PORT];
	snap->values_only = info->attrs[RDMASTAT_A_STAT_VALUES_ONLY];
	snap->index = index ? nla_get_u32(index) : 0;
	snap->last_index = index ? snap->index : INT_MAX;

	err = parse_filter(&snap->filter, info) ?: parse_cgroups(&snap->cgroups, info);
	if (err)
		return err;

	*snapshot_of(cb) = no_free_ptr(snap);
	err = host_request(cb);
	if (err)
		rdmastat_nl_snapshot_done(cb);
	return err;
}

static int put_u64(struct sk_buff *msg, int type, u64 value)
{
	return nla_put_u64_64bit(msg, type, value, RDMASTAT_A_STAT_PAD);
}

static int put_place(struct sk_buff *msg, const struct rdma_stat_port *port)
{
	struct ib_device *device = port->stats->device;

	return nla_put_u32(msg, RDMASTAT_A_STAT_DEV_INDEX, device->index) ||
	       nla_put_string(msg, RDMASTAT_A_STAT_DEV_NAME, dev_name(&device->dev)) ||
	       put_u64(msg, RDMASTAT_A_STAT_GENERATION, port->stats->generation) ||
	       (port->num && nla_put_u32(msg, RDMASTAT_A_STAT_PORT, port->num));
}

static int put_tracking(struct sk_buff *msg, const struct rdma_stat_port *port,
			const struct stat_row *row)
{
	return nla_put_u32(msg, RDMASTAT_A_STAT_TRACKING, stat_port_tracks(port)) ||
	       put_u64(msg, RDMASTAT_A_STAT_MISSED_QPS, row->missed);
}

static int put_job(struct sk_buff *msg, struct snapshot *snap, const struct stat_row *row)
{
	stat_cgroup_path(row->job->cgroup, snap->cgroups.root, snap->path, sizeof(snap->path));

	return put_u64(msg, RDMASTAT_A_STAT_CGROUP_ID, cgroup_id(row->job->cgroup)) ||
	       nla_put_string(msg, RDMASTAT_A_STAT_CGROUP_PATH, snap->path) ||
	       nla_put_u32(msg, RDMASTAT_A_STAT_QPS, row->qps) ||
	       put_u64(msg, RDMASTAT_A_STAT_MISSED_QPS, row->missed);
}

static int put_message(struct sk_buff *msg, struct netlink_callback *cb, const struct stat_row *row)
{
	struct snapshot *snap = *snapshot_of(cb);
	struct rdma_stat_port *port = snap->listing->port;
	const struct genl_info *info = genl_info_dump(cb);
	void *head;

	head = genlmsg_put(msg, info->snd_portid, info->snd_seq, info->family, NLM_F_MULTI,
			   RDMASTAT_CMD_SNAPSHOT_GET);
	if (!head || put_place(msg, port) || nla_put_u32(msg, RDMASTAT_A_STAT_SCOPE, row->scope) ||
	    (row->scope == RDMASTAT_SCOPE_PORT && port->rest && put_tracking(msg, port, row)) ||
	    (row->job && put_job(msg, snap, row)) ||
	    stat_listing_put(msg, snap->listing, row, snap->values_only)) {
		genlmsg_cancel(msg, head);
		return -EMSGSIZE;
	}
	genlmsg_end(msg, head);
	return 0;
}

static int port_enter(struct netlink_callback *cb, struct rdma_stat_port *port)
{
	struct snapshot *snap = *snapshot_of(cb);
	int err;

	/* The device may have come since the start, so ask once more. */
	snap->listing = port_request(cb, port);
	err = snap->listing ? stat_listing_wait(snap->listing) : -ENOMEM;
	if (err)
		return err;

	snap->capture = stat_capture_take(port, snap->filter.scopes, &snap->cgroups);
	return snap->capture ? 0 : -ENOMEM;
}

static int dump_port(struct sk_buff *msg, struct netlink_callback *cb, struct rdma_stat_port *port)
{
	struct snapshot *snap = *snapshot_of(cb);
	int err = snap->capture ? 0 : port_enter(cb, port);

	if (err)
		return err;

	for (; snap->row < snap->capture->num_rows; snap->row++) {
		if (put_message(msg, cb, &snap->capture->rows[snap->row]))
			return -EMSGSIZE;
	}
	port_leave(snap);
	return 0;
}

static int dump_device(struct sk_buff *msg, struct netlink_callback *cb,
		       struct rdma_stat_device *stats)
{
	struct snapshot *snap = *snapshot_of(cb);

	/* It is the next device, or the one that the last round ended in has gone. */
	if (snap->generation != stats->generation) {
		snap->generation = stats->generation;
		snap->port_num = 0;
		port_leave(snap);
	}

	for (; snap->port_num < stats->num_ports; snap->port_num++) {
		int err = port_matches(snap, snap->port_num) ?
			  dump_port(msg, cb, &stats->ports[snap->port_num]) : 0;

		if (err)
			return err;
	}
	return 0;
}

int rdmastat_nl_snapshot_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct snapshot *snap = *snapshot_of(cb);
	struct ib_device *device;

	for (; (device = device_next(cb, &snap->index)); snap->index++) {
		int err = dump_device(skb, cb, device->stats);

		ib_device_put(device);
		if (err)
			return err;
	}
	return 0;
}
