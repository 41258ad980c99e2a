// SPDX-License-Identifier: GPL-2.0
/*
 * Which source a queue, a QP or a WQ, counts in.
 *
 * For each table that can count by queue there is exactly one: its own if it is
 * watched or must not share, else its set's, else the port's default. Every source
 * feeds the port, so the port sees each event once. A queue's own source also feeds
 * its set and its watches.
 *
 * A queue that no longer needs its own source keeps it until the device lets it
 * go. That costs a hardware set, and no counts.
 */
#include "job.h"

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

/* The port that @queue counts in or, until it has one, the first. */
struct rdma_stat_port *stat_queue_port(struct rdma_stat_queue *queue)
{
	struct rdma_stat_port *port = READ_ONCE(queue->port);
	struct ib_qp *qp = stat_queue_qp(queue);
	struct ib_device *device = qp ? qp->device : stat_queue_wq(queue)->device;

	if (port)
		return port;
	if (qp && rdma_is_port_valid(device, qp->port))
		return stat_port(device, qp->port);
	return stat_port(device, rdma_start_port(device));
}

static bool queue_moves(struct rdma_stat_queue *queue, const struct rdma_stat_group *group,
			unsigned int i)
{
	const struct rdma_stat_table *table = group->table;

	if (!table->bind || (queue->is_wq && !table->bind_wq) || group->fields[i].port_only)
		return false;
	return !table->counts || table->counts(stat_queue_qp(queue), &group->fields[i]);
}

/* Whether a watch of @queue would measure field @i of @group. */
bool stat_queue_counts(struct rdma_stat_queue *queue, const struct rdma_stat_group *group,
		       unsigned int i)
{
	return stat_field_enabled(group, i) && queue_moves(queue, group, i);
}

/* Whether @set wants what its member @queue adds to @group. */
static bool set_takes(const struct rdma_stat_set *set, struct rdma_stat_queue *queue,
		      const struct rdma_stat_group *group)
{
	if (set->key.port != group->port)
		return false;
	if (!stat_group_is(group, RDMA_STAT_OPTIONAL))
		return true;

	for (unsigned int i = 0; set->optional && i < group->num_fields; i++) {
		if (queue_moves(queue, group, i))
			return true;
	}
	return false;
}

/* The source of @group that @queue has to itself, or NULL. */
struct rdma_stat_source *stat_queue_own(struct rdma_stat_queue *queue,
					const struct rdma_stat_group *group)
{
	struct rdma_stat_source *source = queue->bindings[group->table->slot].wanted;

	return source && source->exclusive && source->group == group ? source : NULL;
}

/* With a reference. */
static struct rdma_stat_source *shared_source(struct rdma_stat_group *group,
					      struct rdma_stat_set *set)
{
	struct rdma_stat_source **shared, *source;

	if (!set)
		return NULL;

	shared = &set->shared[group->table->slot];
	if (!*shared) {
		source = stat_source_create(group, set->view, false);
		if (IS_ERR(source))
			return source;
		*shared = source;
	}
	return stat_source_get(*shared);
}

/* A new one. Whoever watches @queue pays for it, unless the driver needs it anyway. */
static struct rdma_stat_source *own_source(struct rdma_stat_queue *queue,
					   struct rdma_stat_group *group,
					   struct rdma_stat_set *set, bool for_driver)
{
	struct rdma_stat_account *account = NULL;
	struct rdma_stat_source *source;
	int err;

	err = for_driver ? 0 : stat_watches_charge(queue, group, &account);
	if (err)
		return ERR_PTR(err);

	source = stat_source_create(group, set ? set->view : NULL, for_driver);
	if (IS_ERR(source)) {
		stat_quota_release(account);
		return source;
	}

	source->exclusive = true;
	source->account = account;
	err = stat_watches_link(queue, source);
	if (err) {
		stat_source_discard(source);
		return ERR_PTR(err);
	}
	return source;
}

/* Takes over the reference to @source, which may be an error. */
static int queue_bind(struct rdma_stat_queue *queue, struct rdma_stat_group *group,
		      struct rdma_stat_source *source, struct netlink_ext_ack *extack)
{
	const struct rdma_stat_table *table = group->table;
	struct ib_qp *qp = stat_queue_qp(queue);
	int err = 0;

	if (source == ERR_PTR(-ENOSPC))
		NL_SET_ERR_MSG(extack, "The device has no counter set to spare");
	if (IS_ERR(source))
		return PTR_ERR(source);

	if (source != queue->bindings[table->slot].wanted)
		err = qp ? table->bind(qp, source, extack) :
			   table->bind_wq(stat_queue_wq(queue), source);
	if (!err)
		stat_watches_moved(queue, group);
	stat_source_put(source);
	return err;
}

/* Give @queue the source of @group that it is due as a member of @set, or of none. */
int stat_queue_place(struct rdma_stat_queue *queue, struct rdma_stat_group *group,
		     struct rdma_stat_set *set, struct netlink_ext_ack *extack)
{
	const struct rdma_stat_table *table = group->table;
	struct rdma_stat_source *own = stat_queue_own(queue, group);
	struct ib_qp *qp = stat_queue_qp(queue);
	bool for_driver;

