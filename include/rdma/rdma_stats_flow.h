/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a driver lets verbs counters objects count its flows.
 *
 * The driver allocates hardware counters in bulks of consecutive ids, reads ranges
 * of them, and makes flows count in them. Who gets which, and all arithmetic, are
 * the engine's business.
 */
#ifndef _RDMA_STATS_FLOW_H_
#define _RDMA_STATS_FLOW_H_

#include <rdma/rdma_stats.h>

#define RDMA_STAT_FLOW_MAX_FIELDS	8
#define RDMA_STAT_FLOW_MAX_BULK		32768

/**
 * struct rdma_stat_flow_table - the fields of a flow counter, and how to get them
 * @fields: each is 64 bits wide; only names and units are used
 * @num_fields: how many there are
 * @alloc: make @size counters that read zero, and give the first one's @id.
 *	Returns -ENOSPC if the device has too few left.
 * @free: undo @alloc. No flow counts in the bulk any more, unless it is stuck.
 * @read: store the fields of each of @count counters from @id up, all of one bulk,
 *	without clearing any. A device has one read at a time under way.
 * @start: optional; begin to read one counter, and signal @done when the device has
 *	answered, from any context. @query is the driver's until @finish returns.
 * @finish: after that signal, do the rest of @read
 * @query_size: how large @query must be
 * @attach: make a running flow count in @id as well, or refuse and change nothing
 * @detach: undo @attach, or refuse and change nothing. Destroying a flow also does.
 */
struct rdma_stat_flow_table {
	const struct rdma_stat_field *fields;
	unsigned int num_fields;

	int (*alloc)(struct ib_device *device, unsigned int size, u32 *id);
	void (*free)(struct ib_device *device, u32 id);
	int (*read)(struct ib_device *device, u32 id, unsigned int count, u64 *values);
	int (*start)(struct ib_device *device, u32 id, void *query, struct completion *done);
	int (*finish)(void *query, u64 *values);
	size_t query_size;
	int (*attach)(struct ib_flow *flow, u32 id);
	int (*detach)(struct ib_flow *flow, u32 id);
};

/**
 * struct rdma_stat_point - add a field to one of the values of a counters object
 * @field: its position in the table
 * @index: which value
 */
struct rdma_stat_point {
	u32 field;
	u32 index;
};

int rdma_stat_add_flows(struct rdma_stat_port *port, const struct rdma_stat_flow_table *table,
			unsigned long sizes);
void rdma_stat_flow_stuck(struct ib_device *device, u32 id);

int rdma_counters_spec_get(struct ib_counters *counters, const struct rdma_stat_point *points,
			   unsigned int count, u32 *id);
void rdma_counters_spec_put(struct ib_counters *counters);

#endif /* _RDMA_STATS_FLOW_H_ */
