// SPDX-License-Identifier: GPL-2.0
/*
 * "rdma statistic qp": modes, binding, and listing sets.
 *
 * A set whose QPs do not fit into one message of a dump goes on in the next, under
 * the same id and with an empty list of counters, so that each value appears once.
 */
#include <linux/pid.h>

#include "job.h"
#include "nldev.h"

/* The resource id of an SMI or GSI QP has its port above the QP number. */
#define QP_NUM_MASK GENMASK(23, 0)

int stat_nl_get_mode(struct stat_request *req)
{
	bool optional = READ_ONCE(req->port->auto_optional) || stat_port_tracks(req->port);
	u32 mask, mode = stat_port_mode(req->port, &mask);
	int err;

	err = stat_nl_require(req, RDMA_NLDEV_ATTR_STAT_MODE, "set and no mode") ?:
	      nla_put_u32(req->reply, RDMA_NLDEV_ATTR_STAT_MODE, mode);
	if (err || !mask)
		return err;
	return nla_put_u32(req->reply, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask) ?:
	       nla_put_u8(req->reply, RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, optional);
}

/* The caller puts its resource. */
static struct ib_qp *request_qp(struct stat_request *req)
{
	struct rdma_restrack_entry *res;
	struct ib_qp *qp;

	if (stat_nl_require(req, RDMA_NLDEV_ATTR_RES_LQPN, "QP"))
		return ERR_PTR(-EINVAL);

	res = rdma_restrack_get_byid(req->device, RDMA_RESTRACK_QP,
				     nla_get_u32(req->tb[RDMA_NLDEV_ATTR_RES_LQPN]));
	if (IS_ERR(res)) {
		NL_SET_ERR_MSG(req->extack, "No such QP");
		return ERR_CAST(res);
	}

	qp = container_of(res, struct ib_qp, res);
	if (qp->qp_type == IB_QPT_RAW_PACKET && !netlink_capable(req->skb, CAP_NET_RAW)) {
		NL_SET_ERR_MSG(req->extack, "A raw packet QP needs CAP_NET_RAW");
		rdma_restrack_put(res);
		return ERR_PTR(-ENOENT);
	}
	return qp;
}

/* The reply is nearly empty, so this cannot fail after the change has been made. */
static int put_binding(struct stat_request *req, u32 id)
{
	return nla_put_u32(req->reply, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id) ?:
	       nla_put_u32(req->reply, RDMA_NLDEV_ATTR_RES_LQPN,
			   nla_get_u32(req->tb[RDMA_NLDEV_ATTR_RES_LQPN]));
}

int stat_nl_set_mode(struct stat_request *req)
{
	struct nlattr *optional = req->tb[RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED];
	struct nlattr *mask = req->tb[RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK];
	struct nlattr *id = req->tb[RDMA_NLDEV_ATTR_STAT_COUNTER_ID];
	struct ib_qp *qp;
	int err;

	if (nla_get_u32(req->tb[RDMA_NLDEV_ATTR_STAT_MODE]) == RDMA_COUNTER_MODE_AUTO)
		return stat_port_set_auto(req->port, mask ? nla_get_u32(mask) : 0,
					  optional && nla_get_u8(optional), req->extack);

	err = stat_port_check_manual(req->port, req->extack);
	if (err)
		return err;

	qp = request_qp(req);
	if (IS_ERR(qp))
		return PTR_ERR(qp);

	err = stat_set_join(req->port, qp, id ? nla_data(id) : NULL, req->extack) ?:
	      put_binding(req, qp->stats.set->id);
	rdma_restrack_put(&qp->res);
	return err;
}

int stat_nl_unbind(struct stat_request *req)
{
	struct ib_qp *qp;
	int err;
	u32 id;

	if (stat_nl_require(req, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, "set"))
		return -EINVAL;
	id = nla_get_u32(req->tb[RDMA_NLDEV_ATTR_STAT_COUNTER_ID]);

	qp = request_qp(req);
	if (IS_ERR(qp))
		return PTR_ERR(qp);

	err = stat_set_leave(req->port, qp, id, req->extack) ?: put_binding(req, id);
	rdma_restrack_put(&qp->res);
	return err;
}

static int put_identity(struct sk_buff *msg, const struct rdma_stat_set *set)
{
	const struct stat_set_key *key = &set->key;
	pid_t pid = pid_vnr(key->pid);

	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, key->port->num) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, set->id) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE,
			key->mask ? RDMA_COUNTER_MODE_AUTO : RDMA_COUNTER_MODE_MANUAL))
		return -EMSGSIZE;
	if (key->mask & RDMA_COUNTER_MASK_QP_TYPE &&
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, key->qp_type))
		return -EMSGSIZE;

	/* A process that has gone, or is outside the caller's namespace, has no number. */
	if (pid && pid_has_task(key->pid, PIDTYPE_TGID))
		return nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_PID, pid);
	return 0;
}

