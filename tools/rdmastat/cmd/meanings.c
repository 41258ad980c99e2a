// SPDX-License-Identifier: GPL-2.0
/*
 * What each counter means, and its class.
 *
 * A requester is the side of a QP that sends work requests, a responder the side
 * that serves them. A counter whose events another one counts too has no class.
 */
#include "cmd.h"

struct meaning {
	const char *name;
	enum class class;
	const char *text;
};

static struct meaning meanings[] = {
	/* every driver */
	{ "rdma_tx_bytes", CLASS_OTHER,
	  "Bytes sent, with transport headers, acknowledgments and retransmissions." },
	{ "rdma_rx_bytes", CLASS_OTHER,
	  "Bytes received, with transport headers, acknowledgments and retransmissions." },
	{ "rdma_tx_packets", CLASS_OTHER, "Packets sent. On siw, a packet is an MPA frame." },
	{ "rdma_rx_packets", CLASS_OTHER, "Packets received. On siw, a packet is an MPA frame." },

	/* the performance management agent */
	{ "symbol_error", CLASS_ERROR,
	  "Coding errors on the link's lanes. A steady rise points to a cable or a connector." },
	{ "link_error_recovery", CLASS_ERROR, "Times that the link retrained and stayed up." },
	{ "link_downed", CLASS_ERROR, "Times that the link went down." },
	{ "port_rcv_errors", CLASS_ERROR, "Packets that arrived damaged or malformed." },
	{ "port_rcv_remote_physical_errors", CLASS_ERROR,
	  "Packets that a switch on the way had already marked as damaged." },
	{ "port_rcv_switch_relay_errors", CLASS_DROP,
	  "Packets that a switch port could not forward. Stays 0 on an adapter." },
	{ "port_xmit_discards", CLASS_DROP,
	  "Packets not sent because the port was down or congested." },
	{ "port_xmit_constraint_errors", CLASS_DROP,
	  "Packets not sent because a partition or raw packet filter forbade them." },
	{ "port_rcv_constraint_errors", CLASS_DROP,
	  "Arriving packets that a partition or raw packet filter forbade." },
	{ "local_link_integrity_errors", CLASS_ERROR,
	  "Times that physical errors came faster than the port's threshold." },
	{ "excessive_buffer_overrun_errors", CLASS_ERROR,
	  "Times that the receive buffer overran in several flow control periods running." },
	{ "VL15_dropped", CLASS_DROP, "Subnet management packets dropped for lack of a buffer." },
	{ "port_xmit_wait", CLASS_CONGESTION,
	  "Ticks in which the port had data but could not send, mostly for lack of credits." },
	{ "port_xmit_data", CLASS_OTHER, "Bytes sent. The file in sysfs holds a quarter of it." },
	{ "port_rcv_data", CLASS_OTHER,
	  "Bytes received. The file in sysfs holds a quarter of it." },
	{ "port_xmit_packets", CLASS_OTHER, "Packets sent." },
	{ "port_rcv_packets", CLASS_OTHER, "Packets received." },
	{ "unicast_xmit_packets", CLASS_OTHER, "Packets sent to a single port." },
	{ "unicast_rcv_packets", CLASS_OTHER, "Packets received that were for this port alone." },
	{ "multicast_xmit_packets", CLASS_OTHER, "Packets sent to a multicast group." },
	{ "multicast_rcv_packets", CLASS_OTHER, "Packets received for a multicast group." },

	/* more than one driver */
	{ "out_of_buffer", CLASS_DROP,
	  "Arrivals that were dropped because the application had posted no receive." },
	{ "duplicate_request", CLASS_DROP,
	  "Request packets that had arrived before: the peer is retransmitting." },

