// SPDX-License-Identifier: GPL-2.0
/*
 * A port's counters as a snapshot shows them.
 *
 * Unlike the older interfaces it counts data in bytes, gives traffic the same four
 * names on every driver, and answers with the last good values of a failed source.
 */
#include <linux/slab.h>
#include <linux/time_namespace.h>
#include <linux/unaligned.h>

#include "listing.h"

/* With old values to fall back on, a stalled device need not hold up the others long. */
#define PATIENCE ms_to_ktime(250)

#define TRAFFIC_NAME_SIZE sizeof("optional_rdma_tx_packets")
#define TRAFFIC(_name, _pma) { #_name, #_pma, "optional_" #_name }

/*
 * A port that does not always count its traffic under these names takes it from
 * the PMA. Its optional counters then yield the names, so that no total jumps when
 * they are enabled.
 */
static const struct traffic_name {
	const char *name;
	const char *pma;
	const char *optional;
} traffic_names[] = {
	TRAFFIC(rdma_tx_bytes, port_xmit_data),
	TRAFFIC(rdma_tx_packets, port_xmit_packets),
	TRAFFIC(rdma_rx_bytes, port_rcv_data),
	TRAFFIC(rdma_rx_packets, port_rcv_packets),
};

static const struct traffic_name *traffic_name_of(const struct rdma_stat_group *group,
						  unsigned int index)
{
	bool pma = stat_group_is(group, RDMA_STAT_PMA);

	for (int i = 0; i < ARRAY_SIZE(traffic_names); i++) {
		const struct traffic_name *traffic = &traffic_names[i];

		if (!strcmp(group->fields[index].name, pma ? traffic->pma : traffic->name))
			return traffic;
	}
	return NULL;
}

static bool port_counts_traffic(struct rdma_stat_port *port)
{
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (stat_group_is(group, RDMA_STAT_PMA | RDMA_STAT_OPTIONAL))
			continue;
		for (unsigned int i = 0; i < group->num_fields; i++) {
			if (traffic_name_of(group, i))
				return true;
		}
	}
	return false;
}

static void section_add(struct stat_section *section, const struct stat_filter *filter,
			const char *name, unsigned int index, unsigned int scopes)
{
	bool named = !filter->num_names;

	for (unsigned int i = 0; i < filter->num_names && !named; i++)
		named = !nla_strcmp(filter->names[i], name);

	scopes &= filter->scopes;
	if (named && scopes) {
		section->items[section->num_items++] = (struct stat_item){ name, index, scopes };
		section->scopes |= scopes;
		section->num_whole += !!(scopes & STAT_WHOLE);
		section->num_shared += !!(scopes & STAT_SHARE);
	}
}

static void section_add_field(struct stat_section *section, const struct stat_filter *filter,
			      unsigned int index)
{
	const struct rdma_stat_group *group = section->group;
	const struct rdma_stat_field *field = &group->fields[index];
	unsigned int whole = BIT(group->port->num ? RDMASTAT_SCOPE_PORT : RDMASTAT_SCOPE_DEVICE);
	unsigned int share = group->port->rest && group->table->bind && !field->port_only ?
			     STAT_SHARE : 0;
	const struct traffic_name *traffic = NULL;

	if (stat_group_is(group, RDMA_STAT_PMA | RDMA_STAT_OPTIONAL))
		traffic = traffic_name_of(group, index);

	if (!traffic || port_counts_traffic(group->port)) {
		section_add(section, filter, field->name, index, whole | share);
	} else if (stat_group_is(group, RDMA_STAT_PMA)) {
		section_add(section, filter, field->name, index, whole);
		section_add(section, filter, traffic->name, index, whole);
	} else {
		section_add(section, filter, traffic->optional, index, whole);
		section_add(section, filter, field->name, index, share);
	}
}

/* The caller frees it with kvfree(), and uses it only while the device is registered. */
struct stat_listing *stat_listing_create(struct rdma_stat_port *port,
					 const struct stat_filter *filter)
{
	size_t size = struct_size_t(struct stat_listing, sections, port->num_groups);
	bool pma = stat_port_owns_pma(port);
	struct rdma_stat_group *group;
	struct stat_listing *listing;
	struct stat_item *items;

	/* A field makes at most two items. */
	listing = kvmalloc(size + array_size(port->num_totals, 2 * sizeof(*items)),
			   GFP_KERNEL_ACCOUNT);
	if (!listing)
		return NULL;

	listing->port = port;
	listing->end = listing->sections;
	listing->layout = pma;
	items = (void *)listing + size;

	stat_for_each_group(group, port) {
		struct stat_section *section = listing->end;
		unsigned long enabled = READ_ONCE(group->enabled);
		bool optional = stat_group_is(group, RDMA_STAT_OPTIONAL);

		if (!pma && stat_group_is(group, RDMA_STAT_PMA))
			continue;

		*section = (struct stat_section){ .group = group, .items = items };
		for (unsigned int i = 0; i < group->num_fields; i++) {
			if (optional)
				listing->layout = listing->layout << 1 | test_bit(i, &enabled);
			if (!optional || test_bit(i, &enabled))
				section_add_field(section, filter, i);
		}
		items += section->num_items;
		listing->end += !!section->num_items;
	}
	return listing;
}

