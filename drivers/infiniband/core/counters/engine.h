/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counter engine.
 *
 * A group is a driver's table on one port. Its sources are the instances of that
 * table: the default set, the sets that QPs are bound to, the members of a bond.
 * A view has a total for every field of its port, and links to the sources that
 * feed it. The port's own view is linked to them all.
 *
 * Counts are pushed. A new sample adds its difference from the last one to every
 * linked view, in one step under the port's lock. So a total never falls, reading
 * it costs the same for any number of sources, and a source that goes has already
 * left all it counted behind.
 *
 * Locks, outermost first:
 *   rdma_stat_device.config	sets, modes, and where each QP counts
 *   the driver's QP lock	bindings
 *   rdma_stat_port.lock	groups, sources, links, views
 *
 * The first two are held across firmware commands, so no reader takes them. A user
 * can make a page fault last for ever, so nothing under them may touch user memory
 * or wait for a lock that is held across that.
 */
#ifndef _RDMA_COUNTERS_ENGINE_H
#define _RDMA_COUNTERS_ENGINE_H

#include <linux/cleanup.h>
#include <linux/rhashtable-types.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <rdma/rdma_stats.h>

#include "hooks.h"

/* Sources of one table on one port. A refresh walks them under a spinlock. */
#define STAT_MAX_SOURCES	16384
/* Processes that can scrape a port at once and each be credited for its waits. */
#define STAT_READERS		32
/* The most files that counters/ has, and the age in milliseconds that they accept. */
#define STAT_PMA_FILES		21
#define STAT_PMA_MAX_AGE	10

/* A query that has run for this long counts as stalled. */
#define STAT_STALL_TIME		ms_to_ktime(1500)

#define STAT_NEVER		KTIME_MIN

struct stat_files;
struct stat_flows;
struct stat_job;
struct stat_legacy;
struct stat_pma_agent;
struct stat_watch;

/**
 * struct rdma_stat_group - a table on a port
 * @port: the port
 * @table: the table
 * @node: in the port's list, in the order that users see
 * @index: its lane in each view
 * @base: where its totals start in each view
 * @enabled: for an optional table, a bit for each field that is on
 * @asked: those of them that the administrator has named
 * @optional: for an optional table, the default source while a field is on
 * @watches: those that follow a queue here, under the config lock
 * @sources: all sources
 * @num_sources: how many
 * @queue: the sources that await a query, in the order of their tickets
 * @tickets: the last ticket given out
 * @served: the last ticket whose query has ended
 * @retire_ticket: that of the last source to retire
 * @wake_at: the lowest ticket that someone waits for
 * @wait: where they wait
 * @busy_since: when the running query began, or 0
 * @turn_taken: a reader runs it, and the worker stands back
 * @worker: runs the queries, so that no reader sleeps in the firmware
 * @sampler: asks for samples that no reader asks for
 * @backoff: the sampler's pause after a failure, or 0
 * @scratch: the running query's values
 * @own_names: the names in @fields are allocated
 * @saturates: some of them stick at their maximum
 * @num_fields: how many of the table's fields are offered
 * @fields: those fields
 */
struct rdma_stat_group {
	struct rdma_stat_port *port;
	const struct rdma_stat_table *table;
	struct list_head node;
	unsigned int index;
	unsigned int base;
	unsigned long enabled;
	unsigned long asked;
	struct rdma_stat_source *optional;
	struct hlist_head watches;

	struct list_head sources;
	unsigned int num_sources;
	struct list_head queue;
	u64 tickets;
	u64 served;
	u64 retire_ticket;
	u64 wake_at;
	wait_queue_head_t wait;
	ktime_t busy_since;
	bool turn_taken;
	struct work_struct worker;
	struct delayed_work sampler;
	ktime_t backoff;
	u64 *scratch;

	bool own_names;
	bool saturates;
	unsigned int num_fields;
	struct rdma_stat_field fields[];
};

