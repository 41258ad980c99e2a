// SPDX-License-Identifier: GPL-2.0
/*
 * Queue counter sets and flow counters.
 *
 * A set's fields are 32 bits wide and wrap. Flow counters are 64 bits wide, and
 * come singly or in bulks of consecutive ids. An allocation is one object, filed
 * under its last id, so the first object at or after an id is the only one that
 * can hold it. A new set or counter reads zero.
 */
#include <linux/unaligned.h>

#include "cx5.h"

#define RANGE_ALIGN	4

struct cx5_flow_counters {
	struct cx5_object object;
	u32 first;
	struct cx5_traffic counts[];
};

#define FIELD(name) { #name, __mlx5_bit_off(query_q_counter_out, name), 32 }

const struct cx5_field cx5_set_fields[] = {
	FIELD(rx_write_requests),
	FIELD(rx_read_requests),
	FIELD(rx_atomic_requests),
	FIELD(rx_dct_connect),
	FIELD(out_of_buffer),
	FIELD(out_of_sequence),
	FIELD(duplicate_request),
	FIELD(rnr_nak_retry_err),
	FIELD(packet_seq_err),
	FIELD(implied_nak_seq_err),
	FIELD(local_ack_timeout_err),
	FIELD(req_rnr_retries_exceeded),
	FIELD(resp_local_length_error),
	FIELD(resp_cqe_error),
	FIELD(req_cqe_error),
	FIELD(req_remote_invalid_request),
	FIELD(req_remote_access_errors),
	FIELD(resp_remote_access_errors),
	FIELD(req_transport_retries_exceeded),
	FIELD(resp_cqe_flush_error),
	FIELD(req_cqe_flush_error),
	FIELD(roce_adp_retrans),
	FIELD(roce_adp_retrans_to),
	FIELD(roce_slow_restart),
	FIELD(roce_slow_restart_cnps),
	FIELD(roce_slow_restart_trans),
};

/* Add to a big-endian field: 64 bits wide, or within one 32-bit word. */
void cx5_field_add(void *reply, const struct cx5_field *field, u64 amount)
{
	void *word = reply + field->bit_offset / 32 * sizeof(u32);
	u32 shift, max, old, value;

	if (field->bits == 64) {
		put_unaligned_be64(get_unaligned_be64(word) + amount, word);
		return;
	}

	shift = 32 - field->bit_offset % 32 - field->bits;
	max = GENMASK(field->bits - 1, 0);
	old = get_unaligned_be32(word);
	value = old >> shift & max;
	value = field->saturates && amount > max - value ? max : (value + amount) & max;
	put_unaligned_be32((old & ~(max << shift)) | value << shift, word);
}

/* @amounts has one entry for each of cx5_set_fields. @set may be NULL. */
void cx5_set_add(struct cx5_set *set, const u64 *amounts)
{
	for (int i = 0; set && i < CX5_NR_SET_FIELDS; i++)
		cx5_field_add(set->reply, &cx5_set_fields[i], amounts[i]);
}

int cx5_alloc_q_counter(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	if (!cx5_new(to_cx5(sim), CX5_Q_COUNTER, sizeof(struct cx5_set), out))
		return MLX5_CMD_STAT_LIM_ERR;
	return MLX5_CMD_STAT_OK;
}

int cx5_query_q_counter(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	u8 id = MLX5_GET(query_q_counter_in, in, counter_set_id);
	struct cx5_set *set = cx5_find(to_cx5(sim), CX5_Q_COUNTER, id);

	if (MLX5_GET(query_q_counter_in, in, other_vport) ||
	    MLX5_GET(query_q_counter_in, in, aggregate))
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	if (!set)
		return MLX5_CMD_STAT_BAD_RES_ERR;

	memcpy(out, set->reply, sizeof(set->reply));
	if (MLX5_GET(query_q_counter_in, in, clear))
		memset(set->reply, 0, sizeof(set->reply));
	return MLX5_CMD_STAT_OK;
}

/*
 * The first allocation that ends at @id or later. The search is longer in a bulk and
 * runs on the guest's clock, so the last answer is tried first.
 */
static struct cx5_flow_counters *counters_from(struct cx5 *cx5, unsigned long id)
{
	struct xarray *all = &cx5->objects[CX5_FLOW_COUNTER];
	struct cx5_flow_counters *counters = xa_load(all, cx5->found_flow_counter);

	if (counters && counters->first <= id && id <= counters->object.id)
		return counters;

	counters = xa_find(all, &id, ULONG_MAX, XA_PRESENT);
	cx5->found_flow_counter = id;
	return counters;
}

/* The allocation that holds flow counter @id, or NULL. */
struct cx5_object *cx5_flow_counter_owner(struct cx5 *cx5, u32 id)
{
	struct cx5_flow_counters *counters = counters_from(cx5, id);

	return counters && counters->first <= id ? &counters->object : NULL;
}

/* @id is in use by a flow entry, so it exists. */
void cx5_flow_counter_add(struct cx5 *cx5, u32 id, const struct cx5_traffic *traffic)
{
	struct cx5_flow_counters *counters = counters_from(cx5, id);

	counters->counts[id - counters->first].packets += traffic->packets;
	counters->counts[id - counters->first].bytes += traffic->bytes;
}

