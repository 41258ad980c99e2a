// SPDX-License-Identifier: GPL-2.0
/*
 * The port: always up, at 100 Gbit/s, with addresses made from the function's
 * index. Its counters outlive a reload of the driver, but not a crash.
 */
#include <linux/etherdevice.h>
#include <linux/mlx5/port.h>
#include <linux/mlx5/vport.h>
#include <linux/unaligned.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#include "cx5.h"

#define IB_MTU			4096
#define ETHERNET_MAX_MTU	10000
#define ETHERNET_MTU		1522
#define LINK_LOCAL_PREFIX	0xfe80000000000000ULL

#define AT(group, type, field) \
	(offsetof(struct cx5_port_counters, group) * BITS_PER_BYTE + __mlx5_bit_off(type, field))
#define PMA_AT(field) AT(pma, ib_port_cntrs_grp_data_layout, field)
#define CONGESTION(name) { #name, AT(congestion, query_cong_statistics_out, name##_high), 64 }
#define PMA(name, field, bits) { name, PMA_AT(field), bits, true }

const struct cx5_field cx5_port_fields[] = {
	CONGESTION(rp_cnp_ignored),
	CONGESTION(rp_cnp_handled),
	CONGESTION(np_ecn_marked_roce_packets),
	CONGESTION(np_cnp_sent),
	{ "rx_icrc_encapsulated",
	  AT(extended, eth_extended_cntrs_grp_data_layout, rx_icrc_encapsulated_high), 64 },
	PMA("symbol_error", symbol_error_counter, 16),
	PMA("link_error_recovery", link_error_recovery_counter, 8),
	PMA("link_downed", link_downed_counter, 8),
	PMA("port_rcv_errors", port_rcv_errors, 16),
	PMA("port_rcv_remote_physical_errors", port_rcv_remote_physical_errors, 16),
	PMA("port_rcv_switch_relay_errors", port_rcv_switch_relay_errors, 16),
	PMA("port_xmit_discards", port_xmit_discards, 16),
	PMA("port_xmit_constraint_errors", port_xmit_constraint_errors, 8),
	PMA("port_rcv_constraint_errors", port_rcv_constraint_errors, 8),
	{ "local_link_integrity_errors", PMA_AT(link_overrun_errors), 4, true },
	{ "excessive_buffer_overrun_errors", PMA_AT(link_overrun_errors) + 4, 4, true },
	PMA("VL15_dropped", vl_15_dropped, 16),
	PMA("port_xmit_wait", port_xmit_wait, 32),
};

void cx5_port_reset(struct cx5 *cx5)
{
	memset(&cx5->port, 0, sizeof(cx5->port));
	strscpy_pad(cx5->node_description, "ConnectX-5 model");
	cx5->port_mtu = cx5_is(cx5, CX5_ROCE) ? ETHERNET_MTU : IB_MTU;
	cx5->vport_mtu = cx5->port_mtu;
	cx5->roce_enabled = false;
}

/* Add to the traffic counter at @offset in the reply of QUERY_VPORT_COUNTER. */
void cx5_port_add(struct cx5 *cx5, unsigned int offset, const struct cx5_traffic *traffic)
{
	static const struct cx5_field packets = {
		.bit_offset = __mlx5_bit_off(traffic_counter, packets), .bits = 64,
	}, bytes = {
		.bit_offset = __mlx5_bit_off(traffic_counter, octets), .bits = 64,
	};
	void *counter = (void *)cx5->port.vport + offset;

	cx5_field_add(counter, &packets, traffic->packets);
	cx5_field_add(counter, &bytes, traffic->bytes);
}

static int read_counters(void *to, void *counters, size_t size, bool clear)
{
	memcpy(to, counters, size);
	if (clear)
		memset(counters, 0, size);
	return MLX5_CMD_STAT_OK;
}

int cx5_query_vport_counter(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			    void *in, void *out)
{
	struct cx5_port_counters *port = &to_cx5(sim)->port;

	if (MLX5_GET(query_vport_counter_in, in, other_vport))
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	return read_counters(out, port->vport, sizeof(port->vport),
			     MLX5_GET(query_vport_counter_in, in, clear));
}