/**
 * struct stat_lane - the sources of one group that feed a view
 * @links: to those sources
 * @oldest: none of their samples is older than this
 */
struct stat_lane {
	struct list_head links;
	ktime_t oldest;
};

/**
 * struct stat_view - totals over sources
 * @ref: each link holds one, so a view receives the last counts of its sources
 * @parent: for a cgroup's set or job, the job that gets all it gets
 * @lanes: by group index
 * @totals: by group base plus field index
 */
struct stat_view {
	refcount_t ref;
	struct stat_view *parent;
	struct stat_lane *lanes;
	u64 totals[];
};

/**
 * struct rdma_stat_link - a source feeds a view
 * @source: the source
 * @view: the view
 * @source_node: in the source's list
 * @lane_node: in the view's lane for the source's group
 */
struct rdma_stat_link {
	struct rdma_stat_source *source;
	struct stat_view *view;
	struct list_head source_node;
	struct list_head lane_node;
};

/**
 * struct stat_survey - the state of some sources, for a reader
 * @oldest: the time of their oldest sample
 * @error: why one is too old for the reader; -EAGAIN if none has failed
 * @ticket: the last query that may mend that
 * @awaited: one is too old and has not failed, so its query is still to come
 */
struct stat_survey {
	ktime_t oldest;
	int error;
	u64 ticket;
	bool awaited;
};

/**
 * struct stat_reader - a process in the middle of reading a port's files
 * @tgid: the process
 * @begin: when it first waited
 * @waited: how long it has waited since
 * @end: when its last wait ended
 */
struct stat_reader {
	pid_t tgid;
	ktime_t begin;
	ktime_t waited;
	ktime_t end;
};

/**
 * struct rdma_stat_port - the counters of a port or, as number 0, of a device
 * @stats: the device's
 * @num: the port number
 * @lock: see above
 * @groups: fixed once the device is registered
 * @num_groups: lanes in a view
 * @num_totals: totals in a view
 * @names_size: the bytes in the names of all its tables and fields
 * @view: the port's totals
 * @rest: if it can count by QP, the part of those that goes to no job
 * @stopped: the device is unregistered, and is queried no more
 * @lifespan: the age in milliseconds that hw_counters/ accepts
 * @auto_mask: how new QPs are grouped into sets, or 0
 * @auto_optional: the sets that auto mode makes want the optional tables
 * @tracks_traffic: accounting by cgroup keeps the optional tables by QP on
 * @num_sets: how many sets there are
 * @jobs: by cgroup id; its lock lets readers take a reference
 * @reaper: drops the jobs of removed cgroups
 * @missed: how many QPs have not counted for their job
 * @legacy: for a driver that has get_hw_stats()
 * @hw_files: hw_counters/
 * @pma_files: counters/
 * @owns_pma: as given to rdma_stat_check_pma(), or NULL
 * @agent: for a port whose performance management agent is the engine
 * @readers: the latest ones
 */
struct rdma_stat_port {
	struct rdma_stat_device *stats;
	u32 num;
	spinlock_t lock; /* see the top of this file */
	struct list_head groups;
	unsigned int num_groups;
	unsigned int num_totals;
	size_t names_size;
	struct stat_view *view;
	struct stat_view *rest;
	bool stopped;
	unsigned int lifespan;
	u32 auto_mask;
	bool auto_optional;
	bool tracks_traffic;
	unsigned int num_sets;
	struct xarray jobs;
	struct delayed_work reaper;
	u64 missed;
	struct stat_legacy *legacy;
	struct stat_files *hw_files;
	struct stat_files *pma_files;
	bool (*owns_pma)(struct ib_device *device, u32 port_num);
	struct stat_pma_agent *agent;
	struct stat_reader readers[STAT_READERS];
};

/**
 * struct rdma_stat_device - the counters of one registration of a device
 * @device: the device
 * @generation: differs from that of every other registration since boot
 * @config: see above
 * @sets: by id; its lock lets readers take a reference
 * @next_set: where the search for a free id starts
 * @auto_sets: the sets that auto mode made, by key
 * @accounts: what unprivileged users hold; see quota.c
 * @flows: how it counts flows, if it does; see bulk.c
 * @num_ports: the highest port number plus one
 * @ports: by number
 */