/* What stat_listing_put() needs at most for @port, whatever the filter. */
size_t stat_listing_size(const struct rdma_stat_port *port)
{
	/* A section or an item: its nest, its name's header and padding, and four numbers. */
	const size_t part = 3 * NLA_HDRLEN + 4 * nla_total_size_64bit(sizeof(u64));
	/* Each traffic name may add an item, and lengthen another's name. */
	const size_t traffic = ARRAY_SIZE(traffic_names) * (part + 2 * TRAFFIC_NAME_SIZE);

	return port->names_size + (1 + port->num_groups + port->num_totals) * part + traffic;
}

/*
 * Start the queries for samples from @since on. A source that has failed is tried
 * again only if that was before @retry_before, so that it is held to the same rate.
 */
void stat_listing_request(struct stat_listing *listing, ktime_t since, ktime_t retry_before)
{
	struct rdma_stat_source *source;
	struct stat_section *section;

	listing->since = since;
	for (section = listing->sections; section < listing->end; section++) {
		guard(spinlock)(&listing->port->lock);
		list_for_each_entry(source, &section->group->sources, node) {
			section->may_fall |= source->may_fall;
			if (!source->error || source->started < retry_before)
				stat_source_request(source, since);
		}
	}
}

/* Fails only if the caller is killed. */
int stat_listing_wait(struct stat_listing *listing)
{
	struct stat_section *section;

	for (section = listing->sections; section < listing->end; section++) {
		struct stat_survey *survey = &section->survey;
		int err = stat_view_settle(listing->port->view, section->group, listing->since,
					   PATIENCE, survey);

		if (err == -EINTR)
			return err;
		if (survey->error && err)
			survey->error = err;
	}
	return 0;
}

static enum rdmastat_unit field_unit(const struct rdma_stat_field *field)
{
	static const u8 units[] = {
		[RDMA_STAT_EVENTS] = RDMASTAT_UNIT_EVENTS,
		[RDMA_STAT_PACKETS] = RDMASTAT_UNIT_PACKETS,
		[RDMA_STAT_BYTES] = RDMASTAT_UNIT_BYTES,
		[RDMA_STAT_WORDS] = RDMASTAT_UNIT_BYTES,
		[RDMA_STAT_TICKS] = RDMASTAT_UNIT_TICKS,
		[RDMA_STAT_UNSTATED] = RDMASTAT_UNIT_UNSTATED,
	};

	return units[field->unit];
}

static enum rdmastat_kind field_kind(const struct rdma_stat_field *field, bool may_fall)
{
	if (may_fall || field->kind == RDMA_STAT_GAUGE)
		return RDMASTAT_KIND_GAUGE;
	if (field->kind == RDMA_STAT_SATURATES && field->width < 64)
		return RDMASTAT_KIND_SATURATING;
	return RDMASTAT_KIND_TOTAL;
}

static bool field_saturated(const struct rdma_stat_group *group, unsigned int index)
{
	const struct rdma_stat_field *field = &group->fields[index];
	struct rdma_stat_source *source;

	if (field->kind != RDMA_STAT_SATURATES)
		return false;

	guard(spinlock)(&group->port->lock);
	list_for_each_entry(source, &group->sources, node) {
		if (source->raw[index] == GENMASK_ULL(field->width - 1, 0))
			return true;
	}
	return false;
}

static u64 item_value(const struct stat_section *section, const struct stat_item *item,
		      const u64 *totals)
{
	const struct rdma_stat_group *group = section->group;
	u64 total = totals[group->base + item->index];

	return group->fields[item->index].unit == RDMA_STAT_WORDS ? 4 * total : total;
}

/* The counters of a section that one message shows. With no @totals they have no values. */
struct counters {
	const struct stat_section *section;
	unsigned int scope_bit;
	const u64 *totals;
};

/* The one after @item, or with NULL the first. */
static const struct stat_item *item_next(const struct counters *counters,
					 const struct stat_item *item)
{
	const struct stat_section *section = counters->section;

	for (item = item ? item + 1 : section->items; item < section->items + section->num_items;
	     item++) {
		if (item->scopes & counters->scope_bit)
			return item;
	}
	return NULL;
}

