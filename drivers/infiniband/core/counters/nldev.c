// SPDX-License-Identifier: GPL-2.0
/*
 * "rdma statistic": the frame of every request, and the requests about a port's
 * own counters.
 *
 * Values are always fresh, and a request queries each source once. A source that
 * fails takes only its own fields out of the answer; the error follows the answer
 * as the acknowledgment, or as the end of the dump.
 */
#include <linux/bitmap.h>
#include <linux/unaligned.h>

#include "../core_priv.h"
#include "job.h"
#include "nldev.h"

typedef int stat_handler_t(struct stat_request *req);

int stat_nl_require(struct stat_request *req, int attr, const char *what)
{
	if (req->tb[attr])
		return 0;
	NL_SET_ERR_MSG_FMT(req->extack, "The request names no %s", what);
	return -EINVAL;
}

/* On success the caller puts req->device. */
static int request_open(struct stat_request *req, const struct nlmsghdr *nlh, unsigned int validate)
{
	struct nlattr **tb = req->tb;
	u32 port_num;

	if (__nlmsg_parse(nlh, 0, tb, RDMA_NLDEV_ATTR_MAX - 1, nldev_policy, validate,
			  req->extack) ||
	    stat_nl_require(req, RDMA_NLDEV_ATTR_DEV_INDEX, "device"))
		return -EINVAL;

	req->device = ib_device_get_by_index(sock_net(req->skb->sk),
					     nla_get_u32(tb[RDMA_NLDEV_ATTR_DEV_INDEX]));
	if (!req->device) {
		NL_SET_ERR_MSG(req->extack, "No such device");
		return -EINVAL;
	}
	if (!tb[RDMA_NLDEV_ATTR_PORT_INDEX])
		return 0;

	port_num = nla_get_u32(tb[RDMA_NLDEV_ATTR_PORT_INDEX]);
	if (!rdma_is_port_valid(req->device, port_num)) {
		NL_SET_ERR_MSG(req->extack, "No such port");
		ib_device_put(req->device);
		return -EINVAL;
	}
	req->port = stat_port(req->device, port_num);
	return 0;
}

static u32 resource_kind(struct stat_request *req)
{
	struct nlattr *attr = req->tb[RDMA_NLDEV_ATTR_STAT_RES];

	return attr ? nla_get_u32(attr) : RDMA_NLDEV_ATTR_UNSPEC;
}

static int unknown_resource(struct stat_request *req)
{
	NL_SET_ERR_MSG(req->extack, "The request does not apply to this kind of resource");
	return -EINVAL;
}

static struct nlmsghdr *reply_start(struct stat_request *req, const struct nlmsghdr *nlh, int cmd,
				    int flags)
{
	struct nlmsghdr *head = nlmsg_put(req->reply, NETLINK_CB(req->skb).portid, nlh->nlmsg_seq,
					  RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, cmd), 0, flags);

	return head && !fill_nldev_handle(req->reply, req->device) ? head : NULL;
}

static int answer(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack,
		  unsigned int validate, int cmd, stat_handler_t *handler)
{
	struct stat_request req = { .skb = skb, .extack = extack };
	struct nlmsghdr *head = NULL;
	int err;

	err = request_open(&req, nlh, validate);
	if (err)
		return err;

	/* No larger, for the rdma tool reads into a buffer of this size. */
	req.reply = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (req.reply)
		head = reply_start(&req, nlh, cmd, 0);
	err = head ? handler(&req) : -ENOMEM;
	ib_device_put(req.device);

	if (err == -EMSGSIZE)
		NL_SET_ERR_MSG_WEAK(extack, "The reply does not fit into one message");
	/* Whoever reads one message only must not take part of an answer for all of it. */
	if (!err && !(nlh->nlmsg_flags & NLM_F_ACK))
		err = req.missing;
	if (err) {
		nlmsg_free(req.reply);
		return err;
	}

	nlmsg_end(req.reply, head);
	return rdma_nl_unicast(sock_net(skb->sk), req.reply, NETLINK_CB(skb).portid) ?: req.missing;
}

