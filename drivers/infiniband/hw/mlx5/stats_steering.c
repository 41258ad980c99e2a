// SPDX-License-Identifier: GPL-2.0
/*
 * The flow tables and rules behind the optional counters.
 *
 * Each direction has a chain of tables, and a packet that misses one goes to the
 * next. A rule counts a packet and sends it past the others of its kind. So of
 * QP, QP_SPARE and ALL, exactly one counts each packet that gets that far.
 *
 *  CE, CNP	The congestion counters, which allow a packet. Sending has no CE.
 *  *_ONWARD	The same rules again while the port counts traffic, but these send
 *		a packet on to QP, which it would otherwise never reach.
 *  QP		A rule for each QP that does not count in the port's default source.
 *  QP_SPARE	The same. A rule cannot change its counter in one step, so a QP that
 *		moves gets a rule in the other table before it loses the old one.
 *  ALL		A rule for each port, which takes the rest.
 *  EXIT	Empty. The traffic rules must not allow a packet, for other tables come
 *		after ours: those that programs make, and those that encrypt RoCE.
 *		They forward it here instead, and the miss leads on to those tables.
 */
#include <net/inet_ecn.h>
#include <rdma/ib_hdrs.h>

#include "stats_steering.h"

/* mlx5_core has tables of these two sizes, and none in between. */
#define LOG_LARGE_TABLE	16
#define SMALL_TABLE	128

/* A port has at most this many rules in a table that is not for QPs. */
#define PORT_RULES	2

static_assert(MLX5_RDMA_RX_NUM_COUNTERS_PRIOS == MLX5_IB_STAT_STAGES);
static_assert(MLX5_RDMA_TX_NUM_COUNTERS_PRIOS + MLX5_IB_STAT_CNP_ONWARD == MLX5_IB_STAT_STAGES);

static bool stage_is_for_qps(enum mlx5_ib_stat_stage stage)
{
	return stage == MLX5_IB_STAT_QP || stage == MLX5_IB_STAT_QP_SPARE;
}

static struct mlx5_flow_namespace *dir_namespace(struct mlx5_core_dev *mdev,
						 enum mlx5_ib_stat_dir dir)
{
	return mlx5_get_flow_namespace(mdev, dir == MLX5_IB_STAT_RX ?
					     MLX5_FLOW_NAMESPACE_RDMA_RX_COUNTERS :
					     MLX5_FLOW_NAMESPACE_RDMA_TX_COUNTERS);
}

/* Whether the firmware can do what the rules of CE, CNP or ALL need. */
bool mlx5_ib_stat_can_match(struct mlx5_core_dev *mdev, enum mlx5_ib_stat_dir dir,
			    enum mlx5_ib_stat_stage stage)
{
	if (!dir_namespace(mdev, dir))
		return false;
	if (mlx5_core_mp_enabled(mdev) &&
	    !(MLX5_CAP_FLOWTABLE_RDMA_RX(mdev, ft_field_support.source_vhca_port) &&
	      MLX5_CAP_FLOWTABLE_RDMA_TX(mdev, ft_field_support.source_vhca_port)))
		return false;
	return stage != MLX5_IB_STAT_CE ||
	       MLX5_CAP_FLOWTABLE_RDMA_RX(mdev, ft_field_support.outer_ip_version);
}

static void spec_fill(struct mlx5_core_dev *mdev, const struct mlx5_ib_stat_match *match,
		      struct mlx5_flow_spec *spec)
{
	void *outer_mask = MLX5_ADDR_OF(fte_match_param, spec->match_criteria, outer_headers);
	void *misc_mask = MLX5_ADDR_OF(fte_match_param, spec->match_criteria, misc_parameters);
	void *outer = MLX5_ADDR_OF(fte_match_param, spec->match_value, outer_headers);
	void *misc = MLX5_ADDR_OF(fte_match_param, spec->match_value, misc_parameters);

	if (stage_is_for_qps(match->stage)) {
		if (match->dir == MLX5_IB_STAT_RX) {
			MLX5_SET_TO_ONES(fte_match_set_misc, misc_mask, bth_dst_qp);
			MLX5_SET(fte_match_set_misc, misc, bth_dst_qp, match->key);
		} else {
			MLX5_SET_TO_ONES(fte_match_set_misc, misc_mask, source_sqn);
			MLX5_SET(fte_match_set_misc, misc, source_sqn, match->key);
		}
		spec->match_criteria_enable = MLX5_MATCH_MISC_PARAMETERS;
		return;
	}