int cx5_query_cong_statistics(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			      void *in, void *out)
{
	struct cx5_port_counters *port = &to_cx5(sim)->port;

	return read_counters(out, port->congestion, sizeof(port->congestion),
			     MLX5_GET(query_cong_statistics_in, in, clear));
}

/* The groups that the model does not count read zero. */
static int access_ppcnt(struct cx5 *cx5, void *reg)
{
	void *set = MLX5_ADDR_OF(ppcnt_reg, reg, counter_set);
	bool clear = MLX5_GET(ppcnt_reg, reg, clr);
	struct cx5_port_counters *port = &cx5->port;

	if (cx5_is(cx5, CX5_RESTRICTED))
		return MLX5_CMD_STAT_BAD_OP_ERR;
	if (MLX5_GET(ppcnt_reg, reg, local_port) != 1)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;

	switch (MLX5_GET(ppcnt_reg, reg, grp)) {
	case MLX5_INFINIBAND_PORT_COUNTERS_GROUP:
		return read_counters(set, port->pma, sizeof(port->pma), clear);
	case MLX5_ETHERNET_EXTENDED_COUNTERS_GROUP:
		return read_counters(set, port->extended, sizeof(port->extended), clear);
	default:
		return MLX5_CMD_STAT_OK;
	}
}

static void access_pmtu(struct cx5 *cx5, void *reg, bool write)
{
	if (write)
		cx5->port_mtu = MLX5_GET(pmtu_reg, reg, admin_mtu);
	MLX5_SET(pmtu_reg, reg, max_mtu, cx5_is(cx5, CX5_ROCE) ? ETHERNET_MAX_MTU : IB_MTU);
	MLX5_SET(pmtu_reg, reg, admin_mtu, cx5->port_mtu);
	MLX5_SET(pmtu_reg, reg, oper_mtu, cx5->port_mtu);
}

static void access_ptys(void *reg)
{
	MLX5_SET(ptys_reg, reg, eth_proto_capability, BIT(MLX5E_100GBASE_CR4));
	MLX5_SET(ptys_reg, reg, eth_proto_admin, BIT(MLX5E_100GBASE_CR4));
	MLX5_SET(ptys_reg, reg, eth_proto_oper, BIT(MLX5E_100GBASE_CR4));
	MLX5_SET(ptys_reg, reg, ib_link_width_oper, MLX5_PTYS_WIDTH_4X);
	MLX5_SET(ptys_reg, reg, ib_proto_oper, IB_SPEED_EDR);
}

/* The reply starts as the request, and each register fills in its own fields. */
int cx5_access_reg(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	bool write = cx5_op_mod(in) == MLX5_ACCESS_REGISTER_IN_OP_MOD_WRITE;
	const void *request = MLX5_ADDR_OF(access_register_in, in, register_data);
	void *reg = MLX5_ADDR_OF(access_register_out, out, register_data);
	struct cx5 *cx5 = to_cx5(sim);

	memcpy(reg, request, max(in + cx5->in_size - request, 0));
	switch (MLX5_GET(access_register_in, in, register_id)) {
	case MLX5_REG_PPCNT:
		return access_ppcnt(cx5, reg);
	case MLX5_REG_PCAM:
		/* Restricted cards do register, which takes reading this if it is offered. */
		MLX5_SET(pcam_reg, reg,
			 feature_cap_mask.enhanced_features.rx_icrc_encapsulated_counter,
			 !cx5_is(cx5, CX5_RESTRICTED));
		break;
	case MLX5_REG_PMTU:
		access_pmtu(cx5, reg, write);
		break;
	case MLX5_REG_PTYS:
		access_ptys(reg);
		break;
	case MLX5_REG_PAOS:
		MLX5_SET(paos_reg, reg, admin_status, MLX5_PORT_UP);
		MLX5_SET(paos_reg, reg, oper_status, MLX5_PORT_UP);
		break;
	case MLX5_REG_PVLC:
		/* Virtual lanes 0 to 3. */
		MLX5_SET(pvlc_reg, reg, vl_hw_cap, 4);
		break;
	case MLX5_REG_NODE_DESC:
		if (write)
			memcpy(cx5->node_description, reg, sizeof(cx5->node_description));
		memcpy(reg, cx5->node_description, sizeof(cx5->node_description));
		break;
	case MLX5_REG_HOST_ENDIANNESS:
	case MLX5_REG_PFCC:
		break;
	default:
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	}
	return MLX5_CMD_STAT_OK;
}