	/* mlx5 */
	{ "rx_write_requests", CLASS_OTHER, "RDMA writes that peers asked of this side." },
	{ "rx_read_requests", CLASS_OTHER, "RDMA reads that peers asked of this side." },
	{ "rx_atomic_requests", CLASS_OTHER, "Atomic operations that peers asked of this side." },
	{ "rx_dct_connect", CLASS_OTHER, "Connection requests that reached a DC target." },
	{ "out_of_sequence", CLASS_DROP,
	  "Packets that arrived ahead of their turn, after a loss or a reordering." },
	{ "rnr_nak_retry_err", CLASS_RETRY,
	  "Answers that the peer had no receive posted, after which the requester tried again." },
	{ "packet_seq_err", CLASS_RETRY,
	  "Answers that the peer had missed a packet, after which the requester sent again." },
	{ "implied_nak_seq_err", CLASS_RETRY,
	  "Acknowledgments that skipped the response to a read or an atomic, so it was lost." },
	{ "local_ack_timeout_err", CLASS_RETRY,
	  "Times that no acknowledgment came in time, and the requester sent again." },
	{ "resp_local_length_error", CLASS_ERROR, "Messages too long for the posted receive." },
	{ "resp_cqe_error", CLASS_OTHER,
	  "Receives that completed with any error, flushes included." },
	{ "req_cqe_error", CLASS_OTHER,
	  "Work requests that completed with any error, flushes included." },
	{ "req_remote_invalid_request", CLASS_ERROR, "Requests that the peer found invalid." },
	{ "req_remote_access_errors", CLASS_ERROR,
	  "Requests that the peer refused for their key, address or rights." },
	{ "resp_remote_access_errors", CLASS_ERROR,
	  "Requests that this side refused for their key, address or rights." },
	{ "resp_cqe_flush_error", CLASS_OTHER,
	  "Receives flushed from a QP in the error state, as is usual at teardown." },
	{ "req_cqe_flush_error", CLASS_OTHER,
	  "Work requests flushed from a QP in the error state." },
	{ "req_transport_retries_exceeded", CLASS_ERROR,
	  "Requests that failed because the peer acknowledged none of the retries." },
	{ "req_rnr_retries_exceeded", CLASS_ERROR,
	  "Requests that failed because the peer had no receive posted at any of the retries." },
	{ "roce_adp_retrans", CLASS_RETRY,
	  "Retransmissions on the adapter's own timer, which is shorter than the QP's." },
	{ "roce_adp_retrans_to", CLASS_OTHER,
	  "Times that adaptive retransmission ended in a timeout." },
	{ "roce_slow_restart", CLASS_OTHER, "Times that a sender resumed slowly after a loss." },
	{ "roce_slow_restart_cnps", CLASS_OTHER,
	  "Congestion notifications that slow restart generated." },
	{ "roce_slow_restart_trans", CLASS_OTHER, "Times that a sender entered slow restart." },
	{ "rp_cnp_ignored", CLASS_CONGESTION,
	  "Congestion notifications received and ignored. Check that ECN is enabled." },
	{ "rp_cnp_handled", CLASS_CONGESTION,
	  "Congestion notifications received that slowed a sender down." },
	{ "np_ecn_marked_roce_packets", CLASS_CONGESTION,
	  "RoCE v2 packets received that a switch had marked as congested." },
	{ "np_cnp_sent", CLASS_OTHER, "Congestion notifications sent in answer to such marks." },
	{ "rx_icrc_encapsulated", CLASS_ERROR, "RoCE packets received with a wrong ICRC." },
	{ "cc_rx_ce_pkts", CLASS_OTHER,
	  "Packets received with a congestion mark, while this optional counter was on." },
	{ "cc_rx_cnp_pkts", CLASS_OTHER,
	  "Congestion notifications received while this optional counter was on." },
	{ "cc_tx_cnp_pkts", CLASS_OTHER,
	  "Congestion notifications sent while this optional counter was on." },

	/* mlx4 */
	{ "rq_num_lle", CLASS_ERROR, "Messages too long for the posted receive." },
	{ "sq_num_lle", CLASS_ERROR, "Work requests with a length that the port cannot send." },
	{ "rq_num_lqpoe", CLASS_ERROR, "Receives that failed as malformed for their QP." },
	{ "sq_num_lqpoe", CLASS_ERROR, "Work requests that failed as malformed for their QP." },
	{ "rq_num_lpe", CLASS_ERROR, "Receives whose buffer had a wrong local key or rights." },
	{ "sq_num_lpe", CLASS_ERROR,
	  "Work requests whose buffer had a wrong local key or rights." },
	{ "rq_num_wrfe", CLASS_OTHER,
	  "Receives flushed from a QP in the error state, as is usual at teardown." },
	{ "sq_num_wrfe", CLASS_OTHER, "Work requests flushed from a QP in the error state." },
	{ "sq_num_mwbe", CLASS_ERROR, "Memory windows that could not be bound." },
	{ "sq_num_bre", CLASS_ERROR, "Responses that did not fit their request." },
	{ "sq_num_rire", CLASS_ERROR, "Requests that the peer found invalid." },
	{ "rq_num_rire", CLASS_ERROR, "Requests that this side found invalid." },
	{ "sq_num_rae", CLASS_ERROR,
	  "Requests that the peer refused for their key, address or rights." },
	{ "rq_num_rae", CLASS_ERROR,
	  "Requests that this side refused for their key, address or rights." },
	{ "sq_num_roe", CLASS_ERROR, "Requests that the peer failed to carry out." },
	{ "sq_num_tree", CLASS_ERROR,
	  "Requests that failed because the peer acknowledged none of the retries." },
	{ "sq_num_rree", CLASS_ERROR,
	  "Requests that failed because the peer had no receive posted at any of the retries." },
	{ "rq_num_rnr", CLASS_DROP, "Requests turned away because no receive was posted." },
	{ "sq_num_rnr", CLASS_RETRY, "Answers that the peer had no receive posted." },
	{ "rq_num_oos", CLASS_DROP,
	  "Packets that arrived ahead of their turn, after a loss or a reordering." },
	{ "sq_num_oos", CLASS_RETRY, "Answers that the peer had missed a packet." },
	{ "rq_num_dup", CLASS_DROP,
	  "Request packets that had arrived before: the peer is retransmitting." },
	{ "sq_num_to", CLASS_RETRY, "Times that no acknowledgment came in time." },
	{ "num_cqovf", CLASS_ERROR, "Completion queues that overflowed." },
	{ "rq_num_udsdprd", CLASS_DROP, "Datagrams dropped because no receive was posted." },

