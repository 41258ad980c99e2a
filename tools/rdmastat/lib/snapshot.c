// SPDX-License-Identifier: GPL-2.0
/*
 * Snapshots. Each message of the dump becomes a record, in one allocation.
 *
 * A connection asks for names once, and then for values alone. When values come
 * in a layout that it does not know, it starts again with names.
 */
#include "netlink.h"

#define NUM_SCOPES	(RDMASTAT_SCOPE_CGROUP + 1)

struct snapshot {
	struct rdmastat_snapshot public;
	struct rdmastat_record **records;
	size_t room;
	struct dictionary *dictionary;
	bool with_names;
	bool needs_names;
};

static bool put_string(struct nlmsghdr *request, uint16_t type, const char *text)
{
	/* The rest is for the numbers, and for the flag of later snapshots. */
	return strlen(text) < REQUEST_SIZE &&
	       mnl_attr_put_strz_check(request, REQUEST_SIZE - 128, type, text);
}

static int put_filter(struct nlmsghdr *request, const struct rdmastat_filter *filter)
{
	if (filter->flags & ~RDMASTAT_FILTER_MAX_AGE || filter->scopes >> NUM_SCOPES)
		return -EINVAL;
	if (filter->num_names > RDMASTAT_MAX_FILTERS)
		return -E2BIG;

	if (filter->dev_name && !put_string(request, RDMASTAT_A_STAT_DEV_NAME, filter->dev_name))
		return -E2BIG;
	for (size_t i = 0; i < filter->num_names; i++) {
		if (!put_string(request, RDMASTAT_A_STAT_NAMES, filter->names[i]))
			return -E2BIG;
	}
	for (int scope = 0; scope < NUM_SCOPES; scope++) {
		if (filter->scopes & 1 << scope)
			mnl_attr_put_u32(request, RDMASTAT_A_STAT_SCOPE, scope);
	}
	if (filter->port)
		mnl_attr_put_u32(request, RDMASTAT_A_STAT_PORT, filter->port);
	if (filter->cgroup_id)
		mnl_attr_put_u64(request, RDMASTAT_A_STAT_CGROUP_ID, filter->cgroup_id);
	if (filter->flags & RDMASTAT_FILTER_MAX_AGE)
		mnl_attr_put_u32(request, RDMASTAT_A_STAT_MAX_AGE, filter->max_age_ms);
	return 0;
}

static int set_filter(struct rdmastat *rs, const struct rdmastat_filter *filter)
{
	struct nlmsghdr *request = request_begin(rs, RDMASTAT_CMD_SNAPSHOT_GET, NLM_F_DUMP);
	int err = filter ? put_filter(request, filter) : 0;
	size_t size = mnl_nlmsg_get_payload_len(request) - GENL_HDRLEN;
	void *attrs;

	if (err)
		return err;
	attrs = realloc(rs->filter, size ?: 1);
	if (!attrs)
		return -ENOMEM;
	rs->filter = memcpy(attrs, mnl_nlmsg_get_payload_offset(request, GENL_HDRLEN), size);
	rs->filter_size = size;

	dictionary_put(rs->dictionary);
	rs->dictionary = NULL;
	return 0;
}

int rdmastat_set_filter(struct rdmastat *rs, const struct rdmastat_filter *filter)
{
	return -set_filter(rs, filter);
}

/* @counters are the @count of this source. */
static int read_source(const struct nlattr *nest, struct rdmastat_source *source,
		       struct rdmastat_counter *counters, size_t count)
{
	const struct nlattr *attr, *attrs[RDMASTAT_A_COUNTER_MAX + 1];
	size_t next = 0;

