// SPDX-License-Identifier: GPL-2.0
/*
 * Flow counters for verbs counters objects. These come straight from the firmware
 * and not from mlx5_core's pool, whose counters are read in the background.
 */
#include <linux/mlx5/fs.h>
#include <linux/mlx5/fs_count.h>
#include <rdma/rdma_stats_flow.h>

#include "stats.h"

/* The first id and the length of a range query are multiples of this. */
#define RANGE_ALIGN 4
/* The points in the private data of one flow. */
#define MAX_SPEC_POINTS 8191

#define REPLY_SIZE(count) \
	(MLX5_ST_SZ_BYTES(query_flow_counter_out) + (count) * MLX5_ST_SZ_BYTES(traffic_counter))

static const struct rdma_stat_field flow_fields[] = {
	[IB_COUNTER_PACKETS] = { .name = "packets", .width = 64, .unit = RDMA_STAT_PACKETS },
	[IB_COUNTER_BYTES] = { .name = "bytes", .width = 64, .unit = RDMA_STAT_BYTES },
};

static int bulk_alloc(struct ib_device *device, unsigned int size, u32 *id)
{
	u32 out[MLX5_ST_SZ_DW(alloc_flow_counter_out)] = {};
	u32 in[MLX5_ST_SZ_DW(alloc_flow_counter_in)] = {};
	int err;

	MLX5_SET(alloc_flow_counter_in, in, opcode, MLX5_CMD_OP_ALLOC_FLOW_COUNTER);
	MLX5_SET(alloc_flow_counter_in, in, flow_counter_bulk, size / MLX5_FC_BULK_SIZE_FACTOR);
	err = mlx5_cmd_exec_inout(to_mdev(device)->mdev, alloc_flow_counter, in, out);
	*id = MLX5_GET(alloc_flow_counter_out, out, flow_counter_id);

	switch (MLX5_GET(alloc_flow_counter_out, out, status)) {
	case MLX5_CMD_STAT_LIM_ERR:
	case MLX5_CMD_STAT_NO_RES_ERR:
		return -ENOSPC;
	default:
		return err;
	}
}

static void bulk_free(struct ib_device *device, u32 id)
{
	u32 in[MLX5_ST_SZ_DW(dealloc_flow_counter_in)] = {};

	MLX5_SET(dealloc_flow_counter_in, in, opcode, MLX5_CMD_OP_DEALLOC_FLOW_COUNTER);
	MLX5_SET(dealloc_flow_counter_in, in, flow_counter_id, id);
	mlx5_cmd_exec_in(to_mdev(device)->mdev, dealloc_flow_counter, in);
}

/* A @range of 0 asks for one counter, which every firmware can do. */
static void query_encode(u32 *in, u32 id, u32 range)
{
	MLX5_SET(query_flow_counter_in, in, opcode, MLX5_CMD_OP_QUERY_FLOW_COUNTER);
	MLX5_SET(query_flow_counter_in, in, flow_counter_id, id);
	MLX5_SET(query_flow_counter_in, in, num_of_counters, range);
}

static void query_decode(void *out, unsigned int position, u64 *values)
{
	void *counter = out + REPLY_SIZE(position);

	values[IB_COUNTER_PACKETS] = MLX5_GET64(traffic_counter, counter, packets);
	values[IB_COUNTER_BYTES] = MLX5_GET64(traffic_counter, counter, octets);
}

static int bulk_read(struct ib_device *device, u32 id, unsigned int count, u64 *values)
{
	u32 base = count > 1 ? ALIGN_DOWN(id, RANGE_ALIGN) : id;
	u32 range = count > 1 ? ALIGN(id + count, RANGE_ALIGN) - base : 0;
	u32 in[MLX5_ST_SZ_DW(query_flow_counter_in)] = {};
	size_t size = REPLY_SIZE(range ?: 1);
	void *out = kvzalloc(size, GFP_KERNEL);
	int err;

	if (!out)
		return -ENOMEM;

	query_encode(in, base, range);
	err = mlx5_cmd_exec(to_mdev(device)->mdev, in, sizeof(in), out, size);
	for (unsigned int i = 0; i < count && !err; i++)
		query_decode(out, id - base + i, &values[i * ARRAY_SIZE(flow_fields)]);
	kvfree(out);
	return err;
}

/* Only for one counter, since the reply is copied in the interrupt handler. */
struct lone_query {
	struct mlx5_async_ctx context;
	struct mlx5_async_work work;
	struct completion *done;
	int status;
	u32 in[MLX5_ST_SZ_DW(query_flow_counter_in)];
	u64 out[REPLY_SIZE(1) / sizeof(u64)];
};

static void lone_answered(int status, struct mlx5_async_work *work)
{
	struct lone_query *query = container_of(work, struct lone_query, work);

	query->status = status;
	complete(query->done);
}

static int lone_start(struct ib_device *device, u32 id, void *memory, struct completion *done)
{
	struct lone_query *query = memory;

	*query = (struct lone_query){ .done = done };
	query_encode(query->in, id, 0);
	mlx5_cmd_init_async_ctx(to_mdev(device)->mdev, &query->context);
	return mlx5_cmd_exec_cb(&query->context, query->in, sizeof(query->in), query->out,
				sizeof(query->out), lone_answered, &query->work);
}

