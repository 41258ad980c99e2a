// SPDX-License-Identifier: GPL-2.0
/*
 * What the function says that it is and can do.
 *
 * A capability is set only if the model plays the commands that it leads to.
 * The current values are the maximum ones; SET_HCA_CAP changes nothing.
 */
#include <linux/mlx5/vport.h>

#include "cx5.h"

#define GENERAL(field, value)	MLX5_SET(cmd_hca_cap, cap, field, value)

static void resource_caps(void *cap)
{
	GENERAL(log_max_qp, CX5_LOG_MAX_QP);
	GENERAL(log_max_qp_sz, 15);
	GENERAL(max_wqe_sz_sq, 1024);
	GENERAL(max_wqe_sz_rq, 512);
	GENERAL(log_max_ra_req_qp, 4);
	GENERAL(log_max_ra_res_qp, 4);
	GENERAL(log_max_msg, 30);
	GENERAL(log_max_srq, 23);
	GENERAL(log_max_srq_sz, 15);
	GENERAL(log_max_cq, 23);
	GENERAL(log_max_cq_sz, 22);
	GENERAL(cqe_version, 1);
	GENERAL(cq_moderation, 1);
	GENERAL(log_max_eq, ilog2(CX5_NR_VECTORS));
	GENERAL(log_max_eq_sz, 22);
	GENERAL(log_max_pd, 23);
	GENERAL(log_max_xrcd, 23);
	GENERAL(log_max_mcg, 16);
	GENERAL(max_qp_mcg, 240);
	GENERAL(log_max_transport_domain, 16);
	GENERAL(log_max_rq, CX5_LOG_MAX_QP);
	GENERAL(log_max_sq, CX5_LOG_MAX_QP);
	GENERAL(log_max_tir, 16);
	GENERAL(log_max_tis, 16);
	GENERAL(log_max_rqt, 16);
	GENERAL(log_max_rqt_size, 11);
	GENERAL(log_max_wq_sz, 15);
	GENERAL(log_pg_sz, MLX5_ADAPTER_PAGE_SHIFT);
	GENERAL(rc, 1);
	GENERAL(uc, 1);
	GENERAL(ud, 1);
	GENERAL(xrc, 1);

	GENERAL(log_max_mkey, 24);
	GENERAL(log_max_mrw_sz, 64);
	GENERAL(log_max_klm_list_size, 16);
	GENERAL(max_indirection, 4);
	GENERAL(pg, 1);
	GENERAL(umr_extended_translation_offset, 1);
	GENERAL(fixed_buffer_size, 1);
	GENERAL(null_mkey, 1);
}

static void counter_caps(struct cx5 *cx5, void *cap)
{
	GENERAL(max_qp_cnt, CX5_NR_SETS);
	GENERAL(modify_rq_counter_set_id, 1);
	GENERAL(vport_counters, 1);
	GENERAL(cc_query_allowed, 1);
	GENERAL(pcam_reg, 1);
	GENERAL(max_flow_counter_31_16, upper_16_bits(CX5_NR_FLOW_COUNTERS));
	if (cx5_is(cx5, CX5_OLD))
		return;

	GENERAL(out_of_seq_cnt, 1);
	GENERAL(retransmission_q_counters, 1);
	GENERAL(enhanced_error_q_counters, 1);
	GENERAL(roce_accl, 1);
	GENERAL(rts2rts_qp_counters_set_id, 1);
	GENERAL(flow_counter_bulk_alloc, U8_MAX);
	GENERAL(log_max_flow_counter_bulk, CX5_LOG_MAX_RANGE);
}

static void general_caps(struct cx5 *cx5, void *cap)
{
	resource_caps(cap);
	counter_caps(cx5, cap);
	GENERAL(vhca_id, cx5->sim.index);
	GENERAL(num_ports, 1);
	GENERAL(force_teardown, 1);
	GENERAL(device_frequency_mhz, 156);
	GENERAL(device_frequency_khz, 156250);
	GENERAL(local_ca_ack_delay, 16);

	if (cx5_is(cx5, CX5_ROCE)) {
		GENERAL(port_type, MLX5_CAP_PORT_TYPE_ETH);
		GENERAL(roce, 1);
		GENERAL(eth_net_offloads, 1);
		GENERAL(nic_flow_table, 1);
		GENERAL(log_max_current_uc_list, 7);
		GENERAL(log_max_current_mc_list, 7);
		GENERAL(log_max_vlan_list, 7);
	} else {
		GENERAL(port_type, MLX5_CAP_PORT_TYPE_IB);
		/* The driver then asks for port attributes by command, not by MAD. */
		GENERAL(ib_virt, 1);
		GENERAL(ipoib_enhanced_offloads, 1);
	}
}

static void ethernet_caps(void *cap)
{
	MLX5_SET(per_protocol_networking_offload_caps, cap, csum_cap, 1);
	MLX5_SET(per_protocol_networking_offload_caps, cap, vlan_cap, 1);
	MLX5_SET(per_protocol_networking_offload_caps, cap, max_lso_cap, 18);
	MLX5_SET(per_protocol_networking_offload_caps, cap, rss_ind_tbl_cap, 11);
	MLX5_SET(per_protocol_networking_offload_caps, cap, self_lb_en_modifiable, 1);
	MLX5_SET(per_protocol_networking_offload_caps, cap, wqe_inline_mode,
		 MLX5_CAP_INLINE_MODE_NOT_REQUIRED);
}

