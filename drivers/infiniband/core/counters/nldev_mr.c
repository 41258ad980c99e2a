// SPDX-License-Identifier: GPL-2.0
/*
 * "rdma statistic mr". Drivers count an MR's paging in memory and list the values
 * themselves, so no source is involved.
 */
#include "nldev.h"

static int put_mr(struct sk_buff *msg, struct rdma_restrack_entry *res)
{
	struct ib_mr *mr = container_of(res, struct ib_mr, res);
	const struct ib_device_ops *ops = &mr->device->ops;

	return nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_MRN, res->id) ?:
	       ops->fill_stat_mr_entry ? ops->fill_stat_mr_entry(msg, mr) : 0;
}

int stat_nl_get_mr(struct stat_request *req)
{
	struct rdma_restrack_entry *res;
	int err;

	if (stat_nl_require(req, RDMA_NLDEV_ATTR_RES_MRN, "MR"))
		return -EINVAL;
	if (req->port) {
		NL_SET_ERR_MSG(req->extack, "An MR belongs to no port");
		return -EINVAL;
	}

	res = rdma_restrack_get_byid(req->device, RDMA_RESTRACK_MR,
				     nla_get_u32(req->tb[RDMA_NLDEV_ATTR_RES_MRN]));
	if (IS_ERR(res)) {
		NL_SET_ERR_MSG(req->extack, "No such MR");
		return PTR_ERR(res);
	}

	err = put_mr(req->reply, res);
	rdma_restrack_put(res);
	return err;
}

int stat_nl_dump_mrs(struct stat_request *req, struct stat_dump *dump)
{
	struct rdma_restrack_entry *res;

	while ((res = stat_resource_next(req->device->stats, RDMA_RESTRACK_MR, &dump->id))) {
		struct nlattr *entry;
		int err;

		entry = nla_nest_start_noflag(req->reply, RDMA_NLDEV_ATTR_RES_MR_ENTRY);
		err = entry ? put_mr(req->reply, res) : -EMSGSIZE;
		rdma_restrack_put(res);
		if (err) {
			nla_nest_cancel(req->reply, entry);
			return err;
		}
		nla_nest_end(req->reply, entry);
		if (dump->id++ == U32_MAX)
			break;
	}
	return 0;
}
