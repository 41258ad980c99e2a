// SPDX-License-Identifier: GPL-2.0
/* The requests of "rdma statistic", and one parser for all their replies. */
#include "nldev.h"

#define BUFFER_SIZE	4096

struct device_search {
	const char *name;
	bool found;
	__u32 index;
};

static void parse_value(const struct nlattr *entry, struct values *values)
{
	const struct nlattr *attr = nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
	struct value *value;

	must(attr);
	value = value_add(values, mnl_attr_get_str(attr));
	mnl_attr_for_each_nested(attr, entry) {
		switch (mnl_attr_get_type(attr)) {
		case RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE:
			value->value = mnl_attr_get_u64(attr);
			break;
		case RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX:
			value->index = mnl_attr_get_u32(attr);
			break;
		case RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC:
			value->optional = true;
			value->enabled = mnl_attr_get_u8(attr);
			break;
		}
	}
}

static void add_qp(struct nldev_object *object, const struct nlattr *qpn)
{
	must(qpn);
	object->qps = reallocarray(object->qps, object->nr_qps + 1, sizeof(*object->qps));
	must(object->qps);
	object->qps[object->nr_qps++] = mnl_attr_get_u32(qpn);
}

static void parse_attr(const struct nlattr *attr, struct nldev_object *object)
{
	const struct nlattr *entry;

	switch (mnl_attr_get_type(attr)) {
	case RDMA_NLDEV_ATTR_STAT_COUNTER_ID:
	case RDMA_NLDEV_ATTR_RES_MRN:
		object->id = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_PORT_INDEX:
		object->port = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_STAT_MODE:
		object->mode = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK:
		object->mask = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED:
		must(!mnl_attr_validate(attr, MNL_TYPE_U8));
		object->has_optional = true;
		object->optional = mnl_attr_get_u8(attr);
		break;
	case RDMA_NLDEV_ATTR_RES_TYPE:
		object->qp_type = mnl_attr_get_u8(attr);
		break;
	case RDMA_NLDEV_ATTR_RES_PID:
		object->pid = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_RES_LQPN:
		add_qp(object, attr);
		break;
	case RDMA_NLDEV_ATTR_RES_QP:
		mnl_attr_for_each_nested(entry, attr)
			add_qp(object, nested(entry, RDMA_NLDEV_ATTR_RES_LQPN));
		break;
	case RDMA_NLDEV_ATTR_STAT_HWCOUNTERS:
		mnl_attr_for_each_nested(entry, attr)
			parse_value(entry, &object->values);
		break;
	}
}

static void parse_entry(const struct nlattr *entry, struct nldev_reply *reply)
{
	const struct nlattr *attr = nested(entry, RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
	unsigned int count = reply->count;

	if (!attr || !count || reply->entries[count - 1].id != mnl_attr_get_u32(attr)) {
		reply->entries = reallocarray(reply->entries, count + 1, sizeof(*reply->entries));
		must(reply->entries);
		memset(&reply->entries[reply->count++], 0, sizeof(*reply->entries));
	}
	mnl_attr_for_each_nested(attr, entry)
		parse_attr(attr, &reply->entries[reply->count - 1]);
}

static int parse_message(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *attr, *entry;
	struct nldev_reply *reply = data;

	reply->command = RDMA_NL_GET_OP(nlh->nlmsg_type);
	mnl_attr_for_each(attr, nlh, 0) {
		if (mnl_attr_get_type(attr) != RDMA_NLDEV_ATTR_STAT_COUNTER &&
		    mnl_attr_get_type(attr) != RDMA_NLDEV_ATTR_RES_MR) {
			parse_attr(attr, &reply->top);
			continue;
		}
		mnl_attr_for_each_nested(entry, attr)
			parse_entry(entry, reply);
	}
	return MNL_CB_OK;
}

static int exchange(const struct nlmsghdr *request, mnl_cb_t parse, void *data)
{
	return netlink_exchange(NETLINK_RDMA, BUFFER_SIZE, request, parse, data);
}

struct nlmsghdr *nldev_begin(const struct dut *dut, unsigned int command, __u16 flags)
{
	static __thread long buffer[BUFFER_SIZE / sizeof(long)];
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);

	nlh->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	if (dut)
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_DEV_INDEX, dut->index);
	if (dut && dut->port)
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_PORT_INDEX, dut->port);
	return nlh;
}

int nldev_send(struct nlmsghdr *request, struct nldev_reply *reply)
{
	if (!reply)
		return exchange(request, NULL, NULL);

	while (reply->count)
		free(reply->entries[--reply->count].qps);
	free(reply->entries);
	free(reply->top.qps);
	memset(reply, 0, sizeof(*reply));
	return exchange(request, parse_message, reply);
}

static int match_device(const struct nlmsghdr *nlh, void *data)
{
	struct device_search *search = data;

	if (!strcmp(mnl_attr_get_str(in_message(nlh, 0, RDMA_NLDEV_ATTR_DEV_NAME)), search->name)) {
		search->index = mnl_attr_get_u32(in_message(nlh, 0, RDMA_NLDEV_ATTR_DEV_INDEX));
		search->found = true;
	}
	return MNL_CB_OK;
}

bool nldev_find_device(const char *name, __u32 *index)
{
	struct device_search search = { .name = name };

	must(!exchange(nldev_begin(NULL, RDMA_NLDEV_CMD_GET, NLM_F_DUMP), match_device, &search));
	*index = search.index;
	return search.found;
}

__u32 nldev_device_index(const char *name)
{
	__u32 index;

	if (!nldev_find_device(name, &index))
		die("there is no RDMA device %s", name);
	return index;
}

