/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a driver hands counters to the engine in ib_core.
 *
 * A driver describes each kind of query in a table of fields, and says in its
 * describe_stats() operation which tables a port has. It only ever reports what
 * the device says now: caching, wraps, totals and history are the engine's.
 *
 * See Documentation/infiniband/counters/drivers.rst.
 */
#ifndef _RDMA_STATS_H_
#define _RDMA_STATS_H_

#include <linux/rcupdate.h>
#include <rdma/ib_verbs.h>

struct rdma_stat_group;
struct rdma_stat_link;
struct rdma_stat_account;

/**
 * enum rdma_stat_unit - what one step of a field stands for
 * @RDMA_STAT_EVENTS: something that happened
 * @RDMA_STAT_PACKETS: a packet
 * @RDMA_STAT_BYTES: a byte
 * @RDMA_STAT_WORDS: four bytes
 * @RDMA_STAT_TICKS: a tick of the port's sampling clock
 * @RDMA_STAT_UNSTATED: the driver does not say
 */
enum rdma_stat_unit {
	RDMA_STAT_EVENTS,
	RDMA_STAT_PACKETS,
	RDMA_STAT_BYTES,
	RDMA_STAT_WORDS,
	RDMA_STAT_TICKS,
	RDMA_STAT_UNSTATED,
};

/**
 * enum rdma_stat_kind - what it means when a field falls
 * @RDMA_STAT_WRAPS: it has wrapped or, if it is 64 bits wide, been reset
 * @RDMA_STAT_SATURATES: it has been reset, for it sticks at its maximum
 * @RDMA_STAT_GAUGE: nothing; the value passes through as it is
 */
enum rdma_stat_kind {
	RDMA_STAT_WRAPS,
	RDMA_STAT_SATURATES,
	RDMA_STAT_GAUGE,
};

/**
 * struct rdma_stat_field - one counter
 * @name: its name in every user interface
 * @offset: where the read operation finds it; in bits for rdma_stat_decode()
 * @width: its width in bits
 * @unit: an &enum rdma_stat_unit
 * @kind: an &enum rdma_stat_kind
 * @port_only: no QP causes it, although its table counts by QP
 * @needs: driver-defined capability bits without which it is not offered
 */
struct rdma_stat_field {
	const char *name;
	u16 offset;
	u8 width;
	u8 unit;
	u8 kind;
	bool port_only;
	u16 needs;
};

/**
 * enum rdma_stat_table_flags - how the engine treats a table
 * @RDMA_STAT_OPTIONAL: off until an administrator enables one of its fields;
 *	its default source is then made by the alloc operation
 * @RDMA_STAT_SOFT: kept in memory, so the read operation neither sleeps nor fails
 * @RDMA_STAT_PMA: shown in counters/ instead of hw_counters/ and rdma statistic
 */
enum rdma_stat_table_flags {
	RDMA_STAT_OPTIONAL	= BIT(0),
	RDMA_STAT_SOFT		= BIT(1),
	RDMA_STAT_PMA		= BIT(2),
};

/**
 * struct rdma_stat_table - the fields that one query returns, and how to get them
 * @name: names the query in messages
 * @prefix: if set, goes before the name of each field
 * @fields: the counters
 * @num_fields: how many there are
 * @flags: &enum rdma_stat_table_flags
 * @slot: for a table with @bind, its index in &rdma_stat_queue.bindings
 * @read: store the present value of each of the source's fields, without
 *	clearing any. May take as long as the firmware does; only one call per
 *	port and table runs at a time. -ENODATA says that the source is away for
 *	now, which is no failure. A table that answers -EINVAL, -EPERM, -EACCES
 *	or -EOPNOTSUPP at registration is not offered.
 * @alloc: make a source that reads zero, and set its id or priv. Returns -ENOSPC
 *	when the device has none to spare.
 * @free: undo @alloc. No queue counts in the source any more.
 * @enable: for an optional table, optional; make the source that @alloc has just
 *	made the port's default one. @free undoes this too.
 * @bind: make a QP count in a source, or with NULL in the default one. Either
 *	refuses and changes nothing, or calls rdma_stat_binding_want(). It refuses
 *	an exclusive source if the QP could cause an event before it counts there.
 *	For an optional table it takes effect at once, and never refuses NULL.
 * @bind_wq: optional, beside @bind; the same for a WQ
 * @exclusive: optional; whether a QP on this port must not share its source
 * @counts: optional; whether a QP, or with NULL a WQ, can move a field
 * @capacity: for hardware; how many sources @alloc can make on the whole device.
 *	Unprivileged users get a share of that.
 */
