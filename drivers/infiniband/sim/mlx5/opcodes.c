// SPDX-License-Identifier: GPL-2.0
/* The commands that the firmware knows. One without a handler just succeeds. */
#include "cx5.h"

static int teardown_hca(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	/* A forced teardown finds commands under way, whose memory is about to go. */
	rdma_sim_drop_commands(sim);
	cx5_reset(to_cx5(sim));
	return MLX5_CMD_STAT_OK;
}

#define OP(name, ...) { MLX5_CMD_OP_##name, #name, __VA_ARGS__ }

const struct rdma_sim_opcode cx5_opcodes[] = {
	OP(QUERY_Q_COUNTER, cx5_query_q_counter),
	OP(QUERY_FLOW_COUNTER, cx5_query_flow_counter),
	OP(QUERY_VPORT_COUNTER, cx5_query_vport_counter),
	OP(QUERY_CONG_STATISTICS, cx5_query_cong_statistics),
	OP(ACCESS_REG, cx5_access_reg),
	OP(ALLOC_Q_COUNTER, cx5_alloc_q_counter),
	OP(DEALLOC_Q_COUNTER, cx5_destroy, CX5_Q_COUNTER),
	OP(ALLOC_FLOW_COUNTER, cx5_alloc_flow_counter),
	OP(DEALLOC_FLOW_COUNTER, cx5_dealloc_flow_counter),

	OP(SET_FLOW_TABLE_ENTRY, cx5_set_flow_entry),
	OP(DELETE_FLOW_TABLE_ENTRY, cx5_delete_flow_entry),
	OP(CREATE_FLOW_GROUP, cx5_create_flow_group),
	OP(DESTROY_FLOW_GROUP, cx5_destroy_flow_group),
	OP(CREATE_FLOW_TABLE, cx5_create_flow_table),
	OP(MODIFY_FLOW_TABLE, cx5_modify_flow_table),
	OP(DESTROY_FLOW_TABLE, cx5_destroy_flow_table),
	OP(SET_FLOW_TABLE_ROOT, cx5_set_flow_table_root),

	OP(CREATE_QP, cx5_create_qp),
	OP(RST2INIT_QP, cx5_modify_qp),
	OP(INIT2INIT_QP, cx5_modify_qp),
	OP(INIT2RTR_QP, cx5_modify_qp),
	OP(RTR2RTS_QP, cx5_modify_qp),
	OP(RTS2RTS_QP, cx5_modify_qp),
	OP(2ERR_QP, cx5_modify_qp),
	OP(2RST_QP, cx5_modify_qp),
	OP(QUERY_QP, cx5_query_qp),
	OP(DESTROY_QP, cx5_destroy_queue, CX5_QP),
	OP(ATTACH_TO_MCG, cx5_touch, CX5_QP),
	OP(DETACH_FROM_MCG, cx5_touch, CX5_QP),
	OP(CREATE_RQ, cx5_create_rq),
	OP(MODIFY_RQ, cx5_modify_rq),
	OP(QUERY_RQ, cx5_query_rq),
	OP(DESTROY_RQ, cx5_destroy_queue, CX5_RQ),
	OP(CREATE_SQ, cx5_create_sq),
	OP(MODIFY_SQ, cx5_modify_sq),
	OP(QUERY_SQ, cx5_query_sq),
	OP(DESTROY_SQ, cx5_destroy_queue, CX5_SQ),
	OP(CREATE_RQT, cx5_create_rqt),
	OP(MODIFY_RQT, cx5_modify_rqt),
	OP(DESTROY_RQT, cx5_destroy, CX5_RQT),
	OP(CREATE_TIR, cx5_create_tir),
	OP(MODIFY_TIR, cx5_touch, CX5_TIR),
	OP(DESTROY_TIR, cx5_destroy, CX5_TIR),
	OP(CREATE_TIS, cx5_create, CX5_TIS),
	OP(MODIFY_TIS, cx5_touch, CX5_TIS),
	OP(DESTROY_TIS, cx5_destroy, CX5_TIS),
	OP(CREATE_RMP, cx5_create, CX5_SRQ),
	OP(MODIFY_RMP, cx5_touch, CX5_SRQ),
	OP(DESTROY_RMP, cx5_destroy, CX5_SRQ),
	OP(CREATE_XRC_SRQ, cx5_create, CX5_SRQ),
	OP(DESTROY_XRC_SRQ, cx5_destroy, CX5_SRQ),
	OP(CREATE_CQ, cx5_create_cq),
	OP(MODIFY_CQ, cx5_touch, CX5_CQ),
	OP(DESTROY_CQ, cx5_destroy, CX5_CQ),
	OP(CREATE_EQ, cx5_create_eq),
	OP(DESTROY_EQ, cx5_destroy_eq, CX5_EQ),

	OP(CREATE_MKEY, cx5_create, CX5_MKEY),
	OP(DESTROY_MKEY, cx5_destroy, CX5_MKEY),
	OP(PAGE_FAULT_RESUME, cx5_page_fault_resume),
	OP(ALLOC_PD, cx5_create, CX5_PD),
	OP(DEALLOC_PD, cx5_destroy, CX5_PD),
	OP(ALLOC_UAR, cx5_create, CX5_UAR),
	OP(DEALLOC_UAR, cx5_destroy, CX5_UAR),
	OP(ALLOC_XRCD, cx5_create, CX5_XRCD),
	OP(DEALLOC_XRCD, cx5_destroy, CX5_XRCD),
	OP(ALLOC_TRANSPORT_DOMAIN, cx5_create, CX5_TRANSPORT_DOMAIN),
	OP(DEALLOC_TRANSPORT_DOMAIN, cx5_destroy, CX5_TRANSPORT_DOMAIN),

	OP(QUERY_VPORT_STATE, cx5_query_vport_state),
	OP(QUERY_NIC_VPORT_CONTEXT, cx5_query_nic_vport_context),
	OP(MODIFY_NIC_VPORT_CONTEXT, cx5_modify_nic_vport_context),
	OP(QUERY_HCA_VPORT_CONTEXT, cx5_query_hca_vport_context),
	OP(MODIFY_HCA_VPORT_CONTEXT),
	OP(QUERY_HCA_VPORT_GID, cx5_query_hca_vport_gid),
	OP(QUERY_HCA_VPORT_PKEY, cx5_query_hca_vport_pkey),
	OP(SET_ROCE_ADDRESS),

	OP(ENABLE_HCA),
	OP(QUERY_ISSI, cx5_query_issi),
	OP(SET_ISSI),
	OP(QUERY_PAGES),
	OP(QUERY_HCA_CAP, cx5_query_hca_cap),
	OP(SET_HCA_CAP),
	OP(INIT_HCA),
	OP(QUERY_ADAPTER, cx5_query_adapter),
	OP(QUERY_SPECIAL_CONTEXTS, cx5_query_special_contexts),
	OP(TEARDOWN_HCA, teardown_hca),
	OP(DISABLE_HCA),
};

const unsigned int cx5_nr_opcodes = ARRAY_SIZE(cx5_opcodes);
