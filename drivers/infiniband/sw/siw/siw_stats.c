// SPDX-License-Identifier: GPL-2.0
/*
 * What siw counts.
 *
 * A packet is an FPDU, and its bytes are all that it takes of the TCP stream, from
 * the MPA length to the CRC. It counts once it is complete. A TERMINATE is no
 * packet, since its receiver does not read it to the end.
 *
 * Every error ends its connection, and only a connection's first one counts.
 */
#include "siw.h"

static const struct rdma_stat_field siw_fields[] = {
	{ RDMA_STAT_SOFT_FIELD_TX_BYTES },
	{ RDMA_STAT_SOFT_FIELD_TX_PACKETS },
	{ RDMA_STAT_SOFT_FIELD_RX_BYTES },
	{ RDMA_STAT_SOFT_FIELD_RX_PACKETS },
	{ RDMA_STAT_SOFT_FIELD("out_of_buffer", SIW_CNT_OUT_OF_BUFFER, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("access_err", SIW_CNT_ACCESS, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("crc_err", SIW_CNT_CRC, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("protocol_err", SIW_CNT_PROTOCOL, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("catastrophic_err", SIW_CNT_CATASTROPHIC, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("sent_terminates", SIW_CNT_SENT_TERMINATE, EVENTS) },
	{ RDMA_STAT_SOFT_FIELD("rcvd_terminates", SIW_CNT_RCVD_TERMINATE, EVENTS) },
};

static const struct rdma_stat_table siw_table = RDMA_STAT_SOFT_TABLE(siw_fields);

int siw_describe_stats(struct ib_device *device, u32 port_num, struct rdma_stat_port *port)
{
	return rdma_stat_soft_describe(port, &siw_table, to_siw_dev(device)->counters);
}

void siw_count(struct siw_qp *qp, enum siw_counter counter)
{
	rdma_stat_soft_inc(&qp->base_qp, qp->sdev->counters, counter);
}

static void count_fpdu(struct siw_qp *qp, enum rdma_stat_soft_index index,
		       const struct iwarp_ctrl *ctrl)
{
	unsigned int padded = ALIGN(MPA_HDR_SIZE + be16_to_cpu(ctrl->mpa_len), 4);

	rdma_stat_soft_packet(&qp->base_qp, qp->sdev->counters, index, padded + MPA_CRC_SIZE);
}

/* TCP has taken the last byte of the current FPDU. */
void siw_count_tx_fpdu(struct siw_qp *qp)
{
	count_fpdu(qp, RDMA_STAT_SOFT_TX_PACKETS, &qp->tx_ctx.pkt.ctrl);
}

/* The current FPDU has been placed, and its CRC is right. */
void siw_count_rx_fpdu(struct siw_qp *qp)
{
	count_fpdu(qp, RDMA_STAT_SOFT_RX_PACKETS, &qp->rx_stream.hdr.ctrl);
}

static enum siw_counter ddp_counter(u8 etype, u8 ecode)
{
	if (etype == DDP_ETYPE_CATASTROPHIC)
		return SIW_CNT_CATASTROPHIC;
	if (etype == DDP_ETYPE_TAGGED_BUF)
		return ecode == DDP_ECODE_T_VERSION ? SIW_CNT_PROTOCOL : SIW_CNT_ACCESS;
	return ecode == DDP_ECODE_UT_INVALID_MSN_NOBUF ? SIW_CNT_OUT_OF_BUFFER : SIW_CNT_PROTOCOL;
}

static enum siw_counter rdmap_counter(u8 etype)
{
	if (etype == RDMAP_ETYPE_CATASTROPHIC)
		return SIW_CNT_CATASTROPHIC;
	return etype == RDMAP_ETYPE_REMOTE_PROTECTION ? SIW_CNT_ACCESS : SIW_CNT_PROTOCOL;
}

/* An error, as the TERMINATE that reports it would name it. */
void siw_count_error(struct siw_qp *qp, enum term_elayer layer, u8 etype, u8 ecode)
{
	if (layer == TERM_ERROR_LAYER_RDMAP)
		siw_count(qp, rdmap_counter(etype));
	else if (layer == TERM_ERROR_LAYER_DDP)
		siw_count(qp, ddp_counter(etype, ecode));
	else
		siw_count(qp, ecode == LLP_ECODE_RECEIVED_CRC ? SIW_CNT_CRC : SIW_CNT_PROTOCOL);
}

/* The receiver drops the connection. It does not prepare a TERMINATE for every cause. */
void siw_count_rx_failure(struct siw_qp *qp, int err)
{
	if (err == -ECONNRESET)
		siw_count(qp, SIW_CNT_RCVD_TERMINATE);
	else if (!qp->term_info.valid)
		siw_count(qp, err == -EPROTO ? SIW_CNT_PROTOCOL : SIW_CNT_CATASTROPHIC);
}
