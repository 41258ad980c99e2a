// SPDX-License-Identifier: GPL-2.0
/*
 * Traffic and events from the outside world, as models.rst describes them.
 *
 * An event names a queue or a header, never a counter object: which set and
 * which flow counters move follows from what the driver has programmed.
 */
#include <linux/etherdevice.h>
#include <linux/in.h>
#include <linux/inet.h>
#include <rdma/ib_pack.h>
#include <rdma/ib_verbs.h>

#include "cx5.h"

#define OUTER(header, field, value) MLX5_SET(fte_match_param, header, outer_headers.field, value)
#define OUTER_AT(header, field)	MLX5_ADDR_OF(fte_match_param, header, outer_headers.field)
#define MISC(header, field, value)  MLX5_SET(fte_match_param, header, misc_parameters.field, value)

static void take_fields(struct rdma_sim_event *event, const struct cx5_field *fields,
			unsigned int count, u64 *amounts)
{
	for (int i = 0; i < count; i++)
		amounts[i] = rdma_sim_take(event, fields[i].name, 0, U64_MAX);
}

static struct cx5_traffic take_traffic(struct rdma_sim_event *event, const char *packets,
				       const char *bytes, u64 default_packets)
{
	return (struct cx5_traffic){
		.packets = rdma_sim_take(event, packets, default_packets, U64_MAX),
		.bytes = rdma_sim_take(event, bytes, 0, U64_MAX),
	};
}

static bool any(const struct cx5_traffic *traffic)
{
	return traffic->packets || traffic->bytes;
}

static bool can_carry(const struct cx5_queue *qp, const struct cx5_traffic *rx,
		      const struct cx5_traffic *tx)
{
	if (qp->object.kind != CX5_QP)
		return qp->state != MLX5_RQC_STATE_RST && !any(rx) && !any(tx);

	switch (qp->state) {
	case MLX5_QPC_STATE_RST:
		return false;
	case MLX5_QPC_STATE_RTS:
		return true;
	case MLX5_QPC_STATE_RTR:
		return !any(tx);
	default:
		return !any(rx) && !any(tx);
	}
}

static int inject_qp(struct cx5 *cx5, struct rdma_sim_event *event)
{
	struct cx5_traffic rx = take_traffic(event, "rx_packets", "rx_bytes", 0);
	struct cx5_traffic tx = take_traffic(event, "tx_packets", "tx_bytes", 0);
	u8 opcode = rdma_sim_take(event, "opcode", IB_OPCODE_RC_SEND_ONLY, U8_MAX);
	u8 ecn = rdma_sim_take(event, "ecn", 0, 3);
	struct cx5_packets packets = {};
	void *header = &packets.header;
	u64 amounts[CX5_NR_SET_FIELDS];
	struct cx5_queue *qp;
	int err;

	take_fields(event, cx5_set_fields, CX5_NR_SET_FIELDS, amounts);
	err = rdma_sim_event_check(&cx5->sim, event);
	if (err)
		return err;
	qp = cx5_receiver(cx5, event->number);
	if (!qp)
		return rdma_sim_error(&cx5->sim, -ENOENT, "there is no QP %llu", event->number);
	if (!can_carry(qp, &rx, &tx))
		return rdma_sim_error(&cx5->sim, -ENOTCONN, "QP %llu cannot do that in its state",
				      event->number);

	cx5_set_add(qp->set, amounts);
	cx5_port_count(cx5, received_ib_unicast, &rx);
	cx5_port_count(cx5, transmitted_ib_unicast, &tx);

	if (cx5_is(cx5, CX5_ROCE) || ecn) {
		OUTER(header, ethertype, ETH_P_IP);
		OUTER(header, ip_version, 4);
		OUTER(header, ip_ecn, ecn);
		OUTER(header, ip_protocol, IPPROTO_UDP);
		OUTER(header, udp_dport, ROCE_V2_UDP_DPORT);
	}
	MISC(header, source_vhca_port, 1);
	MISC(header, bth_opcode, opcode);

	MISC(header, bth_dst_qp, qp->object.id);
	packets.traffic = rx;
	cx5_steer(cx5, CX5_RDMA_RX, &packets);

	MISC(header, bth_dst_qp, MLX5_GET(qpc, qp->qpc, remote_qpn));
	MISC(header, source_sqn, qp->object.id);
	packets.traffic = tx;
	cx5_steer(cx5, CX5_RDMA_TX, &packets);
	return 0;
}

static void take_mac(struct rdma_sim_event *event, const char *key, u8 *mac)
{
	const char *text = rdma_sim_take_text(event, key);

	if (text && (strlen(text) != 3 * ETH_ALEN - 1 || !mac_pton(text, mac)))
		event->error = -EINVAL;
}

/* Returns whether the key was there. */
static bool take_ip(struct rdma_sim_event *event, const char *key, u8 *ip)
{
	const char *text = rdma_sim_take_text(event, key);

	if (text && !in4_pton(text, -1, ip, '\0', NULL))
		event->error = -EINVAL;
	return text;
}

