// SPDX-License-Identifier: GPL-2.0
/*
 * The administrator's sets of QPs, made by hand or by auto mode.
 *
 * A set is a view with a software id. It begins with its first QP and ends with
 * its last; the hardware behind it is taken when a QP needs it, and goes back when
 * the device has let go of it.
 */
#include <linux/pid.h>
#include <linux/rhashtable.h>
#include <linux/slab.h>

#include "job.h"

#define AUTO_MASKS (RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID)

static const struct rhashtable_params auto_params = {
	.head_offset = offsetof(struct rdma_stat_set, hash),
	.key_offset = offsetof(struct rdma_stat_set, key),
	.key_len = sizeof(struct stat_set_key),
	.nelem_hint = 1,
	.automatic_shrinking = true,
};

int stat_sets_init(struct rdma_stat_device *stats)
{
	xa_init_flags(&stats->sets, XA_FLAGS_ALLOC1);
	return rhashtable_init(&stats->auto_sets, &auto_params);
}

void stat_sets_release(struct rdma_stat_device *stats)
{
	WARN_ON(!xa_empty(&stats->sets));
	rhashtable_destroy(&stats->auto_sets);
}

bool stat_port_has_sets(struct rdma_stat_port *port)
{
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (group->table->bind)
			return true;
	}
	return false;
}

int stat_port_check_sets(struct rdma_stat_port *port, struct netlink_ext_ack *extack)
{
	struct rdma_stat_group *group;

	/* A table with no fields has sets for its driver's sake only. */
	stat_for_each_group(group, port) {
		if (group->table->bind && group->num_fields)
			return 0;
	}
	NL_SET_ERR_MSG(extack, "This port cannot count by QP");
	return -EOPNOTSUPP;
}

enum rdma_nl_counter_mode stat_port_mode(struct rdma_stat_port *port, u32 *mask)
{
	*mask = READ_ONCE(port->auto_mask);
	if (*mask)
		return RDMA_COUNTER_MODE_AUTO;
	return READ_ONCE(port->num_sets) ? RDMA_COUNTER_MODE_MANUAL : RDMA_COUNTER_MODE_NONE;
}

/* A @mask of 0 turns auto mode off, and leaves its sets to the administrator. */
int stat_port_set_auto(struct rdma_stat_port *port, u32 mask, bool optional,
		       struct netlink_ext_ack *extack)
{
	lockdep_assert_held(&port->stats->config);

	if (mask && stat_port_tracks(port)) {
		NL_SET_ERR_MSG(extack, "The port counts by cgroup; turn that off first");
		return -EBUSY;
	}
	if (mask && (mask != port->auto_mask || optional != port->auto_optional)) {
		if (stat_port_check_sets(port, extack))
			return -EOPNOTSUPP;
		if (mask & ~AUTO_MASKS) {
			NL_SET_ERR_MSG(extack, "Auto mode groups by QP type and process only");
			return -EINVAL;
		}
		if (port->num_sets) {
			NL_SET_ERR_MSG(extack, "Auto mode cannot change while the port has sets");
			return -EBUSY;
		}
	}
	stat_track_off(port);
	WRITE_ONCE(port->auto_optional, mask && optional);
	WRITE_ONCE(port->auto_mask, mask);
	return 0;
}

static void set_free(struct kref *ref)
{
	struct rdma_stat_set *set = container_of(ref, struct rdma_stat_set, ref);

	stat_view_put(set->view);
	put_pid(set->key.pid);
	stat_job_put(set->key.job);
	kfree_rcu(set, rcu);
}

void stat_set_put(struct rdma_stat_set *set)
{
	if (set)
		kref_put(&set->ref, set_free);
}

/* The set with the lowest id from @id up, with a reference, or NULL. */
struct rdma_stat_set *stat_set_next(struct rdma_stat_device *stats, u32 id)
{
	unsigned long index = id;
	struct rdma_stat_set *set;