	if (match->stage <= MLX5_IB_STAT_CE) {
		MLX5_SET_TO_ONES(fte_match_set_lyr_2_4, outer_mask, ip_version);
		MLX5_SET(fte_match_set_lyr_2_4, outer, ip_version, match->key);
		MLX5_SET_TO_ONES(fte_match_set_lyr_2_4, outer_mask, ip_ecn);
		MLX5_SET(fte_match_set_lyr_2_4, outer, ip_ecn, INET_ECN_CE);
		spec->match_criteria_enable = MLX5_MATCH_OUTER_HEADERS;
	} else if (match->stage <= MLX5_IB_STAT_CNP) {
		MLX5_SET_TO_ONES(fte_match_set_misc, misc_mask, bth_opcode);
		MLX5_SET(fte_match_set_misc, misc, bth_opcode, IB_BTH_OPCODE_CNP);
		spec->match_criteria_enable = MLX5_MATCH_MISC_PARAMETERS;
	}
	if (mlx5_core_mp_enabled(mdev)) {
		MLX5_SET_TO_ONES(fte_match_set_misc, misc_mask, source_vhca_port);
		MLX5_SET(fte_match_set_misc, misc, source_vhca_port, match->port_num);
		spec->match_criteria_enable |= MLX5_MATCH_MISC_PARAMETERS;
	}
}

static unsigned int table_size(struct mlx5_ib_dev *dev, enum mlx5_ib_stat_dir dir,
			       enum mlx5_ib_stat_stage stage)
{
	unsigned int log_max = dir == MLX5_IB_STAT_RX ?
			       MLX5_CAP_FLOWTABLE_RDMA_RX(dev->mdev, log_max_ft_size) :
			       MLX5_CAP_FLOWTABLE_RDMA_TX(dev->mdev, log_max_ft_size);

	if (!stage_is_for_qps(stage))
		return dev->num_ports * PORT_RULES;
	return log_max >= LOG_LARGE_TABLE ? BIT(LOG_LARGE_TABLE) : SMALL_TABLE;
}

static void table_put(struct mlx5_ib_stat_table *table)
{
	while (table && !--table->users) {
		struct mlx5_ib_stat_table *held = table->held;

		if (table->fg)
			mlx5_destroy_flow_group(table->fg);
		*table = (struct mlx5_ib_stat_table){
			.ft = mlx5_destroy_flow_table(table->ft) ? table->ft : NULL,
		};
		table = held;
	}
}

static struct mlx5_ib_stat_table *table_get(struct mlx5_ib_dev *dev, enum mlx5_ib_stat_dir dir,
					    enum mlx5_ib_stat_stage stage)
{
	bool onward = stage == MLX5_IB_STAT_CE_ONWARD || stage == MLX5_IB_STAT_CNP_ONWARD;
	struct mlx5_ib_stat_table *table = &dev->stat_steering->tables[dir][stage];
	struct mlx5_flow_table_attr attr = {
		.prio = stage - (dir == MLX5_IB_STAT_TX ? MLX5_IB_STAT_CNP_ONWARD : 0),
		.max_fte = table_size(dev, dir, stage),
	};
	struct mlx5_ib_stat_table *held = NULL;
	struct mlx5_flow_table *ft;

	if (table->users) {
		table->users++;
		return table;
	}

	/* ALL keeps QP ready, so that a lone QP does not make and destroy a large table. */
	if (onward || stage == MLX5_IB_STAT_ALL)
		held = table_get(dev, dir, MLX5_IB_STAT_QP);
	else if (stage_is_for_qps(stage))
		held = table_get(dev, dir, MLX5_IB_STAT_EXIT);
	if (IS_ERR(held))
		return held;

	ft = table->ft ?: mlx5_create_flow_table(dir_namespace(dev->mdev, dir), &attr);
	if (IS_ERR(ft)) {
		table_put(held);
		return ERR_CAST(ft);
	}

	*table = (struct mlx5_ib_stat_table){
		.ft = ft,
		.next = stage == MLX5_IB_STAT_ALL ? held->next : held,
		.held = held,
		.users = 1,
		.room = attr.max_fte,
	};
	return table;
}

