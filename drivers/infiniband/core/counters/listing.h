/* SPDX-License-Identifier: GPL-2.0 */
/* What a snapshot says of one port: which counters, under which names, how fresh. */
#ifndef _RDMA_COUNTERS_LISTING_H
#define _RDMA_COUNTERS_LISTING_H

#include "capture.h"

/* The scopes that show a whole port, and those that show the share of some QPs. */
#define STAT_WHOLE	(BIT(RDMASTAT_SCOPE_DEVICE) | BIT(RDMASTAT_SCOPE_PORT))
#define STAT_SHARE	(BIT(RDMASTAT_SCOPE_UNATTRIBUTED) | BIT(RDMASTAT_SCOPE_CGROUP))

/**
 * struct stat_filter - the counters that a snapshot is asked for
 * @scopes: a bit for each &enum rdmastat_scope
 * @num_names: how many @names there are, or 0 for any name
 * @names: string attributes of the request
 */
struct stat_filter {
	unsigned int scopes;
	unsigned int num_names;
	const struct nlattr *names[RDMASTAT_MAX_FILTERS];
};

/**
 * struct stat_item - a counter
 * @name: its name in the snapshot
 * @index: its field
 * @scopes: the scopes that show it
 */
struct stat_item {
	const char *name;
	unsigned int index;
	unsigned int scopes;
};

/**
 * struct stat_section - the counters of one group, which the ABI calls a source
 * @group: the group
 * @items: its counters
 * @num_items: how many there are
 * @num_whole: how many of them a whole port shows
 * @num_shared: how many a share does
 * @scopes: the scopes that show any
 * @may_fall: for the whole port they are gauges, whatever their fields say
 * @survey: how its queries went
 */
struct stat_section {
	struct rdma_stat_group *group;
	struct stat_item *items;
	unsigned int num_items;
	unsigned int num_whole;
	unsigned int num_shared;
	unsigned int scopes;
	bool may_fall;
	struct stat_survey survey;
};

/**
 * struct stat_listing - all sections of a port
 * @port: the port
 * @since: the earliest time whose samples will do
 * @layout: differs for each choice of the counters that come and go
 * @end: just past the last of @sections
 * @sections: followed in memory by their items
 */
struct stat_listing {
	struct rdma_stat_port *port;
	ktime_t since;
	u64 layout;
	struct stat_section *end;
	struct stat_section sections[];
};

struct stat_listing *stat_listing_create(struct rdma_stat_port *port,
					 const struct stat_filter *filter);
size_t stat_listing_size(const struct rdma_stat_port *port);
void stat_listing_request(struct stat_listing *listing, ktime_t since, ktime_t retry_before);
int stat_listing_wait(struct stat_listing *listing);
int stat_listing_put(struct sk_buff *msg, const struct stat_listing *listing,
		     const struct stat_row *row, bool values_only);

#endif /* _RDMA_COUNTERS_LISTING_H */
