// SPDX-License-Identifier: GPL-2.0
/*
 * Watches: what one QP or WQ adds to one table, from some moment on.
 *
 * A watched queue has a source of its own, which all its watches of that table
 * link to. A watch has a view for each port that its queue has counted in. Its
 * totals are the sum over those, and outlast both the queue and the watching.
 *
 * A watch breaks if it can no longer follow its queue: the administrator turns its
 * table off, or the queue goes to a port that has no source for it. Readers then
 * get an error until the watch is ended, and after that the counts up to the break.
 *
 * The config lock covers all but reading. The owner of a watch keeps the device
 * registered, and may read it from many threads, but not while it frees it.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/slab.h>

#include "engine.h"

/* Of one queue. Its source feeds them all under a spinlock. */
#define MAX_WATCHES 256

/**
 * struct watch_leg - what a watch has counted on one port
 * @next: the leg before this one; never changes
 * @group: the watch's table on that port
 * @view: the totals
 */
struct watch_leg {
	struct watch_leg *next;
	struct rdma_stat_group *group;
	struct stat_view *view;
};

/**
 * struct stat_watch - a watch
 * @stats: its device's
 * @queue: its queue, or NULL once either has ended or the watch has broken
 * @group: its table on the port that @queue counts in
 * @queue_node: in the list of @queue
 * @group_node: in the list of @group
 * @legs: only ever added to, at the front
 * @payer: the user whose quota it draws on, or INVALID_UID
 * @error: why it has broken, or 0
 */
struct stat_watch {
	struct rdma_stat_device *stats;
	struct rdma_stat_queue *queue;
	struct rdma_stat_group *group;
	struct hlist_node queue_node;
	struct hlist_node group_node;
	struct watch_leg *legs;
	kuid_t payer;
	int error;
};

static struct watch_leg *first_leg(struct stat_watch *watch)
{
	/* Pairs with the release in watch_link(). */
	return smp_load_acquire(&watch->legs);
}

/* Whether field numbers mean the same in both. */
static bool groups_match(const struct rdma_stat_group *a, const struct rdma_stat_group *b)
{
	return a->table == b->table && a->num_fields == b->num_fields;
}

/* What stands for @like on @port, if that is counting. */
static struct rdma_stat_group *port_group(struct rdma_stat_port *port,
					  const struct rdma_stat_group *like)
{
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (groups_match(group, like) && stat_group_on(group))
			return group;
	}
	return NULL;
}

static int watch_link(struct stat_watch *watch, struct rdma_stat_source *source)
{
	struct watch_leg *leg = watch->legs;

	while (leg && leg->group != source->group)
		leg = leg->next;

	if (!leg) {
		leg = kmalloc(sizeof(*leg), GFP_KERNEL_ACCOUNT);
		if (!leg)
			return -ENOMEM;

		leg->next = watch->legs;
		leg->group = source->group;
		leg->view = stat_view_create(source->group->port);
		if (!leg->view) {
			kfree(leg);
			return -ENOMEM;
		}
		/* Readers take no lock. */
		smp_store_release(&watch->legs, leg);
	}
	return stat_link_create(source, leg->view) ? 0 : -ENOMEM;
}

static void watch_set_group(struct stat_watch *watch, struct rdma_stat_group *group)
{
	hlist_del_init(&watch->group_node);
	hlist_add_head(&watch->group_node, &group->watches);
	watch->group = group;
}

/* Its links stay, and bring in the last counts. */
static void watch_drop(struct stat_watch *watch, int error)
{
	lockdep_assert_held(&watch->stats->config);

	hlist_del_init(&watch->queue_node);
	hlist_del_init(&watch->group_node);
	watch->queue = NULL;
	WRITE_ONCE(watch->error, error);
}

static struct stat_watch *first_watch(struct rdma_stat_queue *queue,
				      const struct rdma_stat_group *group)
{
	struct stat_watch *watch;

	hlist_for_each_entry(watch, &queue->watches, queue_node) {
		if (groups_match(watch->group, group))
			return watch;
	}
	return NULL;
}

/* Whether @queue needs a source of its own in @group. */
bool stat_watches_want(struct rdma_stat_queue *queue, const struct rdma_stat_group *group)
{
	return first_watch(queue, group);
}

/* Pay for that source. One that replaces another port's is not held against the quota. */
int stat_watches_charge(struct rdma_stat_queue *queue, struct rdma_stat_group *group,
			struct rdma_stat_account **account)
{
	struct stat_watch *watch = first_watch(queue, group);
	struct rdma_stat_account *charged = NULL;

