// SPDX-License-Identifier: GPL-2.0
/*
 * The firmware's subnet and performance management agents, behind MAD_IFC.
 *
 * The InfiniBand port is active from the start, with a LID of its own and the
 * default partition. Its PMA counts everything on the wire, whatever the sets do.
 */
#include <rdma/ib_pma.h>
#include <rdma/ib_smi.h>

#include "mlx4_sim.h"

#define MAD_DATA		64
#define GUID_PREFIX		0x0200000000000000ULL

/**
 * struct pma_field - a counter in PortCounters or PortCountersExtended
 * @key: the injected amount that moves it
 * @extended: it is in the latter
 * @offset: its place in the attribute
 * @size: in bytes
 * @select: its bit in the CounterSelect of a request to clear it
 * @shift: 2 if it shows bytes in words
 */
struct pma_field {
	const char *key;
	bool extended;
	u8 offset;
	u8 size;
	u16 select;
	u8 shift;
};

static const struct pma_field pma_fields[MLX4_SIM_PMA_FIELDS] = {
	/* Sent bytes, received bytes, sent packets and received packets, twice. */
	{ NULL, false, 24, 4, BIT(12), 2 },
	{ NULL, false, 28, 4, BIT(13), 2 },
	{ NULL, false, 32, 4, BIT(14) },
	{ NULL, false, 36, 4, BIT(15) },
	{ NULL, true, 8, 8, BIT(0), 2 },
	{ NULL, true, 16, 8, BIT(1), 2 },
	{ NULL, true, 24, 8, BIT(2) },
	{ NULL, true, 32, 8, BIT(3) },
	{ "symbol_error", false, 4, 2, BIT(0) },
	{ "link_error_recovery", false, 6, 1, BIT(1) },
	{ "link_downed", false, 7, 1, BIT(2) },
	{ "port_rcv_errors", false, 8, 2, BIT(3) },
	{ "port_xmit_discards", false, 14, 2, BIT(6) },
};

void mlx4_sim_pma_take(struct rdma_sim_event *event, u64 *amounts)
{
	for (int i = 0; i < ARRAY_SIZE(pma_fields); i++)
		if (pma_fields[i].key)
			amounts[i] = rdma_sim_take(event, pma_fields[i].key, 0, U32_MAX);
}

void mlx4_sim_pma_count(struct mlx4_sim_port *port, const struct mlx4_sim_traffic *traffic)
{
	const u64 amounts[] = {
		traffic->tx_bytes, traffic->rx_bytes, traffic->tx_packets, traffic->rx_packets
	};

	for (int i = 0; !pma_fields[i].key; i++)
		port->pma[i] += amounts[i % ARRAY_SIZE(amounts)];
}

static bool answer_pma(struct mlx4_sim_port *port, const struct ib_mad_hdr *request, u8 *data)
{
	bool extended = request->attr_id == IB_PMA_PORT_COUNTERS_EXT;
	u16 clear = request->method == IB_MGMT_METHOD_SET ? get_unaligned_be16(data + 2) : 0;

	if (request->attr_id == IB_PMA_CLASS_PORT_INFO) {
		((struct ib_class_port_info *)data)->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
		return true;
	}
	if (!extended && request->attr_id != IB_PMA_PORT_COUNTERS)
		return false;

	for (int i = 0; i < ARRAY_SIZE(pma_fields); i++) {
		const struct pma_field *field = &pma_fields[i];
		u64 value;

		if (field->extended != extended)
			continue;
		if (clear & field->select)
			port->pma[i] = 0;
		value = min(port->pma[i] >> field->shift, GENMASK_ULL(8 * field->size - 1, 0));
		for (int byte = field->size; byte--; value >>= 8)
			data[field->offset + byte] = value;
	}
	return true;
}

static void port_info(struct mlx4_sim *fn, struct ib_port_info *info)
{
	info->gid_prefix = MLX4_SIM_GID_PREFIX;
	info->lid = cpu_to_be16(0x40 + fn->sim.index);
	info->sm_lid = cpu_to_be16(1);
	info->link_width_active = IB_WIDTH_4X;
	info->linkspeed_portstate = IB_PORT_ACTIVE;
	info->portphysstate_linkdown = IB_PORT_PHYS_STATE_LINK_UP << 4;
	info->linkspeedactive_enabled = IB_SPEED_DDR << 4;
	info->neighbormtu_mastersmsl = IB_MTU_4096 << 4;
	info->inittypereply_mtucap = IB_MTU_4096;
	info->guid_cap = 8;
}

static bool answer_sma(struct mlx4_sim *fn, u32 port, const struct ib_mad_hdr *request, u8 *data)
{
	struct ib_node_info *node = (struct ib_node_info *)data;

	if (request->method != IB_MGMT_METHOD_GET)
		return false;

	switch (request->attr_id) {
	case IB_SMP_ATTR_NODE_DESC:
		strscpy(data, "ConnectX-3 model", IB_SMP_DATA_SIZE);
		return true;
	case IB_SMP_ATTR_NODE_INFO:
		node->num_ports = MLX4_SIM_PORTS;
		node->node_guid = cpu_to_be64(GUID_PREFIX | mlx4_sim_mac(fn, 0));
		node->sys_guid = node->node_guid;
		return true;
	case IB_SMP_ATTR_PORT_INFO:
		port_info(fn, (struct ib_port_info *)data);
		return true;
	case IB_SMP_ATTR_GUID_INFO:
		if (!request->attr_mod)
			put_unaligned_be64(GUID_PREFIX | mlx4_sim_mac(fn, port), data);
		return true;
	case IB_SMP_ATTR_PKEY_TABLE:
		if (!request->attr_mod)
			put_unaligned_be16(IB_DEFAULT_PKEY_FULL, data);
		return true;
	case IB_SMP_ATTR_SL_TO_VL_TABLE:
		return true;
	default:
		return false;
	}
}

int mlx4_sim_mad_ifc(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	const struct ib_mad_hdr *request = rdma_sim_dma(cmd->in);
	struct ib_mad_hdr *reply = rdma_sim_dma(cmd->out);
	u8 *data = rdma_sim_dma(cmd->out) + MAD_DATA;
	u8 port = cmd->modifier;
	bool known = false;

	if (!mlx4_sim_port_exists(port))
		return MLX4_SIM_BAD_PARAMETER;

	memset(reply, 0, sizeof(struct ib_mad));
	*reply = *request;
	reply->method = IB_MGMT_METHOD_GET_RESP;
	if (request->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
	    request->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) {
		known = answer_sma(fn, port, request, data);
	} else if (request->mgmt_class == IB_MGMT_CLASS_PERF_MGMT) {
		/* PortSelect and CounterSelect come back as they were sent. */
		memcpy(data, rdma_sim_dma(cmd->in) + MAD_DATA, 4);
		known = answer_pma(&fn->ports[port - 1], request, data);
	}
	if (!known)
		reply->status = cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	return MLX4_SIM_OK;
}
