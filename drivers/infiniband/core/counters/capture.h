/* SPDX-License-Identifier: GPL-2.0 */
/* The totals of a port and of all its shares, as they were at one instant. */
#ifndef _RDMA_COUNTERS_CAPTURE_H
#define _RDMA_COUNTERS_CAPTURE_H

#include <uapi/rdma/rdmastat.h>

#include "job.h"

/**
 * struct stat_row - the totals of one view
 * @scope: whose they are
 * @view: the view, to be compared only
 * @job: for a cgroup, its job, with a reference
 * @qps: the job's
 * @missed: the job's or the port's
 * @totals: as in the view
 */
struct stat_row {
	enum rdmastat_scope scope;
	const struct stat_view *view;
	struct stat_job *job;
	u32 qps;
	u64 missed;
	u64 *totals;
};

/**
 * struct stat_capture - rows in the order of the dump; may outlive the device
 * @totals: those of all rows, which follow them in memory
 * @num_rows: how many @rows there are
 * @rows: the rows
 */
struct stat_capture {
	u64 *totals;
	unsigned int num_rows;
	struct stat_row rows[];
};

struct stat_capture *stat_capture_take(struct rdma_stat_port *port, unsigned int scopes,
				       const struct stat_cgroups *cgroups);
void stat_capture_free(struct stat_capture *capture);

#endif /* _RDMA_COUNTERS_CAPTURE_H */