	/* rxe */
	{ "sent_pkts", CLASS_OTHER, "Packets sent." },
	{ "rcvd_pkts", CLASS_OTHER, "Packets received with a sound header and ICRC." },
	{ "out_of_seq_request", CLASS_DROP,
	  "Gaps in a sequence of request packets, after a loss or a reordering." },
	{ "rcvd_rnr_err", CLASS_RETRY, "Answers that the peer had no receive posted." },
	{ "send_rnr_err", CLASS_DROP, "Requests turned away because no receive was posted." },
	{ "rcvd_seq_err", CLASS_OTHER,
	  "Answers that the peer had missed a packet, which also acknowledged earlier ones." },
	{ "ack_deferred", CLASS_OTHER,
	  "Acknowledgments and responses queued for the requester: all that arrive." },
	{ "retry_exceeded_err", CLASS_ERROR,
	  "Requests that failed because the peer acknowledged none of the retries." },
	{ "retry_rnr_exceeded_err", CLASS_ERROR,
	  "Requests that failed because the peer had no receive posted at any of the retries." },
	{ "completer_retry_err", CLASS_RETRY,
	  "Times that the requester sent again, after a timeout or a gap." },
	{ "send_err", CLASS_DROP, "Packets that the network stack did not accept." },
	{ "rdma_sends", CLASS_OTHER, "Sends completed. RDMA writes and reads are not among them." },
	{ "rdma_recvs", CLASS_OTHER, "Receives completed without an error." },

	/* siw */
	{ "access_err", CLASS_ERROR, "Connections ended by a wrong key, address or rights." },
	{ "crc_err", CLASS_ERROR, "Connections ended by a frame with a wrong CRC." },
	{ "protocol_err", CLASS_ERROR, "Connections ended by a frame that broke the protocol." },
	{ "catastrophic_err", CLASS_ERROR, "Connections ended by a failure on this side." },
	{ "sent_terminates", CLASS_OTHER, "Messages that told a peer of one of those errors." },
	{ "rcvd_terminates", CLASS_ERROR, "Connections that the peer ended, naming an error." },
};

/* These make a variant of any counter. */
static const struct {
	const char *prefix;
	const char *text;
} variants[] = {
	{ "vport_", "For the function that this port represents" },
	{ "optional_", "By steering rules, while the optional counter was on" },
};

static int meaning_order(const void *a, const void *b)
{
	return strcmp(((const struct meaning *)a)->name, ((const struct meaning *)b)->name);
}

static const struct meaning *look_up(const char *name)
{
	static bool sorted;

	if (!sorted)
		qsort(meanings, ARRAY_SIZE(meanings), sizeof(*meanings), meaning_order);
	sorted = true;
	return bsearch(&(struct meaning){ .name = name }, meanings, ARRAY_SIZE(meanings),
		       sizeof(*meanings), meaning_order);
}

enum class class_of(const char *counter)
{
	const struct meaning *meaning = look_up(counter);

	return meaning ? meaning->class : CLASS_OTHER;
}

const char *class_name(enum class class)
{
	static const char * const names[] = {
		[CLASS_OTHER] = "other", [CLASS_RETRY] = "retry", [CLASS_DROP] = "drop",
		[CLASS_ERROR] = "error", [CLASS_CONGESTION] = "congestion",
	};

	return names[class];
}

/* NULL for a counter of another driver. */
char *meaning_of(const char *counter)
{
	const struct meaning *meaning = look_up(counter);

	if (meaning)
		return format("%s", meaning->text);
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		size_t length = strlen(variants[i].prefix);

		meaning = strncmp(counter, variants[i].prefix, length) ? NULL :
									 look_up(counter + length);
		if (meaning)
			return format("%s: %s", variants[i].text, meaning->text);
	}
	return NULL;
}