	lockdep_assert_held(&group->port->stats->config);

	if (queue->dying) {
		queue->stray = true;
		return 0;
	}
	if (!stat_group_on(group))
		return queue_bind(queue, group, NULL, extack);
	if (set && !set_takes(set, queue, group))
		set = NULL;

	for_driver = qp && table->exclusive && table->exclusive(qp, group->port->num);
	if (for_driver || stat_watches_want(queue, group)) {
		if (!own)
			return queue_bind(queue, group, own_source(queue, group, set, for_driver),
					  extack);
	} else if (!own) {
		return queue_bind(queue, group, shared_source(group, set), extack);
	} else if (queue_bind(queue, group, shared_source(group, set), NULL)) {
		queue->stray = true;
	} else {
		return 0;
	}
	return stat_source_set_owner(own, set ? set->view : NULL);
}

/*
 * As stat_queue_place(), but @set does without @qp in an optional table that is
 * full or, unless @strict, that fails in any way.
 */
int stat_qp_place(struct ib_qp *qp, struct rdma_stat_group *group, struct rdma_stat_set *set,
		  bool strict, struct netlink_ext_ack *extack)
{
	struct rdma_stat_queue *queue = &qp->stats;
	u8 slot = BIT(group->table->slot);
	int err;

	err = stat_queue_place(queue, group, set, extack);
	if (!err) {
		queue->uncounted &= ~slot;
		return 0;
	}
	if (!stat_group_is(group, RDMA_STAT_OPTIONAL) || (strict && err != -ENOSPC) ||
	    stat_watches_want(queue, group) || stat_queue_own(queue, group))
		return err;

	NL_SET_ERR_MSG(extack, "No room to count every QP's traffic; such sets leave it out");
	queue->uncounted |= slot;
	return queue_bind(queue, group, NULL, NULL);
}

/* Record what stat_qp_place() could not do, once there is no going back. */
void stat_qp_note_shortfall(struct ib_qp *qp, struct rdma_stat_set *set)
{
	struct rdma_stat_queue *queue = &qp->stats;

	if (!set || !queue->uncounted)
		return;

	WRITE_ONCE(set->incomplete, set->incomplete | queue->uncounted);
	if (set->key.job)
		stat_job_miss(set->key.port, set->key.job, qp);
}

/*
 * Make @qp count on @port, and in @set unless that is NULL. All or nothing, but
 * for shortfalls. Without @extack nobody would hear of an error, so that every
 * failure of an optional table is one of those.
 */
int stat_qp_move(struct ib_qp *qp, struct rdma_stat_port *port, struct rdma_stat_set *set,
		 struct netlink_ext_ack *extack)
{
	struct rdma_stat_group *group;
	int err;

	stat_for_each_group(group, port) {
		err = group->table->bind ? stat_qp_place(qp, group, set, extack, extack) : 0;
		if (err)
			goto err_undo;
	}

