// SPDX-License-Identifier: GPL-2.0
/*
 * The optional counters. A source is a flow counter, behind rules that every RDMA
 * packet of the port has to pass; stats_steering.c says how those fit together.
 *
 * A table's default source has rules for its whole port. The two traffic tables
 * have further sources, and each QP that counts in one has a rule that names it.
 */
#include "stats.h"
#include "stats_steering.h"

/* Reading a port costs a query for each source, so watches get a share of only so many. */
#define TRAFFIC_CAPACITY 1024

/* A field's offset tells the rules of its table. */
#define RULE_KIND(dir, stage)	(MLX5_IB_STAT_##stage * MLX5_IB_STAT_DIRS + MLX5_IB_STAT_##dir)

/**
 * struct rule_counter - the priv of a source
 * @fc: the flow counter
 * @match: its direction, its port, and CE, CNP or ALL
 * @node: in the device's defaults, if it is one
 * @rules: those of a default source; CE needs one for each IP version
 * @onward: the same in the table before, while the port counts traffic
 */
struct rule_counter {
	struct mlx5_fc *fc;
	struct mlx5_ib_stat_match match;
	struct list_head node;
	struct mlx5_ib_stat_rule *rules[2];
	struct mlx5_ib_stat_rule *onward[2];
};

static int rules_add(struct mlx5_ib_dev *dev, struct rule_counter *counter, bool onward)
{
	struct mlx5_ib_stat_rule **rules = onward ? counter->onward : counter->rules;
	struct mlx5_ib_stat_match match = counter->match;
	int err;

	match.stage -= onward;
	match.key = 4;
	err = mlx5_ib_stat_rule_add(dev, &rules[0], &match, counter->fc);
	if (err || counter->match.stage != MLX5_IB_STAT_CE)
		return err;

	match.key = 6;
	return mlx5_ib_stat_rule_add(dev, &rules[1], &match, counter->fc);
}

static void rules_del(struct mlx5_ib_dev *dev, struct mlx5_ib_stat_rule **rules)
{
	mlx5_ib_stat_rule_del(dev, &rules[0]);
	mlx5_ib_stat_rule_del(dev, &rules[1]);
}

static bool counts_traffic(const struct rule_counter *counter)
{
	return counter->match.stage == MLX5_IB_STAT_ALL;
}

static bool same_path(const struct rule_counter *a, const struct rule_counter *b)
{
	return a->match.dir == b->match.dir && a->match.port_num == b->match.port_num;
}

/* Give the congestion counters beside @counter onward rules if traffic is counted there. */
static int onward_add(struct mlx5_ib_dev *dev, const struct rule_counter *counter)
{
	struct list_head *defaults = &dev->stat_steering->defaults;
	struct rule_counter *other;
	bool traffic = false;
	int err = 0;

	list_for_each_entry(other, defaults, node)
		traffic |= same_path(other, counter) && counts_traffic(other);

	list_for_each_entry(other, defaults, node) {
		if (traffic && same_path(other, counter) && !counts_traffic(other))
			err = err ?: rules_add(dev, other, true);
	}
	return err;
}

/* A congestion rule that allowed a packet before the onward one is there would hide it. */
static int rule_enable(struct rdma_stat_source *source)
{
	struct mlx5_ib_dev *dev = to_mdev(source->device);
	struct rule_counter *counter = source->priv;

	guard(mutex)(&dev->stat_steering->lock);
	list_add_tail(&counter->node, &dev->stat_steering->defaults);
	return onward_add(dev, counter) ?: rules_add(dev, counter, false);
}

static void rule_disable(struct mlx5_ib_dev *dev, struct rule_counter *counter)
{
	struct rule_counter *other;

	guard(mutex)(&dev->stat_steering->lock);
	rules_del(dev, counter->rules);
	list_for_each_entry(other, &dev->stat_steering->defaults, node) {
		if (other == counter || (counts_traffic(counter) && same_path(other, counter)))
			rules_del(dev, other->onward);
	}
	list_del(&counter->node);
}

static int rule_read(struct rdma_stat_source *source, u64 *values)
{
	struct rule_counter *counter = source->priv;
	u64 packets, bytes;
	int err;

	err = mlx5_fc_query(to_mdev(source->device)->mdev, counter->fc, &packets, &bytes);
	for (unsigned int i = 0; i < source->num_fields && !err; i++)
		values[i] = source->fields[i].unit == RDMA_STAT_BYTES ? bytes : packets;
	return err;
}