static void roce_caps(void *cap)
{
	MLX5_SET(roce_cap, cap, l3_type, MLX5_ROCE_L3_TYPE_IPV4_CAP | MLX5_ROCE_L3_TYPE_IPV6_CAP);
	MLX5_SET(roce_cap, cap, roce_version, MLX5_ROCE_VERSION_1_CAP | MLX5_ROCE_VERSION_2_CAP);
	MLX5_SET(roce_cap, cap, r_roce_dest_udp_port, 4791);
	MLX5_SET(roce_cap, cap, r_roce_min_src_udp_port, 0xc000);
	MLX5_SET(roce_cap, cap, r_roce_max_src_udp_port, 0xffff);
	MLX5_SET(roce_cap, cap, roce_address_table_size, 32);
}

static void paging_caps(void *cap)
{
	void *rc = MLX5_ADDR_OF(odp_cap, cap, transport_page_fault_scheme_cap.rc_odp_caps);

	MLX5_SET(odp_per_transport_service_cap, rc, read, 1);
	MLX5_SET(odp_per_transport_service_cap, rc, write, 1);
}

#define TABLE(field, value)	MLX5_SET(flow_table_prop_layout, table, field, value)
#define PROPERTIES(name)	MLX5_ADDR_OF(flow_table_nic_cap, cap, flow_table_properties_##name)

static void table_caps(void *table)
{
	TABLE(ft_support, 1);
	TABLE(flow_counter, 1);
	TABLE(flow_modify_en, 1);
	TABLE(modify_root, 1);
	TABLE(identified_miss_table_mode, 1);
	TABLE(flow_table_modify, 1);
	TABLE(table_miss_action_domain, 1);
	TABLE(max_ft_level, U8_MAX);
	TABLE(log_max_ft_size, CX5_LOG_MAX_TABLE_SIZE);
	TABLE(log_max_flow_counter, CX5_LOG_MAX_DESTINATIONS);
	TABLE(log_max_destination, CX5_LOG_MAX_DESTINATIONS);
	TABLE(ft_field_support.outer_dmac, 1);
	TABLE(ft_field_support.outer_smac, 1);
	TABLE(ft_field_support.outer_ether_type, 1);
	TABLE(ft_field_support.outer_ip_version, 1);
	TABLE(ft_field_support.outer_sip, 1);
	TABLE(ft_field_support.outer_dip, 1);
	TABLE(ft_field_support.outer_ip_protocol, 1);
	TABLE(ft_field_support.outer_ip_ecn, 1);
	TABLE(ft_field_support.outer_udp_sport, 1);
	TABLE(ft_field_support.outer_udp_dport, 1);
	TABLE(ft_field_support.outer_tcp_sport, 1);
	TABLE(ft_field_support.outer_tcp_dport, 1);
	TABLE(ft_field_support.source_vhca_port, 1);
	TABLE(ft_field_support.bth_dst_qp, 1);
}

static void steering_caps(struct cx5 *cx5, void *cap)
{
	MLX5_SET(flow_table_nic_cap, cap, nic_rx_multi_path_tirs, 1);
	MLX5_SET(flow_table_nic_cap, cap, nic_rx_multi_path_tirs_fts, 1);
	MLX5_SET(flow_table_nic_cap, cap, allow_sniffer_and_nic_rx_shared_tir, 1);
	table_caps(PROPERTIES(nic_receive));
	table_caps(PROPERTIES(nic_transmit));
	table_caps(PROPERTIES(nic_receive_sniffer));
	table_caps(PROPERTIES(nic_transmit_sniffer));
	if (cx5_is(cx5, CX5_OLD))
		return;

	table_caps(PROPERTIES(nic_receive_rdma));
	table_caps(PROPERTIES(nic_transmit_rdma));
	MLX5_SET(flow_table_nic_cap, cap, ft_field_support_2_nic_receive_rdma.bth_opcode, 1);
	MLX5_SET(flow_table_nic_cap, cap, ft_field_support_2_nic_transmit_rdma.bth_opcode, 1);
	if (cx5_is(cx5, CX5_SMALL)) {
		MLX5_SET(flow_table_prop_layout, PROPERTIES(nic_receive_rdma), log_max_ft_size, 7);
		MLX5_SET(flow_table_prop_layout, PROPERTIES(nic_transmit_rdma), log_max_ft_size, 7);
	}
}

int cx5_query_hca_cap(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	void *cap = MLX5_ADDR_OF(query_hca_cap_out, out, capability);

	switch (cx5_op_mod(in) >> 1) {
	case MLX5_CAP_GENERAL:
		general_caps(to_cx5(sim), cap);
		break;
	case MLX5_CAP_ETHERNET_OFFLOADS:
		ethernet_caps(cap);
		break;
	case MLX5_CAP_ROCE:
		roce_caps(cap);
		break;
	case MLX5_CAP_ODP:
		paging_caps(cap);
		break;
	case MLX5_CAP_FLOW_TABLE:
		steering_caps(to_cx5(sim), cap);
		break;
	}
	return MLX5_CMD_STAT_OK;
}

int cx5_query_issi(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	MLX5_SET(query_issi_out, out, supported_issi_dw0, BIT(1));
	return MLX5_CMD_STAT_OK;
}

int cx5_query_adapter(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	static const char board_id[] = "CX5_MODEL";

	MLX5_SET(query_adapter_out, out, query_adapter_struct.ieee_vendor_id, 0x02c9);
	memcpy(MLX5_ADDR_OF(query_adapter_out, out, query_adapter_struct.vsd_contd_psid),
	       board_id, sizeof(board_id));
	return MLX5_CMD_STAT_OK;
}

int cx5_query_special_contexts(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			       void *in, void *out)
{
	MLX5_SET(query_special_contexts_out, out, resd_lkey, mlx5_idx_to_mkey(2));
	MLX5_SET(query_special_contexts_out, out, null_mkey, mlx5_idx_to_mkey(3));
	return MLX5_CMD_STAT_OK;
}
