// SPDX-License-Identifier: GPL-2.0
/*
 * Views, their links to sources, and how fresh they are.
 *
 * A reader names the earliest time whose samples it accepts. It first requests
 * everything that it needs, so that the queries run side by side, and then waits.
 * After that the totals are its to read under the port's lock.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "engine.h"

struct stat_view *stat_view_create(struct rdma_stat_port *port)
{
	size_t size = struct_size_t(struct stat_view, totals, port->num_totals);
	struct stat_view *view;

	view = kzalloc(size + array_size(port->num_groups, sizeof(*view->lanes)),
		       GFP_KERNEL_ACCOUNT);
	if (!view)
		return NULL;

	refcount_set(&view->ref, 1);
	view->lanes = (void *)view + size;
	for (unsigned int i = 0; i < port->num_groups; i++) {
		INIT_LIST_HEAD(&view->lanes[i].links);
		view->lanes[i].oldest = KTIME_MAX;
	}
	return view;
}

/* For a new view. */
void stat_view_set_parent(struct stat_view *view, struct stat_view *parent)
{
	view->parent = parent;
	if (parent)
		refcount_inc(&parent->ref);
}

void stat_view_put(struct stat_view *view)
{
	while (view && refcount_dec_and_test(&view->ref)) {
		struct stat_view *parent = view->parent;

		kfree(view);
		view = parent;
	}
}

/* @view gets all that @source counts after its latest sample. */
struct rdma_stat_link *stat_link_create(struct rdma_stat_source *source, struct stat_view *view)
{
	struct stat_lane *lane = stat_lane(view, source->group);
	struct rdma_stat_link *link;

	link = kmalloc(sizeof(*link), GFP_KERNEL_ACCOUNT);
	if (!link)
		return NULL;

	link->source = source;
	link->view = view;
	refcount_inc(&view->ref);

	guard(spinlock)(&source->group->port->lock);
	list_add_tail(&link->source_node, &source->links);
	list_add_tail(&link->lane_node, &lane->links);
	lane->oldest = min(lane->oldest, source->sampled);
	return link;
}

void stat_link_destroy(struct rdma_stat_link *link)
{
	lockdep_assert_held(&link->source->group->port->lock);

	list_del(&link->source_node);
	list_del(&link->lane_node);
	stat_view_put(link->view);
	kfree(link);
}

/* Start the queries that make @group's totals in @view good for the time @since. */
void stat_view_request(struct stat_view *view, struct rdma_stat_group *group, ktime_t since)
{
	struct stat_lane *lane = stat_lane(view, group);
	struct rdma_stat_link *link;

	guard(spinlock)(&group->port->lock);
	if (lane->oldest >= since)
		return;
	list_for_each_entry(link, &lane->links, lane_node)
		stat_source_request(link->source, since);
}

static bool source_counts_for(const struct rdma_stat_source *source,
			      const struct stat_view *account)
{
	const struct stat_view *view = stat_source_account(source);

	while (view && view != account)
		view = view->parent;
	return view;
}

/*
 * Look at the sources of @view or, given a job or the rest, at those that count for it.
 * One that has joined since the reader's request may be too old, and is requested here.
 */
void stat_view_survey(struct stat_view *view, struct rdma_stat_group *group, ktime_t since,
		      const struct stat_view *account, struct stat_survey *survey)
{
	struct stat_lane *lane = stat_lane(view, group);
	struct rdma_stat_link *link;

	*survey = (struct stat_survey){ .oldest = KTIME_MAX };

	guard(spinlock)(&group->port->lock);
	list_for_each_entry(link, &lane->links, lane_node) {
		struct rdma_stat_source *source = link->source;

		if (account && !source_counts_for(source, account))
			continue;

		if (!source->error)
			stat_source_request(source, since);

		survey->oldest = min(survey->oldest, source->sampled);
		if (source->sampled < since) {
			survey->awaited |= !source->error;
			survey->ticket = max(survey->ticket, source->ticket);
			survey->error = source->error ?: survey->error ?: -EAGAIN;
		}
	}
	if (!account)
		lane->oldest = survey->oldest;
}

/* Wait until each source has a sample or has failed. Returns as stat_ticket_wait_for(). */
int stat_view_settle(struct stat_view *view, struct rdma_stat_group *group, ktime_t since,
		     ktime_t patience, struct stat_survey *survey)
{
	int err;

	stat_view_survey(view, group, since, NULL, survey);
	if (!survey->error)
		return 0;

	do {
		err = stat_ticket_wait_for(group, survey->ticket, patience);
		stat_view_survey(view, group, since, NULL, survey);
	} while (!err && survey->awaited);
	return err;
}

/* Wait for what stat_view_request() started. No source that has failed is tried again. */
int stat_view_wait(struct stat_view *view, struct rdma_stat_group *group, ktime_t since)
{
	struct stat_survey survey;

	return stat_view_settle(view, group, since, STAT_STALL_TIME, &survey) ?: survey.error;
}

/*
 * Files are read one by one, and a sweep over many sets can take longer than their
 * lifespan. If that time aged the samples, the next file would start the next
 * sweep. So the clock by which a process judges them stands still while it waits.
 * It runs on for everyone else.
 */
static struct stat_reader *reader_find(struct rdma_stat_port *port)
{
	struct stat_reader *reader, *idlest = port->readers;

	for (reader = port->readers; reader < port->readers + STAT_READERS; reader++) {
		if (reader->tgid == current->tgid)
			return reader;
		if (reader->end < idlest->end)
			idlest = reader;
	}
	return idlest;
}

static bool reader_in_scrape(const struct stat_reader *reader, ktime_t now, ktime_t max_age)
{
	return reader->tgid == current->tgid && now - reader->begin - reader->waited < max_age;
}

static void reader_credit(struct rdma_stat_port *port, ktime_t begin, ktime_t max_age)
{
	struct stat_reader *reader;
	ktime_t end;

	guard(spinlock)(&port->lock);
	reader = reader_find(port);
	if (!reader_in_scrape(reader, begin, max_age))
		*reader = (struct stat_reader){ .tgid = current->tgid, .begin = begin };

	/* The waits of several threads may overlap. */
	end = stat_now();
	reader->waited += end - max(begin, reader->end);
	reader->end = end;
}

/*
 * Make the port's totals for @group no older than @max_age milliseconds for the
 * calling process, from samples later than @after. Takes no sleeping lock.
 */
int stat_port_refresh(struct rdma_stat_group *group, unsigned int max_age, ktime_t after)
{
	struct rdma_stat_port *port = group->port;
	ktime_t age = ms_to_ktime(max_age);
	ktime_t now = stat_now();
	ktime_t since = now - age;
	int err;

	scoped_guard(spinlock, &port->lock) {
		struct stat_reader *reader = reader_find(port);

		if (age && reader_in_scrape(reader, now, age))
			since -= reader->waited;
		since = max(since, after + 1);
		if (stat_lane(port->view, group)->oldest >= since)
			return 0;
	}

	stat_view_request(port->view, group, since);
	err = stat_view_wait(port->view, group, since);
	if (!err)
		reader_credit(port, now, age);
	return err;
}
