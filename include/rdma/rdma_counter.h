/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the verbs objects embed of the counter engine, and the interface for
 * drivers that keep their own totals. The rest is in <rdma/rdma_stats.h>.
 */
#ifndef _RDMA_COUNTER_H_
#define _RDMA_COUNTER_H_

#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <rdma/rdma_netlink.h>
#include <rdma/restrack.h>

struct rdma_stat_device;
struct rdma_stat_port;
struct rdma_stat_set;
struct rdma_stat_source;

/* How many tables of one port can count by QP. */
#define RDMA_STAT_SLOTS 3

/**
 * struct rdma_stat_binding - where a queue counts, for one table
 * @wanted: the source that the engine has asked for
 * @active: the source that the device counts in
 *
 * NULL is the port's default source. The two differ while the device cannot
 * follow. Each holds a reference, and changes only through the
 * rdma_stat_binding_*() calls, under the driver's lock for the queue.
 */
struct rdma_stat_binding {
	struct rdma_stat_source *wanted;
	struct rdma_stat_source __rcu *active;
};

/**
 * struct rdma_stat_queue - the place of a QP or a WQ in the counter engine
 * @bindings: indexed by &rdma_stat_table.slot
 * @port: the port that it counts in, or NULL while it has none
 * @set: the administrator's set that it belongs to, if any
 * @watches: those that follow it
 * @running: it has gone past INIT
 * @missed: its cgroup has been told that it counts elsewhere
 * @is_wq: it is a WQ; set before its first watch
 * @followed: a set or a watch has pointed to it at some time
 * @dying: the device is destroying it, and must hear no more of it
 * @stray: it may have a source of its own that it no longer needs
 * @uncounted: a bit for each slot in which its set wants it and does not count it
 */
struct rdma_stat_queue {
	struct rdma_stat_binding bindings[RDMA_STAT_SLOTS];
	struct rdma_stat_port *port;
	struct rdma_stat_set *set;
	struct hlist_head watches;
	bool running;
	bool missed;
	bool is_wq;
	bool followed;
	bool dying;
	bool stray;
	u8 uncounted;
};

/**
 * struct rdma_stat_desc - one value of a &struct rdma_hw_stats
 * @name: its name in every user interface
 */
struct rdma_stat_desc {
	const char *name;
};

/**
 * struct rdma_hw_stats - values that reach users just as the driver gives them
 * @lock: held by the core around get_hw_stats()
 * @lifespan: initial value of the lifespan file, in milliseconds
 * @descs: one for each value
 * @num_counters: how many values there are
 * @value: where get_hw_stats() puts them
 */
struct rdma_hw_stats {
	struct mutex lock; /* protects value[] */
	unsigned long lifespan;
	const struct rdma_stat_desc *descs;
	int num_counters;
	u64 value[] __counted_by(num_counters);
};

#endif /* _RDMA_COUNTER_H_ */
