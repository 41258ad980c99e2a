// SPDX-License-Identifier: GPL-2.0
/*
 * Dividing a port's counts among jobs.
 *
 * The kernel lists cgroups as a tree whose counts include descendants. A job is an
 * outermost cgroup that is no holder and has nothing of a higher rank inside, so no
 * job contains another. What the tree's root has beyond the jobs is the share
 * "other": jobs that have been removed, and processes that run in a holder.
 *
 * Changes are subtracted just as totals are. So when a job is removed, its total
 * moves to "other" but makes no rate there.
 */
#include "cmd.h"

struct node {
	struct reading *reading;
	const char *path;
	size_t length;
	struct node *parent;
	enum rank rank;
	enum rank highest_inside;
	bool covered;	/* by the share of an ancestor, or its own */
};

static int node_order(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return ORDER(a->length, b->length) ?: memcmp(a->path, b->path, a->length);
}

/*
 * A cgroup comes after its parent, and the root first. Cgroups that come and go
 * during the dump can leave one without a parent, or with a path seen before. It
 * is then left to the ancestors that count it.
 */
static void build_tree(struct node *nodes, void **readings, size_t count)
{
	void *index = NULL;

	for (size_t i = 0; i < count; i++) {
		struct node *node = &nodes[i], **found, parent;

		node->reading = readings[i];
		node->path = node->reading->record->cgroup_path;
		node->length = strlen(node->path);
		node->rank = cgroup_rank(node->path);

		parent = *node;
		while (parent.length > 1 && parent.path[--parent.length] != '/')
			;
		found = tfind(&parent, &index, node_order);
		node->parent = found ? *found : NULL;
		found = need(tsearch(node, &index, node_order));
		node->covered = *found != node || (i && !node->parent);
	}
	tdestroy(index, keep);

	while (count--) {
		struct node *node = &nodes[count];
		enum rank rank = node->rank > node->highest_inside ? node->rank :
								     node->highest_inside;

		if (node->parent && node->parent->highest_inside < rank)
			node->parent->highest_inside = rank;
	}
}

static void take_away(uint64_t *whole, uint64_t part)
{
	*whole -= part < *whole ? part : *whole;
}

static void subtract(struct reading *other, const struct reading *job)
{
	take_away(&other->qps, job->qps);
	take_away(&other->missed_qps, job->missed_qps);
	for (size_t i = 0; i < job->record->num_counters; i++) {
		struct amount *whole = reading_find(other, job->record->counters[i].name, i);

		if (!whole)
			continue;
		take_away(&whole->total, job->amounts[i].total);
		take_away(&whole->change, job->amounts[i].change);
		if (!job->amounts[i].seconds)
			whole->seconds = 0;
	}
}

static bool is_empty(const struct reading *reading)
{
	for (size_t i = 0; i < reading->record->num_counters; i++) {
		if (reading->amounts[i].total)
			return false;
	}
	return !reading->qps && !reading->missed_qps;
}

static void add_share(struct list *shares, enum share_kind kind, struct reading *reading)
{
	struct share *share = zeroed(1, sizeof(*share));

	*share = (struct share){ kind, reading };
	list_add(shares, share);
}

/* @readings are the cgroups of one port. */
static void divide(struct list *shares, void **readings, size_t count)
{
	struct node *nodes = zeroed(count, sizeof(*nodes));
	const struct reading *root = readings[0];
	struct reading *other = reading_create(root->record);

	memcpy(other->amounts, root->amounts, root->record->num_counters * sizeof(*root->amounts));
	build_tree(nodes, readings, count);
	for (struct node *node = nodes; node < nodes + count; node++) {
		if (node->covered || (node->parent && node->parent->covered)) {
			node->covered = true;
		} else if (node->rank != RANK_HOLDER && node->rank >= node->highest_inside) {
			node->covered = true;
			add_share(shares, SHARE_JOB, node->reading);
			subtract(other, node->reading);
		}
	}
	if (is_empty(other))
		reading_free(other);
	else
		add_share(shares, SHARE_OTHER, other);
	free(nodes);
}

static bool is_sibling(const struct reading *cgroup, const struct reading *reading)
{
	return reading->record->scope == RDMASTAT_SCOPE_CGROUP &&
	       reading->record->generation == cgroup->record->generation &&
	       reading->record->port == cgroup->record->port;
}

void shares_find(const struct report *report, struct list *shares)
{
	void **readings = report->readings.at;

	for (size_t i = 0, count; i < report->readings.count; i += count) {
		struct reading *reading = readings[i];

		count = 1;
		if (reading->record->scope == RDMASTAT_SCOPE_UNATTRIBUTED &&
		    !options.filter.cgroup_id)
			add_share(shares, SHARE_UNATTRIBUTED, reading);
		if (reading->record->scope != RDMASTAT_SCOPE_CGROUP)
			continue;
		if (options.tree) {
			add_share(shares, SHARE_JOB, reading);
			continue;
		}
		while (i + count < report->readings.count &&
		       is_sibling(reading, readings[i + count]))
			count++;
		divide(shares, readings + i, count);
	}
}

void share_free(void *item)
{
	struct share *share = item;

	if (share->kind == SHARE_OTHER)
		reading_free(share->reading);
	free(share);
}
