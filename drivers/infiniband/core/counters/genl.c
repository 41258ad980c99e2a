// SPDX-License-Identifier: GPL-2.0
/* The rdmastat generic netlink family, and its command that changes something. */
#include "../core_priv.h"
#include "genl_gen.h"
#include "job.h"

MODULE_ALIAS_GENL_FAMILY(RDMASTAT_FAMILY_NAME);

int __init rdma_stat_init(void)
{
	return genl_register_family(&rdmastat_nl_family);
}

void rdma_stat_exit(void)
{
	genl_unregister_family(&rdmastat_nl_family);
}

/* Whether the sender of @skb has CAP_NET_ADMIN over @device. */
bool stat_genl_admin(const struct sk_buff *skb, struct ib_device *device)
{
	return netlink_ns_capable(skb, read_pnet(&device->coredev.rdma_net)->user_ns,
				  CAP_NET_ADMIN);
}

static int reply_sweep(struct genl_info *info, const struct stat_sweep *sweep)
{
	struct sk_buff *reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *head = reply ? genlmsg_iput(reply, info) : NULL;

	if (!head || nla_put_u32(reply, RDMASTAT_A_STAT_MOVED_QPS, sweep->moved) ||
	    nla_put_u64_64bit(reply, RDMASTAT_A_STAT_MISSED_QPS, sweep->missed,
			      RDMASTAT_A_STAT_PAD)) {
		nlmsg_free(reply);
		return -ENOMEM;
	}
	genlmsg_end(reply, head);
	return genlmsg_reply(reply, info);
}

static int track_set(struct sk_buff *skb, struct genl_info *info, struct ib_device *device)
{
	u32 port_num = nla_get_u32(info->attrs[RDMASTAT_A_STAT_PORT]);
	struct stat_sweep sweep = {};
	struct rdma_stat_port *port;
	int err;

	if (!stat_genl_admin(skb, device)) {
		GENL_SET_ERR_MSG(info, "This needs CAP_NET_ADMIN over the device");
		return -EPERM;
	}
	if (!port_num || !rdma_is_port_valid(device, port_num)) {
		GENL_SET_ERR_MSG(info, "No such port");
		return -ENODEV;
	}

	port = stat_port(device, port_num);
	err = stat_port_check_sets(port, info->extack) ?: mutex_lock_killable(&port->stats->config);
	if (err)
		return err;

	if (nla_get_u32(info->attrs[RDMASTAT_A_STAT_TRACKING]))
		err = stat_track_on(port, !info->attrs[RDMASTAT_A_STAT_NO_TRAFFIC], info->extack);
	else
		stat_track_off(port);
	mutex_unlock(&port->stats->config);

	return err ?: stat_track_sweep(port, &sweep) ?: reply_sweep(info, &sweep);
}

int rdmastat_nl_track_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct ib_device *device;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, RDMASTAT_A_STAT_DEV_INDEX) ||
	    GENL_REQ_ATTR_CHECK(info, RDMASTAT_A_STAT_PORT) ||
	    GENL_REQ_ATTR_CHECK(info, RDMASTAT_A_STAT_TRACKING))
		return -EINVAL;

	device = ib_device_get_by_index(genl_info_net(info),
					nla_get_u32(info->attrs[RDMASTAT_A_STAT_DEV_INDEX]));
	if (!device) {
		GENL_SET_ERR_MSG(info, "No such device");
		return -ENODEV;
	}

	err = track_set(skb, info, device);
	ib_device_put(device);
	return err;
}
