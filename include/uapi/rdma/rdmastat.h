/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/rdmastat.yaml */
/* YNL-GEN uapi header */

#ifndef _UAPI_LINUX_RDMASTAT_H
#define _UAPI_LINUX_RDMASTAT_H

#define RDMASTAT_FAMILY_NAME	"rdmastat"
#define RDMASTAT_FAMILY_VERSION	1

#define RDMASTAT_MAX_FILTERS	256

/**
 * enum rdmastat_scope - Whose counters a message holds.
 * @RDMASTAT_SCOPE_DEVICE: a device's own, which belong to none of its ports
 * @RDMASTAT_SCOPE_PORT: a port's
 * @RDMASTAT_SCOPE_UNATTRIBUTED: the part of a port's that was counted for no
 *   cgroup
 * @RDMASTAT_SCOPE_CGROUP: the part of a port's that a cgroup and its
 *   descendants caused
 */
enum rdmastat_scope {
	RDMASTAT_SCOPE_DEVICE,
	RDMASTAT_SCOPE_PORT,
	RDMASTAT_SCOPE_UNATTRIBUTED,
	RDMASTAT_SCOPE_CGROUP,
};

/**
 * enum rdmastat_unit - What one step of a counter stands for.
 * @RDMASTAT_UNIT_UNSTATED: the driver does not say
 * @RDMASTAT_UNIT_EVENTS: something that happened
 * @RDMASTAT_UNIT_PACKETS: a packet
 * @RDMASTAT_UNIT_BYTES: a byte, never a word of four
 * @RDMASTAT_UNIT_TICKS: a tick of the port's sampling clock
 */
enum rdmastat_unit {
	RDMASTAT_UNIT_UNSTATED,
	RDMASTAT_UNIT_EVENTS,
	RDMASTAT_UNIT_PACKETS,
	RDMASTAT_UNIT_BYTES,
	RDMASTAT_UNIT_TICKS,
};

/**
 * enum rdmastat_kind - How a counter moves during one generation of its
 *   device.
 * @RDMASTAT_KIND_TOTAL: it never falls
 * @RDMASTAT_KIND_SATURATING: it never falls, but misses events while it is
 *   saturated
 * @RDMASTAT_KIND_GAUGE: it is what the device says, and may fall
 */
enum rdmastat_kind {
	RDMASTAT_KIND_TOTAL,
	RDMASTAT_KIND_SATURATING,
	RDMASTAT_KIND_GAUGE,
};

enum {
	RDMASTAT_A_COUNTER_PAD = 1,
	RDMASTAT_A_COUNTER_NAME,
	RDMASTAT_A_COUNTER_UNIT,
	RDMASTAT_A_COUNTER_KIND,
	RDMASTAT_A_COUNTER_VALUE,

	__RDMASTAT_A_COUNTER_MAX,
	RDMASTAT_A_COUNTER_MAX = (__RDMASTAT_A_COUNTER_MAX - 1)
};

enum {
	RDMASTAT_A_SOURCE_PAD = 1,
	RDMASTAT_A_SOURCE_NAME,
	RDMASTAT_A_SOURCE_SAMPLE_TIME,
	RDMASTAT_A_SOURCE_AGE,
	RDMASTAT_A_SOURCE_ERROR,
	RDMASTAT_A_SOURCE_COUNTER,
	RDMASTAT_A_SOURCE_VALUES,
	RDMASTAT_A_SOURCE_SATURATED,

	__RDMASTAT_A_SOURCE_MAX,
	RDMASTAT_A_SOURCE_MAX = (__RDMASTAT_A_SOURCE_MAX - 1)
};

enum {
	RDMASTAT_A_STAT_PAD = 1,
	RDMASTAT_A_STAT_DEV_INDEX,
	RDMASTAT_A_STAT_DEV_NAME,
	RDMASTAT_A_STAT_GENERATION,
	RDMASTAT_A_STAT_PORT,
	RDMASTAT_A_STAT_SCOPE,
	RDMASTAT_A_STAT_LAYOUT,
	RDMASTAT_A_STAT_SOURCE,
	RDMASTAT_A_STAT_TRACKING,
	RDMASTAT_A_STAT_CGROUP_ID,
	RDMASTAT_A_STAT_CGROUP_PATH,
	RDMASTAT_A_STAT_QPS,
	RDMASTAT_A_STAT_MISSED_QPS,
	RDMASTAT_A_STAT_MOVED_QPS,
	RDMASTAT_A_STAT_MAX_AGE,
	RDMASTAT_A_STAT_NAMES,
	RDMASTAT_A_STAT_VALUES_ONLY,
	RDMASTAT_A_STAT_NO_TRAFFIC,

	__RDMASTAT_A_STAT_MAX,
	RDMASTAT_A_STAT_MAX = (__RDMASTAT_A_STAT_MAX - 1)
};

enum {
	RDMASTAT_CMD_SNAPSHOT_GET = 1,
	RDMASTAT_CMD_TRACK_SET,

	__RDMASTAT_CMD_MAX,
	RDMASTAT_CMD_MAX = (__RDMASTAT_CMD_MAX - 1)
};

#endif /* _UAPI_LINUX_RDMASTAT_H */
