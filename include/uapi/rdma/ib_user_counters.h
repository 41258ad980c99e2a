/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The methods of UVERBS_OBJECT_COUNTERS that watch flows, QPs and WQs.
 * See Documentation/infiniband/counters/verbs.rst.
 *
 * A counters object is named by its handle, or by the handle of a flow that has
 * it in a count spec; IDENTIFY gives the first for the second. An array is given
 * by an address and a count, because an attribute holds less than 64 KiB.
 */
#ifndef IB_USER_COUNTERS_H
#define IB_USER_COUNTERS_H

#include <linux/types.h>

/* Values of an object: as many as UVERBS_METHOD_COUNTERS_READ can return. */
#define IB_UVERBS_COUNTERS_MAX_VALUES		8191
/* Points of an object. */
#define IB_UVERBS_COUNTERS_MAX_POINTS		16384
/* Attachments to one flow, QP or WQ. The device may allow fewer. */
#define IB_UVERBS_COUNTERS_MAX_ATTACHMENTS	64
/* Objects in one read. */
#define IB_UVERBS_COUNTERS_MAX_READ		(1 << 20)
/* With the terminating NUL. */
#define IB_UVERBS_COUNTERS_NAME_SIZE		56

/* Numbered from the top of the core's range, away from the older methods. */
enum uverbs_methods_counters_points {
	UVERBS_METHOD_COUNTERS_IDENTIFY = 16,
	UVERBS_METHOD_COUNTERS_LIST,
	UVERBS_METHOD_COUNTERS_READ_MANY,
	UVERBS_METHOD_COUNTERS_DETACH,
	UVERBS_METHOD_COUNTERS_ATTACH,
};

/**
 * enum uverbs_attrs_counters_points - the attributes of those methods
 * @UVERBS_ATTR_COUNTERS_OBJECT: attach, detach, identify: names a counters object
 * @UVERBS_ATTR_COUNTERS_TARGET: attach, detach, list: that of a flow, QP or WQ
 * @UVERBS_ATTR_COUNTERS_ARRAY: __u64, the address of: for attach, the &struct
 *	ib_uverbs_counters_point; for list, room for &struct
 *	ib_uverbs_counters_name; for read, the __u32 handles of counters objects
 * @UVERBS_ATTR_COUNTERS_COUNT: __u32, the length of that array
 * @UVERBS_ATTR_COUNTERS_VALUES: read: __u64, the address of COUNT * STRIDE __u64
 * @UVERBS_ATTR_COUNTERS_STRIDE: read: __u32, the number of values for each object
 * @UVERBS_ATTR_COUNTERS_FLAGS: read, optional: &enum ib_uverbs_read_counters_flags
 * @UVERBS_ATTR_COUNTERS_RESP_CULPRIT: read, optional: __u32, set to the position
 *	of the object that made the call fail, if one did
 * @UVERBS_ATTR_COUNTERS_RESP_TOTAL: list: __u32, how many names there are
 * @UVERBS_ATTR_COUNTERS_RESP_HANDLE: identify: __u32, the object's own handle
 */
enum uverbs_attrs_counters_points {
	UVERBS_ATTR_COUNTERS_OBJECT,
	UVERBS_ATTR_COUNTERS_TARGET,
	UVERBS_ATTR_COUNTERS_ARRAY,
	UVERBS_ATTR_COUNTERS_COUNT,
	UVERBS_ATTR_COUNTERS_VALUES,
	UVERBS_ATTR_COUNTERS_STRIDE,
	UVERBS_ATTR_COUNTERS_FLAGS,
	UVERBS_ATTR_COUNTERS_RESP_CULPRIT,
	UVERBS_ATTR_COUNTERS_RESP_TOTAL,
	UVERBS_ATTR_COUNTERS_RESP_HANDLE,
};

/**
 * struct ib_uverbs_counters_point - add a counter of the target to a value
 * @name: "packets" or "bytes" of a flow; a name from hw_counters/ for a QP or WQ
 * @index: which of the object's values
 * @reserved: must be 0
 */
struct ib_uverbs_counters_point {
	char name[IB_UVERBS_COUNTERS_NAME_SIZE];
	__u32 index;
	__u32 reserved;
};

enum ib_uverbs_counters_unit {
	IB_UVERBS_COUNTERS_EVENTS,
	IB_UVERBS_COUNTERS_PACKETS,
	IB_UVERBS_COUNTERS_BYTES,
};

/**
 * struct ib_uverbs_counters_name - a counter that a point can name
 * @name: its name
 * @unit: an &enum ib_uverbs_counters_unit
 * @reserved: 0
 */
struct ib_uverbs_counters_name {
	char name[IB_UVERBS_COUNTERS_NAME_SIZE];
	__u32 unit;
	__u32 reserved;
};

#endif /* IB_USER_COUNTERS_H */