	if (uid_valid(watch->payer))
		charged = stat_quota_charge(group, watch->payer, watch->legs);
	if (IS_ERR(charged))
		return PTR_ERR(charged);

	*account = charged;
	return 0;
}

/* @queue is about to get the new @source. */
int stat_watches_link(struct rdma_stat_queue *queue, struct rdma_stat_source *source)
{
	struct stat_watch *watch;

	hlist_for_each_entry(watch, &queue->watches, queue_node) {
		if (groups_match(watch->group, source->group) && watch_link(watch, source))
			return -ENOMEM;
	}
	return 0;
}

/* @queue has been given a source of @group, or the default one. */
void stat_watches_moved(struct rdma_stat_queue *queue, struct rdma_stat_group *group)
{
	struct stat_watch *watch;
	struct hlist_node *next;

	hlist_for_each_entry_safe(watch, next, &queue->watches, queue_node) {
		if (groups_match(watch->group, group) && stat_group_on(group))
			watch_set_group(watch, group);
		else if (watch->group->table->slot == group->table->slot)
			watch_drop(watch, -EOPNOTSUPP);
	}
}

static struct stat_watch *watch_elsewhere(struct rdma_stat_queue *queue,
					  struct rdma_stat_port *port)
{
	struct stat_watch *watch;

	hlist_for_each_entry(watch, &queue->watches, queue_node) {
		if (watch->group->port != port)
			return watch;
	}
	return NULL;
}

/* @queue is going to @port, and leaving its set. Each watch comes along or breaks. */
void stat_watches_follow(struct rdma_stat_queue *queue, struct rdma_stat_port *port)
{
	struct stat_watch *watch;

	while ((watch = watch_elsewhere(queue, port))) {
		struct rdma_stat_group *group = port_group(port, watch->group);
		int err = group ? stat_queue_place(queue, group, NULL, NULL) : 0;

		if (watch->group != group) {
			watch_drop(watch, err ?: -EOPNOTSUPP);
			queue->stray = true;
		}
	}
}

/* The optional table of @group has been turned off. */
void stat_watches_disabled(struct rdma_stat_group *group)
{
	struct stat_watch *watch;
	struct hlist_node *next;

	while (!hlist_empty(&group->watches)) {
		struct rdma_stat_queue *queue;

		queue = hlist_entry(group->watches.first, struct stat_watch, group_node)->queue;
		hlist_for_each_entry_safe(watch, next, &queue->watches, queue_node) {
			if (watch->group == group)
				watch_drop(watch, -EOPNOTSUPP);
		}
		stat_queue_place(queue, group, NULL, NULL);
	}
}

/* @to is a copy of @from, and takes its place. */
void stat_watches_relocate(struct rdma_stat_queue *from, struct rdma_stat_queue *to)
{
	struct stat_watch *watch;

	hlist_move_list(&from->watches, &to->watches);
	hlist_for_each_entry(watch, &to->watches, queue_node)
		watch->queue = to;
}

/* @queue has been destroyed. */
void stat_watches_orphan(struct rdma_stat_queue *queue)
{
	struct stat_watch *watch;
	struct hlist_node *next;

	hlist_for_each_entry_safe(watch, next, &queue->watches, queue_node)
		watch_drop(watch, 0);
}

/* Share the source that @queue already has, from a sample taken now. */
static int watch_join(struct stat_watch *watch, struct rdma_stat_queue *queue,
		      struct rdma_stat_source *own)
{
	if (queue->running && !rdma_stat_binding_is(&queue->bindings[own->group->table->slot], own))
		return -EBUSY;
	return stat_source_sync(own) ?: watch_link(watch, own);
}

static int watch_start(struct stat_watch *watch, struct rdma_stat_queue *queue,
		       struct rdma_stat_group *group)
{
	struct rdma_stat_source *own;
	int err;

	group = port_group(queue->set ? queue->set->key.port : stat_queue_port(queue), group);
	if (!group || !group->table->bind || (queue->is_wq && !group->table->bind_wq))
		return -EOPNOTSUPP;
	if (group->port->stopped || queue->dying)
		return -ENODEV;
	if (hlist_count_nodes(&queue->watches) >= MAX_WATCHES)
		return -ENOSPC;

	WRITE_ONCE(queue->followed, true);
	watch->queue = queue;
	hlist_add_head(&watch->queue_node, &queue->watches);
	watch_set_group(watch, group);

