// SPDX-License-Identifier: GPL-2.0
/*
 * Flow tables, groups and entries, and the walk of packets through them.
 *
 * A group gives a range of its table's indexes one mask. In a table, the
 * matching entry with the lowest index wins. It counts, and then forwards to
 * TIRs and tables; any other action ends the walk. A miss goes on to the table's
 * miss table. A table leads only to higher levels, so every walk ends. It starts
 * at the root that the driver has set for the type, or not at all.
 *
 * Entries are hashed by group and value, so a lookup costs one probe per group.
 * Packets have no inner headers and no metadata: those parts read zero.
 */
#include <linux/jhash.h>
#include <linux/slab.h>

#include "cx5.h"

#define MAX_DESTINATIONS	BIT(CX5_LOG_MAX_DESTINATIONS)

struct cx5_table {
	struct cx5_object object;
	u8 type;
	u8 level;
	u32 size;
	struct cx5_table *miss;
	struct list_head groups;	/* by index */
	struct xarray entries;
};

struct cx5_group {
	struct cx5_object object;
	struct list_head node;
	struct cx5_table *table;
	u32 first, last;
	struct cx5_header mask;
};

/* What an entry does. It holds a reference to each destination and counter. */
struct cx5_actions {
	u16 action;
	u8 nr_destinations;
	u8 nr_counters;
	struct cx5_object *destinations[MAX_DESTINATIONS];
	u32 counters[MAX_DESTINATIONS];
};

struct cx5_entry {
	struct hlist_node node;		/* unhashed if no packet can match */
	struct cx5_group *group;
	u32 index;
	struct cx5_header value;
	struct cx5_actions actions;
};

static void apply_mask(struct cx5_header *key, const void *value, const struct cx5_group *group)
{
	const u32 *words = value;

	for (int i = 0; i < ARRAY_SIZE(key->words); i++)
		key->words[i] = words[i] & group->mask.words[i];
}

static u32 hash_of(const struct cx5_header *key, const struct cx5_group *group)
{
	return jhash2(key->words, ARRAY_SIZE(key->words), group->object.id);
}

static const struct cx5_entry *match(struct cx5 *cx5, const struct cx5_table *table,
				     const struct cx5_header *header)
{
	const struct cx5_entry *entry, *best = NULL;
	const struct cx5_group *group;
	struct cx5_header key;

	list_for_each_entry(group, &table->groups, node) {
		apply_mask(&key, header, group);
		hash_for_each_possible(cx5->entries, entry, node, hash_of(&key, group))
			if (entry->group == group && !memcmp(&entry->value, &key, sizeof(key)) &&
			    (!best || entry->index < best->index))
				best = entry;
		if (best)
			break;
	}
	return best;
}

static void walk(struct cx5 *cx5, const struct cx5_table *table, const struct cx5_packets *packets)
{
	const struct cx5_entry *entry = NULL;
	const struct cx5_actions *actions;

	for (; table && !entry; table = table->miss)
		entry = match(cx5, table, &packets->header);
	if (!entry)
		return;

	actions = &entry->actions;
	if (actions->action & MLX5_FLOW_CONTEXT_ACTION_COUNT)
		for (int i = 0; i < actions->nr_counters; i++)
			cx5_flow_counter_add(cx5, actions->counters[i], &packets->traffic);
	if (!(actions->action & MLX5_FLOW_CONTEXT_ACTION_FWD_DEST))
		return;

	for (int i = 0; i < actions->nr_destinations; i++) {
		const struct cx5_object *next = actions->destinations[i];

		if (next->kind == CX5_TIR)
			cx5_deliver(cx5, next, packets);
		else
			walk(cx5, container_of(next, struct cx5_table, object), packets);
	}
}

void cx5_steer(struct cx5 *cx5, enum cx5_table_type type, const struct cx5_packets *packets)
{
	walk(cx5, cx5->roots[type], packets);
}