	mnl_attr_for_each_nested(attr, nest) {
		switch (mnl_attr_get_type(attr)) {
		case RDMASTAT_A_SOURCE_SAMPLE_TIME:
			source->sample_time_ns = attr_number(attr);
			source->sampled = true;
			break;
		case RDMASTAT_A_SOURCE_AGE:
			source->age_ns = attr_number(attr);
			break;
		case RDMASTAT_A_SOURCE_ERROR:
			source->error = attr_number(attr);
			break;
		case RDMASTAT_A_SOURCE_COUNTER:
			if (next == count)
				return -EPROTO;
			attrs_of_nest(attr, attrs, RDMASTAT_A_COUNTER_MAX);
			counters[next++].value = attr_number(attrs[RDMASTAT_A_COUNTER_VALUE]);
			break;
		case RDMASTAT_A_SOURCE_VALUES:
			if (mnl_attr_get_payload_len(attr) != count * sizeof(uint64_t))
				return -EPROTO;
			for (const char *at = mnl_attr_get_payload(attr); next < count; next++)
				memcpy(&counters[next].value, at + next * sizeof(uint64_t),
				       sizeof(uint64_t));
			break;
		case RDMASTAT_A_SOURCE_SATURATED:
			if (attr_number(attr) >= count)
				return -EPROTO;
			counters[attr_number(attr)].saturated = true;
			break;
		}
	}
	for (size_t i = 0; i < count; i++)
		counters[i].source = source;
	return source->sampled && next != count ? -EPROTO : 0;
}

static int read_sources(const struct nlmsghdr *message, const struct layout *layout,
			struct rdmastat_source *sources, struct rdmastat_counter *counters)
{
	const struct nlattr *nest;
	size_t i = 0;

	memcpy(counters, layout->counters, layout->num_counters * sizeof(*counters));
	mnl_attr_for_each(nest, message, GENL_HDRLEN) {
		if (mnl_attr_get_type(nest) != RDMASTAT_A_STAT_SOURCE)
			continue;
		if (i == layout->num_sources ||
		    read_source(nest, &sources[i], counters, layout->sources[i].num_counters))
			return -EPROTO;
		sources[i].name = layout->sources[i].name;
		counters += layout->sources[i++].num_counters;
	}
	return i == layout->num_sources ? 0 : -EPROTO;
}

static struct rdmastat_record *append_record(struct snapshot *snapshot, size_t size)
{
	struct rdmastat_record *record;

	if (snapshot->public.num_records == snapshot->room) {
		size_t room = 2 * snapshot->room ?: 64;
		void *records = reallocarray(snapshot->records, room, sizeof(record));

		if (!records)
			return NULL;
		snapshot->records = records;
		snapshot->public.records = records;
		snapshot->room = room;
	}
	record = calloc(1, size);
	if (record)
		snapshot->records[snapshot->public.num_records++] = record;
	return record;
}

static int add_record(struct snapshot *snapshot, const struct nlmsghdr *message,
		      const struct nlattr **attrs, const struct layout *layout)
{
	const char *dev_name = attr_string(attrs[RDMASTAT_A_STAT_DEV_NAME]);
	const char *path = attr_string(attrs[RDMASTAT_A_STAT_CGROUP_PATH]);
	struct rdmastat_counter *counters;
	struct rdmastat_source *sources;
	struct rdmastat_record *record;
	char *text;

	record = append_record(snapshot, sizeof(*record) + layout->num_sources * sizeof(*sources) +
					 layout->num_counters * sizeof(*counters) +
					 strlen(dev_name) + strlen(path) + 2);
	if (!record)
		return -ENOMEM;
	sources = (void *)(record + 1);
	counters = (void *)(sources + layout->num_sources);
	text = (void *)(counters + layout->num_counters);

	*record = (struct rdmastat_record){
		.scope = attr_number(attrs[RDMASTAT_A_STAT_SCOPE]),
		.dev_index = attr_number(attrs[RDMASTAT_A_STAT_DEV_INDEX]),
		.dev_name = text,
		.generation = layout->generation,
		.port = layout->port,
		.cgroup_id = attr_number(attrs[RDMASTAT_A_STAT_CGROUP_ID]),
		.missed_qps = attr_number(attrs[RDMASTAT_A_STAT_MISSED_QPS]),
		.qps = attr_number(attrs[RDMASTAT_A_STAT_QPS]),
		.num_sources = layout->num_sources,
		.sources = sources,
		.num_counters = layout->num_counters,
		.counters = counters,
	};
	text = stpcpy(text, dev_name) + 1;
	if (record->scope == RDMASTAT_SCOPE_CGROUP)
		record->cgroup_path = memcpy(text, path, strlen(path));
	if (attrs[RDMASTAT_A_STAT_TRACKING])
		record->tracking = attr_number(attrs[RDMASTAT_A_STAT_TRACKING]) ?
				   RDMASTAT_TRACKING_ON : RDMASTAT_TRACKING_OFF;
	return read_sources(message, layout, sources, counters);
}