static int rule_alloc(struct rdma_stat_source *source)
{
	struct rule_counter *counter __free(kfree) = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	struct mlx5_core_dev *mdev = to_mdev(source->device)->mdev;

	if (!counter)
		return -ENOMEM;

	counter->match.dir = source->fields->offset % MLX5_IB_STAT_DIRS;
	counter->match.stage = source->fields->offset / MLX5_IB_STAT_DIRS;
	counter->match.port_num = source->port_num;
	INIT_LIST_HEAD(&counter->node);
	if (!mlx5_ib_stat_can_match(mdev, counter->match.dir, counter->match.stage))
		return -EOPNOTSUPP;

	counter->fc = mlx5_fc_create(mdev, false);
	if (IS_ERR(counter->fc))
		return PTR_ERR(counter->fc);

	source->priv = no_free_ptr(counter);
	return 0;
}

static void rule_free(struct rdma_stat_source *source)
{
	struct mlx5_ib_dev *dev = to_mdev(source->device);
	struct rule_counter *counter = source->priv;

	if (!list_empty(&counter->node))
		rule_disable(dev, counter);
	mlx5_fc_destroy(dev->mdev, counter->fc);
	kfree(counter);
}

/* A raw packet QP carries no RDMA packets, and its number may also be a real QP's. */
static bool traffic_counts(struct ib_qp *qp, const struct rdma_stat_field *field)
{
	return qp && mlx5_ib_qp_has_set(to_mqp(qp)) && !mlx5_ib_qp_is_raw(to_mqp(qp));
}

static int qp_change_rule(struct mlx5_ib_qp *qp, enum mlx5_ib_stat_dir dir,
			  const struct rule_counter *counter)
{
	struct mlx5_ib_stat_match match = { .dir = dir, .key = qp->ibqp.qp_num };
	struct mlx5_ib_stat_rule **old = &qp->stat_rules[dir], *new = NULL;
	struct mlx5_ib_dev *dev = to_mdev(qp->ibqp.device);
	int err;

	guard(mutex)(&dev->stat_steering->lock);
	match.stage = *old && (*old)->match.stage == MLX5_IB_STAT_QP ? MLX5_IB_STAT_QP_SPARE :
								       MLX5_IB_STAT_QP;
	err = counter ? mlx5_ib_stat_rule_add(dev, &new, &match, counter->fc) : 0;
	if (err)
		return err;

	mlx5_ib_stat_rule_del(dev, old);
	*old = new;
	return 0;
}

/* The rule does not depend on the QP's state, so the engine's lock covers the binding. */
static int traffic_bind(struct ib_qp *qp, enum mlx5_ib_stat_dir dir,
			struct rdma_stat_source *source, struct netlink_ext_ack *extack)
{
	struct rdma_stat_binding *binding = &qp->stats.bindings[MLX5_IB_TRAFFIC_SLOT + dir];
	int err;

	if (source && !traffic_counts(qp, NULL))
		return -EOPNOTSUPP;

	err = qp_change_rule(to_mqp(qp), dir, source ? source->priv : NULL);
	if (err) {
		NL_SET_ERR_MSG(extack, "Cannot add a rule for the QP's traffic");
		return err;
	}

	rdma_stat_binding_want(binding, source);
	rdma_stat_binding_take(binding);
	return 0;
}

static int rx_bind(struct ib_qp *qp, struct rdma_stat_source *source,
		   struct netlink_ext_ack *extack)
{
	return traffic_bind(qp, MLX5_IB_STAT_RX, source, extack);
}

static int tx_bind(struct ib_qp *qp, struct rdma_stat_source *source,
		   struct netlink_ext_ack *extack)
{
	return traffic_bind(qp, MLX5_IB_STAT_TX, source, extack);
}

/* @qp has carried its last packet, and the firmware is about to give its number away. */
void mlx5_ib_qp_remove_rules(struct mlx5_ib_qp *qp)
{
	static_assert(ARRAY_SIZE(qp->stat_rules) == MLX5_IB_STAT_DIRS);

	for (int dir = 0; dir < MLX5_IB_STAT_DIRS; dir++) {
		if (qp->stat_rules[dir])
			qp_change_rule(qp, dir, NULL);
	}
}

