// SPDX-License-Identifier: GPL-2.0
/* The operations of a table that is kept in memory. See <rdma/rdma_stats_soft.h>. */
#include <linux/slab.h>
#include <rdma/rdma_stats_soft.h>

#include "engine.h"

/**
 * rdma_stat_soft_describe - all that describe_stats() does for a device with one port
 * @port: as passed to it
 * @table: made by RDMA_STAT_SOFT_TABLE()
 * @defaults: the default array of the port
 *
 * Return: 0 or -ENOMEM.
 */
int rdma_stat_soft_describe(struct rdma_stat_port *port, const struct rdma_stat_table *table,
			    atomic64_t *defaults)
{
	if (!port->num)
		return 0;
	return PTR_ERR_OR_ZERO(rdma_stat_add_source(rdma_stat_add_table(port, table, 0), 0,
						    defaults));
}
EXPORT_SYMBOL_GPL(rdma_stat_soft_describe);

/**
 * rdma_stat_soft_read - the read operation of RDMA_STAT_SOFT_TABLE()
 * @source: the source
 * @values: its values
 *
 * Return: 0.
 */
int rdma_stat_soft_read(struct rdma_stat_source *source, u64 *values)
{
	const atomic64_t *counters = source->priv;

	for (unsigned int i = 0; i < source->num_fields; i++)
		values[i] = atomic64_read(&counters[source->fields[i].offset]);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_stat_soft_read);

/**
 * rdma_stat_soft_alloc - the alloc operation of RDMA_STAT_SOFT_TABLE()
 * @source: the source
 *
 * Return: 0 or -ENOMEM.
 */
int rdma_stat_soft_alloc(struct rdma_stat_source *source)
{
	/* Each index has at least one field, so there are no more indexes than fields. */
	source->priv = kcalloc(source->group->table->num_fields, sizeof(atomic64_t),
			       GFP_KERNEL_ACCOUNT);
	return source->priv ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_GPL(rdma_stat_soft_alloc);

/**
 * rdma_stat_soft_free - the free operation of RDMA_STAT_SOFT_TABLE()
 * @source: the source
 */
void rdma_stat_soft_free(struct rdma_stat_source *source)
{
	kfree(source->priv);
}
EXPORT_SYMBOL_GPL(rdma_stat_soft_free);

/**
 * rdma_stat_soft_bind - the bind operation of RDMA_STAT_SOFT_TABLE()
 * @qp: the QP, in any state
 * @source: where it counts from now on
 * @extack: unused
 *
 * Return: 0.
 */
int rdma_stat_soft_bind(struct ib_qp *qp, struct rdma_stat_source *source,
			struct netlink_ext_ack *extack)
{
	rdma_stat_binding_want(&qp->stats.bindings[0], source);
	rdma_stat_binding_take(&qp->stats.bindings[0]);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_stat_soft_bind);
