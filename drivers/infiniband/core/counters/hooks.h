/* SPDX-License-Identifier: GPL-2.0 */
/* Where the rest of ib_core calls the counter engine, and the other way round. */
#ifndef _RDMA_COUNTERS_HOOKS_H
#define _RDMA_COUNTERS_HOOKS_H

#include <net/netlink.h>
#include <rdma/ib_verbs.h>

int rdma_stat_init(void);
void rdma_stat_exit(void);

int rdma_stat_register(struct ib_device *device);
void rdma_stat_unregister(struct ib_device *device);
void rdma_stat_release(struct ib_device *device);

#define RDMA_STAT_PORT_GROUPS 2
int rdma_stat_add_device_files(struct ib_device *device);
void rdma_stat_port_groups(struct ib_device *device, u32 port_num,
			   const struct attribute_group **groups);

bool rdma_stat_modify_qp_begin(struct ib_qp *qp, const struct ib_qp_attr *attr, int attr_mask);
void rdma_stat_modify_qp_end(struct ib_qp *qp, const struct ib_qp_attr *attr, int attr_mask,
			     bool joined, int err);
void rdma_stat_qp_dying(struct ib_qp *qp, bool dying);
void rdma_stat_qp_destroyed(struct ib_qp *qp);
int rdma_stat_destroy_wq(struct ib_wq *wq, struct ib_udata *udata);

struct ib_device *ib_device_get_next(const struct net *net, unsigned long *index,
				     unsigned long last);

extern const struct nla_policy nldev_policy[RDMA_NLDEV_ATTR_MAX];
int fill_nldev_handle(struct sk_buff *msg, struct ib_device *device);

int nldev_stat_get_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack);
int nldev_stat_set_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack);
int nldev_stat_del_doit(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack);
int nldev_stat_get_counter_status_doit(struct sk_buff *skb, struct nlmsghdr *nlh,
				       struct netlink_ext_ack *extack);
int nldev_stat_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);

#endif /* _RDMA_COUNTERS_HOOKS_H */