/* Locally administered, like the MAC address. */
static u64 guid_of(const struct rdma_sim *sim)
{
	return 0x020005fffe000001ULL + (sim->index << 8);
}

int cx5_query_vport_state(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			  void *in, void *out)
{
	MLX5_SET(query_vport_state_out, out, admin_state, MLX5_VPORT_ADMIN_STATE_UP);
	MLX5_SET(query_vport_state_out, out, state, MLX5_QUERY_VPORT_STATE_OUT_STATE_UP);
	return MLX5_CMD_STAT_OK;
}

int cx5_query_nic_vport_context(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
				void *in, void *out)
{
	void *context = MLX5_ADDR_OF(query_nic_vport_context_out, out, nic_vport_context);
	struct cx5 *cx5 = to_cx5(sim);

	MLX5_SET(nic_vport_context, context, roce_en, cx5->roce_enabled);
	MLX5_SET(nic_vport_context, context, mtu, cx5->vport_mtu);
	MLX5_SET64(nic_vport_context, context, system_image_guid, guid_of(sim));
	MLX5_SET64(nic_vport_context, context, port_guid, guid_of(sim));
	MLX5_SET64(nic_vport_context, context, node_guid, guid_of(sim));
	put_unaligned_be64(0x020005000001ULL + (sim->index << 8),
			   MLX5_ADDR_OF(nic_vport_context, context, permanent_address));
	return MLX5_CMD_STAT_OK;
}

int cx5_modify_nic_vport_context(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
				 void *in, void *out)
{
	const void *context = MLX5_ADDR_OF(modify_nic_vport_context_in, in, nic_vport_context);
	struct cx5 *cx5 = to_cx5(sim);

	if (MLX5_GET(modify_nic_vport_context_in, in, field_select.roce_en))
		cx5->roce_enabled = MLX5_GET(nic_vport_context, context, roce_en);
	if (MLX5_GET(modify_nic_vport_context_in, in, field_select.mtu))
		cx5->vport_mtu = MLX5_GET(nic_vport_context, context, mtu);
	return MLX5_CMD_STAT_OK;
}

int cx5_query_hca_vport_context(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
				void *in, void *out)
{
	void *context = MLX5_ADDR_OF(query_hca_vport_context_out, out, hca_vport_context);

	MLX5_SET(hca_vport_context, context, port_physical_state, IB_PORT_PHYS_STATE_LINK_UP);
	MLX5_SET(hca_vport_context, context, port_state, IB_PORT_ACTIVE);
	MLX5_SET(hca_vport_context, context, vport_state, IB_PORT_ACTIVE);
	MLX5_SET64(hca_vport_context, context, system_image_guid, guid_of(sim));
	MLX5_SET64(hca_vport_context, context, port_guid, guid_of(sim));
	MLX5_SET64(hca_vport_context, context, node_guid, guid_of(sim));
	MLX5_SET(hca_vport_context, context, cap_mask1, IB_PORT_CM_SUP);
	MLX5_SET(hca_vport_context, context, cap_mask1_field_select, IB_PORT_CM_SUP);
	MLX5_SET(hca_vport_context, context, sm_lid, 1);
	MLX5_SET(hca_vport_context, context, lid, 2 + sim->index);
	MLX5_SET(hca_vport_context, context, subnet_timeout, 18);
	return MLX5_CMD_STAT_OK;
}

int cx5_query_hca_vport_gid(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			    void *in, void *out)
{
	__be64 *gid = MLX5_ADDR_OF(query_hca_vport_gid_out, out, gid);

	MLX5_SET(query_hca_vport_gid_out, out, gids_num, 1);
	gid[0] = cpu_to_be64(LINK_LOCAL_PREFIX);
	if (!MLX5_GET(query_hca_vport_gid_in, in, gid_index))
		gid[1] = cpu_to_be64(guid_of(sim));
	return MLX5_CMD_STAT_OK;
}

int cx5_query_hca_vport_pkey(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			     void *in, void *out)
{
	if (!MLX5_GET(query_hca_vport_pkey_in, in, pkey_index))
		MLX5_SET(pkey, MLX5_ADDR_OF(query_hca_vport_pkey_out, out, pkey), pkey, U16_MAX);
	return MLX5_CMD_STAT_OK;
}