	xa_lock(&stats->sets);
	set = xa_find(&stats->sets, &index, ULONG_MAX, XA_PRESENT);
	if (set)
		kref_get(&set->ref);
	xa_unlock(&stats->sets);
	return set;
}

static void set_end(struct rdma_stat_set *set)
{
	struct rdma_stat_port *port = set->key.port;

	xa_erase(&port->stats->sets, set->id);
	if (set->key.mask)
		rhashtable_remove_fast(&port->stats->auto_sets, &set->hash, auto_params);
	WRITE_ONCE(port->num_sets, port->num_sets - 1);

	for (int slot = 0; slot < RDMA_STAT_SLOTS; slot++)
		stat_source_put(set->shared[slot]);
	stat_set_put(set);
}

/* Readers do not see it until it has a QP. */
static struct rdma_stat_set *set_begin(const struct stat_set_key *key, bool kernel)
{
	struct rdma_stat_device *stats = key->port->stats;
	struct rdma_stat_set *set;
	int err = -ENOMEM;

	set = kzalloc(sizeof(*set), GFP_KERNEL);
	if (!set)
		return ERR_PTR(-ENOMEM);

	kref_init(&set->ref);
	xa_init(&set->qps);
	set->key = *key;
	set->kernel = kernel;
	set->optional = !key->mask || key->job || key->port->auto_optional;
	get_pid(key->pid);
	stat_job_get(key->job);
	WRITE_ONCE(key->port->num_sets, key->port->num_sets + 1);

	/* The rdma tool keeps ids in an int. */
	set->view = stat_view_create(key->port);
	if (set->view)
		err = xa_alloc_cyclic(&stats->sets, &set->id, NULL, xa_limit_31b, &stats->next_set,
				      GFP_KERNEL);
	if (err >= 0 && key->mask)
		err = rhashtable_insert_fast(&stats->auto_sets, &set->hash, auto_params);
	if (err < 0) {
		set_end(set);
		return ERR_PTR(err);
	}
	if (key->job)
		stat_view_set_parent(set->view, key->job->view);
	return set;
}

static int set_add(struct rdma_stat_set *set, struct ib_qp *qp, struct netlink_ext_ack *extack)
{
	int err;

	if (IS_ERR(set))
		return PTR_ERR(set);

	/* A destroyed QP that has not yet left may hold the entry of this number. */
	err = xa_reserve(&set->qps, qp->res.id, GFP_KERNEL) ?:
	      stat_qp_move(qp, set->key.port, set, extack);
	if (err) {
		xa_release(&set->qps, qp->res.id);
		if (!set->num_qps)
			set_end(set);
		return err;
	}

	xa_store(&set->qps, qp->res.id, qp, GFP_KERNEL);
	qp->stats.set = set;
	stat_job_count(set->key.port, set->key.job, 1);
	if (!set->num_qps++)
		xa_store(&set->key.port->stats->sets, set->id, set, GFP_KERNEL);
	return 0;
}

/* Take @qp out of its set's books. Where it counts is the caller's business. */
void stat_set_remove(struct ib_qp *qp)
{
	struct rdma_stat_set *set = qp->stats.set;

	if (!set)
		return;

	lockdep_assert_held(&set->key.port->stats->config);

	xa_cmpxchg(&set->qps, qp->res.id, qp, NULL, 0);
	qp->stats.set = NULL;
	stat_job_count(set->key.port, set->key.job, -1);
	if (!--set->num_qps)
		set_end(set);
}