static int put_qp(struct sk_buff *msg, u32 qp_num)
{
	struct nlattr *entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP_ENTRY);

	if (!entry || nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LQPN, qp_num)) {
		nla_nest_cancel(msg, entry);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, entry);
	return 0;
}

/*
 * Returns 0 if the set is complete, or 1 if it is well-formed but ends before the
 * QP *@next. The values are left out if @continued.
 */
static int put_set(struct stat_request *req, struct rdma_stat_set *set, ktime_t since,
		   bool continued, unsigned long *next)
{
	struct nlattr *list;
	unsigned long id;
	struct ib_qp *qp;
	int ret;

	ret = put_identity(req->reply, set);
	if (!ret && continued)
		ret = nla_put_flag(req->reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS | NLA_F_NESTED);
	else if (!ret)
		ret = stat_nl_put_view(req, set->key.port, set, since);
	if (ret)
		return ret;

	list = nla_nest_start(req->reply, RDMA_NLDEV_ATTR_RES_QP);
	if (!list)
		return -EMSGSIZE;

	xa_for_each_start(&set->qps, id, qp, *next) {
		if (put_qp(req->reply, id & QP_NUM_MASK)) {
			*next = id;
			ret = 1;
			break;
		}
	}
	nla_nest_end(req->reply, list);
	return ret;
}

static bool request_covers(struct stat_request *req, const struct rdma_stat_set *set)
{
	if (set->key.job && !stat_cgroup_within(set->key.job->cgroup, stat_cgroup_root()))
		return false;
	return !req->port || req->port == set->key.port;
}

int stat_nl_get_set(struct stat_request *req)
{
	u32 id = nla_get_u32(req->tb[RDMA_NLDEV_ATTR_STAT_COUNTER_ID]);
	struct rdma_stat_set *set __free(stat_set) = stat_set_next(req->device->stats, id);
	ktime_t since = stat_now();
	unsigned long next = 0;
	int ret;

	if (stat_nl_require(req, RDMA_NLDEV_ATTR_PORT_INDEX, "port"))
		return -EINVAL;
	if (!set || set->id != id || !request_covers(req, set)) {
		NL_SET_ERR_MSG(req->extack, "No such set on this port");
		return -ENOENT;
	}

	stat_nl_request_view(set->key.port, set, since);
	ret = put_set(req, set, since, false, &next);
	if (ret <= 0)
		return ret;

	NL_SET_ERR_MSG(req->extack, "The set has too many QPs for one reply; use a dump");
	return -EMSGSIZE;
}

/* Only a set that has the message to itself is split. */
static int dump_set(struct stat_request *req, struct stat_dump *dump, struct rdma_stat_set *set,
		    bool first)
{
	bool continued = dump->continued && dump->id == set->id;
	unsigned long next = continued ? dump->qp : 0;
	struct nlattr *entry;
	int ret;

	entry = nla_nest_start_noflag(req->reply, RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY);
	ret = entry ? put_set(req, set, dump->since, continued, &next) : -EMSGSIZE;
	if (ret < 0 || (ret && !first)) {
		nla_nest_cancel(req->reply, entry);
		return ret < 0 ? ret : -EMSGSIZE;
	}
	nla_nest_end(req->reply, entry);

	dump->continued = ret;
	dump->qp = next;
	dump->id = ret ? set->id : set->id + 1;
	return ret ? -EMSGSIZE : 0;
}

/* Ask for everything at once; each entry then waits only for its own sources. */
static void dump_start(struct stat_request *req, struct stat_dump *dump)
{
	struct rdma_stat_set *set;
	u32 id = 0;

	dump->since = stat_now();
	while ((set = stat_set_next(req->device->stats, id))) {
		if (request_covers(req, set))
			stat_nl_request_view(set->key.port, set, dump->since);
		id = set->id + 1;
		stat_set_put(set);
	}
}

int stat_nl_dump_sets(struct stat_request *req, struct stat_dump *dump)
{
	struct rdma_stat_set *set;
	bool first = true;
	int err = 0;

	if (!dump->since)
		dump_start(req, dump);

	while (!err && (set = stat_set_next(req->device->stats, dump->id))) {
		if (request_covers(req, set)) {
			err = dump_set(req, dump, set, first);
			first = false;
		} else {
			dump->id = set->id + 1;
			dump->continued = false;
		}
		stat_set_put(set);
	}
	return err;
}
