// SPDX-License-Identifier: GPL-2.0
/*
 * Prometheus' text format, or the same samples as JSON.
 *
 * The samples of a family must stand together but arrive port by port, so each
 * family collects its own until all are printed.
 */
#include "cmd.h"

struct family {
	const struct metric *metric;
	const char *scope;
	char *name;
	FILE *stream;
	char *text;
	size_t size;
	struct json_object *samples;
};

static struct list families;

static bool is_counter(const struct metric *metric)
{
	return strstr(metric->name, "_total");
}

static struct family *family_of(const char *scope, const struct metric *metric)
{
	struct family *family;

	for_each(family, &families) {
		if (family->metric == metric && !strcmp(family->scope, scope))
			return family;
	}
	family = zeroed(1, sizeof(*family));
	family->metric = metric;
	family->scope = scope;
	family->name = format("rdmastat_%s_%s", scope, metric->name);
	family->stream = need(open_memstream(&family->text, &family->size));
	family->samples = need(json_object_new_array());
	list_add(&families, family);
	return family;
}

static void write_sample(struct family *family, const struct labels *labels, const char *value)
{
	fputs(family->name, family->stream);
	for (size_t i = 0; i < labels->count; i++) {
		fprintf(family->stream, "%c%s=\"", i ? ',' : '{', labels->at[i].name);
		for (const char *at = labels->at[i].value; *at; at++) {
			if (*at == '"' || *at == '\\')
				putc_unlocked('\\', family->stream);
			putc_unlocked(*at, family->stream);
		}
		fputc('"', family->stream);
	}
	fprintf(family->stream, "} %s\n", value);
}

/* @value is a decimal number. There is at least one label. */
void expose(const char *scope, const struct metric *metric, const struct labels *labels,
	    const char *value)
{
	struct family *family = family_of(scope, metric);
	struct json_object *sample, *object;

	if (!options.json) {
		write_sample(family, labels, value);
		return;
	}
	sample = json_child(family->samples, NULL, json_type_object);
	object = json_child(sample, "labels", json_type_object);
	for (size_t i = 0; i < labels->count; i++)
		json_set(object, labels->at[i].name,
			 need(json_object_new_string(labels->at[i].value)));
	json_set(sample, "value", need(json_object_new_double_s(atof(value), value)));
}

static void family_free(void *item)
{
	struct family *family = item;

	json_object_put(family->samples);
	free(family->text);
	free(family->name);
	free(family);
}

void print_exposed(void)
{
	struct json_object *report = need(json_object_new_object());
	struct family *family;

	for_each(family, &families) {
		const char *type = is_counter(family->metric) ? "counter" : "gauge";
		struct json_object *object = json_child(report, family->name, json_type_object);

		if (ferror(family->stream) || fclose(family->stream))
			need(NULL);
		json_set(object, "help", json_text(family->metric->help));
		json_set(object, "type", json_text(type));
		json_set(object, "samples", json_object_get(family->samples));
		if (!options.json)
			printf("# HELP %s %s\n# TYPE %s %s\n%s", family->name, family->metric->help,
			       family->name, type, family->text);
	}
	json_finish(report);
	list_free(&families, family_free);
}
