// SPDX-License-Identifier: GPL-2.0
/*
 * Turning accounting by cgroup on and off.
 *
 * It is an auto mode, so new QPs find their sets as in any other. What sets it
 * apart is the sweep that follows a change, and moves the QPs that already run.
 */
#include <linux/sched/signal.h>

#include "../core_priv.h"
#include "job.h"

/* Turning it off cannot fail. */
static int traffic_switch(struct rdma_stat_port *port, bool on, struct netlink_ext_ack *extack)
{
	bool was_on = port->tracks_traffic;
	int err;

	port->tracks_traffic = on;
	err = stat_optional_prepare(port, NULL, extack);
	if (err)
		port->tracks_traffic = was_on;
	else
		stat_optional_commit(port, NULL);
	return err;
}

int stat_track_on(struct rdma_stat_port *port, bool traffic, struct netlink_ext_ack *extack)
{
	int err;

	lockdep_assert_held(&port->stats->config);

	if (!IS_ENABLED(CONFIG_CGROUPS)) {
		NL_SET_ERR_MSG(extack, "The kernel has no cgroups");
		return -EOPNOTSUPP;
	}
	if (port->auto_mask && !stat_port_tracks(port)) {
		NL_SET_ERR_MSG(extack, "The port is in another auto mode; turn that off first");
		return -EBUSY;
	}

	err = traffic_switch(port, traffic, extack);
	if (!err)
		WRITE_ONCE(port->auto_mask, STAT_MASK_CGROUP);
	return err;
}

void stat_track_off(struct rdma_stat_port *port)
{
	lockdep_assert_held(&port->stats->config);

	if (!stat_port_tracks(port))
		return;
	WRITE_ONCE(port->auto_mask, 0);
	traffic_switch(port, false, NULL);
}

static bool qp_in_job(const struct ib_qp *qp)
{
	return qp->stats.set && qp->stats.set->key.job;
}

static void sweep_qp(struct rdma_stat_port *port, struct ib_qp *qp, struct stat_sweep *sweep)
{
	bool tracks = stat_port_tracks(port);

	if (qp->stats.port != port || rdma_is_kernel_res(&qp->res) || qp_in_job(qp) == tracks)
		return;

	if (tracks && qp->stats.set) {
		/* The administrator has put it there, so there it stays. */
		struct stat_job *job __free(stat_job) = stat_job_of(port, qp);

		stat_job_miss(port, job, qp);
	} else if (tracks) {
		stat_set_join_auto(qp);
	} else if (!stat_qp_move(qp, port, NULL, NULL)) {
		stat_set_remove(qp);
	}

	if (qp_in_job(qp) == tracks)
		sweep->moved++;
	else
		sweep->missed++;
}

/*
 * Put the running QPs into their jobs if the port tracks, or else take them out.
 * The lock is taken for one QP at a time, so that new QPs do not wait for all.
 */
int stat_track_sweep(struct rdma_stat_port *port, struct stat_sweep *sweep)
{
	struct rdma_restrack_entry *res;
	unsigned long id = 0;
	int err = 0;

	for (; !err && (res = stat_resource_next(port->stats, RDMA_RESTRACK_QP, &id)); id++) {
		err = fatal_signal_pending(current) ? -EINTR :
		      mutex_lock_killable(&port->stats->config);
		if (!err) {
			sweep_qp(port, container_of(res, struct ib_qp, res), sweep);
			mutex_unlock(&port->stats->config);
		}
		rdma_restrack_put(res);
		cond_resched();
	}
	return err;
}
