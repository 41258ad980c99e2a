// SPDX-License-Identifier: GPL-2.0
/*
 * The port counters of the InfiniBand performance management agent, for any driver
 * that has process_mad(). The attributes PortCounters and PortCountersExtended are
 * a source each.
 */
#include <linux/slab.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "engine.h"

enum {
	PMA_NARROW	= BIT(0),	/* traffic comes from PortCounters */
	PMA_CAST	= BIT(1),	/* unicast and multicast are told apart */
};

#define PMA_FIELD(_name, _offset, _width, _unit, _needs) {				\
	.name = #_name, .offset = (_offset), .width = (_width), .needs = (_needs),	\
	.unit = RDMA_STAT_##_unit, .kind = RDMA_STAT_SATURATES,				\
}

static const struct rdma_stat_field port_fields[] = {
	PMA_FIELD(symbol_error, 32, 16, EVENTS, 0),
	PMA_FIELD(link_error_recovery, 48, 8, EVENTS, 0),
	PMA_FIELD(link_downed, 56, 8, EVENTS, 0),
	PMA_FIELD(port_rcv_errors, 64, 16, PACKETS, 0),
	PMA_FIELD(port_rcv_remote_physical_errors, 80, 16, PACKETS, 0),
	PMA_FIELD(port_rcv_switch_relay_errors, 96, 16, PACKETS, 0),
	PMA_FIELD(port_xmit_discards, 112, 16, PACKETS, 0),
	PMA_FIELD(port_xmit_constraint_errors, 128, 8, PACKETS, 0),
	PMA_FIELD(port_rcv_constraint_errors, 136, 8, PACKETS, 0),
	PMA_FIELD(local_link_integrity_errors, 152, 4, EVENTS, 0),
	PMA_FIELD(excessive_buffer_overrun_errors, 156, 4, EVENTS, 0),
	PMA_FIELD(VL15_dropped, 176, 16, PACKETS, 0),
	PMA_FIELD(port_xmit_data, 192, 32, WORDS, PMA_NARROW),
	PMA_FIELD(port_rcv_data, 224, 32, WORDS, PMA_NARROW),
	PMA_FIELD(port_xmit_packets, 256, 32, PACKETS, PMA_NARROW),
	PMA_FIELD(port_rcv_packets, 288, 32, PACKETS, PMA_NARROW),
	PMA_FIELD(port_xmit_wait, 320, 32, TICKS, 0),
};

static const struct rdma_stat_field extended_fields[] = {
	PMA_FIELD(port_xmit_data, 64, 64, WORDS, 0),
	PMA_FIELD(port_rcv_data, 128, 64, WORDS, 0),
	PMA_FIELD(port_xmit_packets, 192, 64, PACKETS, 0),
	PMA_FIELD(port_rcv_packets, 256, 64, PACKETS, 0),
	PMA_FIELD(unicast_xmit_packets, 320, 64, PACKETS, PMA_CAST),
	PMA_FIELD(unicast_rcv_packets, 384, 64, PACKETS, PMA_CAST),
	PMA_FIELD(multicast_xmit_packets, 448, 64, PACKETS, PMA_CAST),
	PMA_FIELD(multicast_rcv_packets, 512, 64, PACKETS, PMA_CAST),
};

/* The files of a port with all of them. The four traffic counters come first. */
const char *stat_pma_file_name(unsigned int index)
{
	if (index < ARRAY_SIZE(extended_fields))
		return extended_fields[index].name;

	index -= ARRAY_SIZE(extended_fields);
	for (unsigned int i = 0; i < ARRAY_SIZE(port_fields); i++) {
		if (!port_fields[i].needs && !index--)
			return port_fields[i].name;
	}
	return NULL;
}

struct pma_exchange {
	struct ib_pma_mad request;
	struct ib_pma_mad reply;
};

/* The caller frees the result. */
static struct pma_exchange *pma_get(struct ib_device *device, u32 port_num, __be16 attr_id)
{
	const int answered = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
	struct pma_exchange *mads __free(kfree) = kzalloc(sizeof(*mads), GFP_KERNEL);
	size_t size = sizeof(mads->reply);
	u16 pkey_index = 0;
	int result;