static int put_port(struct stat_request *req)
{
	return stat_nl_require(req, RDMA_NLDEV_ATTR_PORT_INDEX, "port") ?:
	       nla_put_u32(req->reply, RDMA_NLDEV_ATTR_PORT_INDEX, req->port->num);
}

/* As __nla_reserve(), but inline: encoding is most of what a set costs in a dump. */
static __always_inline struct nlattr *attr_add(struct sk_buff *msg, u16 type, size_t size)
{
	struct nlattr *attr = __skb_put(msg, nla_total_size(size));

	((u32 *)skb_tail_pointer(msg))[-1] = 0;
	attr->nla_type = type;
	attr->nla_len = nla_attr_size(size);
	return attr;
}

/**
 * rdma_nl_stat_hwcounter_entry - add a named value to a list of counters
 * @msg: the message
 * @name: the name
 * @value: the value
 *
 * Return: 0, or -EMSGSIZE with @msg as it was.
 */
int rdma_nl_stat_hwcounter_entry(struct sk_buff *msg, const char *name, u64 value)
{
	size_t size = strlen(name) + 1;
	struct nlattr *entry, *attr;

	if (skb_tailroom(msg) <
	    nla_total_size(nla_total_size(size) + nla_total_size_64bit(sizeof(value))))
		return -EMSGSIZE;

	entry = attr_add(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY | NLA_F_NESTED, 0);
	attr = attr_add(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, size);
	memcpy(nla_data(attr), name, size);
	nla_align_64bit(msg, RDMA_NLDEV_ATTR_PAD);
	attr = attr_add(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, sizeof(value));
	put_unaligned(value, (u64 *)nla_data(attr));
	nla_nest_end(msg, entry);
	return 0;
}
EXPORT_SYMBOL(rdma_nl_stat_hwcounter_entry);

/*
 * A set has always listed the port-wide tables too, as zeros, but no optional ones.
 * Of those it lists the ones in which it has counted all its QPs.
 */
static bool view_lists(const struct rdma_stat_set *set, const struct rdma_stat_group *group)
{
	if (!stat_group_is(group, RDMA_STAT_OPTIONAL))
		return !stat_group_is(group, RDMA_STAT_PMA);
	return !set || (set->optional && group->table->bind &&
			!(READ_ONCE(set->incomplete) & BIT(group->table->slot)));
}

/* The values of @set or, without one, of @port. */
void stat_nl_request_view(struct rdma_stat_port *port, struct rdma_stat_set *set, ktime_t since)
{
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (view_lists(set, group))
			stat_view_request(set ? set->view : port->view, group, since);
	}
}

static int put_totals(struct sk_buff *msg, struct stat_view *view, struct rdma_stat_group *group)
{
	guard(spinlock)(&group->port->lock);

	for (unsigned int i = 0; i < group->num_fields; i++) {
		const struct rdma_stat_field *field = &group->fields[i];

		if (!stat_field_enabled(group, i) ||
		    (field->port_only && view != group->port->view))
			continue;
		if (rdma_nl_stat_hwcounter_entry(msg, field->name, view->totals[group->base + i]))
			return -EMSGSIZE;
	}
	return 0;
}