/* The entries, which are not objects of their own. The caller clears the rest. */
void cx5_steering_clear(struct cx5 *cx5)
{
	struct cx5_table *table;
	struct cx5_entry *entry;
	unsigned long id, index;

	xa_for_each(&cx5->objects[CX5_FLOW_TABLE], id, table) {
		xa_for_each(&table->entries, index, entry) {
			hash_del(&entry->node);
			kfree(entry);
		}
		xa_destroy(&table->entries);
	}
	memset(cx5->roots, 0, sizeof(cx5->roots));
}

/* Every command on a table names it in the same place. */
static struct cx5_table *named_table(struct cx5 *cx5, const void *in)
{
	struct cx5_table *table = cx5_find(cx5, CX5_FLOW_TABLE, MLX5_GET(set_fte_in, in, table_id));

	return table && table->type == MLX5_GET(set_fte_in, in, table_type) ? table : NULL;
}

/* Table @id, if @table may lead to it. */
static struct cx5_table *later_table(struct cx5 *cx5, const struct cx5_table *table, u32 id)
{
	struct cx5_table *next = cx5_find(cx5, CX5_FLOW_TABLE, id);

	return next && next->type == table->type && next->level > table->level ? next : NULL;
}

static void link_miss(struct cx5_table *table, struct cx5_table *miss)
{
	if (table->miss)
		table->miss->object.users--;
	table->miss = miss;
	if (miss)
		miss->object.users++;
}

static int set_miss(struct cx5 *cx5, struct cx5_table *table, const void *context)
{
	u32 id = MLX5_GET(flow_table_context, context, table_miss_id);
	struct cx5_table *miss = NULL;

	if (MLX5_GET(flow_table_context, context, table_miss_action) ==
	    MLX5_FLOW_TABLE_MISS_ACTION_FWD) {
		miss = later_table(cx5, table, id);
		if (!miss)
			return MLX5_CMD_STAT_BAD_PARAM_ERR;
	}
	link_miss(table, miss);
	return MLX5_CMD_STAT_OK;
}

static bool has_tables(struct cx5 *cx5, u8 type)
{
	if (type == CX5_RDMA_RX || type == CX5_RDMA_TX)
		return !cx5_is(cx5, CX5_OLD);
	return type == CX5_NIC_RX || type == CX5_NIC_TX ||
	       type == CX5_SNIFFER_RX || type == CX5_SNIFFER_TX;
}

int cx5_create_flow_table(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			  void *in, void *out)
{
	const void *context = MLX5_ADDR_OF(create_flow_table_in, in, flow_table_context);
	u8 log_size = MLX5_GET(flow_table_context, context, log_size);
	u8 type = MLX5_GET(create_flow_table_in, in, table_type);
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_table *table;
	int status;

	if (!has_tables(cx5, type) || log_size > CX5_LOG_MAX_TABLE_SIZE)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	table = cx5_new(cx5, CX5_FLOW_TABLE, sizeof(*table), out);
	if (!table)
		return MLX5_CMD_STAT_LIM_ERR;

	table->type = type;
	table->level = MLX5_GET(flow_table_context, context, level);
	table->size = BIT(log_size);
	INIT_LIST_HEAD(&table->groups);
	xa_init(&table->entries);
	status = set_miss(cx5, table, context);
	if (status)
		cx5_delete(cx5, &table->object);
	return status;
}

int cx5_modify_flow_table(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			  void *in, void *out)
{
	struct cx5_table *table = named_table(to_cx5(sim), in);

	if (!table)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (MLX5_GET(modify_flow_table_in, in, modify_field_select) !=
	    MLX5_MODIFY_FLOW_TABLE_MISS_TABLE_ID)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	return set_miss(to_cx5(sim), table,
			MLX5_ADDR_OF(modify_flow_table_in, in, flow_table_context));
}

int cx5_destroy_flow_table(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			   void *in, void *out)
{
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_table *table = named_table(cx5, in);
	int status = cx5_check_unused(table ? &table->object : NULL);

	if (status)
		return status;
	if (cx5->roots[table->type] == table)
		cx5->roots[table->type] = NULL;
	link_miss(table, NULL);
	cx5_delete(cx5, &table->object);
	return MLX5_CMD_STAT_OK;
}