struct rdma_stat_table {
	const char *name;
	const char *prefix;
	const struct rdma_stat_field *fields;
	unsigned int num_fields;
	unsigned int flags;
	unsigned int slot;

	int (*read)(struct rdma_stat_source *source, u64 *values);
	int (*alloc)(struct rdma_stat_source *source);
	void (*free)(struct rdma_stat_source *source);
	int (*enable)(struct rdma_stat_source *source);
	int (*bind)(struct ib_qp *qp, struct rdma_stat_source *source,
		    struct netlink_ext_ack *extack);
	int (*bind_wq)(struct ib_wq *wq, struct rdma_stat_source *source);
	bool (*exclusive)(struct ib_qp *qp, u32 port_num);
	bool (*counts)(struct ib_qp *qp, const struct rdma_stat_field *field);
	unsigned int (*capacity)(struct ib_device *device);
};

#define RDMA_STAT_FIELDS(array) .fields = (array), \
	.num_fields = sizeof(array) / sizeof(struct rdma_stat_field) + __must_be_array(array)

/**
 * struct rdma_stat_source - one instance of a table, such as a hardware set
 * @device: its device
 * @port_num: its port, or 0 for the device as a whole
 * @num_fields: how many of the table's fields this port offers
 * @fields: those fields
 * @id: the driver's
 * @priv: the driver's
 * @may_fall: for describe_stats() to set where values can drop for other reasons
 *	than their kind admits. They then pass through unextended.
 * @required: tells the alloc operation that a QP cannot work without this source,
 *	since the table's exclusive operation says so
 * @exclusive: it was made for one queue alone
 */
struct rdma_stat_source {
	struct ib_device *device;
	u32 port_num;
	unsigned int num_fields;
	const struct rdma_stat_field *fields;
	unsigned long id;
	void *priv;
	bool may_fall;
	bool required;
	bool exclusive;

	/* private: the engine's, under the lock of the port */
	bool allocated;
	bool unprimed;
	bool retiring;
	bool discard;
	int error;
	unsigned int refs;
	struct rdma_stat_group *group;
	struct rdma_stat_link *owner;
	struct rdma_stat_account *account;
	struct list_head node;
	struct list_head links;
	struct list_head queued;
	unsigned long grace;
	u64 ticket;
	ktime_t started;
	ktime_t sampled;
	u64 raw[];
};

struct rdma_stat_group *rdma_stat_add_table(struct rdma_stat_port *port,
					    const struct rdma_stat_table *table,
					    unsigned int caps);
struct rdma_stat_source *rdma_stat_add_source(struct rdma_stat_group *group,
					      unsigned long id, void *priv);
void rdma_stat_decode(const struct rdma_stat_source *source, const void *reply, u64 *values);

void rdma_stat_check_pma(struct rdma_stat_port *port,
			 bool (*owns)(struct ib_device *device, u32 port_num));
int rdma_stat_add_agent(struct rdma_stat_port *port);
int rdma_stat_process_mad(struct ib_device *device, u32 port_num, const struct ib_mad *in,
			  struct ib_mad *out);

void rdma_stat_binding_want(struct rdma_stat_binding *binding, struct rdma_stat_source *source);
void rdma_stat_binding_take(struct rdma_stat_binding *binding);
void rdma_stat_binding_leave(struct rdma_stat_binding *binding);
int rdma_stat_qp_place(struct ib_qp *qp);

/**
 * rdma_stat_binding_is - whether the device counts a queue in a given source
 * @binding: the queue's
 * @source: the source, or NULL for the default one
 *
 * Return: true if it does.
 */
static inline bool rdma_stat_binding_is(const struct rdma_stat_binding *binding,
					const struct rdma_stat_source *source)
{
	return rcu_access_pointer(binding->active) == source;
}

#endif /* _RDMA_STATS_H_ */