/* Follows stat_nl_request_view(). */
int stat_nl_put_view(struct stat_request *req, struct rdma_stat_port *port,
		     struct rdma_stat_set *set, ktime_t since)
{
	struct stat_view *view = set ? set->view : port->view;
	struct nlattr *list = nla_nest_start(req->reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	struct rdma_stat_group *group;
	int err;

	if (!list)
		return -EMSGSIZE;

	stat_for_each_group(group, port) {
		if (!view_lists(set, group))
			continue;

		err = stat_view_wait(view, group, since);
		if (err == -EINTR)
			return err;
		if (err) {
			NL_SET_ERR_MSG_FMT(req->extack, "Cannot read the %s counters of port %u",
					   group->table->name, port->num);
			req->missing = err;
		} else if (put_totals(req->reply, view, group)) {
			return -EMSGSIZE;
		}
	}
	nla_nest_end(req->reply, list);
	return 0;
}

static int get_port_totals(struct stat_request *req)
{
	ktime_t since = stat_now();

	stat_nl_request_view(req->port, NULL, since);
	return stat_nl_put_view(req, req->port, NULL, since);
}

static int handle_get(struct stat_request *req)
{
	if (!req->tb[RDMA_NLDEV_ATTR_STAT_RES])
		return put_port(req) ?: get_port_totals(req);

	switch (resource_kind(req)) {
	case RDMA_NLDEV_ATTR_RES_QP:
		if (req->tb[RDMA_NLDEV_ATTR_STAT_COUNTER_ID])
			return stat_nl_get_set(req);
		return put_port(req) ?: stat_nl_get_mode(req);
	case RDMA_NLDEV_ATTR_RES_MR:
		return stat_nl_get_mr(req);
	default:
		return unknown_resource(req);
	}
}

static int put_status(struct sk_buff *msg, struct rdma_stat_group *group, unsigned int i)
{
	struct nlattr *entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY);

	if (!entry ||
	    nla_put_string(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, group->fields[i].name) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, group->base + i))
		return -EMSGSIZE;
	if (stat_group_is(group, RDMA_STAT_OPTIONAL) &&
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC, stat_field_enabled(group, i)))
		return -EMSGSIZE;

	nla_nest_end(msg, entry);
	return 0;
}

static int handle_status(struct stat_request *req)
{
	struct rdma_stat_group *group;
	struct nlattr *list;
	int err;

	err = put_port(req);
	if (err)
		return err;

	list = nla_nest_start(req->reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!list)
		return -EMSGSIZE;

	guard(spinlock)(&req->port->lock);
	stat_for_each_group(group, req->port) {
		if (!view_lists(NULL, group))
			continue;
		for (unsigned int i = 0; i < group->num_fields; i++) {
			if (put_status(req->reply, group, i))
				return -EMSGSIZE;
		}
	}
	nla_nest_end(req->reply, list);
	return 0;
}

static bool is_optional(struct rdma_stat_port *port, u32 index)
{
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (in_range(index, group->base, group->num_fields))
			return stat_group_is(group, RDMA_STAT_OPTIONAL);
	}
	return false;
}

static int change_mode(struct stat_request *req)
{
	if (!req->tb[RDMA_NLDEV_ATTR_STAT_MODE])
		return 0;
	if (resource_kind(req) != RDMA_NLDEV_ATTR_RES_QP)
		return unknown_resource(req);
	return stat_nl_set_mode(req);
}

/* The list replaces the enabled counters. If the mode cannot change, neither do they. */
static int change_optional_and_mode(struct stat_request *req)
{
	unsigned long *wanted __free(bitmap) = bitmap_zalloc(req->port->num_totals, GFP_KERNEL);
	struct rdma_stat_port *port = req->port;
	struct nlattr *attr;
	int rem, err;

	if (!wanted)
		return -ENOMEM;

	nla_for_each_nested(attr, req->tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTERS], rem) {
		if (nla_len(attr) != sizeof(u32) || !is_optional(port, nla_get_u32(attr))) {
			NL_SET_ERR_MSG_ATTR(req->extack, attr, "Not an optional counter's index");
			return -EINVAL;
		}
		__set_bit(nla_get_u32(attr), wanted);
	}

	/* Ending accounting by cgroup turns off what it had needed, even if that is wanted. */
	err = stat_optional_prepare(port, wanted, req->extack) ?: change_mode(req) ?:
	      stat_optional_prepare(port, wanted, req->extack);
	if (err)
		stat_optional_abort(port);
	else
		stat_optional_commit(port, wanted);
	return err;
}