/* If that fails, the QP works all the same and counts in its port. */
void stat_set_join_auto(struct ib_qp *qp)
{
	struct rdma_stat_port *port = qp->stats.port;
	struct stat_set_key key = { .port = port, .mask = port->auto_mask };
	struct rdma_stat_set *set;

	lockdep_assert_held(&port->stats->config);

	if (!key.mask || !rdma_restrack_is_tracked(&qp->res) || rdma_is_kernel_res(&qp->res))
		return;

	if (key.mask & RDMA_COUNTER_MASK_QP_TYPE)
		key.qp_type = qp->qp_type;
	if (key.mask & RDMA_COUNTER_MASK_PID)
		key.pid = get_task_pid(qp->res.task, PIDTYPE_TGID);
	if (key.mask == STAT_MASK_CGROUP)
		key.job = stat_job_of(port, qp);

	if (key.mask != STAT_MASK_CGROUP || key.job) {
		set = rhashtable_lookup_fast(&port->stats->auto_sets, &key, auto_params);
		set_add(set ?: set_begin(&key, false), qp, NULL);
	}
	if (key.mask == STAT_MASK_CGROUP && !qp->stats.set)
		stat_job_miss(port, key.job, qp);

	stat_job_put(key.job);
	put_pid(key.pid);
}

static int port_check_not_auto(struct rdma_stat_port *port, struct netlink_ext_ack *extack)
{
	lockdep_assert_held(&port->stats->config);

	if (!port->auto_mask)
		return 0;
	NL_SET_ERR_MSG(extack, "The port is in auto mode; turn that off first");
	return -EINVAL;
}

/* Whether stat_set_join() may be called. */
int stat_port_check_manual(struct rdma_stat_port *port, struct netlink_ext_ack *extack)
{
	return stat_port_check_sets(port, extack) ?: port_check_not_auto(port, extack);
}

/* A QP that has no port yet can be bound on any. */
static int qp_check_port(struct ib_qp *qp, struct rdma_stat_port *port,
			 struct netlink_ext_ack *extack)
{
	u32 port_num = qp->stats.port ? qp->stats.port->num : qp->port;

	if (!rdma_is_port_valid(qp->device, port_num) || port_num == port->num)
		return 0;
	NL_SET_ERR_MSG_FMT(extack, "The QP is on port %u", port_num);
	return -EINVAL;
}

/* Bind @qp to the set *@id, or to a new one if @id is NULL. */
int stat_set_join(struct rdma_stat_port *port, struct ib_qp *qp, const u32 *id,
		  struct netlink_ext_ack *extack)
{
	bool kernel = rdma_is_kernel_res(&qp->res);
	struct stat_set_key key = { .port = port };
	struct rdma_stat_set *set;
	int err;

	err = qp_check_port(qp, port, extack);
	if (err)
		return err;

	set = id ? xa_load(&port->stats->sets, *id) : NULL;
	if (id && !set) {
		NL_SET_ERR_MSG(extack, "No such set");
		return -ENOENT;
	}
	if (qp->stats.set) {
		NL_SET_ERR_MSG_FMT(extack, "The QP is already in set %u", qp->stats.set->id);
		return -EINVAL;
	}
	if (set && set->key.port != port) {
		NL_SET_ERR_MSG_FMT(extack, "The set is on port %u", set->key.port->num);
		return -EINVAL;
	}
	if (set && set->key.job) {
		NL_SET_ERR_MSG(extack, "The set belongs to a cgroup");
		return -EINVAL;
	}
	if (set && set->kernel != kernel) {
		NL_SET_ERR_MSG(extack, "Kernel and user QPs cannot share a set");
		return -EINVAL;
	}
	return set_add(set ?: set_begin(&key, kernel), qp, extack);
}

int stat_set_leave(struct rdma_stat_port *port, struct ib_qp *qp, u32 id,
		   struct netlink_ext_ack *extack)
{
	int err = port_check_not_auto(port, extack);

	if (err)
		return err;

	if (!qp->stats.set || qp->stats.set->id != id || qp->stats.set->key.port != port) {
		NL_SET_ERR_MSG(extack, "The QP is not in this set on this port");
		return -EINVAL;
	}

	err = stat_qp_move(qp, port, NULL, extack);
	if (!err)
		stat_set_remove(qp);
	return err;
}