struct rdma_stat_device {
	struct ib_device *device;
	u64 generation;
	struct mutex config; /* see the top of this file */
	struct xarray sets;
	u32 next_set;
	struct rhashtable auto_sets;
	struct hlist_head accounts;
	struct stat_flows *flows;
	unsigned int num_ports;
	struct rdma_stat_port ports[] __counted_by(num_ports);
};

/**
 * struct stat_set_key - what the QPs of an auto mode set have in common
 * @port: their port
 * @pid: their process, if the mask asks for it
 * @job: their cgroup, if the mask asks for it
 * @mask: the mode that made the set, or 0 for a manual set
 * @qp_type: their type, if the mask asks for it
 */
struct stat_set_key {
	struct rdma_stat_port *port;
	struct pid *pid;
	struct stat_job *job;
	u32 mask;
	u32 qp_type;
};

/**
 * struct rdma_stat_set - QPs that an administrator counts together
 * @ref: one while it has QPs, and one for each reader
 * @id: its number in the user interface, which the hardware never sees
 * @key: its port, and what auto mode finds it by
 * @hash: in the device's auto_sets
 * @kernel: its QPs are the kernel's
 * @optional: it wants the optional tables that count by QP, whenever they are
 *	enabled; fixed before its first QP joins
 * @incomplete: a bit for each slot whose totals lack the counts of some QP
 * @view: its totals
 * @shared: by slot, the source for those of its QPs that have none of their own
 * @qps: indexed by resource id; readers use the indexes only
 * @num_qps: how many QPs it has
 * @rcu: for the hash table, which may still walk over it
 */
struct rdma_stat_set {
	struct kref ref;
	u32 id;
	struct stat_set_key key;
	struct rhash_head hash;
	bool kernel;
	bool optional;
	u8 incomplete;
	struct stat_view *view;
	struct rdma_stat_source *shared[RDMA_STAT_SLOTS];
	struct xarray qps;
	unsigned int num_qps;
	struct rcu_head rcu;
};

#define stat_for_each_group(group, p) list_for_each_entry(group, &(p)->groups, node)

static inline struct rdma_stat_port *stat_port(struct ib_device *device, u32 port_num)
{
	return &device->stats->ports[port_num];
}

static inline bool stat_group_is(const struct rdma_stat_group *group, unsigned int flags)
{
	return group->table->flags & flags;
}

static inline bool stat_field_enabled(const struct rdma_stat_group *group, unsigned int i)
{
	return !stat_group_is(group, RDMA_STAT_OPTIONAL) || test_bit(i, &group->enabled);
}

/* Whether @group has a default source, beside which queues can have others. */
static inline bool stat_group_on(const struct rdma_stat_group *group)
{
	return !stat_group_is(group, RDMA_STAT_OPTIONAL) || group->optional;
}

static inline struct rdma_stat_queue *stat_qp_queue(struct ib_qp *qp)
{
	return &qp->real_qp->stats;
}

static inline struct rdma_stat_queue *stat_wq_queue(struct ib_wq *wq)
{
	WRITE_ONCE(wq->stats.is_wq, true);
	return &wq->stats;
}

/* NULL for a WQ. */
static inline struct ib_qp *stat_queue_qp(struct rdma_stat_queue *queue)
{
	return queue->is_wq ? NULL : container_of(queue, struct ib_qp, stats);
}

static inline struct ib_wq *stat_queue_wq(struct rdma_stat_queue *queue)
{
	return container_of(queue, struct ib_wq, stats);
}

static inline struct stat_lane *stat_lane(struct stat_view *view,
					  const struct rdma_stat_group *group)
{
	return &view->lanes[group->index];
}

