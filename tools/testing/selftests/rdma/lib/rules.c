// SPDX-License-Identifier: GPL-2.0
/* The bytes and packets that mlx5 counts by steering rules. */
#include "nldev.h"
#include "rules.h"
#include "sim.h"

int rules_enable(const struct dut *dut, unsigned int which)
{
	if (which == CONGESTION)
		return nldev_optional(dut, "cc_rx_ce_pkts", "cc_rx_cnp_pkts", "cc_tx_cnp_pkts",
				      NULL);
	return nldev_optional(dut, TX_PACKETS, TX_BYTES, RX_PACKETS, RX_BYTES,
			      which & CONGESTION ? "cc_rx_ce_pkts" : NULL, "cc_rx_cnp_pkts",
			      "cc_tx_cnp_pkts", NULL);
}

void rules_inject(const struct dut *dut, const struct ibv_qp *qp, __u64 packets, const char *keys)
{
	sim_inject(dut, "qp %u rx_packets=%llu rx_bytes=%llu tx_packets=%llu tx_bytes=%llu %s",
		   qp->qp_num, packets, 100 * packets, packets, 10 * packets, keys);
}

static struct nldev_reply mark;

void rules_mark(const struct dut *dut)
{
	must(!nldev_port(dut, &mark));
}

static __u64 counted(const struct nldev_reply *reply, __u32 set, const char *name)
{
	return value_of(&reply->top.values, name) - (set ? 0 : value_of(&mark.top.values, name));
}

long long rules_packets(const struct dut *dut, __u32 set)
{
	static struct nldev_reply reply;
	__u64 packets;

	must(!(set ? nldev_set(dut, set, &reply) : nldev_port(dut, &reply)));
	packets = counted(&reply, set, RX_PACKETS);
	if (counted(&reply, set, TX_PACKETS) == packets &&
	    counted(&reply, set, TX_BYTES) == 10 * packets &&
	    counted(&reply, set, RX_BYTES) == 100 * packets)
		return packets;
	return -1;
}

__u64 rules_objects(const struct dut *dut)
{
	return sim_read(dut, "objects", "flow_counter") + sim_read(dut, "objects", "flow_table") +
	       sim_read(dut, "objects", "flow_group") + sim_read(dut, "objects", "flow_entry");
}

static void *stream_run(void *arg)
{
	static const char * const kinds[] = { "", "ecn=3", "opcode=0x81" };
	struct stream *stream = arg;

	while (!stream->stop) {
		for (int i = 0; i < ARRAY_SIZE(kinds); i++, stream->packets++)
			rules_inject(stream->dut, stream->qp, 1, kinds[i]);
		sleep_ms(1);
	}
	return NULL;
}

void stream_start(struct stream *stream, const struct dut *dut, const struct ibv_qp *qp)
{
	*stream = (struct stream){ .dut = dut, .qp = qp };
	sim_write(dut, "latency_ns", "20000000");
	must(!pthread_create(&stream->thread, NULL, stream_run, stream));
}

__u64 stream_stop(struct stream *stream)
{
	stream->stop = true;
	must(!pthread_join(stream->thread, NULL) && stream->packets);
	sim_write(stream->dut, "latency_ns", "0");
	return stream->packets;
}
