// SPDX-License-Identifier: GPL-2.0
/* The requests of the rdmastat netlink family, and a parser for its snapshots. */
#include <linux/genetlink.h>

#include "genl.h"

#define BUFFER_SIZE 65536

static int exchange(const struct nlmsghdr *request, mnl_cb_t parse, void *data)
{
	return netlink_exchange(NETLINK_GENERIC, BUFFER_SIZE, request, parse, data);
}

static struct nlmsghdr *begin(__u16 family, __u8 command)
{
	static __thread long buffer[8192 / sizeof(long)];
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, GENL_HDRLEN);

	nlh->nlmsg_type = family;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	genl->cmd = command;
	return nlh;
}

static int parse_family(const struct nlmsghdr *nlh, void *data)
{
	*(__u16 *)data = mnl_attr_get_u16(in_message(nlh, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID));
	return MNL_CB_OK;
}

struct nlmsghdr *genl_begin(const struct dut *dut, unsigned int command)
{
	struct nlmsghdr *nlh = begin(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	__u16 family;

	mnl_attr_put_strz(nlh, CTRL_ATTR_FAMILY_NAME, RDMASTAT_FAMILY_NAME);
	must(!exchange(nlh, parse_family, &family));

	nlh = begin(family, command);
	if (command == RDMASTAT_CMD_SNAPSHOT_GET)
		nlh->nlmsg_flags |= NLM_F_DUMP;
	if (dut) {
		mnl_attr_put_u32(nlh, RDMASTAT_A_STAT_DEV_INDEX, dut->index);
		mnl_attr_put_u32(nlh, RDMASTAT_A_STAT_PORT, dut->port);
	}
	return nlh;
}

/* An absent attribute is 0. */
static __u64 number(const struct nlattr *attr)
{
	if (!attr)
		return 0;
	if (mnl_attr_get_payload_len(attr) == sizeof(__u64))
		return mnl_attr_get_u64(attr);
	return mnl_attr_get_u32(attr);
}

static struct snap_counter *add_counter(struct snap_object *object, const struct nlattr *source)
{
	struct snap_counter *counter = &object->at[object->count++];

	must(object->count <= ARRAY_SIZE(object->at));
	counter->error = number(nested(source, RDMASTAT_A_SOURCE_ERROR));
	counter->sample_time = number(nested(source, RDMASTAT_A_SOURCE_SAMPLE_TIME));
	counter->age = number(nested(source, RDMASTAT_A_SOURCE_AGE));
	return counter;
}

static void parse_counter(const struct nlattr *nest, const struct nlattr *source,
			  struct snap_object *object)
{
	const char *name = mnl_attr_get_str(nested(nest, RDMASTAT_A_COUNTER_NAME));
	struct snap_counter *counter;

	must(!snap_counter(object, name));
	counter = add_counter(object, source);
	snprintf(counter->name, sizeof(counter->name), "%s", name);
	counter->unit = number(nested(nest, RDMASTAT_A_COUNTER_UNIT));
	counter->kind = number(nested(nest, RDMASTAT_A_COUNTER_KIND));
	counter->value = number(nested(nest, RDMASTAT_A_COUNTER_VALUE));
}

static void parse_source(const struct nlattr *source, struct snap_object *object)
{
	unsigned int first = object->count;
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, source) {
		const char *payload = mnl_attr_get_payload(attr);

		switch (mnl_attr_get_type(attr)) {
		case RDMASTAT_A_SOURCE_COUNTER:
			parse_counter(attr, source, object);
			break;
		case RDMASTAT_A_SOURCE_VALUES:
			for (int at = 0; at < mnl_attr_get_payload_len(attr); at += sizeof(__u64))
				memcpy(&add_counter(object, source)->value, payload + at,
				       sizeof(__u64));
			break;
		case RDMASTAT_A_SOURCE_SATURATED:
			must(first + number(attr) < object->count);
			object->at[first + number(attr)].saturated = true;
			break;
		}
	}
}

