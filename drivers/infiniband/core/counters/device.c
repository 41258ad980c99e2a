// SPDX-License-Identifier: GPL-2.0
/*
 * A device's counters from registration to release: collecting the driver's
 * tables, finding out which of them the firmware answers, and taking them down.
 */
#include <linux/slab.h>

#include "../core_priv.h"
#include "bulk.h"
#include "job.h"

/* A table is refused for good if it is refused this many times in a row. */
#define PROBE_ATTEMPTS 2

/* The table may be gone by now, with the driver's module. */
static void group_free(struct rdma_stat_group *group)
{
	list_del(&group->node);
	for (unsigned int i = 0; group->own_names && i < group->num_fields; i++)
		kfree(group->fields[i].name);
	kfree(group->scratch);
	kfree(group);
}

/**
 * rdma_stat_add_table - offer a table's counters on a port
 * @port: as passed to describe_stats(), the only place to call this from
 * @table: the table, which must outlive the device
 * @caps: fields that need any other capability bit are left out
 *
 * Users see counters in the order of these calls.
 *
 * Return: the handle for rdma_stat_add_source(), or an ERR_PTR().
 */
struct rdma_stat_group *rdma_stat_add_table(struct rdma_stat_port *port,
					    const struct rdma_stat_table *table,
					    unsigned int caps)
{
	struct rdma_stat_group *group;

	if (WARN_ON(table->slot >= RDMA_STAT_SLOTS) ||
	    WARN_ON(table->flags & RDMA_STAT_OPTIONAL && table->num_fields > BITS_PER_LONG))
		return ERR_PTR(-EINVAL);

	group = kzalloc(struct_size(group, fields, table->num_fields), GFP_KERNEL);
	if (!group)
		return ERR_PTR(-ENOMEM);

	group->port = port;
	group->table = table;
	group->own_names = table->prefix;
	INIT_LIST_HEAD(&group->sources);
	stat_refresh_init(group);
	list_add_tail(&group->node, &port->groups);

	group->scratch = kcalloc(table->num_fields, sizeof(*group->scratch), GFP_KERNEL);
	if (!group->scratch)
		goto err_free;

	for (unsigned int i = 0; i < table->num_fields; i++) {
		struct rdma_stat_field field = table->fields[i];

		if (field.needs & ~caps)
			continue;
		if (table->prefix)
			field.name = kasprintf(GFP_KERNEL, "%s%s", table->prefix, field.name);
		if (!field.name)
			goto err_free;
		group->fields[group->num_fields++] = field;
		group->saturates |= field.kind == RDMA_STAT_SATURATES;
		port->names_size += strlen(field.name) + 1;
	}

	group->index = port->num_groups++;
	group->base = port->num_totals;
	port->num_totals += group->num_fields;
	port->names_size += strlen(table->name) + 1;
	return group;

err_free:
	group_free(group);
	return ERR_PTR(-ENOMEM);
}
EXPORT_SYMBOL_GPL(rdma_stat_add_table);

/* A source that nothing counts in, or that only the driver's description holds. */
static struct rdma_stat_source *group_unused_source(struct rdma_stat_group *group)
{
	struct rdma_stat_source *source;

	guard(spinlock)(&group->port->lock);
	list_for_each_entry(source, &group->sources, node) {
		if (source->retiring || !source->allocated || source == group->optional)
			return source;
	}
	return NULL;
}

/* Sources that QPs still count in go with those QPs. */
static void group_stop(struct rdma_stat_group *group)
{
	struct rdma_stat_source *source;

	stat_refresh_stop(group);
	while ((source = group_unused_source(group))) {
		if (source == group->optional)
			group->optional = NULL;
		stat_source_destroy(source);
	}
}

/* Take the first samples. Returns false if the firmware will never give any. */
static bool group_probe(struct rdma_stat_group *group)
{
	struct stat_view *view = group->port->view;

	for (int attempt = 0; attempt < PROBE_ATTEMPTS; attempt++) {
		ktime_t now = stat_now();
		int err;

		stat_view_request(view, group, now);
		err = stat_view_wait(view, group, now);
		if (err != -EINVAL && err != -EPERM && err != -EACCES && err != -EOPNOTSUPP)
			return true;
	}
	return false;
}

/* A driver may need the sets of a table for more than counting, so that one stays. */
static void group_withdraw(struct rdma_stat_group *group)
{
	struct rdma_stat_source *source;

	if (!group->table->exclusive) {
		group_stop(group);
		group_free(group);
		return;
	}

	stat_refresh_stop(group);
	while ((source = group_unused_source(group)))
		stat_source_destroy(source);
	group->num_fields = 0;
	stat_refresh_resume(group);
}

