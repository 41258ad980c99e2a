// SPDX-License-Identifier: GPL-2.0
/*
 * Names, units and kinds, kept so that later snapshots can carry values alone.
 *
 * A dictionary holds the layouts of one snapshot with names, and does not change
 * afterwards. The connection and each snapshot that points into it hold a reference.
 */
#include <search.h>
#include <stdatomic.h>

#include "netlink.h"

struct dictionary {
	atomic_uint references;
	void *layouts;
};

struct dictionary *dictionary_create(void)
{
	struct dictionary *dictionary = calloc(1, sizeof(*dictionary));

	return dictionary ? dictionary_get(dictionary) : NULL;
}

struct dictionary *dictionary_get(struct dictionary *dictionary)
{
	dictionary->references++;
	return dictionary;
}

static void layout_free(void *item)
{
	struct layout *layout = item;

	free(layout->sources);
	free(layout->counters);
	free(layout->message);
	free(layout);
}

void dictionary_put(struct dictionary *dictionary)
{
	if (!dictionary || --dictionary->references)
		return;
	tdestroy(dictionary->layouts, layout_free);
	free(dictionary);
}

static int layout_order(const void *left, const void *right)
{
	const struct layout *a = left, *b = right;

	if (a->generation != b->generation)
		return a->generation < b->generation ? -1 : 1;
	if (a->port != b->port)
		return a->port < b->port ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

const struct layout *dictionary_find(struct dictionary *dictionary, const struct layout *key)
{
	struct layout **found = tfind(key, &dictionary->layouts, layout_order);

	return found ? *found : NULL;
}

static void describe_counter(struct rdmastat_counter *counter, const struct nlattr *nest)
{
	const struct nlattr *attrs[RDMASTAT_A_COUNTER_MAX + 1];

	attrs_of_nest(nest, attrs, RDMASTAT_A_COUNTER_MAX);
	counter->name = attr_string(attrs[RDMASTAT_A_COUNTER_NAME]);
	counter->unit = attr_number(attrs[RDMASTAT_A_COUNTER_UNIT]);
	counter->kind = attr_number(attrs[RDMASTAT_A_COUNTER_KIND]);
}

/* Count the sources and counters of the layout's message, and fill the arrays if they exist. */
static void describe(struct layout *layout)
{
	const struct nlattr *nest, *attr;

	layout->num_sources = 0;
	layout->num_counters = 0;
	mnl_attr_for_each(nest, layout->message, GENL_HDRLEN) {
		struct layout_source source = { .name = "" };

		if (mnl_attr_get_type(nest) != RDMASTAT_A_STAT_SOURCE)
			continue;
		mnl_attr_for_each_nested(attr, nest) {
			if (mnl_attr_get_type(attr) == RDMASTAT_A_SOURCE_NAME)
				source.name = attr_string(attr);
			if (mnl_attr_get_type(attr) != RDMASTAT_A_SOURCE_COUNTER)
				continue;
			if (layout->counters)
				describe_counter(&layout->counters[layout->num_counters], attr);
			layout->num_counters++;
			source.num_counters++;
		}
		if (layout->sources)
			layout->sources[layout->num_sources] = source;
		layout->num_sources++;
	}
}

/* Add the layout of a message that has names. Returns NULL if memory is short. */
const struct layout *dictionary_learn(struct dictionary *dictionary, const struct layout *key,
				      const struct nlmsghdr *message)
{
	struct layout *layout = malloc(sizeof(*layout));

	if (!layout)
		return NULL;
	*layout = *key;
	layout->message = malloc(message->nlmsg_len);
	if (!layout->message)
		goto fail;
	memcpy(layout->message, message, message->nlmsg_len);

	describe(layout);
	layout->sources = calloc(layout->num_sources ?: 1, sizeof(*layout->sources));
	layout->counters = calloc(layout->num_counters ?: 1, sizeof(*layout->counters));
	if (!layout->sources || !layout->counters)
		goto fail;
	describe(layout);

	if (tsearch(layout, &dictionary->layouts, layout_order))
		return layout;
fail:
	layout_free(layout);
	return NULL;
}