static void take_header(struct rdma_sim_event *event, void *header)
{
	u16 sport = rdma_sim_take(event, "sport", 0, U16_MAX);
	u16 dport = rdma_sim_take(event, "dport", 0, U16_MAX);
	u8 protocol = rdma_sim_take(event, "ip_protocol", sport || dport ? IPPROTO_UDP : 0, U8_MAX);
	bool ip = protocol;
	u16 ethertype;

	take_mac(event, "dmac", OUTER_AT(header, dmac_47_16));
	take_mac(event, "smac", OUTER_AT(header, smac_47_16));
	ip |= take_ip(event, "src_ip", OUTER_AT(header, src_ipv4_src_ipv6.ipv4_layout.ipv4));
	ip |= take_ip(event, "dst_ip", OUTER_AT(header, dst_ipv4_dst_ipv6.ipv4_layout.ipv4));
	ethertype = rdma_sim_take(event, "ethertype", ip ? ETH_P_IP : 0, U16_MAX);

	OUTER(header, ethertype, ethertype);
	OUTER(header, ip_version, ethertype == ETH_P_IP ? 4 : ethertype == ETH_P_IPV6 ? 6 : 0);
	OUTER(header, ip_protocol, protocol);
	if (protocol == IPPROTO_TCP) {
		OUTER(header, tcp_sport, sport);
		OUTER(header, tcp_dport, dport);
	} else {
		OUTER(header, udp_sport, sport);
		OUTER(header, udp_dport, dport);
	}
	MISC(header, source_vhca_port, 1);
}

static int inject_packet(struct cx5 *cx5, struct rdma_sim_event *event)
{
	u64 amounts[CX5_NR_SET_FIELDS];
	struct cx5_packets packets = { .traffic = take_traffic(event, "packets", "bytes", 1) };
	const u8 *dmac = OUTER_AT(&packets.header, dmac_47_16);
	int err;

	take_header(event, &packets.header);
	take_fields(event, cx5_set_fields, CX5_NR_SET_FIELDS, amounts);
	err = rdma_sim_event_check(&cx5->sim, event);
	if (err)
		return err;
	if (!cx5_is(cx5, CX5_ROCE))
		return rdma_sim_error(&cx5->sim, -ENOTCONN, "packet needs an Ethernet port");

	if (is_broadcast_ether_addr(dmac))
		cx5_port_count(cx5, received_eth_broadcast, &packets.traffic);
	else if (is_multicast_ether_addr(dmac))
		cx5_port_count(cx5, received_eth_multicast, &packets.traffic);
	else
		cx5_port_count(cx5, received_eth_unicast, &packets.traffic);

	cx5_steer(cx5, CX5_SNIFFER_RX, &packets);
	packets.events = amounts;
	cx5_steer(cx5, CX5_NIC_RX, &packets);
	return 0;
}

static int inject_port(struct cx5 *cx5, struct rdma_sim_event *event)
{
	u64 amounts[CX5_NR_PORT_FIELDS];
	int err;

	take_fields(event, cx5_port_fields, CX5_NR_PORT_FIELDS, amounts);
	err = rdma_sim_event_check(&cx5->sim, event);
	for (int i = 0; i < CX5_NR_PORT_FIELDS && !err; i++)
		cx5_field_add(&cx5->port, &cx5_port_fields[i], amounts[i]);
	return err;
}

static int inject_pma_reset(struct cx5 *cx5, struct rdma_sim_event *event)
{
	int err = rdma_sim_event_check(&cx5->sim, event);

	if (!err)
		memset(cx5->port.pma, 0, sizeof(cx5->port.pma));
	return err;
}

static int inject_fault(struct cx5 *cx5, struct rdma_sim_event *event)
{
	u64 address = rdma_sim_take(event, "address", 0, U64_MAX);
	u32 length = rdma_sim_take(event, "length", 1, U32_MAX);

	return rdma_sim_event_check(&cx5->sim, event) ?:
	       cx5_page_fault(cx5, event->number, address, length);
}

static int inject_crash(struct cx5 *cx5, struct rdma_sim_event *event)
{
	return rdma_sim_event_check(&cx5->sim, event) ?: cx5_crash(cx5);
}

static const struct target {
	const char *name;
	bool numbered;
	int (*inject)(struct cx5 *cx5, struct rdma_sim_event *event);
} targets[] = {
	{ "qp", true, inject_qp },
	{ "packet", false, inject_packet },
	{ "port", false, inject_port },
	{ "pma_reset", false, inject_pma_reset },
	{ "fault", true, inject_fault },
	{ "crash", false, inject_crash },
};

int cx5_inject(struct rdma_sim *sim, struct rdma_sim_event *event)
{
	for (int i = 0; i < ARRAY_SIZE(targets); i++) {
		const struct target *target = &targets[i];

		if (strcmp(event->target, target->name))
			continue;
		if (target->numbered ? event->number > U32_MAX : event->number != U64_MAX)
			return rdma_sim_error(sim, -EINVAL, "%s takes %s number", target->name,
					      target->numbered ? "a 32-bit" : "no");
		return target->inject(to_cx5(sim), event);
	}
	return rdma_sim_error(sim, -EINVAL, "unknown target %s", event->target);
}