/* The first of the views that tell whose counts @source's are: its job's, or the rest. */
static inline struct stat_view *stat_source_account(const struct rdma_stat_source *source)
{
	struct stat_view *job = source->owner ? source->owner->view->parent : NULL;

	if (!source->group->table->bind || source->may_fall)
		return NULL;
	return job ?: source->group->port->rest;
}

static inline bool stat_port_owns_pma(const struct rdma_stat_port *port)
{
	return !port->owns_pma || port->owns_pma(port->stats->device, port->num);
}

/* device.c */
struct rdma_restrack_entry *stat_resource_next(struct rdma_stat_device *stats,
					       enum rdma_restrack_type type, unsigned long *id);

/* genl.c */
bool stat_genl_admin(const struct sk_buff *skb, struct ib_device *device);

/* source.c */
struct rdma_stat_source *stat_source_create(struct rdma_stat_group *group, struct stat_view *owner,
					    bool required);
struct rdma_stat_source *stat_source_get(struct rdma_stat_source *source);
void stat_source_put(struct rdma_stat_source *source);
void stat_source_discard(struct rdma_stat_source *source);
void stat_source_destroy(struct rdma_stat_source *source);
int stat_source_set_owner(struct rdma_stat_source *source, struct stat_view *owner);
void stat_source_update(struct rdma_stat_source *source, u64 *values, int err);

/* refresh.c */
ktime_t stat_now(void);
void stat_refresh_init(struct rdma_stat_group *group);
void stat_refresh_stop(struct rdma_stat_group *group);
void stat_refresh_resume(struct rdma_stat_group *group);
void stat_sampler_start(struct rdma_stat_source *source);
u64 stat_source_enqueue(struct rdma_stat_source *source);
void stat_source_request(struct rdma_stat_source *source, ktime_t since);
int stat_source_sync(struct rdma_stat_source *source);
int stat_ticket_wait_for(struct rdma_stat_group *group, u64 ticket, ktime_t patience);
int stat_ticket_wait(struct rdma_stat_group *group, u64 ticket);
void stat_ticket_flush(struct rdma_stat_group *group, u64 ticket);
bool stat_turn_take(struct rdma_stat_source *source);
int stat_turn_wait(struct completion *done);
void stat_turn_end(struct rdma_stat_source *source, int err);

/* view.c */
struct stat_view *stat_view_create(struct rdma_stat_port *port);
void stat_view_set_parent(struct stat_view *view, struct stat_view *parent);
void stat_view_put(struct stat_view *view);
struct rdma_stat_link *stat_link_create(struct rdma_stat_source *source, struct stat_view *view);
void stat_link_destroy(struct rdma_stat_link *link);
void stat_view_request(struct stat_view *view, struct rdma_stat_group *group, ktime_t since);
void stat_view_survey(struct stat_view *view, struct rdma_stat_group *group, ktime_t since,
		      const struct stat_view *account, struct stat_survey *survey);
int stat_view_settle(struct stat_view *view, struct rdma_stat_group *group, ktime_t since,
		     ktime_t patience, struct stat_survey *survey);
int stat_view_wait(struct stat_view *view, struct rdma_stat_group *group, ktime_t since);
int stat_port_refresh(struct rdma_stat_group *group, unsigned int max_age, ktime_t after);

/* optional.c */
int stat_optional_prepare(struct rdma_stat_port *port, const unsigned long *wanted,
			  struct netlink_ext_ack *extack);
void stat_optional_commit(struct rdma_stat_port *port, const unsigned long *wanted);
void stat_optional_abort(struct rdma_stat_port *port);

/* set.c */
int stat_sets_init(struct rdma_stat_device *stats);
void stat_sets_release(struct rdma_stat_device *stats);
bool stat_port_has_sets(struct rdma_stat_port *port);
int stat_port_check_sets(struct rdma_stat_port *port, struct netlink_ext_ack *extack);
enum rdma_nl_counter_mode stat_port_mode(struct rdma_stat_port *port, u32 *mask);
int stat_port_set_auto(struct rdma_stat_port *port, u32 mask, bool optional,
		       struct netlink_ext_ack *extack);
