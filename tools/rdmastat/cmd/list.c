// SPDX-License-Identifier: GPL-2.0
/* rdmastat list: each counter that the devices have, once, with its unit and meaning. */
#include "cmd.h"

#define TEXT_WIDTH	76

static int counter_order(const void *left, const void *right)
{
	const struct rdmastat_counter *a = left, *b = right;

	return strcasecmp(a->name, b->name) ?: strcmp(a->name, b->name) ?:
	       ORDER(a->unit, b->unit) ?: ORDER(a->kind, b->kind);
}

static void print_wrapped(const char *text)
{
	while (*text) {
		bool fits = strlen(text) <= TEXT_WIDTH;
		const char *space = fits ? NULL : memrchr(text, ' ', TEXT_WIDTH);
		int length = (space ?: strchr(text, 0)) - text;

		printf("    %.*s\n", length, text);
		text += length + !!space;
	}
}

static void describe(const void *node, VISIT visit, void *array)
{
	const struct rdmastat_counter *counter = *(void * const *)node;
	enum class class = class_of(counter->name);
	char *meaning;

	if (visit != postorder && visit != leaf)
		return;
	meaning = meaning_of(counter->name);
	if (options.json) {
		struct json_object *object = json_child(array, NULL, json_type_object);

		json_set(object, "name", json_text(counter->name));
		json_set(object, "unit", json_text(unit_name(counter->unit)));
		json_set(object, "kind", json_text(kind_name(counter->kind)));
		json_set(object, "class", json_text(class_name(class)));
		json_set(object, "meaning", meaning ? json_text(meaning) : NULL);
	} else {
		printf("%s (%s", brief_escape(counter->name), unit_name(counter->unit));
		if (counter->kind != RDMASTAT_KIND_TOTAL)
			printf(", %s", kind_name(counter->kind));
		if (class != CLASS_OTHER)
			printf(", %s", class_name(class));
		puts(")");
		print_wrapped(meaning ?: "See the driver's documentation.");
	}
	free(meaning);
}

int list_command(void)
{
	struct json_object *report = need(json_object_new_object());
	struct rdmastat_snapshot *snapshot;
	void *counters = NULL;

	/* Any sample will do. */
	options.filter.flags |= RDMASTAT_FILTER_MAX_AGE;
	options.filter.max_age_ms = UINT32_MAX;
	snapshot = first_snapshot(PORT_SCOPES | BIT(RDMASTAT_SCOPE_UNATTRIBUTED));
	for (size_t i = 0; i < snapshot->num_records; i++) {
		const struct rdmastat_record *record = snapshot->records[i];

		for (size_t j = 0; j < record->num_counters; j++)
			need(tsearch(&record->counters[j], &counters, counter_order));
	}

	twalk_r(counters, describe, json_child(report, "counters", json_type_array));
	json_finish(report);
	if (!options.json && !snapshot->num_records)
		puts("There is no RDMA device");
	tdestroy(counters, keep);
	rdmastat_free_snapshot(snapshot);
	return EXIT_SUCCESS;
}
