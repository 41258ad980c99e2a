/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting for drivers whose data path runs on the CPU.
 *
 * A source is an array of atomic64_t, and a field's offset an index into it.
 * Each event goes to one array only: that of its QP's set, or else the port's
 * default one, which the driver passes to rdma_stat_soft_describe().
 */
#ifndef _RDMA_STATS_SOFT_H_
#define _RDMA_STATS_SOFT_H_

#include <linux/atomic.h>
#include <rdma/rdma_stats.h>

/* Every array starts with these; a driver's own indexes follow. */
enum rdma_stat_soft_index {
	RDMA_STAT_SOFT_TX_PACKETS,
	RDMA_STAT_SOFT_TX_BYTES,
	RDMA_STAT_SOFT_RX_PACKETS,
	RDMA_STAT_SOFT_RX_BYTES,
	RDMA_STAT_SOFT_DRIVER,
};

#define RDMA_STAT_SOFT_FIELD(_name, _index, _unit) \
	.name = (_name), .offset = (_index), .width = 64, .unit = RDMA_STAT_##_unit

#define RDMA_STAT_SOFT_FIELD_TX_BYTES \
	RDMA_STAT_SOFT_FIELD("rdma_tx_bytes", RDMA_STAT_SOFT_TX_BYTES, BYTES)
#define RDMA_STAT_SOFT_FIELD_TX_PACKETS \
	RDMA_STAT_SOFT_FIELD("rdma_tx_packets", RDMA_STAT_SOFT_TX_PACKETS, PACKETS)
#define RDMA_STAT_SOFT_FIELD_RX_BYTES \
	RDMA_STAT_SOFT_FIELD("rdma_rx_bytes", RDMA_STAT_SOFT_RX_BYTES, BYTES)
#define RDMA_STAT_SOFT_FIELD_RX_PACKETS \
	RDMA_STAT_SOFT_FIELD("rdma_rx_packets", RDMA_STAT_SOFT_RX_PACKETS, PACKETS)

#define RDMA_STAT_SOFT_TABLE(_fields) {		\
	.name = "software",			\
	RDMA_STAT_FIELDS(_fields),		\
	.flags = RDMA_STAT_SOFT,		\
	.read = rdma_stat_soft_read,		\
	.alloc = rdma_stat_soft_alloc,		\
	.free = rdma_stat_soft_free,		\
	.bind = rdma_stat_soft_bind,		\
}

int rdma_stat_soft_describe(struct rdma_stat_port *port, const struct rdma_stat_table *table,
			    atomic64_t *defaults);
int rdma_stat_soft_read(struct rdma_stat_source *source, u64 *values);
int rdma_stat_soft_alloc(struct rdma_stat_source *source);
void rdma_stat_soft_free(struct rdma_stat_source *source);
int rdma_stat_soft_bind(struct ib_qp *qp, struct rdma_stat_source *source,
			struct netlink_ext_ack *extack);

/* Under RCU: a source outlives by a grace period the last QP that leaves it. */
static inline atomic64_t *rdma_stat_soft_array(struct ib_qp *qp, atomic64_t *defaults)
{
	struct rdma_stat_source *source = qp ? rcu_dereference(qp->stats.bindings[0].active) : NULL;

	return source ? source->priv : defaults;
}

/**
 * rdma_stat_soft_inc - count an event, in any context
 * @qp: the QP that it belongs to, or NULL
 * @defaults: the port's default array
 * @index: the counter
 */
static inline void rdma_stat_soft_inc(struct ib_qp *qp, atomic64_t *defaults, unsigned int index)
{
	guard(rcu)();
	atomic64_inc(&rdma_stat_soft_array(qp, defaults)[index]);
}

/**
 * rdma_stat_soft_packet - count a packet and its bytes, in any context
 * @qp: the QP that it belongs to, or NULL
 * @defaults: the port's default array
 * @index: RDMA_STAT_SOFT_TX_PACKETS or RDMA_STAT_SOFT_RX_PACKETS
 * @bytes: its length
 */
static inline void rdma_stat_soft_packet(struct ib_qp *qp, atomic64_t *defaults,
					 enum rdma_stat_soft_index index, unsigned int bytes)
{
	atomic64_t *counters;

	guard(rcu)();
	counters = rdma_stat_soft_array(qp, defaults);
	atomic64_inc(&counters[index]);
	atomic64_add(bytes, &counters[index + 1]);
}

#endif /* _RDMA_STATS_SOFT_H_ */
