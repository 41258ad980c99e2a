/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Verbs counters objects.
 *
 * An object is an array of values. An attachment brings it the counts of one slot
 * of a bulk or of one watch, and its points say which field adds to which value.
 * Each value is a banked amount plus, for each point, that field's latest sample.
 * So attaching banks the negated sample, and removing an attachment banks its last.
 *
 * All flows that name an object in a count spec share one attachment, which lasts
 * until other points replace it. Any other attachment has one target, and ends when
 * it is detached or the target goes. Nothing counts in its slot after that, so the
 * last sample can wait until someone reads the object or needs the room.
 *
 * ib_uverbs keeps an object and a target alive during a call, and the device
 * registered for as long as a context exists. Locks, outermost first:
 *   rdma_counters_context.config	all changes, and the pool
 *   the engine's, in engine.h, except that between the last two comes
 *   rdma_counters_context.lock		values and lists of attachments
 *
 * A change holds both; a reader takes only the second.
 */
#ifndef _RDMA_COUNTERS_OBJECT_H
#define _RDMA_COUNTERS_OBJECT_H

#include "bulk.h"
#include "verbs.h"

/**
 * struct rdma_counters_context - what the objects of a verbs context share
 * @device: its device
 * @config: see above
 * @lock: see above
 * @pool: its flow counters
 * @targets: by handle, the first of the attachments that have not ended
 * @bytes: what its objects take, against a limit
 */
struct rdma_counters_context {
	struct ib_device *device;
	struct mutex config; /* see the top of this file */
	spinlock_t lock; /* likewise */
	struct stat_pool pool;
	struct xarray targets;
	size_t bytes;
};

/**
 * struct stat_attachment - points of one object, on fields of one table
 * @node: in the object's list
 * @sibling: the next one of the same target
 * @object: the object
 * @bulk: for flows, where they count
 * @watch: for a QP or WQ, likewise
 * @ended: when it stopped counting, or KTIME_MAX
 * @users: the flows of a count spec, or the readers that wait for @watch
 * @slot: in @bulk
 * @is_watch: it has @watch and not @bulk
 * @banked: it is on its way out, and adds nothing any more
 * @num_points: how many there are
 * @points: as &struct rdma_stat_point
 *
 * With two points, this and the object each fill 64 bytes. There may be millions.
 */
struct stat_attachment {
	struct hlist_node node;
	struct stat_attachment *sibling;
	struct stat_object *object;
	union {
		struct stat_bulk *bulk;
		struct stat_watch *watch;
	};
	ktime_t ended;
	u32 users:30;
	u32 is_watch:1;
	u32 banked:1;
	u16 slot;
	u16 num_points;
	struct {
		u16 field;
		u16 index;
	} points[];
};

/**
 * struct stat_object - a verbs counters object
 * @counters: its use count includes the attachments that have a target
 * @context: its context
 * @attachments: all of them
 * @spec: the one for count specs
 * @banked: one for each value
 * @num_values: the highest index that a point has had, plus one
 * @num_points: of all attachments
 * @num_ended: those of them that belong to ended attachments
 * @banked_order: @banked has room for two to the power of this
 * @kept: it has had a target, so it stays readable
 */
struct stat_object {
	struct ib_counters counters;
	struct rdma_counters_context *context;
	struct hlist_head attachments;
	struct stat_attachment *spec;
	u64 *banked;
	u16 num_values;
	u16 num_points;
	u16 num_ended;
	u8 banked_order;
	bool kept;
};

static inline struct stat_object *to_object(struct ib_counters *counters)
{
	return container_of(counters, struct stat_object, counters);
}

/* object.c */
struct stat_attachment *stat_attachment_alloc(struct stat_object *object,
					      const struct rdma_stat_point *points,
					      unsigned int count);
int stat_attachment_take_slot(struct stat_attachment *attachment, u64 *start);
void stat_attachment_free(struct stat_attachment *attachment);
int stat_object_reserve(struct stat_object *object, unsigned int num_points, u32 max_index);
void stat_attachment_publish(struct stat_attachment *attachment, const u64 *start);
void stat_attachment_end(struct stat_attachment *attachment);
int stat_attachment_remove(struct stat_attachment *attachment);

/* object_read.c */
int stat_attachment_sum(struct stat_attachment *attachment, ktime_t since, u64 *values);

#endif /* _RDMA_COUNTERS_OBJECT_H */
