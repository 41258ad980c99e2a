// SPDX-License-Identifier: GPL-2.0
/*
 * A dump takes many rounds, and other readers bring in new counts meanwhile. So it
 * shows a copy, in which the shares add up to the port and no cgroup is ahead of
 * its parent.
 */
#include <linux/slab.h>

#include "capture.h"

static unsigned int count_jobs(struct rdma_stat_port *port, const struct stat_cgroups *cgroups)
{
	unsigned long index = 0;
	unsigned int count = 0;
	struct stat_job *job;

	for (; (job = stat_job_next(port, cgroups, &index)); index++, count++)
		stat_job_put(job);
	return count;
}

static void add_row(struct stat_capture *capture, struct rdma_stat_port *port,
		    enum rdmastat_scope scope, const struct stat_view *view, struct stat_job *job)
{
	capture->rows[capture->num_rows] = (struct stat_row){
		.scope = scope,
		.view = view,
		.job = job,
		.totals = capture->totals + (size_t)capture->num_rows * port->num_totals,
	};
	capture->num_rows++;
}

static void copy_rows(struct stat_capture *capture, struct rdma_stat_port *port)
{
	guard(spinlock)(&port->lock);

	for (unsigned int i = 0; i < capture->num_rows; i++) {
		struct stat_row *row = &capture->rows[i];

		memcpy(row->totals, row->view->totals, port->num_totals * sizeof(u64));
		row->qps = row->job ? row->job->qps : 0;
		row->missed = row->job ? row->job->missed : port->missed;
	}
}

/* A job that appears meanwhile may be left out. Returns NULL if there is no memory. */
struct stat_capture *stat_capture_take(struct rdma_stat_port *port, unsigned int scopes,
				       const struct stat_cgroups *cgroups)
{
	enum rdmastat_scope whole = port->num ? RDMASTAT_SCOPE_PORT : RDMASTAT_SCOPE_DEVICE;
	unsigned int jobs = scopes & BIT(RDMASTAT_SCOPE_CGROUP) ? count_jobs(port, cgroups) : 0;
	size_t size = struct_size_t(struct stat_capture, rows, jobs + 2);
	struct stat_capture *capture;
	unsigned long index = 0;
	struct stat_job *job;

	capture = kvmalloc(size_add(size, array3_size(jobs + 2, port->num_totals, sizeof(u64))),
			   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!capture)
		return NULL;

	capture->totals = (void *)capture + size;
	capture->num_rows = 0;
	if (scopes & BIT(whole))
		add_row(capture, port, whole, port->view, NULL);
	if (scopes & BIT(RDMASTAT_SCOPE_UNATTRIBUTED) && port->rest)
		add_row(capture, port, RDMASTAT_SCOPE_UNATTRIBUTED, port->rest, NULL);
	for (; jobs-- && (job = stat_job_next(port, cgroups, &index)); index++)
		add_row(capture, port, RDMASTAT_SCOPE_CGROUP, job->view, job);

	copy_rows(capture, port);
	return capture;
}

void stat_capture_free(struct stat_capture *capture)
{
	for (unsigned int i = 0; capture && i < capture->num_rows; i++)
		stat_job_put(capture->rows[i].job);
	kvfree(capture);
}
