// SPDX-License-Identifier: GPL-2.0
/*
 * Counters that cost data-path time, and so count only while an administrator
 * wants them. Their totals carry on where they were when they are enabled again.
 *
 * A table is on while any of its fields is. If it counts by QP, the QPs of the sets
 * that want it follow, whether they were bound before or after.
 *
 * A change is all or nothing: prepare does what can fail, and is followed by
 * either commit or abort. @wanted has a bit for each total of the port, or is NULL
 * to keep the administrator's choice. Accounting by cgroup adds what it needs.
 */
#include <linux/sched/signal.h>

#include "engine.h"

typedef int qp_visitor_t(struct ib_qp *qp, struct rdma_stat_group *group);

static unsigned long group_asked(const struct rdma_stat_group *group, const unsigned long *wanted)
{
	if (!wanted || !stat_group_is(group, RDMA_STAT_OPTIONAL))
		return group->asked;
	return bitmap_read(wanted, group->base, group->num_fields);
}

static unsigned long group_wanted(const struct rdma_stat_group *group, const unsigned long *wanted)
{
	if (group->port->tracks_traffic && stat_group_is(group, RDMA_STAT_OPTIONAL) &&
	    group->table->bind)
		return GENMASK(group->num_fields - 1, 0);
	return group_asked(group, wanted);
}

static bool set_follows(const struct rdma_stat_set *set, const struct rdma_stat_group *group)
{
	return group->table->bind && set->optional && set->key.port == group->port;
}

/* Visit the QPs of the sets that follow @group, up to the first error. */
static int visit_qps(struct rdma_stat_group *group, qp_visitor_t *visit)
{
	struct rdma_stat_set *set;
	unsigned long id, qp_id;
	struct ib_qp *qp;
	int err;

	xa_for_each(&group->port->stats->sets, id, set) {
		if (!set_follows(set, group))
			continue;
		xa_for_each(&set->qps, qp_id, qp) {
			err = visit(qp, group);
			if (err)
				return err;
			cond_resched();
		}
	}
	return 0;
}

static int qp_enter(struct ib_qp *qp, struct rdma_stat_group *group)
{
	if (fatal_signal_pending(current))
		return -EINTR;
	return stat_qp_place(qp, group, qp->stats.set, true, NULL);
}

static int qp_entered(struct ib_qp *qp, struct rdma_stat_group *group)
{
	stat_qp_note_shortfall(qp, qp->stats.set);
	return 0;
}

static int qp_leave(struct ib_qp *qp, struct rdma_stat_group *group)
{
	WARN_ON_ONCE(stat_qp_place(qp, group, qp->stats.set, true, NULL));
	return 0;
}

static int group_turn_on(struct rdma_stat_group *group)
{
	struct rdma_stat_source *source = stat_source_create(group, NULL, false);
	int err;

	if (IS_ERR(source))
		return PTR_ERR(source);

	group->optional = source;
	err = group->table->enable ? group->table->enable(source) : 0;
	return err ?: visit_qps(group, qp_enter);
}

static void group_turn_off(struct rdma_stat_group *group)
{
	struct rdma_stat_source *source = group->optional;
	unsigned int slot = group->table->slot;
	struct rdma_stat_set *set;
	unsigned long id;

	group->optional = NULL;
	stat_watches_disabled(group);
	visit_qps(group, qp_leave);

	xa_for_each(&group->port->stats->sets, id, set) {
		if (set_follows(set, group)) {
			stat_source_put(set->shared[slot]);
			set->shared[slot] = NULL;
		}
	}
	/* This also waits for the last counts of the others, which were queued first. */
	stat_source_discard(source);
}

/* Turn off the tables that have no field enabled. */
void stat_optional_abort(struct rdma_stat_port *port)
{
	struct rdma_stat_group *group;

	lockdep_assert_held(&port->stats->config);

	stat_for_each_group(group, port) {
		if (group->optional && !group->enabled)
			group_turn_off(group);
	}
}

/* A table that has no room for all QPs goes on all the same; see stat_qp_place(). */
int stat_optional_prepare(struct rdma_stat_port *port, const unsigned long *wanted,
			  struct netlink_ext_ack *extack)
{
	struct rdma_stat_group *group;
	int err;

	stat_for_each_group(group, port) {
		if (group->optional || !group_wanted(group, wanted))
			continue;

		err = group_turn_on(group);
		if (err) {
			NL_SET_ERR_MSG_FMT(extack, "Cannot enable the %s counters",
					   group->table->name);
			stat_optional_abort(port);
			return err;
		}
	}
	return 0;
}

void stat_optional_commit(struct rdma_stat_port *port, const unsigned long *wanted)
{
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (!group->enabled && group_wanted(group, wanted))
			visit_qps(group, qp_entered);
	}
	scoped_guard(spinlock, &port->lock) {
		stat_for_each_group(group, port) {
			group->asked = group_asked(group, wanted);
			group->enabled = group_wanted(group, wanted);
		}
	}
	stat_optional_abort(port);
}