	if (set)
		WRITE_ONCE(qp->stats.followed, true);
	stat_qp_note_shortfall(qp, set);
	return 0;

err_undo:
	list_for_each_entry_continue_reverse(group, &port->groups, node) {
		if (group->table->bind)
			stat_qp_place(qp, group, qp->stats.set, false, NULL);
	}
	stat_qp_note_shortfall(qp, qp->stats.set);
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

/* A set belongs to one port, so a QP that changes ports leaves it, unless that fails. */
static int qp_take_port(struct ib_qp *qp, struct rdma_stat_port *port)
{
	struct rdma_stat_set *set = qp->stats.set;
	int err;

	if (port->stopped)
		return -ENODEV;

	WRITE_ONCE(qp->stats.port, port);
	if (set && set->key.port == port)
		return 0;

	stat_watches_follow(&qp->stats, port);
	err = set ? stat_qp_move(qp, port, NULL, NULL) : 0;
	if (!err)
		stat_set_remove(qp);
	return err;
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

	guard(mutex)(&port->stats->config);
	return qp_take_port(qp, port) ?: stat_qp_move(qp, port, qp->stats.set, NULL);
}
EXPORT_SYMBOL_GPL(rdma_stat_qp_place);

static bool modify_names_port(struct ib_qp *qp, const struct ib_qp_attr *attr, int attr_mask)
{
	return attr_mask & IB_QP_PORT && attr_mask & IB_QP_STATE && attr->qp_state == IB_QPS_INIT &&
	       !qp->stats.running && qp->device->stats &&
	       rdma_is_port_valid(qp->device, attr->port_num) &&
	       (READ_ONCE(qp->stats.followed) || READ_ONCE(qp->stats.port) ||
		stat_port_has_sets(stat_port(qp->device, attr->port_num)));
}

/* Memory reclaim may wait for a kernel QP, so as a rule that must not wait for the lock. */
static bool qp_needs_no_source(struct ib_qp *qp, struct rdma_stat_port *port)
{
	struct rdma_stat_group *group;

	if (!rdma_is_kernel_res(&qp->res) || READ_ONCE(qp->stats.followed))
		return false;

	for (int slot = 0; slot < RDMA_STAT_SLOTS; slot++) {
		if (READ_ONCE(qp->stats.bindings[slot].wanted))
			return false;
	}
	stat_for_each_group(group, port) {
		if (group->table->exclusive && group->table->exclusive(qp, port->num))
			return false;
	}
	return true;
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
	if (qp_needs_no_source(qp, port)) {
		WRITE_ONCE(qp->stats.port, port);
		return false;
	}

	guard(mutex)(&port->stats->config);
	if (qp_take_port(qp, port) || qp->stats.set)
		return false;

	stat_set_join_auto(qp);
	if (!qp->stats.set)
		stat_qp_move(qp, port, NULL, NULL);
	qp_leave_other_ports(qp, port);
	return qp->stats.set;
}

/* In its new state the device may let go of the sources that @qp had to keep. */
static void qp_share_again(struct ib_qp *qp)
{
	struct rdma_stat_queue *queue = &qp->stats;

	guard(mutex)(&qp->device->stats->config);
	queue->stray = false;
	for (int slot = 0; slot < RDMA_STAT_SLOTS; slot++) {
		struct rdma_stat_source *source = queue->bindings[slot].wanted;

		if (source && source->exclusive && !source->group->port->stopped)
			stat_queue_place(queue, source->group, queue->set, NULL);
	}
}

/* A QP that a job adopted in INIT may run before the device lets it follow, or for good. */
static void qp_check_lag(struct ib_qp *qp)
{
	struct rdma_stat_binding *binding = qp->stats.bindings;
	struct rdma_stat_set *set;

	while (rdma_stat_binding_is(binding, READ_ONCE(binding->wanted))) {
		if (++binding == qp->stats.bindings + RDMA_STAT_SLOTS)
			return;
	}

	guard(mutex)(&qp->device->stats->config);
	set = qp->stats.set;
	if (set && set->key.job)
		stat_job_miss(set->key.port, set->key.job, qp);
}

void rdma_stat_modify_qp_end(struct ib_qp *qp, const struct ib_qp_attr *attr, int attr_mask,
			     bool joined, int err)
{
	if (!err && attr_mask & IB_QP_STATE) {
		qp->stats.running = attr->qp_state != IB_QPS_RESET && attr->qp_state != IB_QPS_INIT;
		if (READ_ONCE(qp->stats.stray))
			qp_share_again(qp);
		if (attr->qp_state == IB_QPS_RTR || attr->qp_state == IB_QPS_RTS)
			qp_check_lag(qp);
	}
	if (!err || !modify_names_port(qp, attr, attr_mask))
		return;

	guard(mutex)(&qp->device->stats->config);
	if (joined && qp->stats.set && !stat_qp_move(qp, qp->stats.set->key.port, NULL, NULL))
		stat_set_remove(qp);
	WRITE_ONCE(qp->stats.port, rdma_is_port_valid(qp->device, qp->port) ?
				   stat_port(qp->device, qp->port) : NULL);
}

/* Sets and watches can still reach a QP whose number the device has given away. */
void rdma_stat_qp_dying(struct ib_qp *qp, bool dying)
{
	if (READ_ONCE(qp->stats.followed)) {
		guard(mutex)(&qp->device->stats->config);
		qp->stats.dying = dying;
	}
}

static void queue_unbind(struct rdma_stat_queue *queue)
{
	for (int slot = 0; slot < RDMA_STAT_SLOTS; slot++) {
		rdma_stat_binding_want(&queue->bindings[slot], NULL);
		rdma_stat_binding_leave(&queue->bindings[slot]);
	}
}

/* The device has let go of @qp, and only its set and its watches can find it. */
void rdma_stat_qp_destroyed(struct ib_qp *qp)
{
	if (qp->stats.followed) {
		guard(mutex)(&qp->device->stats->config);
		stat_watches_orphan(&qp->stats);
		stat_set_remove(qp);
	}
	queue_unbind(&qp->stats);
}

/*
 * The driver frees @wq, and may wait for a user's page fault on the way. So it is
 * called without the config lock, while the watches follow a copy that is dying.
 */
int rdma_stat_destroy_wq(struct ib_wq *wq, struct ib_udata *udata)
{
	struct ib_device *device = wq->device;
	struct rdma_stat_queue queue;
	int err;

	if (!wq->stats.followed)
		return device->ops.destroy_wq(wq, udata);

	scoped_guard(mutex, &device->stats->config) {
		queue = wq->stats;
		queue.dying = true;
		stat_watches_relocate(&wq->stats, &queue);
	}

	err = device->ops.destroy_wq(wq, udata);

	guard(mutex)(&device->stats->config);
	if (err) {
		stat_watches_relocate(&queue, &wq->stats);
		return err;
	}

	stat_watches_orphan(&queue);
	queue_unbind(&queue);
	return 0;
}