static struct nlmsghdr *about_qps(const struct dut *dut, unsigned int command, __u16 flags)
{
	struct nlmsghdr *nlh = nldev_begin(dut, command, flags);

	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
	return nlh;
}

static struct nlmsghdr *about_one_qp(const struct dut *dut, unsigned int command, __u32 qpn)
{
	struct nlmsghdr *nlh = about_qps(dut, command, 0);

	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_RES_LQPN, qpn);
	return nlh;
}

static int send_with(struct nlmsghdr *nlh, __u16 type, __u32 value, struct nldev_reply *reply)
{
	mnl_attr_put_u32(nlh, type, value);
	return nldev_send(nlh, reply);
}

int nldev_port(const struct dut *dut, struct nldev_reply *reply)
{
	return nldev_send(nldev_begin(dut, RDMA_NLDEV_CMD_STAT_GET, 0), reply);
}

int nldev_status(const struct dut *dut, struct nldev_reply *reply)
{
	return nldev_send(nldev_begin(dut, RDMA_NLDEV_CMD_STAT_GET_STATUS, 0), reply);
}

int nldev_mode(const struct dut *dut, struct nldev_reply *reply)
{
	return send_with(about_qps(dut, RDMA_NLDEV_CMD_STAT_GET, 0),
			 RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL, reply);
}

int nldev_set(const struct dut *dut, __u32 id, struct nldev_reply *reply)
{
	return send_with(about_qps(dut, RDMA_NLDEV_CMD_STAT_GET, 0),
			 RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id, reply);
}

int nldev_sets(const struct dut *dut, struct nldev_reply *reply)
{
	return nldev_send(about_qps(dut, RDMA_NLDEV_CMD_STAT_GET, NLM_F_DUMP), reply);
}

int nldev_mrs(const struct dut *dut, struct nldev_reply *reply)
{
	struct dut device = { .index = dut->index };

	return send_with(nldev_begin(&device, RDMA_NLDEV_CMD_STAT_GET, NLM_F_DUMP),
			 RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_MR, reply);
}

static struct nlmsghdr *about_auto(const struct dut *dut, __u32 mask)
{
	struct nlmsghdr *nlh = about_qps(dut, RDMA_NLDEV_CMD_STAT_SET, 0);

	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO);
	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask);
	return nlh;
}

int nldev_auto(const struct dut *dut, __u32 mask)
{
	return nldev_send(about_auto(dut, mask), NULL);
}

int nldev_auto_optional(const struct dut *dut, __u32 mask, __u8 optional)
{
	struct nlmsghdr *nlh = about_auto(dut, mask);

	mnl_attr_put_u8(nlh, RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, optional);
	return nldev_send(nlh, NULL);
}

int nldev_bind_new(const struct dut *dut, __u32 qpn, __u32 *id)
{
	static __thread struct nldev_reply reply;
	int err = nldev_send(about_one_qp(dut, RDMA_NLDEV_CMD_STAT_SET, qpn), &reply);

	if (id)
		*id = reply.top.id;
	return err;
}

int nldev_bind(const struct dut *dut, __u32 qpn, __u32 id)
{
	return send_with(about_one_qp(dut, RDMA_NLDEV_CMD_STAT_SET, qpn),
			 RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id, NULL);
}

int nldev_unbind(const struct dut *dut, __u32 qpn, __u32 id)
{
	return send_with(about_one_qp(dut, RDMA_NLDEV_CMD_STAT_DEL, qpn),
			 RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id, NULL);
}

int nldev_optional(const struct dut *dut, ...)
{
	static __thread struct nldev_reply status;
	int err = nldev_status(dut, &status);
	struct nlmsghdr *nlh;
	struct nlattr *list;
	const char *name;
	va_list names;

	if (err)
		return err;
	nlh = nldev_begin(dut, RDMA_NLDEV_CMD_STAT_SET, 0);
	list = mnl_attr_nest_start(nlh, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	va_start(names, dut);
	while ((name = va_arg(names, const char *))) {
		const struct value *value = value_find(&status.top.values, name);

		if (!value)
			die("%s has no counter %s", dut->name, name);
		mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, value->index);
	}
	va_end(names);
	mnl_attr_nest_end(nlh, list);
	return nldev_send(nlh, NULL);
}

static void succeeds(int err, const char *what)
{
	if (err)
		die("cannot read %s: %s. %s", what, strerror(-err), nldev_extack());
}

__u64 port_counter(const struct dut *dut, const char *name)
{
	static __thread struct nldev_reply reply;

	succeeds(nldev_port(dut, &reply), "the port");
	return value_of(&reply.top.values, name);
}

__u64 set_counter(const struct dut *dut, __u32 id, const char *name)
{
	static __thread struct nldev_reply reply;

	succeeds(nldev_set(dut, id, &reply), "the set");
	return value_of(&reply.top.values, name);
}

unsigned int count_sets(const struct dut *dut)
{
	static __thread struct nldev_reply reply;

	succeeds(nldev_sets(dut, &reply), "the sets");
	return reply.count;
}

unsigned int port_mode(const struct dut *dut)
{
	static __thread struct nldev_reply reply;

	succeeds(nldev_mode(dut, &reply), "the mode");
	return reply.top.mode;
}

const struct nldev_object *set_of(const struct nldev_reply *sets, __u32 qpn)
{
	for (unsigned int i = 0; i < sets->count; i++)
		for (unsigned int q = 0; q < sets->entries[i].nr_qps; q++)
			if (sets->entries[i].qps[q] == qpn)
				return &sets->entries[i];
	return NULL;
}