int cx5_set_flow_table_root(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			    void *in, void *out)
{
	u8 type = MLX5_GET(set_flow_table_root_in, in, table_type);
	bool disconnect = cx5_op_mod(in);
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_table *table = disconnect ? NULL : named_table(cx5, in);

	if (!has_tables(cx5, type) || (!disconnect && !table))
		return MLX5_CMD_STAT_BAD_RES_ERR;
	cx5->roots[type] = table;
	return MLX5_CMD_STAT_OK;
}

static void copy_mask(struct cx5_group *group, const void *in)
{
	u8 parts = MLX5_GET(create_flow_group_in, in, match_criteria_enable);
	void *mask = &group->mask;

	memcpy(mask, MLX5_ADDR_OF(create_flow_group_in, in, match_criteria), sizeof(group->mask));
	if (!(parts & MLX5_MATCH_OUTER_HEADERS))
		memset(MLX5_ADDR_OF(fte_match_param, mask, outer_headers), 0,
		       MLX5_ST_SZ_BYTES(fte_match_set_lyr_2_4));
	if (!(parts & MLX5_MATCH_MISC_PARAMETERS))
		memset(MLX5_ADDR_OF(fte_match_param, mask, misc_parameters), 0,
		       MLX5_ST_SZ_BYTES(fte_match_set_misc));
}

int cx5_create_flow_group(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			  void *in, void *out)
{
	u32 first = MLX5_GET(create_flow_group_in, in, start_flow_index);
	u32 last = MLX5_GET(create_flow_group_in, in, end_flow_index);
	struct cx5_table *table = named_table(to_cx5(sim), in);
	struct cx5_group *group, *next;

	if (!table)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (first > last || last >= table->size)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	list_for_each_entry(next, &table->groups, node) {
		if (next->first > last)
			break;
		if (next->last >= first)
			return MLX5_CMD_STAT_BAD_PARAM_ERR;
	}

	group = cx5_new(to_cx5(sim), CX5_FLOW_GROUP, sizeof(*group), out);
	if (!group)
		return MLX5_CMD_STAT_LIM_ERR;
	group->table = table;
	group->first = first;
	group->last = last;
	copy_mask(group, in);
	list_add_tail(&group->node, &next->node);
	table->object.users++;
	return MLX5_CMD_STAT_OK;
}

static struct cx5_group *group_in(struct cx5 *cx5, const struct cx5_table *table, u32 id)
{
	struct cx5_group *group = cx5_find(cx5, CX5_FLOW_GROUP, id);

	return group && group->table == table ? group : NULL;
}

int cx5_destroy_flow_group(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			   void *in, void *out)
{
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_group *group = group_in(cx5, named_table(cx5, in),
					   MLX5_GET(destroy_flow_group_in, in, group_id));
	int status = cx5_check_unused(group ? &group->object : NULL);

	if (status)
		return status;
	group->table->object.users--;
	list_del(&group->node);
	cx5_delete(cx5, &group->object);
	return MLX5_CMD_STAT_OK;
}

static void count_users(struct cx5 *cx5, const struct cx5_actions *actions, int change)
{
	for (int i = 0; i < actions->nr_destinations; i++)
		actions->destinations[i]->users += change;
	for (int i = 0; i < actions->nr_counters; i++)
		cx5_flow_counter_owner(cx5, actions->counters[i])->users += change;
}

static struct cx5_object *destination(struct cx5 *cx5, const struct cx5_table *table,
				      const void *item)
{
	u32 id = MLX5_GET(dest_format_struct, item, destination_id);
	struct cx5_table *next;

	switch (MLX5_GET(dest_format_struct, item, destination_type)) {
	case MLX5_IFC_FLOW_DESTINATION_TYPE_TIR:
		return cx5_find(cx5, CX5_TIR, id);
	case MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE:
		next = later_table(cx5, table, id);
		return next ? &next->object : NULL;
	default:
		return NULL;
	}
}

