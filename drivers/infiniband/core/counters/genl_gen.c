// SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/rdmastat.yaml */
/* YNL-GEN kernel source */

#include <net/netlink.h>
#include <net/genetlink.h>

#include "genl_gen.h"

#include <uapi/rdma/rdmastat.h>

/* RDMASTAT_CMD_SNAPSHOT_GET - dump */
static const struct nla_policy rdmastat_snapshot_get_nl_policy[RDMASTAT_A_STAT_VALUES_ONLY + 1] = {
	[RDMASTAT_A_STAT_DEV_INDEX] = { .type = NLA_U32, },
	[RDMASTAT_A_STAT_DEV_NAME] = { .type = NLA_NUL_STRING, .len = 63, },
	[RDMASTAT_A_STAT_PORT] = { .type = NLA_U32, },
	[RDMASTAT_A_STAT_SCOPE] = NLA_POLICY_MAX(NLA_U32, 3),
	[RDMASTAT_A_STAT_CGROUP_ID] = { .type = NLA_U64, },
	[RDMASTAT_A_STAT_MAX_AGE] = { .type = NLA_U32, },
	[RDMASTAT_A_STAT_NAMES] = { .type = NLA_STRING, },
	[RDMASTAT_A_STAT_VALUES_ONLY] = { .type = NLA_FLAG, },
};

/* RDMASTAT_CMD_TRACK_SET - do */
static const struct nla_policy rdmastat_track_set_nl_policy[RDMASTAT_A_STAT_NO_TRAFFIC + 1] = {
	[RDMASTAT_A_STAT_DEV_INDEX] = { .type = NLA_U32, },
	[RDMASTAT_A_STAT_PORT] = { .type = NLA_U32, },
	[RDMASTAT_A_STAT_TRACKING] = NLA_POLICY_MAX(NLA_U32, 1),
	[RDMASTAT_A_STAT_NO_TRAFFIC] = { .type = NLA_FLAG, },
};

/* Ops table for rdmastat */
static const struct genl_split_ops rdmastat_nl_ops[] = {
	{
		.cmd		= RDMASTAT_CMD_SNAPSHOT_GET,
		.start		= rdmastat_nl_snapshot_start,
		.dumpit		= rdmastat_nl_snapshot_get_dumpit,
		.done		= rdmastat_nl_snapshot_done,
		.policy		= rdmastat_snapshot_get_nl_policy,
		.maxattr	= RDMASTAT_A_STAT_VALUES_ONLY,
		.flags		= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= RDMASTAT_CMD_TRACK_SET,
		.doit		= rdmastat_nl_track_set_doit,
		.policy		= rdmastat_track_set_nl_policy,
		.maxattr	= RDMASTAT_A_STAT_NO_TRAFFIC,
		.flags		= GENL_CMD_CAP_DO,
	},
};

struct genl_family rdmastat_nl_family __ro_after_init = {
	.name		= RDMASTAT_FAMILY_NAME,
	.version	= RDMASTAT_FAMILY_VERSION,
	.netnsok	= true,
	.parallel_ops	= true,
	.module		= THIS_MODULE,
	.split_ops	= rdmastat_nl_ops,
	.n_split_ops	= ARRAY_SIZE(rdmastat_nl_ops),
};
