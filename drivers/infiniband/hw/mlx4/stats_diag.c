// SPDX-License-Identifier: GPL-2.0
/*
 * The diagnostic report: transport errors in 32 bits, for physical functions only.
 *
 * A source's id is the physical port that it asks about, or 0 for the device.
 */
#include "stats.h"

enum {
	DIAG_BY_PORT	= BIT(0),	/* came with the firmware that reports by port */
	DIAG_DEVICE	= BIT(1),	/* belongs to no port */
};

#define DIAG(_name, _offset, _needs) {							\
	.name = #_name, .offset = (_offset), .width = 32, .port_only = true, .needs = (_needs),	\
}

static const struct rdma_stat_field diag_fields[] = {
	DIAG(rq_num_lle, 0x000, 0),
	DIAG(sq_num_lle, 0x004, 0),
	DIAG(rq_num_lqpoe, 0x008, 0),
	DIAG(sq_num_lqpoe, 0x00c, 0),
	DIAG(rq_num_lpe, 0x018, 0),
	DIAG(sq_num_lpe, 0x01c, 0),
	DIAG(rq_num_wrfe, 0x020, 0),
	DIAG(sq_num_wrfe, 0x024, 0),
	DIAG(sq_num_mwbe, 0x02c, 0),
	DIAG(sq_num_bre, 0x034, 0),
	DIAG(sq_num_rire, 0x044, 0),
	DIAG(rq_num_rire, 0x048, 0),
	DIAG(sq_num_rae, 0x04c, 0),
	DIAG(rq_num_rae, 0x050, 0),
	DIAG(sq_num_roe, 0x054, 0),
	DIAG(sq_num_tree, 0x05c, 0),
	DIAG(sq_num_rree, 0x064, 0),
	DIAG(rq_num_rnr, 0x068, 0),
	DIAG(sq_num_rnr, 0x06c, 0),
	DIAG(rq_num_oos, 0x100, 0),
	DIAG(sq_num_oos, 0x104, 0),
	DIAG(rq_num_dup, 0x130, DIAG_BY_PORT),
	DIAG(sq_num_to, 0x134, DIAG_BY_PORT),
	DIAG(num_cqovf, 0x1a0, DIAG_DEVICE),
	DIAG(rq_num_udsdprd, 0x118, DIAG_DEVICE),
};

static int diag_read(struct rdma_stat_source *source, u64 *values)
{
	u32 offsets[ARRAY_SIZE(diag_fields)], words[ARRAY_SIZE(diag_fields)];
	unsigned int i;
	int err;

	for (i = 0; i < source->num_fields; i++)
		offsets[i] = source->fields[i].offset;
	err = mlx4_query_diag_counters(to_mdev(source->device)->dev,
				       MLX4_OP_MOD_QUERY_TRANSPORT_CI_ERRORS, offsets, words,
				       source->num_fields, source->id);
	for (i = 0; !err && i < source->num_fields; i++)
		values[i] = words[i];
	return err;
}

static const struct rdma_stat_table diag_table = {
	.name = "diagnostic",
	RDMA_STAT_FIELDS(diag_fields),
	.read = diag_read,
};

int mlx4_ib_describe_diagnostics(struct mlx4_ib_dev *dev, u32 port_num,
				 struct rdma_stat_port *port)
{
	bool by_port = dev->dev->caps.flags2 & MLX4_DEV_CAP_FLAG2_DIAG_PER_PORT;
	unsigned int caps = (by_port ? DIAG_BY_PORT : 0) | (port_num ? 0 : DIAG_DEVICE);
	/* A bond is one port to its users, whose QPs are spread over both physical ones. */
	u32 last = port_num && mlx4_is_bonded(dev->dev) ? dev->num_ports : port_num;
	struct rdma_stat_group *group;
	int err = 0;

	if (mlx4_is_slave(dev->dev) || (port_num && !by_port))
		return 0;

	group = rdma_stat_add_table(port, &diag_table, caps);
	for (u32 id = port_num; id <= last && !err; id++)
		err = PTR_ERR_OR_ZERO(rdma_stat_add_source(group, id, NULL));
	return err;
}
