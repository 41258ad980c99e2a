// SPDX-License-Identifier: GPL-2.0
/*
 * Drivers that have get_hw_stats() instead of tables.
 *
 * They do not say which of their values are gauges, so all pass through unchanged.
 * Their array is one source, unless they fill only the index that they are asked
 * for. Then each value is a source, so that reading one file costs one call.
 */
#include <linux/slab.h>

#include "engine.h"

struct stat_legacy {
	struct rdma_hw_stats *hw;
	struct rdma_stat_field *fields;
	struct rdma_stat_table tables[];
};

/**
 * rdma_alloc_hw_stats_struct - make the array that get_hw_stats() fills
 * @descs: the names, which must outlive the device
 * @num_counters: how many there are
 * @lifespan: for how many milliseconds a value is served again by default
 *
 * Return: the array, or NULL.
 */
struct rdma_hw_stats *rdma_alloc_hw_stats_struct(const struct rdma_stat_desc *descs,
						 int num_counters, unsigned long lifespan)
{
	struct rdma_hw_stats *hw = kzalloc(struct_size(hw, value, num_counters), GFP_KERNEL);

	if (hw) {
		hw->num_counters = num_counters;
		hw->descs = descs;
		hw->lifespan = lifespan;
		mutex_init(&hw->lock);
	}
	return hw;
}
EXPORT_SYMBOL(rdma_alloc_hw_stats_struct);

/**
 * rdma_free_hw_stats_struct - undo rdma_alloc_hw_stats_struct()
 * @stats: the array, or NULL
 */
void rdma_free_hw_stats_struct(struct rdma_hw_stats *stats)
{
	kfree(stats);
}
EXPORT_SYMBOL(rdma_free_hw_stats_struct);

/* The source's id is the index of its first value. */
static int legacy_read(struct rdma_stat_source *source, u64 *values)
{
	struct ib_device *device = source->device;
	struct rdma_hw_stats *hw = source->priv;

	guard(mutex)(&hw->lock);
	for (unsigned int i = 0; i < source->num_fields; i++) {
		int ret = device->ops.get_hw_stats(device, hw, source->port_num, source->id + i);

		if (ret < 0)
			return ret == -ENODATA ? -EIO : ret;
		if (ret == hw->num_counters)
			break;
	}
	memcpy(values, &hw->value[source->id], source->num_fields * sizeof(*values));
	return 0;
}

static int legacy_add_tables(struct rdma_stat_port *port, unsigned int num_tables)
{
	struct stat_legacy *legacy = port->legacy;
	struct rdma_hw_stats *hw = legacy->hw;
	struct rdma_stat_source *source;

	legacy->fields = kcalloc(hw->num_counters, sizeof(*legacy->fields), GFP_KERNEL);
	if (!legacy->fields)
		return -ENOMEM;

	for (int i = 0; i < hw->num_counters; i++) {
		legacy->fields[i] = (struct rdma_stat_field){
			.name = hw->descs[i].name,
			.width = 64,
			.unit = RDMA_STAT_UNSTATED,
			.kind = RDMA_STAT_GAUGE,
		};
	}

	for (unsigned int i = 0; i < num_tables; i++) {
		legacy->tables[i] = (struct rdma_stat_table){
			.name = "driver",
			.fields = &legacy->fields[i],
			.num_fields = hw->num_counters / num_tables,
			.read = legacy_read,
		};
		source = rdma_stat_add_source(rdma_stat_add_table(port, &legacy->tables[i], 0),
					      i, hw);
		if (IS_ERR(source))
			return PTR_ERR(source);
	}
	return 0;
}

int stat_legacy_describe(struct rdma_stat_port *port)
{
	struct ib_device *device = port->stats->device;
	const struct ib_device_ops *ops = &device->ops;
	struct rdma_hw_stats *hw;
	unsigned int num_tables;
	int ret;

	if (port->num ? !ops->alloc_hw_port_stats : !ops->alloc_hw_device_stats)
		return 0;

	hw = port->num ? ops->alloc_hw_port_stats(device, port->num) :
			 ops->alloc_hw_device_stats(device);
	if (!hw)
		return -ENOMEM;
	if (!hw->descs || hw->num_counters <= 0) {
		rdma_free_hw_stats_struct(hw);
		return -EINVAL;
	}

	ret = ops->get_hw_stats(device, hw, port->num, 0);
	num_tables = ret < 0 || ret == hw->num_counters ? 1 : hw->num_counters;

	port->legacy = kzalloc(struct_size(port->legacy, tables, num_tables), GFP_KERNEL);
	if (!port->legacy) {
		rdma_free_hw_stats_struct(hw);
		return -ENOMEM;
	}
	port->legacy->hw = hw;
	port->lifespan = hw->lifespan;
	return legacy_add_tables(port, num_tables);
}

void stat_legacy_release(struct rdma_stat_port *port)
{
	if (!port->legacy)
		return;

	rdma_free_hw_stats_struct(port->legacy->hw);
	kfree(port->legacy->fields);
	kfree(port->legacy);
}