static int port_describe(struct rdma_stat_port *port)
{
	struct ib_device *device = port->stats->device;
	int err;

	if (device->ops.describe_stats)
		err = device->ops.describe_stats(device, port->num, port);
	else
		err = stat_legacy_describe(port);
	return err ?: stat_pma_describe(port);
}

static int port_start(struct rdma_stat_port *port)
{
	struct rdma_stat_group *group, *next;
	struct rdma_stat_source *source;
	int err;

	err = port_describe(port);
	if (err)
		return err;

	port->view = stat_view_create(port);
	if (!port->view)
		return -ENOMEM;

	if (port->num && !stat_port_check_sets(port, NULL)) {
		port->rest = stat_view_create(port);
		if (!port->rest)
			return -ENOMEM;
	}

	list_for_each_entry_safe(group, next, &port->groups, node) {
		list_for_each_entry(source, &group->sources, node) {
			if (!stat_link_create(source, port->view))
				return -ENOMEM;
			stat_sampler_start(source);
		}

		/* get_hw_stats() never promised that an error would last. */
		if ((port->legacy && !stat_group_is(group, RDMA_STAT_PMA)) || group_probe(group))
			continue;

		ibdev_info(port->stats->device, "port %u: the %s counters are not available\n",
			   port->num, group->table->name);
		group_withdraw(group);
	}

	return stat_files_create(port);
}

/* On failure too, rdma_stat_release() frees what is left. */
int rdma_stat_register(struct ib_device *device)
{
	unsigned int num_ports = rdma_end_port(device) + 1;
	struct rdma_stat_device *stats;
	int err;

	stats = kvzalloc(struct_size(stats, ports, num_ports), GFP_KERNEL);
	if (!stats)
		return -ENOMEM;

	stats->device = device;
	stats->generation = stat_now();
	stats->num_ports = num_ports;
	mutex_init(&stats->config);
	err = stat_sets_init(stats);
	if (err) {
		kvfree(stats);
		return err;
	}

	for (u32 num = 0; num < num_ports; num++) {
		struct rdma_stat_port *port = &stats->ports[num];

		port->stats = stats;
		port->num = num;
		port->lifespan = RDMA_HW_STATS_DEFAULT_LIFESPAN;
		spin_lock_init(&port->lock);
		INIT_LIST_HEAD(&port->groups);
		stat_jobs_init(port);
	}
	device->stats = stats;

	for (u32 num = 0; num < num_ports && !err; num++)
		err = port_start(&stats->ports[num]);
	if (err)
		rdma_stat_unregister(device);
	return err;
}

/* No reader is left. After this the driver only hears of QPs that it destroys. */
void rdma_stat_unregister(struct ib_device *device)
{
	guard(mutex)(&device->stats->config);

	for (u32 num = 0; num < device->stats->num_ports; num++) {
		struct rdma_stat_port *port = stat_port(device, num);
		struct rdma_stat_group *group;

		scoped_guard(spinlock, &port->lock)
			port->stopped = true;
		stat_for_each_group(group, port)
			group_stop(group);
		stat_jobs_stop(port);
	}
	if (device->stats->flows) {
		flush_work(&device->stats->flows->turn.finisher);
		group_stop(device->stats->flows->group);
	}
}

void rdma_stat_release(struct ib_device *device)
{
	struct rdma_stat_device *stats = device->stats;

	if (!stats)
		return;

	for (u32 num = 0; num < stats->num_ports; num++) {
		struct rdma_stat_port *port = &stats->ports[num];
		struct rdma_stat_group *group, *next;

		list_for_each_entry_safe(group, next, &port->groups, node)
			group_free(group);
		stat_view_put(port->view);
		stat_view_put(port->rest);
		stat_files_release(port);
		stat_legacy_release(port);
	}
	if (stats->flows)
		group_free(stats->flows->group);
	kfree(stats->flows);
	stat_sets_release(stats);
	mutex_destroy(&stats->config);
	kvfree(stats);
}

/* The device's resource with the lowest id from *@id up, with a reference, or NULL. */
struct rdma_restrack_entry *stat_resource_next(struct rdma_stat_device *stats,
					       enum rdma_restrack_type type, unsigned long *id)
{
	struct xarray *resources = &stats->device->res[type].xa;
	struct rdma_restrack_entry *res;

	xa_lock(resources);
	xa_for_each_start(resources, *id, res, *id) {
		if (rdma_restrack_get(res))
			break;
	}
	xa_unlock(resources);
	return res;
}
