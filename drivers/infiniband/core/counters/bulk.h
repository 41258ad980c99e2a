/* SPDX-License-Identifier: GPL-2.0 */
/* Flow counters; see bulk.c. */
#ifndef _RDMA_COUNTERS_BULK_H
#define _RDMA_COUNTERS_BULK_H

#include <rdma/rdma_stats_flow.h>

#include "engine.h"

struct stat_bulk;

/**
 * struct stat_flows - how a device counts flows
 * @group: its sources are the bulks; on port 0, but not in that port's list
 * @table: the driver's
 * @sizes: the sizes that a bulk can have, all powers of two, or'ed together
 * @turn: the query that a reader runs itself
 * @turn.bulk: its bulk
 * @turn.done: the device has answered
 * @turn.finisher: ends it if the reader gives up
 * @query: the driver's memory for that query
 */
struct stat_flows {
	struct rdma_stat_group *group;
	const struct rdma_stat_flow_table *table;
	unsigned long sizes;
	struct {
		struct stat_bulk *bulk;
		struct completion done;
		struct work_struct finisher;
	} turn;
	u64 query[];
};

/**
 * struct stat_pool - the bulks of one verbs context
 * @flows: the device's, or NULL if it counts none
 * @open: the bulks that have a free slot
 * @spare: the one bulk that may be empty
 * @stuck: the bulks that never will be, since a slot of theirs is out of use
 * @capacity: the slots of all bulks
 * @pending: bulks of which a reader wants a range, and has yet to submit it
 */
struct stat_pool {
	struct stat_flows *flows;
	struct list_head open;
	struct stat_bulk *spare;
	struct list_head stuck;
	unsigned long capacity;
	struct list_head pending;
};

void stat_pool_init(struct stat_pool *pool, struct ib_device *device);
void stat_pool_destroy(struct stat_pool *pool);
int stat_pool_sync(struct stat_pool *pool);

struct stat_bulk *stat_slot_take(struct stat_pool *pool, u16 *slot);
void stat_slot_begin(struct stat_bulk *bulk, u16 slot);
void stat_slot_put(struct stat_bulk *bulk, u16 slot, bool clean);
u32 stat_slot_id(const struct stat_bulk *bulk, u16 slot);
bool stat_slot_want(struct stat_bulk *bulk, u16 slot, ktime_t since, bool with_others);
int stat_slot_read(struct stat_bulk *bulk, u16 slot, ktime_t since, u64 *values);

#endif /* _RDMA_COUNTERS_BULK_H */
