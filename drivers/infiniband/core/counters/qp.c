// SPDX-License-Identifier: GPL-2.0
/*
 * Which source a QP counts in.
 *
 * For each table that can count by QP there is exactly one: its own if it must not
 * share, else its set's, else the port's default. Every source feeds the port, so
 * the port sees each event once. A QP's own source also feeds the QP's set.
 */
#include "engine.h"

/**
 * rdma_stat_binding_want - accept the engine's choice of source for a queue
 * @binding: the queue's
 * @source: as passed to the bind operation
 *
 * Follow with rdma_stat_binding_take() once the device has been told.
 */
void rdma_stat_binding_want(struct rdma_stat_binding *binding, struct rdma_stat_source *source)
{
	struct rdma_stat_source *old = binding->wanted;

	binding->wanted = stat_source_get(source);
	stat_source_put(old);
}
EXPORT_SYMBOL_GPL(rdma_stat_binding_want);

static void binding_activate(struct rdma_stat_binding *binding, struct rdma_stat_source *source)
{
	stat_source_put(rcu_replace_pointer(binding->active, stat_source_get(source), true));
}

/**
 * rdma_stat_binding_take - the device now counts a queue in the wanted source
 * @binding: the queue's
 *
 * The source that it counted in before may now be freed. May sleep.
 */
void rdma_stat_binding_take(struct rdma_stat_binding *binding)
{
	binding_activate(binding, binding->wanted);
}
EXPORT_SYMBOL_GPL(rdma_stat_binding_take);

/**
 * rdma_stat_binding_leave - the device has forgotten where a queue counts
 * @binding: the queue's
 *
 * For a queue that is reset; the core sees to one that is destroyed. May sleep.
 */
void rdma_stat_binding_leave(struct rdma_stat_binding *binding)
{
	binding_activate(binding, NULL);
}
EXPORT_SYMBOL_GPL(rdma_stat_binding_leave);

/* The source for a QP of @set, with a reference. */
static struct rdma_stat_source *source_for(struct rdma_stat_group *group,
					   struct rdma_stat_set *set, bool exclusive)
{
	unsigned int slot = group->table->slot;
	struct rdma_stat_source *source;

	if (!exclusive && (!set || set->shared[slot]))
		return set ? stat_source_get(set->shared[slot]) : NULL;

	source = stat_source_create(group, set ? set->view : NULL, exclusive);
	if (IS_ERR(source))
		return source;

	source->exclusive = exclusive;
	if (!exclusive)
		set->shared[slot] = stat_source_get(source);
	return source;
}

static int qp_place(struct ib_qp *qp, struct rdma_stat_group *group, struct rdma_stat_set *set,
		    struct netlink_ext_ack *extack)
{
	const struct rdma_stat_table *table = group->table;
	struct rdma_stat_source *old = qp->stats.bindings[table->slot].wanted;
	bool exclusive = table->exclusive && table->exclusive(qp, group->port->num);
	struct rdma_stat_source *source;
	int err = 0;

	if (exclusive && old && old->exclusive && old->group == group)
		return stat_source_set_owner(old, set ? set->view : NULL);

	source = source_for(group, set, exclusive);
	if (source == ERR_PTR(-ENOSPC))
		NL_SET_ERR_MSG(extack, "The device has no counter set to spare");
	if (IS_ERR(source))
		return PTR_ERR(source);

	if (source != old)
		err = table->bind(qp, source, extack);
	stat_source_put(source);
	return err;
}

/* Make @qp count on @port, and in @set unless that is NULL. All or nothing. */
int stat_qp_move(struct ib_qp *qp, struct rdma_stat_port *port, struct rdma_stat_set *set,
		 struct netlink_ext_ack *extack)
{
	struct rdma_stat_group *group;
	int err;

	lockdep_assert_held(&port->stats->config);

	stat_for_each_group(group, port) {
		err = group->table->bind ? qp_place(qp, group, set, extack) : 0;
		if (err)
			goto err_undo;
	}
	return 0;

err_undo:
	list_for_each_entry_continue_reverse(group, &port->groups, node) {
		if (group->table->bind)
			qp_place(qp, group, qp->stats.set, NULL);
	}
	return err;
}