	if (!mads)
		return ERR_PTR(-ENOMEM);

	mads->request.mad_hdr = (struct ib_mad_hdr){
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_PERF_MGMT,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = attr_id,
	};
	if (attr_id != IB_PMA_CLASS_PORT_INFO)
		((struct ib_pma_portcounters *)mads->request.data)->port_select = port_num;

	result = device->ops.process_mad(device, IB_MAD_IGNORE_MKEY, port_num, NULL, NULL,
					 (struct ib_mad *)&mads->request,
					 (struct ib_mad *)&mads->reply, &size, &pkey_index);
	if (result < 0 || (result & answered) != answered)
		return ERR_PTR(-EINVAL);
	if (mads->reply.mad_hdr.status)
		return ERR_PTR(be16_to_cpu(mads->reply.mad_hdr.status) & IB_MGMT_MAD_STATUS_BUSY ?
			       -EBUSY : -EINVAL);
	return_ptr(mads);
}

/**
 * rdma_stat_check_pma - for a port whose agent may answer with another port's counters
 * @port: as passed to describe_stats(), the only place to call this from
 * @owns: whether the answers are the port's own just now; may sleep
 *
 * While they are not, counters/ stands still and the snapshot leaves them out.
 */
void rdma_stat_check_pma(struct rdma_stat_port *port,
			 bool (*owns)(struct ib_device *device, u32 port_num))
{
	port->owns_pma = owns;
}
EXPORT_SYMBOL_GPL(rdma_stat_check_pma);

static int pma_read(struct rdma_stat_source *source, u64 *values)
{
	struct pma_exchange *mads __free(kfree) = NULL;

	if (!stat_port_owns_pma(source->group->port))
		return -ENODATA;

	mads = pma_get(source->device, source->port_num, cpu_to_be16(source->id));
	if (IS_ERR(mads))
		return PTR_ERR(mads);

	rdma_stat_decode(source, mads->reply.data, values);
	return 0;
}

static const struct rdma_stat_table port_table = {
	.name = "PMA",
	RDMA_STAT_FIELDS(port_fields),
	.flags = RDMA_STAT_PMA,
	.read = pma_read,
};

static const struct rdma_stat_table extended_table = {
	.name = "extended PMA",
	RDMA_STAT_FIELDS(extended_fields),
	.flags = RDMA_STAT_PMA,
	.read = pma_read,
};

static int pma_add(struct rdma_stat_port *port, const struct rdma_stat_table *table,
		   unsigned int caps, __be16 attr_id)
{
	return PTR_ERR_OR_ZERO(rdma_stat_add_source(rdma_stat_add_table(port, table, caps),
						    be16_to_cpu(attr_id), NULL));
}

int stat_pma_describe(struct rdma_stat_port *port)
{
	struct ib_device *device = port->stats->device;
	struct pma_exchange *mads __free(kfree) = NULL;
	__be16 widths = 0;

	if (port->agent || !device->ops.process_mad || !rdma_is_port_valid(device, port->num))
		return 0;

	mads = pma_get(device, port->num, IB_PMA_CLASS_PORT_INFO);
	if (mads == ERR_PTR(-ENOMEM))
		return -ENOMEM;
	if (!IS_ERR(mads))
		widths = ((struct ib_class_port_info *)mads->reply.data)->capability_mask &
			 (IB_PMA_CLASS_CAP_EXT_WIDTH | IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF);

	if (!widths)
		return pma_add(port, &port_table, PMA_NARROW, IB_PMA_PORT_COUNTERS);
	return pma_add(port, &port_table, 0, IB_PMA_PORT_COUNTERS) ?:
	       pma_add(port, &extended_table, widths & IB_PMA_CLASS_CAP_EXT_WIDTH ? PMA_CAST : 0,
		       IB_PMA_PORT_COUNTERS_EXT);
}