static int read_message(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *attrs[RDMASTAT_A_STAT_MAX + 1];
	struct snapshot *snapshot = context;
	const struct layout *layout;
	struct layout key = {};

	attrs_of_message(message, attrs, RDMASTAT_A_STAT_MAX);
	key.generation = attr_number(attrs[RDMASTAT_A_STAT_GENERATION]);
	key.port = attr_number(attrs[RDMASTAT_A_STAT_PORT]);
	key.id = attr_number(attrs[RDMASTAT_A_STAT_LAYOUT]);

	layout = dictionary_find(snapshot->dictionary, &key);
	if (!layout && !snapshot->with_names) {
		snapshot->needs_names = true;
		return -ESTALE;
	}
	layout = layout ?: dictionary_learn(snapshot->dictionary, &key, message);
	return layout ? add_record(snapshot, message, attrs, layout) : -ENOMEM;
}

static int dump(struct rdmastat *rs, struct snapshot *snapshot)
{
	struct nlmsghdr *request = request_begin(rs, RDMASTAT_CMD_SNAPSHOT_GET, NLM_F_DUMP);

	if (rs->filter)
		memcpy(mnl_nlmsg_put_extra_header(request, rs->filter_size), rs->filter,
		       rs->filter_size);
	if (rs->dictionary)
		mnl_attr_put(request, RDMASTAT_A_STAT_VALUES_ONLY, 0, "");

	snapshot->with_names = !rs->dictionary;
	snapshot->dictionary = rs->dictionary ? dictionary_get(rs->dictionary) :
						dictionary_create();
	return snapshot->dictionary ? request_send(rs, read_message, snapshot) : -ENOMEM;
}

struct rdmastat_snapshot *rdmastat_take_snapshot(struct rdmastat *rs)
{
	struct snapshot *snapshot = calloc(1, sizeof(*snapshot));
	bool again;
	int err;

	if (!snapshot)
		return NULL;
	err = dump(rs, snapshot);
	if (!err) {
		rs->dictionary = rs->dictionary ?: dictionary_get(snapshot->dictionary);
		return &snapshot->public;
	}

	again = snapshot->needs_names;
	rdmastat_free_snapshot(&snapshot->public);
	if (!again) {
		errno = -err;
		return NULL;
	}
	dictionary_put(rs->dictionary);
	rs->dictionary = NULL;
	return rdmastat_take_snapshot(rs);
}

void rdmastat_free_snapshot(struct rdmastat_snapshot *public)
{
	struct snapshot *snapshot = (struct snapshot *)public;

	if (!snapshot)
		return;
	for (size_t i = 0; i < public->num_records; i++)
		free(snapshot->records[i]);
	free(snapshot->records);
	dictionary_put(snapshot->dictionary);
	free(snapshot);
}

const struct rdmastat_counter *rdmastat_find_counter(const struct rdmastat_record *record,
						     const char *name)
{
	for (size_t i = 0; i < record->num_counters; i++) {
		if (!strcmp(record->counters[i].name, name))
			return &record->counters[i];
	}
	return NULL;
}