static int parse_object(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *attr, *tb[RDMASTAT_A_STAT_MAX + 1] = {};
	struct snapshot *snapshot = data;
	struct snap_object *object;

	snapshot->objects = reallocarray(snapshot->objects, snapshot->count + 1, sizeof(*object));
	must(snapshot->objects);
	object = memset(&snapshot->objects[snapshot->count++], 0, sizeof(*object));

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		must(mnl_attr_get_type(attr) <= RDMASTAT_A_STAT_MAX);
		tb[mnl_attr_get_type(attr)] = attr;
		if (mnl_attr_get_type(attr) == RDMASTAT_A_STAT_SOURCE)
			parse_source(attr, object);
	}

	snprintf(object->device, sizeof(object->device), "%s",
		 mnl_attr_get_str(tb[RDMASTAT_A_STAT_DEV_NAME]));
	if (tb[RDMASTAT_A_STAT_CGROUP_PATH])
		snprintf(object->path, sizeof(object->path), "%s",
			 mnl_attr_get_str(tb[RDMASTAT_A_STAT_CGROUP_PATH]));
	object->generation = number(tb[RDMASTAT_A_STAT_GENERATION]);
	object->port = number(tb[RDMASTAT_A_STAT_PORT]);
	object->scope = number(tb[RDMASTAT_A_STAT_SCOPE]);
	object->layout = number(tb[RDMASTAT_A_STAT_LAYOUT]);
	object->tracking = tb[RDMASTAT_A_STAT_TRACKING] ? number(tb[RDMASTAT_A_STAT_TRACKING]) : -1;
	object->cgroup_id = number(tb[RDMASTAT_A_STAT_CGROUP_ID]);
	object->qps = number(tb[RDMASTAT_A_STAT_QPS]);
	object->missed_qps = number(tb[RDMASTAT_A_STAT_MISSED_QPS]);
	return MNL_CB_OK;
}

int snapshot_send(struct nlmsghdr *request, struct snapshot *snapshot)
{
	snapshot->count = 0;
	return exchange(request, parse_object, snapshot);
}

const struct snapshot *snapshot_take(const struct dut *dut)
{
	static __thread struct snapshot snapshot;
	struct nlmsghdr *nlh = genl_begin(dut, RDMASTAT_CMD_SNAPSHOT_GET);

	mnl_attr_put_u32(nlh, RDMASTAT_A_STAT_MAX_AGE, 0);
	must(!snapshot_send(nlh, &snapshot));
	return &snapshot;
}

static int parse_swept(const struct nlmsghdr *nlh, void *data)
{
	struct swept *swept = data;

	swept->moved = number(in_message(nlh, GENL_HDRLEN, RDMASTAT_A_STAT_MOVED_QPS));
	swept->missed = number(in_message(nlh, GENL_HDRLEN, RDMASTAT_A_STAT_MISSED_QPS));
	return MNL_CB_OK;
}

int track_send(struct nlmsghdr *request, struct swept *swept)
{
	return exchange(request, swept ? parse_swept : NULL, swept);
}

int track(const struct dut *dut, bool on, struct swept *swept)
{
	struct nlmsghdr *nlh = genl_begin(dut, RDMASTAT_CMD_TRACK_SET);

	mnl_attr_put_u32(nlh, RDMASTAT_A_STAT_TRACKING, on);
	return track_send(nlh, swept);
}

const struct snap_object *snap_scope(const struct snapshot *snapshot, enum rdmastat_scope scope)
{
	for (unsigned int i = 0; i < snapshot->count; i++)
		if (snapshot->objects[i].scope == scope)
			return &snapshot->objects[i];
	return NULL;
}

const struct snap_object *snap_cgroup(const struct snapshot *snapshot, const char *path)
{
	for (unsigned int i = 0; i < snapshot->count; i++)
		if (!strcmp(snapshot->objects[i].path, path))
			return &snapshot->objects[i];
	return NULL;
}

const struct snap_counter *snap_counter(const struct snap_object *object, const char *name)
{
	must(object);
	for (unsigned int i = 0; i < object->count; i++)
		if (!strcmp(object->at[i].name, name))
			return &object->at[i];
	return NULL;
}

__u64 snap_value(const struct snap_object *object, const char *name)
{
	const struct snap_counter *counter = snap_counter(object, name);

	if (!counter || counter->error)
		die("the snapshot has no good value of %s", name);
	return counter->value;
}