/* An automatic group would get half of the table, and each further rule one of its own. */
static int table_add_group(struct mlx5_ib_stat_table *table, const struct mlx5_flow_spec *spec)
{
	u32 *in __free(kfree) = kzalloc(MLX5_ST_SZ_BYTES(create_flow_group_in), GFP_KERNEL);
	struct mlx5_flow_group *fg;

	if (!in)
		return -ENOMEM;

	MLX5_SET(create_flow_group_in, in, end_flow_index, table->room - 1);
	MLX5_SET(create_flow_group_in, in, match_criteria_enable, spec->match_criteria_enable);
	memcpy(MLX5_ADDR_OF(create_flow_group_in, in, match_criteria), spec->match_criteria,
	       sizeof(spec->match_criteria));

	fg = mlx5_create_flow_group(table->ft, in);
	if (IS_ERR(fg))
		return PTR_ERR(fg);
	table->fg = fg;
	return 0;
}

static struct mlx5_flow_handle *table_add_rule(struct mlx5_core_dev *mdev,
					       struct mlx5_ib_stat_table *table,
					       const struct mlx5_ib_stat_match *match,
					       struct mlx5_fc *counter)
{
	struct mlx5_flow_spec *spec __free(kfree) = kzalloc(sizeof(*spec), GFP_KERNEL);
	struct mlx5_flow_act act = { .action = MLX5_FLOW_CONTEXT_ACTION_COUNT };
	struct mlx5_flow_destination dests[2] = {};
	int num_dests = 0;
	int err;

	if (!spec)
		return ERR_PTR(-ENOMEM);
	if (!table->room)
		return ERR_PTR(-ENOSPC);

	spec_fill(mdev, match, spec);
	err = table->fg ? 0 : table_add_group(table, spec);
	if (err)
		return ERR_PTR(err);

	if (table->next) {
		act.action |= MLX5_FLOW_CONTEXT_ACTION_FWD_DEST;
		dests[num_dests].type = MLX5_FLOW_DESTINATION_TYPE_FLOW_TABLE;
		dests[num_dests++].ft = table->next->ft;
	} else {
		act.action |= MLX5_FLOW_CONTEXT_ACTION_ALLOW;
	}
	dests[num_dests].type = MLX5_FLOW_DESTINATION_TYPE_COUNTER;
	dests[num_dests++].counter_id = mlx5_fc_id(counter);
	return mlx5_add_flow_rules(table->ft, spec, &act, dests, num_dests);
}

/* Every rule has gone. Try once more with the tables that would not. */
void mlx5_ib_stat_tables_destroy(struct mlx5_ib_stat_steering *steering)
{
	for (int dir = 0; dir < MLX5_IB_STAT_DIRS; dir++) {
		for (int stage = 0; stage < MLX5_IB_STAT_STAGES; stage++) {
			if (steering->tables[dir][stage].ft)
				mlx5_destroy_flow_table(steering->tables[dir][stage].ft);
		}
	}
}

/* Make *@rule, unless it is there already. Returns -ENOSPC if its table is full. */
int mlx5_ib_stat_rule_add(struct mlx5_ib_dev *dev, struct mlx5_ib_stat_rule **rule,
			  const struct mlx5_ib_stat_match *match, struct mlx5_fc *counter)
{
	struct mlx5_ib_stat_rule *new __free(kfree) = NULL;
	struct mlx5_ib_stat_table *table;

	lockdep_assert_held(&dev->stat_steering->lock);

	if (*rule)
		return 0;

	new = kmalloc(sizeof(*new), GFP_KERNEL_ACCOUNT);
	if (!new)
		return -ENOMEM;

	table = table_get(dev, match->dir, match->stage);
	if (IS_ERR(table))
		return PTR_ERR(table);

	new->match = *match;
	new->handle = table_add_rule(dev->mdev, table, match, counter);
	if (IS_ERR(new->handle)) {
		table_put(table);
		return PTR_ERR(new->handle);
	}

	table->room--;
	*rule = no_free_ptr(new);
	return 0;
}

/* Remove *@rule, if it is there. */
void mlx5_ib_stat_rule_del(struct mlx5_ib_dev *dev, struct mlx5_ib_stat_rule **rule)
{
	struct mlx5_ib_stat_table *table;

	lockdep_assert_held(&dev->stat_steering->lock);

	if (!*rule)
		return;

	table = &dev->stat_steering->tables[(*rule)->match.dir][(*rule)->match.stage];
	mlx5_del_flow_rules((*rule)->handle);
	table->room++;
	table_put(table);
	kfree(*rule);
	*rule = NULL;
}