/* Replace the @parts of @actions, given as bits of modify_enable_mask. */
static int parse_actions(struct cx5 *cx5, const struct cx5_table *table, const void *context,
			 unsigned long parts, struct cx5_actions *actions)
{
	u32 nr_destinations = MLX5_GET(flow_context, context, destination_list_size);
	u32 nr_counters = MLX5_GET(flow_context, context, flow_counter_list_size);
	const __be64 *items = MLX5_ADDR_OF(flow_context, context, destination);

	if (nr_destinations > MAX_DESTINATIONS || nr_counters > MAX_DESTINATIONS)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	if (parts & BIT(MLX5_SET_FTE_MODIFY_ENABLE_MASK_ACTION))
		actions->action = MLX5_GET(flow_context, context, action);

	if (parts & BIT(MLX5_SET_FTE_MODIFY_ENABLE_MASK_DESTINATION_LIST)) {
		actions->nr_destinations = nr_destinations;
		for (int i = 0; i < nr_destinations; i++) {
			actions->destinations[i] = destination(cx5, table, &items[i]);
			if (!actions->destinations[i])
				return MLX5_CMD_STAT_BAD_RES_ERR;
		}
	}

	if (parts & BIT(MLX5_SET_FTE_MODIFY_ENABLE_MASK_FLOW_COUNTERS)) {
		actions->nr_counters = nr_counters;
		for (int i = 0; i < nr_counters; i++) {
			const void *item = &items[nr_destinations + i];

			actions->counters[i] = MLX5_GET(flow_counter_list, item, flow_counter_id);
			if (!cx5_flow_counter_owner(cx5, actions->counters[i]))
				return MLX5_CMD_STAT_BAD_RES_ERR;
		}
	}
	return MLX5_CMD_STAT_OK;
}

static struct cx5_entry *add_entry(struct cx5 *cx5, struct cx5_group *group, u32 index,
				   const void *context)
{
	const void *value = MLX5_ADDR_OF(flow_context, context, match_value);
	struct cx5_entry *entry = kzalloc(sizeof(*entry), GFP_KERNEL);

	if (!entry || xa_insert(&group->table->entries, index, entry, GFP_KERNEL)) {
		kfree(entry);
		return NULL;
	}
	entry->group = group;
	entry->index = index;
	apply_mask(&entry->value, value, group);
	if (mem_is_zero(value + sizeof(entry->value),
			MLX5_ST_SZ_BYTES(fte_match_param) - sizeof(entry->value)))
		hash_add(cx5->entries, &entry->node, hash_of(&entry->value, group));
	group->object.users++;
	cx5->sim.objects[CX5_FLOW_ENTRY]++;
	return entry;
}

int cx5_set_flow_entry(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *context = MLX5_ADDR_OF(set_fte_in, in, flow_context);
	u32 index = MLX5_GET(set_fte_in, in, flow_index);
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_table *table = named_table(cx5, in);
	struct cx5_group *group = group_in(cx5, table, MLX5_GET(flow_context, context, group_id));
	struct cx5_actions actions = {};
	bool modify = cx5_op_mod(in);
	struct cx5_entry *entry;
	int status;

	if (!group)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	entry = xa_load(&table->entries, index);
	if (index < group->first || index > group->last || modify != !!entry)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;

	if (modify)
		actions = entry->actions;
	status = parse_actions(cx5, table, context,
			       modify ? MLX5_GET(set_fte_in, in, modify_enable_mask) : U8_MAX,
			       &actions);
	if (status)
		return status;

	if (!modify)
		entry = add_entry(cx5, group, index, context);
	if (!entry)
		return MLX5_CMD_STAT_LIM_ERR;
	count_users(cx5, &entry->actions, -1);
	entry->actions = actions;
	count_users(cx5, &entry->actions, 1);
	return MLX5_CMD_STAT_OK;
}

int cx5_delete_flow_entry(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			  void *in, void *out)
{
	struct cx5_table *table = named_table(to_cx5(sim), in);
	struct cx5_entry *entry;

	entry = table ? xa_erase(&table->entries, MLX5_GET(delete_fte_in, in, flow_index)) : NULL;
	if (!entry)
		return MLX5_CMD_STAT_BAD_RES_ERR;

	count_users(to_cx5(sim), &entry->actions, -1);
	entry->group->object.users--;
	sim->objects[CX5_FLOW_ENTRY]--;
	hash_del(&entry->node);
	kfree(entry);
	return MLX5_CMD_STAT_OK;
}
