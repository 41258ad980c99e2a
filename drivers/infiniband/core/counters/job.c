// SPDX-License-Identifier: GPL-2.0
/*
 * The tree of jobs of a port.
 *
 * A job has no source of its own. The view of a cgroup's set has the job's view as
 * its parent, and each count goes up that chain as it arrives. So a job's totals
 * outlive its QPs, and removing a cgroup takes nothing from its ancestors.
 */
#include <linux/slab.h>

#include "job.h"

/* A count visits every level. A deeper cgroup counts as its ancestor at this one. */
#define MAX_LEVEL	32
/* Nothing tells a module that a cgroup has gone, so we look. Readers never see one. */
#define REAP_PERIOD	(5 * HZ)

void stat_job_put(struct stat_job *job)
{
	while (job && refcount_dec_and_test(&job->ref)) {
		struct stat_job *parent = job->parent;

		stat_view_put(job->view);
		stat_cgroup_put(job->cgroup);
		kfree(job);
		job = parent;
	}
}

/* The job with the lowest index from *@index up, with a reference, or NULL. */
static struct stat_job *job_find(struct rdma_stat_port *port, unsigned long *index,
				 unsigned long last)
{
	struct stat_job *job;

	xa_lock(&port->jobs);
	job = stat_job_get(xa_find(&port->jobs, index, last, XA_PRESENT));
	xa_unlock(&port->jobs);
	return job;
}

/* Likewise, among those that @cgroups lists. Ids rise, so a parent comes first. */
struct stat_job *stat_job_next(struct rdma_stat_port *port, const struct stat_cgroups *cgroups,
			       unsigned long *index)
{
	struct stat_job *job;

	for (; (job = job_find(port, index, ULONG_MAX)); ++*index) {
		if (!stat_cgroup_removed(job->cgroup) &&
		    stat_cgroup_within(job->cgroup, cgroups->top))
			return job;
		stat_job_put(job);
	}
	return NULL;
}

static void jobs_drop(struct rdma_stat_port *port, bool all)
{
	unsigned long index = 0;
	struct stat_job *job;

	for (; (job = job_find(port, &index, ULONG_MAX)); index++) {
		if ((all || stat_cgroup_removed(job->cgroup)) &&
		    xa_cmpxchg(&port->jobs, index, job, NULL, 0) == job)
			stat_job_put(job);
		stat_job_put(job);
		cond_resched();
	}
}

static void jobs_reap(struct work_struct *work)
{
	struct rdma_stat_port *port = container_of(work, struct rdma_stat_port, reaper.work);

	jobs_drop(port, false);
	if (!xa_empty(&port->jobs))
		queue_delayed_work(system_unbound_wq, &port->reaper, REAP_PERIOD);
}

void stat_jobs_init(struct rdma_stat_port *port)
{
	xa_init_flags(&port->jobs, XA_FLAGS_ACCOUNT);
	INIT_DELAYED_WORK(&port->reaper, jobs_reap);
}

void stat_jobs_stop(struct rdma_stat_port *port)
{
	disable_delayed_work_sync(&port->reaper);
	jobs_drop(port, true);
}

/* Returns the job of @cgroup with a reference, or NULL if there is no memory for it. */
static struct stat_job *job_child(struct rdma_stat_port *port, struct stat_job *parent,
				  struct cgroup *cgroup)
{
	unsigned long index = cgroup_id(cgroup);
	struct stat_job *job __free(stat_job) = job_find(port, &index, index);
	struct stat_job *old;

	/* Where an index holds half an id, it may still belong to a removed cgroup. */
	if (job && job->cgroup == cgroup)
		return_ptr(job);
	stat_job_put(job);

	job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	if (!job)
		return NULL;

	refcount_set(&job->ref, 1);
	job->cgroup = stat_cgroup_get(cgroup);
	job->parent = stat_job_get(parent);
	job->view = stat_view_create(port);
	if (!job->view)
		return NULL;
	stat_view_set_parent(job->view, parent ? parent->view : NULL);

	old = xa_store(&port->jobs, index, stat_job_get(job), GFP_KERNEL);
	stat_job_put(xa_is_err(old) ? job : old);
	if (xa_is_err(old))
		return NULL;

	queue_delayed_work(system_unbound_wq, &port->reaper, REAP_PERIOD);
	return_ptr(job);
}

/* The job of the cgroup that @qp's owner is in now, with a reference, or NULL. */
struct stat_job *stat_job_of(struct rdma_stat_port *port, struct ib_qp *qp)
{
	struct cgroup *leaf = stat_cgroup_of(qp->res.task);
	struct stat_job *job = NULL;

	lockdep_assert_held(&port->stats->config);

	for (int level = 0; level <= MAX_LEVEL; level++) {
		struct cgroup *cgroup = stat_cgroup_ancestor(leaf, level);
		struct stat_job *parent = job;

		if (!cgroup)
			break;
		job = job_child(port, parent, cgroup);
		stat_job_put(parent);
		if (!job)
			break;
	}
	stat_cgroup_put(leaf);
	return job;
}

void stat_job_count(struct rdma_stat_port *port, struct stat_job *job, int qps)
{
	guard(spinlock)(&port->lock);
	for (; job; job = job->parent)
		job->qps += qps;
}

/* Some of what @qp does will not reach @job, which may be unknown. Counts a QP once. */
void stat_job_miss(struct rdma_stat_port *port, struct stat_job *job, struct ib_qp *qp)
{
	lockdep_assert_held(&port->stats->config);

	if (qp->stats.missed)
		return;
	qp->stats.missed = true;

	guard(spinlock)(&port->lock);
	port->missed++;
	for (; job; job = job->parent)
		job->missed++;
}