static int lone_finish(void *memory, u64 *values)
{
	struct lone_query *query = memory;

	mlx5_cmd_cleanup_async_ctx(&query->context);
	query_decode(query->out, 0, values);
	return mlx5_cmd_check(query->context.dev, query->status, query->in, query->out);
}

/* The rule is gone in any case, but the device may go on counting for it. */
void mlx5_ib_del_counted_rule(struct mlx5_ib_dev *dev, struct mlx5_flow_handle *rule)
{
	u32 ids[MLX5_FLOW_MAX_DESTS];
	unsigned int count = mlx5_flow_get_counters(rule, ids);

	if (!mlx5_flow_del_rules(rule))
		return;
	while (count--)
		rdma_stat_flow_stuck(&dev->ib_dev, ids[count]);
}

/* A default or sniffer flow has a second rule. Both change or, if it can be undone, neither. */
static int flow_change(struct ib_flow *flow, u32 id,
		       int (*change)(struct mlx5_flow_handle **handle, u32 id),
		       int (*undo)(struct mlx5_flow_handle **handle, u32 id))
{
	struct mlx5_ib_flow_handler *first = container_of(flow, typeof(*first), ibflow);
	struct mlx5_ib_flow_handler *second;
	int err = change(&first->rule, id);

	second = list_first_entry_or_null(&first->list, typeof(*second), list);
	if (err || !second)
		return err;

	err = change(&second->rule, id);
	if (err && undo(&first->rule, id))
		rdma_stat_flow_stuck(flow->device, id);
	return err;
}

static int flow_attach(struct ib_flow *flow, u32 id)
{
	return flow_change(flow, id, mlx5_flow_add_counter, mlx5_flow_del_counter);
}

static int flow_detach(struct ib_flow *flow, u32 id)
{
	return flow_change(flow, id, mlx5_flow_del_counter, mlx5_flow_add_counter);
}

static const struct rdma_stat_flow_table flow_table = {
	RDMA_STAT_FIELDS(flow_fields),
	.alloc = bulk_alloc,
	.free = bulk_free,
	.read = bulk_read,
	.start = lone_start,
	.finish = lone_finish,
	.query_size = sizeof(struct lone_query),
	.attach = flow_attach,
	.detach = flow_detach,
};

/* A bulk is of use only if one query can read it. */
int mlx5_ib_describe_flows(struct mlx5_ib_dev *dev, struct rdma_stat_port *port)
{
	unsigned long bulks = MLX5_CAP_GEN(dev->mdev, flow_counter_bulk_alloc);
	unsigned int log_range = MLX5_CAP_GEN(dev->mdev, log_max_flow_counter_bulk);

	bulks = MLX5_FC_BULK_NUM_FCS(bulks) & GENMASK(min(log_range, BITS_PER_LONG - 1U), 0);
	return rdma_stat_add_flows(port, &flow_table, bulks | 1);
}

static struct ib_counters *spec_counters(const struct ib_flow_attr *attr)
{
	const union ib_flow_spec *spec = attr->flows;
	struct ib_counters *counters = NULL;

	for (int i = 0; i < attr->num_of_specs; i++, spec = (const void *)spec + spec->size) {
		if (spec->type != IB_FLOW_SPEC_ACTION_COUNT)
			continue;
		if (counters)
			return ERR_PTR(-EINVAL);
		counters = spec->flow_count.counters;
	}
	return counters;
}

/*
 * If a new flow has a count spec, set @dest to its counter and return its object,
 * for rdma_counters_spec_put(). The points are in the provider's private data.
 */
struct ib_counters *mlx5_ib_flow_counter(const struct ib_flow_attr *attr,
					 const struct mlx5_ib_create_flow *ucmd,
					 struct mlx5_flow_destination *dest)
{
	struct ib_counters *counters = spec_counters(attr);
	struct rdma_stat_point *points __free(kvfree) = NULL;
	u32 count = 0;
	int err;

	/* A description is a position in flow_fields. */
	static_assert(sizeof(*points) == sizeof(struct mlx5_ib_flow_counters_desc));
	static_assert(offsetof(struct rdma_stat_point, index) ==
		      offsetof(struct mlx5_ib_flow_counters_desc, index));

	if (IS_ERR_OR_NULL(counters))
		return counters;

	if (ucmd && ucmd->ncounters_data) {
		count = ucmd->data->ncounters;
		if (!count || count > MAX_SPEC_POINTS)
			return ERR_PTR(-EINVAL);

		points = vmemdup_array_user(u64_to_user_ptr(ucmd->data->counters_data), count,
					    sizeof(*points));
		if (IS_ERR(points))
			return ERR_CAST(no_free_ptr(points));
	}

	err = rdma_counters_spec_get(counters, points, count, &dest->counter_id);
	dest->type = MLX5_FLOW_DESTINATION_TYPE_COUNTER;
	return err ? ERR_PTR(err) : counters;
}