	own = stat_queue_own(queue, group);
	err = own ? watch_join(watch, queue, own) :
		    stat_queue_place(queue, group, queue->set, NULL);
	if (err)
		watch_drop(watch, 0);
	return err;
}

static void watch_unlink(struct stat_watch *watch)
{
	struct rdma_stat_link *link, *next;

	for (struct watch_leg *leg = watch->legs; leg; leg = leg->next) {
		struct stat_lane *lane = stat_lane(leg->view, leg->group);

		spin_lock(&leg->group->port->lock);
		list_for_each_entry_safe(link, next, &lane->links, lane_node)
			stat_link_destroy(link);
		spin_unlock(&leg->group->port->lock);
	}
}

static void watch_destroy(struct stat_watch *watch)
{
	struct watch_leg *leg;

	watch_unlink(watch);
	while ((leg = watch->legs)) {
		watch->legs = leg->next;
		stat_view_put(leg->view);
		kfree(leg);
	}
	kfree(watch);
}

/**
 * stat_watch_begin - count from now on what a queue adds to a table
 * @queue: from stat_qp_queue() or stat_wq_queue(); must live through this call
 * @group: one of stat_queue_port() for which stat_queue_counts() admits a field
 *
 * The calling user pays for the hardware, unless it has CAP_NET_ADMIN.
 *
 * Return: the watch, or an ERR_PTR() with nothing changed: -EOPNOTSUPP if the
 * table is off or cannot count this queue, -EBUSY if it cannot in the queue's
 * present state, -ENOSPC past the quota or the device's means, or another error.
 */
struct stat_watch *stat_watch_begin(struct rdma_stat_queue *queue, struct rdma_stat_group *group)
{
	struct stat_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL_ACCOUNT);
	int err;

	if (!watch)
		return ERR_PTR(-ENOMEM);

	watch->stats = group->port->stats;
	watch->payer = ns_capable_noaudit(&init_user_ns, CAP_NET_ADMIN) ? INVALID_UID :
									  current_uid();
	err = mutex_lock_killable(&watch->stats->config);
	if (!err) {
		err = watch_start(watch, queue, group);
		mutex_unlock(&watch->stats->config);
	}
	if (err) {
		watch_destroy(watch);
		return ERR_PTR(err);
	}
	return watch;
}

/* As stat_view_request(). */
void stat_watch_request(struct stat_watch *watch, ktime_t since)
{
	for (struct watch_leg *leg = first_leg(watch); leg; leg = leg->next)
		stat_view_request(leg->view, leg->group, since);
}

static int watch_wait(struct stat_watch *watch, ktime_t since)
{
	int err = 0;

	for (struct watch_leg *leg = first_leg(watch); leg && !err; leg = leg->next)
		err = stat_view_wait(leg->view, leg->group, since);
	return err;
}

/* As stat_view_wait(). Also fails while the watch is broken. */
int stat_watch_wait(struct stat_watch *watch, ktime_t since)
{
	return watch_wait(watch, since) ?: READ_ONCE(watch->error);
}

/* The count of field @i of the group that the watch began with. */
u64 stat_watch_total(struct stat_watch *watch, unsigned int i)
{
	u64 total = 0;

	for (struct watch_leg *leg = first_leg(watch); leg; leg = leg->next) {
		spin_lock(&leg->group->port->lock);
		total += leg->view->totals[leg->group->base + i];
		spin_unlock(&leg->group->port->lock);
	}
	return total;
}

static void watch_leave(struct stat_watch *watch)
{
	struct rdma_stat_queue *queue;

	guard(mutex)(&watch->stats->config);
	queue = watch->queue;
	watch_drop(watch, 0);
	if (queue && !watch->group->port->stopped)
		stat_queue_place(queue, watch->group, queue->set, NULL);
}

/**
 * stat_watch_end - take in the counts up to now, and no later ones
 * @watch: the watch, whose totals stay readable
 *
 * Return: 0, or the error of the last query. The watch then goes on.
 */
int stat_watch_end(struct stat_watch *watch)
{
	ktime_t now = stat_now();
	int err;

	stat_watch_request(watch, now);
	err = watch_wait(watch, now);
	if (err)
		return err;

	watch_leave(watch);
	watch_unlink(watch);
	return 0;
}

/* Whether it has ended or not. Needs no query, and cannot fail. */
void stat_watch_free(struct stat_watch *watch)
{
	watch_leave(watch);
	watch_destroy(watch);
}