/* @port may lack a table in which @qp has a source of the port that it was on. */
static void qp_leave_other_ports(struct ib_qp *qp, struct rdma_stat_port *port)
{
	for (int slot = 0; slot < RDMA_STAT_SLOTS; slot++) {
		struct rdma_stat_source *source = qp->stats.bindings[slot].wanted;

		if (source && source->group->port != port)
			source->group->table->bind(qp, NULL, NULL);
	}
}

/**
 * rdma_stat_qp_place - choose a QP's sources again, for the port that it has now
 * @qp: a QP in INIT, which the driver has not locked
 *
 * For a driver whose QP is about to need a source that it did not get with its port.
 *
 * Return: 0, or why the QP still has none.
 */
int rdma_stat_qp_place(struct ib_qp *qp)
{
	struct rdma_stat_port *port = stat_port(qp->device, qp->port);
	int err;

	guard(mutex)(&port->stats->config);
	if (port->stopped)
		return -ENODEV;

	qp->stats.port = port;
	if (qp->stats.set && qp->stats.set->key.port == port)
		return stat_qp_move(qp, port, qp->stats.set, NULL);

	err = stat_qp_move(qp, port, NULL, NULL);
	if (!err)
		stat_set_remove(qp);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_stat_qp_place);

static bool modify_names_port(struct ib_qp *qp, const struct ib_qp_attr *attr, int attr_mask)
{
	return attr_mask & IB_QP_PORT && attr_mask & IB_QP_STATE && attr->qp_state == IB_QPS_INIT &&
	       !qp->stats.running && qp->device->stats &&
	       rdma_is_port_valid(qp->device, attr->port_num) &&
	       stat_port_has_sets(stat_port(qp->device, attr->port_num));
}

/*
 * A QP learns its port on the way to INIT, which is also where devices take its
 * set. Nothing here makes the QP fail. Returns true if auto mode gave it a set.
 */
bool rdma_stat_modify_qp_begin(struct ib_qp *qp, const struct ib_qp_attr *attr, int attr_mask)
{
	struct rdma_stat_port *port;

	if (!modify_names_port(qp, attr, attr_mask))
		return false;

	port = stat_port(qp->device, attr->port_num);
	guard(mutex)(&port->stats->config);
	if (port->stopped)
		return false;

	qp->stats.port = port;
	if (qp->stats.set && qp->stats.set->key.port == port)
		return false;

	/* A set belongs to one port, so a QP that changes ports leaves it. */
	if (qp->stats.set && stat_qp_move(qp, port, NULL, NULL))
		return false;
	stat_set_remove(qp);

	stat_set_join_auto(qp);
	if (!qp->stats.set)
		stat_qp_move(qp, port, NULL, NULL);
	qp_leave_other_ports(qp, port);
	return qp->stats.set;
}

void rdma_stat_modify_qp_end(struct ib_qp *qp, const struct ib_qp_attr *attr, int attr_mask,
			     bool joined, int err)
{
	if (!err && attr_mask & IB_QP_STATE)
		qp->stats.running = attr->qp_state != IB_QPS_RESET && attr->qp_state != IB_QPS_INIT;
	if (!err || !modify_names_port(qp, attr, attr_mask))
		return;

	guard(mutex)(&qp->device->stats->config);
	if (joined && qp->stats.set && !stat_qp_move(qp, qp->stats.set->key.port, NULL, NULL))
		stat_set_remove(qp);
	qp->stats.port = rdma_is_port_valid(qp->device, qp->port) ?
			 stat_port(qp->device, qp->port) : NULL;
}

/* The device has let go of @qp, and nobody else can find it. */
void rdma_stat_qp_destroyed(struct ib_qp *qp)
{
	for (int slot = 0; slot < RDMA_STAT_SLOTS; slot++) {
		rdma_stat_binding_want(&qp->stats.bindings[slot], NULL);
		rdma_stat_binding_leave(&qp->stats.bindings[slot]);
	}

	if (qp->stats.set) {
		guard(mutex)(&qp->device->stats->config);
		stat_set_remove(qp);
	}
}