static unsigned int traffic_capacity(struct ib_device *device)
{
	return TRAFFIC_CAPACITY;
}

#define RULE_FIELD(_name, dir, stage, _unit) {					\
	.name = (_name), .offset = RULE_KIND(dir, stage), .width = 64,		\
	.unit = RDMA_STAT_##_unit,						\
}

#define RULE_OPS								\
	.flags = RDMA_STAT_OPTIONAL, .read = rule_read, .alloc = rule_alloc,	\
	.enable = rule_enable, .free = rule_free

#define CONGESTION_TABLE(_name, dir, stage) {					\
	.name = #_name,								\
	.fields = &(const struct rdma_stat_field)RULE_FIELD(#_name, dir, stage, PACKETS), \
	.num_fields = 1,							\
	RULE_OPS,								\
}

#define TRAFFIC_TABLE(_name, dir) {						\
	.name = "rdma_" #_name,							\
	RDMA_STAT_FIELDS(_name##_fields),					\
	RULE_OPS,								\
	.slot = MLX5_IB_TRAFFIC_SLOT + MLX5_IB_STAT_##dir,			\
	.bind = _name##_bind,							\
	.counts = traffic_counts,						\
	.capacity = traffic_capacity,						\
}

static const struct rdma_stat_field tx_fields[] = {
	RULE_FIELD("rdma_tx_packets", TX, ALL, PACKETS),
	RULE_FIELD("rdma_tx_bytes", TX, ALL, BYTES),
};

static const struct rdma_stat_field rx_fields[] = {
	RULE_FIELD("rdma_rx_packets", RX, ALL, PACKETS),
	RULE_FIELD("rdma_rx_bytes", RX, ALL, BYTES),
};

static const struct rdma_stat_table rx_ce_table = CONGESTION_TABLE(cc_rx_ce_pkts, RX, CE);
static const struct rdma_stat_table rx_cnp_table = CONGESTION_TABLE(cc_rx_cnp_pkts, RX, CNP);
static const struct rdma_stat_table tx_cnp_table = CONGESTION_TABLE(cc_tx_cnp_pkts, TX, CNP);
static const struct rdma_stat_table tx_table = TRAFFIC_TABLE(tx, TX);
static const struct rdma_stat_table rx_table = TRAFFIC_TABLE(rx, RX);

static int offer(struct rdma_stat_port *port, const struct rdma_stat_table *table, bool offered)
{
	return offered ? PTR_ERR_OR_ZERO(rdma_stat_add_table(port, table, 0)) : 0;
}

int mlx5_ib_describe_rules(struct mlx5_ib_dev *dev, struct rdma_stat_port *port)
{
	struct mlx5_core_dev *mdev = dev->mdev;
	bool rx_cnp = MLX5_CAP_FLOWTABLE(mdev, ft_field_support_2_nic_receive_rdma.bth_opcode);
	bool tx_cnp = MLX5_CAP_FLOWTABLE(mdev, ft_field_support_2_nic_transmit_rdma.bth_opcode);
	bool rx = mlx5_ib_stat_can_match(mdev, MLX5_IB_STAT_RX, MLX5_IB_STAT_ALL);
	bool tx = mlx5_ib_stat_can_match(mdev, MLX5_IB_STAT_TX, MLX5_IB_STAT_ALL);

	/* The first has always been listed, even where it cannot be enabled. */
	return offer(port, &rx_ce_table, true) ?: offer(port, &rx_cnp_table, rx_cnp) ?:
	       offer(port, &tx_cnp_table, tx_cnp) ?: offer(port, &tx_table, tx) ?:
	       offer(port, &rx_table, rx);
}

int mlx5_ib_rules_init(struct mlx5_ib_dev *dev)
{
	dev->stat_steering = kzalloc(sizeof(*dev->stat_steering), GFP_KERNEL);
	if (!dev->stat_steering)
		return -ENOMEM;

	mutex_init(&dev->stat_steering->lock);
	INIT_LIST_HEAD(&dev->stat_steering->defaults);
	return 0;
}

/* Every rule has gone, with its source or with its QP. */
void mlx5_ib_rules_cleanup(struct mlx5_ib_dev *dev)
{
	if (dev->stat_steering)
		mlx5_ib_stat_tables_destroy(dev->stat_steering);
	kfree(dev->stat_steering);
	dev->stat_steering = NULL;
}