int stat_port_check_manual(struct rdma_stat_port *port, struct netlink_ext_ack *extack);
struct rdma_stat_set *stat_set_next(struct rdma_stat_device *stats, u32 id);
void stat_set_put(struct rdma_stat_set *set);
void stat_set_join_auto(struct ib_qp *qp);
int stat_set_join(struct rdma_stat_port *port, struct ib_qp *qp, const u32 *id,
		  struct netlink_ext_ack *extack);
int stat_set_leave(struct rdma_stat_port *port, struct ib_qp *qp, u32 id,
		   struct netlink_ext_ack *extack);
void stat_set_remove(struct ib_qp *qp);

DEFINE_FREE(stat_set, struct rdma_stat_set *, stat_set_put(_T))

/* qp.c */
struct rdma_stat_port *stat_queue_port(struct rdma_stat_queue *queue);
bool stat_queue_counts(struct rdma_stat_queue *queue, const struct rdma_stat_group *group,
		       unsigned int i);
struct rdma_stat_source *stat_queue_own(struct rdma_stat_queue *queue,
					const struct rdma_stat_group *group);
int stat_queue_place(struct rdma_stat_queue *queue, struct rdma_stat_group *group,
		     struct rdma_stat_set *set, struct netlink_ext_ack *extack);
int stat_qp_place(struct ib_qp *qp, struct rdma_stat_group *group, struct rdma_stat_set *set,
		  bool strict, struct netlink_ext_ack *extack);
void stat_qp_note_shortfall(struct ib_qp *qp, struct rdma_stat_set *set);
int stat_qp_move(struct ib_qp *qp, struct rdma_stat_port *port, struct rdma_stat_set *set,
		 struct netlink_ext_ack *extack);

/* watch.c, for front ends */
struct stat_watch *stat_watch_begin(struct rdma_stat_queue *queue, struct rdma_stat_group *group);
void stat_watch_request(struct stat_watch *watch, ktime_t since);
int stat_watch_wait(struct stat_watch *watch, ktime_t since);
u64 stat_watch_total(struct stat_watch *watch, unsigned int i);
int stat_watch_end(struct stat_watch *watch);
void stat_watch_free(struct stat_watch *watch);

/* watch.c, for the engine */
bool stat_watches_want(struct rdma_stat_queue *queue, const struct rdma_stat_group *group);
int stat_watches_charge(struct rdma_stat_queue *queue, struct rdma_stat_group *group,
			struct rdma_stat_account **account);
int stat_watches_link(struct rdma_stat_queue *queue, struct rdma_stat_source *source);
void stat_watches_moved(struct rdma_stat_queue *queue, struct rdma_stat_group *group);
void stat_watches_follow(struct rdma_stat_queue *queue, struct rdma_stat_port *port);
void stat_watches_disabled(struct rdma_stat_group *group);
void stat_watches_relocate(struct rdma_stat_queue *from, struct rdma_stat_queue *to);
void stat_watches_orphan(struct rdma_stat_queue *queue);

/* quota.c */
struct rdma_stat_account *stat_quota_charge(struct rdma_stat_group *group, kuid_t uid, bool force);
void stat_quota_release(struct rdma_stat_account *account);

/* legacy.c, pma.c, pma_agent.c, sysfs.c */
int stat_legacy_describe(struct rdma_stat_port *port);
void stat_legacy_release(struct rdma_stat_port *port);
int stat_pma_describe(struct rdma_stat_port *port);
const char *stat_pma_file_name(unsigned int index);
void stat_pma_agent_start(struct rdma_stat_port *port);
const struct attribute_group *stat_pma_agent_dir(struct rdma_stat_port *port);
int stat_files_create(struct rdma_stat_port *port);
void stat_files_release(struct rdma_stat_port *port);

#endif /* _RDMA_COUNTERS_ENGINE_H */