static int change(struct stat_request *req, stat_handler_t *handler)
{
	struct mutex *config = &req->device->stats->config;
	struct stat_sweep sweep = {};
	bool tracked;
	int err;

	err = put_port(req) ?: mutex_lock_killable(config);
	if (err)
		return err;

	tracked = stat_port_tracks(req->port);
	err = handler(req);
	tracked &= !stat_port_tracks(req->port);
	mutex_unlock(config);

	/* "auto off" ends accounting by cgroup like any other auto mode. */
	return (tracked ? stat_track_sweep(req->port, &sweep) : 0) ?: err;
}

static int handle_set(struct stat_request *req)
{
	if (req->tb[RDMA_NLDEV_ATTR_STAT_HWCOUNTERS])
		return change(req, change_optional_and_mode);
	return stat_nl_require(req, RDMA_NLDEV_ATTR_STAT_MODE, "mode and no counters") ?:
	       change(req, change_mode);
}

static int handle_del(struct stat_request *req)
{
	if (resource_kind(req) != RDMA_NLDEV_ATTR_RES_QP)
		return unknown_resource(req);
	return change(req, stat_nl_unbind);
}

int nldev_stat_get_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	return answer(skb, nlh, extack, NL_VALIDATE_LIBERAL, RDMA_NLDEV_CMD_STAT_GET, handle_get);
}

int nldev_stat_get_counter_status_doit(struct sk_buff *skb, struct nlmsghdr *nlh,
				       struct netlink_ext_ack *extack)
{
	return answer(skb, nlh, extack, NL_VALIDATE_LIBERAL, RDMA_NLDEV_CMD_STAT_GET_STATUS,
		      handle_status);
}

int nldev_stat_set_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	return answer(skb, nlh, extack, NL_VALIDATE_STRICT, RDMA_NLDEV_CMD_STAT_SET, handle_set);
}

int nldev_stat_del_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	return answer(skb, nlh, extack, NL_VALIDATE_STRICT, RDMA_NLDEV_CMD_STAT_DEL, handle_del);
}

/* One message with as many entries as fit. Returns 0 if there were none left. */
static int dump_round(struct stat_request *req, const struct nlmsghdr *nlh, struct stat_dump *dump)
{
	bool sets = resource_kind(req) == RDMA_NLDEV_ATTR_RES_QP;
	struct sk_buff *msg = req->reply;
	struct nlmsghdr *head;
	struct nlattr *list;
	int err;

	if (!sets && resource_kind(req) != RDMA_NLDEV_ATTR_RES_MR)
		return unknown_resource(req);

	head = reply_start(req, nlh, RDMA_NLDEV_CMD_STAT_GET, NLM_F_MULTI);
	list = nla_nest_start_noflag(msg, sets ? RDMA_NLDEV_ATTR_STAT_COUNTER :
						 RDMA_NLDEV_ATTR_RES_MR);
	if (WARN_ON(!head || !list))
		return -ENOBUFS;

	err = sets ? stat_nl_dump_sets(req, dump) : stat_nl_dump_mrs(req, dump);
	dump->missing = req->missing ?: dump->missing;
	dump->done = !err;

	nla_nest_end(msg, list);
	if (nla_len(list) && (!err || err == -EMSGSIZE)) {
		nlmsg_end(msg, head);
		return msg->len;
	}

	nlmsg_cancel(msg, head);
	if (err == -EMSGSIZE)
		NL_SET_ERR_MSG(req->extack, "One entry does not fit into a message");
	return err;
}

int nldev_stat_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct stat_request req = { .skb = cb->skb, .extack = cb->extack, .reply = skb };
	struct stat_dump *dump = (struct stat_dump *)cb->ctx;
	int ret = 0;

	NL_ASSERT_DUMP_CTX_FITS(struct stat_dump);

	if (!dump->done) {
		ret = request_open(&req, cb->nlh, NL_VALIDATE_LIBERAL);
		if (ret)
			return ret;
		ret = dump_round(&req, cb->nlh, dump);
		ib_device_put(req.device);
	}

	if (!ret && dump->missing)
		NL_SET_ERR_MSG(cb->extack, "Counters that could not be read are left out");
	return ret ?: dump->missing;
}
