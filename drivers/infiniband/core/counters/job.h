/* SPDX-License-Identifier: GPL-2.0 */
/* Accounting by cgroup. A job is what one cgroup has caused on one port. */
#ifndef _RDMA_COUNTERS_JOB_H
#define _RDMA_COUNTERS_JOB_H

#include <linux/cgroup.h>

#include "engine.h"

/* The auto mode of a port that tracks cgroups, far from the bits that users can set. */
#define STAT_MASK_CGROUP BIT(31)

/**
 * struct stat_job - a cgroup and its descendants on one port
 * @ref: one while the port lists it, and one for each child, set and reader
 * @cgroup: the cgroup, with a reference
 * @parent: the job of its parent, or NULL for the root
 * @view: its totals, whose parent is the view of @parent
 * @qps: the QPs that count for it now
 * @missed: the QPs that should have, but have not
 *
 * The last two include descendants, and are under the lock of the port.
 */
struct stat_job {
	refcount_t ref;
	struct cgroup *cgroup;
	struct stat_job *parent;
	struct stat_view *view;
	u32 qps;
	u64 missed;
};

/**
 * struct stat_cgroups - the cgroups that a reader wants and may see
 * @root: the root of its cgroup namespace
 * @top: that one or a descendant; only it and its own descendants are listed
 */
struct stat_cgroups {
	struct cgroup *root;
	struct cgroup *top;
};

/**
 * struct stat_sweep - the outcome of moving a port's running QPs
 * @moved: how many changed sets
 * @missed: how many could not
 */
struct stat_sweep {
	u32 moved;
	u32 missed;
};

static inline bool stat_port_tracks(const struct rdma_stat_port *port)
{
	return READ_ONCE(port->auto_mask) == STAT_MASK_CGROUP;
}

static inline struct stat_job *stat_job_get(struct stat_job *job)
{
	if (job)
		refcount_inc(&job->ref);
	return job;
}

/* job.c */
void stat_jobs_init(struct rdma_stat_port *port);
void stat_jobs_stop(struct rdma_stat_port *port);
struct stat_job *stat_job_of(struct rdma_stat_port *port, struct ib_qp *qp);
void stat_job_put(struct stat_job *job);
void stat_job_count(struct rdma_stat_port *port, struct stat_job *job, int qps);
void stat_job_miss(struct rdma_stat_port *port, struct stat_job *job, struct ib_qp *qp);
struct stat_job *stat_job_next(struct rdma_stat_port *port, const struct stat_cgroups *cgroups,
			       unsigned long *index);

DEFINE_FREE(stat_job, struct stat_job *, stat_job_put(_T))

/* track.c */
int stat_track_on(struct rdma_stat_port *port, bool traffic, struct netlink_ext_ack *extack);
void stat_track_off(struct rdma_stat_port *port);
int stat_track_sweep(struct rdma_stat_port *port, struct stat_sweep *sweep);

/* All that accounting asks of cgroups, so that the rest builds without them. */
#ifdef CONFIG_CGROUPS
static inline struct cgroup *stat_cgroup_get(struct cgroup *cgroup)
{
	cgroup_get(cgroup);
	return cgroup;
}

static inline void stat_cgroup_put(struct cgroup *cgroup)
{
	cgroup_put(cgroup);
}

/* The cgroup of @task, with a reference. */
static inline struct cgroup *stat_cgroup_of(struct task_struct *task)
{
	struct cgroup *cgroup;

	guard(rcu)();
	do {
		cgroup = task_dfl_cgroup(task);
	} while (!cgroup_tryget(cgroup));
	return cgroup;
}

/* The ancestor at @level, where the root is at 0, or NULL below @cgroup itself. */
static inline struct cgroup *stat_cgroup_ancestor(struct cgroup *cgroup, int level)
{
	return cgroup_ancestor(cgroup, level);
}

static inline bool stat_cgroup_within(struct cgroup *cgroup, struct cgroup *top)
{
	return cgroup_is_descendant(cgroup, top);
}

static inline bool stat_cgroup_removed(struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}

/* The root of the caller's cgroup namespace. */
static inline struct cgroup *stat_cgroup_root(void)
{
	return current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;
}

static inline struct cgroup *stat_cgroup_find(u64 id)
{
	return cgroup_get_from_id(id);
}

static inline void stat_cgroup_path(struct cgroup *cgroup, struct cgroup *root, char *path,
				    size_t size)
{
	kernfs_path_from_node(cgroup->kn, root->kn, path, size);
}
#else
static inline struct cgroup *stat_cgroup_get(struct cgroup *cgroup) { return NULL; }
static inline void stat_cgroup_put(struct cgroup *cgroup) {}
static inline struct cgroup *stat_cgroup_of(struct task_struct *task) { return NULL; }
static inline struct cgroup *stat_cgroup_ancestor(struct cgroup *cgroup, int level) { return NULL; }
static inline bool stat_cgroup_within(struct cgroup *cgroup, struct cgroup *top) { return false; }
static inline bool stat_cgroup_removed(struct cgroup *cgroup) { return true; }
static inline struct cgroup *stat_cgroup_root(void) { return NULL; }
static inline struct cgroup *stat_cgroup_find(u64 id) { return ERR_PTR(-ENOENT); }
static inline void stat_cgroup_path(struct cgroup *cgroup, struct cgroup *root, char *path,
				    size_t size) {}
#endif

#endif /* _RDMA_COUNTERS_JOB_H */
