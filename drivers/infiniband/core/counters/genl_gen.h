/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/rdmastat.yaml */
/* YNL-GEN kernel header */

#ifndef _LINUX_RDMASTAT_GEN_H
#define _LINUX_RDMASTAT_GEN_H

#include <net/netlink.h>
#include <net/genetlink.h>

#include <uapi/rdma/rdmastat.h>

int rdmastat_nl_snapshot_start(struct netlink_callback *cb);
int rdmastat_nl_snapshot_done(struct netlink_callback *cb);

int rdmastat_nl_snapshot_get_dumpit(struct sk_buff *skb,
				    struct netlink_callback *cb);
int rdmastat_nl_track_set_doit(struct sk_buff *skb, struct genl_info *info);

extern struct genl_family rdmastat_nl_family;

#endif /* _LINUX_RDMASTAT_GEN_H */