/* For benchmarks, to tell the memory of the model from that of the drivers. */
static size_t footprint(const struct cx5_flow_counters *counters)
{
	u32 count = counters->object.id + 1 - counters->first;

	return kmalloc_size_roundup(struct_size(counters, counts, count)) +
	       sizeof(struct xa_node) / XA_CHUNK_SIZE;
}

int cx5_alloc_flow_counter(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			   void *in, void *out)
{
	u32 bulk = MLX5_GET(alloc_flow_counter_in, in, flow_counter_bulk);
	u32 count = MLX5_FC_BULK_NUM_FCS(bulk) ?: 1;
	struct cx5_flow_counters *counters;
	struct cx5 *cx5 = to_cx5(sim);
	unsigned long first, last;

	if ((bulk && cx5_is(cx5, CX5_OLD)) ||
	    MLX5_GET(alloc_flow_counter_in, in, flow_counter_bulk_log_size))
		return MLX5_CMD_STAT_BAD_PARAM_ERR;

	cx5->lowest_flow_counter = find_next_zero_bit(cx5->flow_counter_ids, CX5_NR_FLOW_COUNTERS,
						      cx5->lowest_flow_counter ?: 1);
	first = bitmap_find_next_zero_area(cx5->flow_counter_ids, CX5_NR_FLOW_COUNTERS,
					   cx5->lowest_flow_counter, count,
					   bulk ? MLX5_FC_BULK_SIZE_FACTOR - 1 : 0);
	last = first + count - 1;
	if (last >= CX5_NR_FLOW_COUNTERS)
		return MLX5_CMD_STAT_LIM_ERR;
	counters = cx5_new_at(cx5, CX5_FLOW_COUNTER, struct_size(counters, counts, count),
			      XA_LIMIT(last, last));
	if (!counters)
		return MLX5_CMD_STAT_LIM_ERR;

	counters->first = first;
	sim->objects[CX5_FLOW_COUNTER_BYTES] += footprint(counters);
	bitmap_set(cx5->flow_counter_ids, first, count);
	MLX5_SET(alloc_flow_counter_out, out, flow_counter_id, first);
	return MLX5_CMD_STAT_OK;
}

int cx5_dealloc_flow_counter(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			     void *in, void *out)
{
	u32 first = MLX5_GET(dealloc_flow_counter_in, in, flow_counter_id);
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_flow_counters *counters = counters_from(cx5, first);
	int status;

	status = cx5_check_unused(counters && counters->first == first ? &counters->object : NULL);
	if (status)
		return status;

	bitmap_clear(cx5->flow_counter_ids, first, counters->object.id + 1 - first);
	cx5->lowest_flow_counter = min(cx5->lowest_flow_counter, first);
	sim->objects[CX5_FLOW_COUNTER_BYTES] -= footprint(counters);
	cx5_delete(cx5, &counters->object);
	return MLX5_CMD_STAT_OK;
}

static int check_range(struct cx5 *cx5, u32 first, u32 count)
{
	if (!count)
		return cx5_flow_counter_owner(cx5, first) ? MLX5_CMD_STAT_OK :
							    MLX5_CMD_STAT_BAD_RES_ERR;
	if (cx5_is(cx5, CX5_OLD) || !IS_ALIGNED(first | count, RANGE_ALIGN) ||
	    count > BIT(CX5_LOG_MAX_RANGE) || first > CX5_NR_FLOW_COUNTERS - count)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	return MLX5_CMD_STAT_OK;
}

/* A range may take in free ids, as those of the stock driver do. They read zero. */
int cx5_query_flow_counter(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			   void *in, void *out)
{
	void *stats = MLX5_ADDR_OF(query_flow_counter_out, out, flow_statistics);
	u32 first = MLX5_GET(query_flow_counter_in, in, flow_counter_id);
	u32 count = MLX5_GET(query_flow_counter_in, in, num_of_counters);
	bool clear = MLX5_GET(query_flow_counter_in, in, clear);
	const size_t size = MLX5_ST_SZ_BYTES(traffic_counter);
	struct cx5_flow_counters *counters;
	struct cx5 *cx5 = to_cx5(sim);
	u32 id = first, end = first + (count ?: 1);
	int status = check_range(cx5, first, count);

	if (status)
		return status;
	if (stats + (end - first) * size > out + cx5->out_size)
		return MLX5_CMD_STAT_BAD_OUTP_LEN_ERR;

	while (id < end && (counters = counters_from(cx5, id))) {
		for (id = max(id, counters->first); id < end && id <= counters->object.id; id++) {
			struct cx5_traffic *counts = &counters->counts[id - counters->first];
			void *stat = stats + (id - first) * size;

			MLX5_SET64(traffic_counter, stat, packets, counts->packets);
			MLX5_SET64(traffic_counter, stat, octets, counts->bytes);
			if (clear)
				*counts = (struct cx5_traffic){};
		}
	}
	return MLX5_CMD_STAT_OK;
}