static int put_described(struct sk_buff *msg, const struct counters *counters)
{
	const struct stat_section *section = counters->section;
	bool may_fall = section->may_fall && counters->scope_bit & STAT_WHOLE;
	const struct stat_item *item;

	for (item = NULL; (item = item_next(counters, item));) {
		const struct rdma_stat_field *field = &section->group->fields[item->index];
		struct nlattr *nest = nla_nest_start(msg, RDMASTAT_A_SOURCE_COUNTER);

		if (!nest || nla_put_string(msg, RDMASTAT_A_COUNTER_NAME, item->name) ||
		    nla_put_u32(msg, RDMASTAT_A_COUNTER_UNIT, field_unit(field)) ||
		    nla_put_u32(msg, RDMASTAT_A_COUNTER_KIND, field_kind(field, may_fall)))
			return -EMSGSIZE;
		if (counters->totals &&
		    nla_put_u64_64bit(msg, RDMASTAT_A_COUNTER_VALUE,
				      item_value(section, item, counters->totals),
				      RDMASTAT_A_COUNTER_PAD))
			return -EMSGSIZE;
		nla_nest_end(msg, nest);
	}
	return 0;
}

static int put_values(struct sk_buff *msg, const struct counters *counters)
{
	const struct stat_section *section = counters->section;
	unsigned int count = counters->scope_bit & STAT_WHOLE ? section->num_whole :
								section->num_shared;
	const struct stat_item *item = NULL;
	struct nlattr *attr;
	u64 *value;

	if (!counters->totals)
		return 0;

	attr = nla_reserve_64bit(msg, RDMASTAT_A_SOURCE_VALUES, count * sizeof(u64),
				 RDMASTAT_A_SOURCE_PAD);
	if (!attr)
		return -EMSGSIZE;

	for (value = nla_data(attr); (item = item_next(counters, item)); value++)
		put_unaligned(item_value(section, item, counters->totals), value);
	return 0;
}

static int put_saturated(struct sk_buff *msg, const struct counters *counters)
{
	const struct stat_item *item;
	u32 position = 0;

	if (!counters->section->group->saturates)
		return 0;

	for (item = NULL; (item = item_next(counters, item));) {
		if (field_saturated(counters->section->group, item->index) &&
		    nla_put_u32(msg, RDMASTAT_A_SOURCE_SATURATED, position))
			return -EMSGSIZE;
		position++;
	}
	return 0;
}

static int put_survey(struct sk_buff *msg, const struct stat_survey *survey)
{
	ktime_t now = ktime_get(), sampled = min(survey->oldest, now);
	struct timespec64 time;

	if (survey->error && nla_put_u32(msg, RDMASTAT_A_SOURCE_ERROR, -survey->error))
		return -EMSGSIZE;
	if (sampled == STAT_NEVER)
		return 0;

	time = ktime_to_timespec64(sampled);
	timens_add_monotonic(&time);
	return nla_put_u64_64bit(msg, RDMASTAT_A_SOURCE_SAMPLE_TIME, timespec64_to_ns(&time),
				 RDMASTAT_A_SOURCE_PAD) ?:
	       nla_put_u64_64bit(msg, RDMASTAT_A_SOURCE_AGE, now - sampled, RDMASTAT_A_SOURCE_PAD);
}

static int put_section(struct sk_buff *msg, const struct stat_listing *listing,
		       const struct stat_section *section, const struct stat_row *row,
		       bool values_only)
{
	struct nlattr *nest = nla_nest_start(msg, RDMASTAT_A_STAT_SOURCE);
	struct rdma_stat_group *group = section->group;
	struct stat_survey survey = section->survey;
	struct counters counters = { .section = section, .scope_bit = BIT(row->scope) };

	/* One job's failed set is no reason to doubt the values of another. */
	if (survey.error && counters.scope_bit & STAT_SHARE) {
		stat_view_survey(listing->port->view, group, listing->since, row->view, &survey);
		if (survey.error == -EAGAIN)
			survey.error = section->survey.error;
	}
	if (survey.oldest != STAT_NEVER)
		counters.totals = row->totals;

	if (!nest || nla_put_string(msg, RDMASTAT_A_SOURCE_NAME, group->table->name) ||
	    put_survey(msg, &survey))
		return -EMSGSIZE;

	if ((values_only ? put_values : put_described)(msg, &counters) ||
	    put_saturated(msg, &counters))
		return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

/* Follows stat_listing_wait(). */
int stat_listing_put(struct sk_buff *msg, const struct stat_listing *listing,
		     const struct stat_row *row, bool values_only)
{
	u64 layout = 2 * listing->layout + !!(BIT(row->scope) & STAT_SHARE);
	const struct stat_section *section;

	if (nla_put_u64_64bit(msg, RDMASTAT_A_STAT_LAYOUT, layout, RDMASTAT_A_STAT_PAD))
		return -EMSGSIZE;

	for (section = listing->sections; section < listing->end; section++) {
		if (section->scopes & BIT(row->scope) &&
		    put_section(msg, listing, section, row, values_only))
			return -EMSGSIZE;
	}
	return 0;
}
