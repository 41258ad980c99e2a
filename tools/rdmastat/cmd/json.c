// SPDX-License-Identifier: GPL-2.0
/* Reports as JSON. What is not measured is null, never 0. */
#include <time.h>

#include "cmd.h"

struct json_object *json_text(const char *text)
{
	return need(json_object_new_string(brief_escape(text)));
}

static struct json_object *json_real(double value, const char *fmt)
{
	char text[64];

	snprintf(text, sizeof(text), fmt, value);
	return need(json_object_new_double_s(value, text));
}

void json_set(struct json_object *object, const char *key, struct json_object *value)
{
	if (key ? json_object_object_add(object, key, value) : json_object_array_add(object, value))
		need(NULL);
}

/* Add an object or an array. In an array, @key is NULL. */
struct json_object *json_child(struct json_object *parent, const char *key, enum json_type type)
{
	struct json_object *child = need(type == json_type_array ? json_object_new_array() :
								   json_object_new_object());

	json_set(parent, key, child);
	return child;
}

void json_set_count(struct json_object *object, const char *key, uint64_t count)
{
	json_set(object, key, need(json_object_new_uint64(count)));
}

void json_set_link(struct json_object *object, const struct rdmastat_record *record)
{
	json_set(object, "device", json_text(record->dev_name));
	if (record->scope == RDMASTAT_SCOPE_DEVICE)
		json_set(object, "port", NULL);
	else
		json_set_count(object, "port", record->port);
}

/* Print the object if JSON was asked for, and free it. */
void json_finish(struct json_object *object)
{
	int style = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (options.pretty)
		style |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	if (options.json)
		puts(need((void *)json_object_to_json_string_ext(object, style)));
	json_object_put(object);
}

/* Where an object's figures go. */
struct figures {
	struct json_object *totals, *rates, *stale, *at_least;
};

static struct figures figures_of(struct json_object *object)
{
	struct figures figures = { .totals = json_child(object, "totals", json_type_object) };

	if (options.interval)
		figures.rates = json_child(object, "rates", json_type_object);
	figures.stale = json_child(object, "stale", json_type_array);
	figures.at_least = json_child(object, "at_least", json_type_array);
	return figures;
}

static void add_figure(const struct figures *to, const char *name, const struct figure *figure)
{
	const char *key = brief_escape(name);

	if (figure->has_total)
		json_set_count(to->totals, key, figure->total);
	else
		json_set(to->totals, key, NULL);
	if (to->rates)
		json_set(to->rates, key, figure->has_rate ? json_real(figure->rate, "%.3f") : NULL);
	if (figure->stale)
		json_set(to->stale, NULL, json_text(name));
	if (figure->at_least && (options.interval ? figure->has_rate : figure->has_total))
		json_set(to->at_least, NULL, json_text(name));
}

static struct json_object *json_seconds(const struct rdmastat_source *source, uint64_t ns)
{
	return source->sampled ? json_real(ns / 1e9, "%.6f") : NULL;
}

static void add_sources(struct json_object *object, const struct rdmastat_record *record)
{
	struct json_object *array = json_child(object, "sources", json_type_array);

	for (size_t i = 0; i < record->num_sources; i++) {
		struct json_object *entry = json_child(array, NULL, json_type_object);
		const struct rdmastat_source *source = &record->sources[i];

		json_set(entry, "name", json_text(source->name));
		json_set(entry, "sample_time", json_seconds(source, source->sample_time_ns));
		json_set(entry, "age", json_seconds(source, source->age_ns));
		json_set(entry, "error", source->error ? json_text(strerror(source->error)) : NULL);
	}
}

static void add_reading(struct json_object *object, const struct reading *reading)
{
	const struct rdmastat_record *record = reading->record;
	struct figures figures;

	json_set_link(object, record);
	json_set_count(object, "generation", record->generation);
	figures = figures_of(object);
	for (size_t i = 0; i < record->num_counters; i++) {
		struct figure figure = figure_of(&record->counters[i], &reading->amounts[i]);

		add_figure(&figures, record->counters[i].name, &figure);
	}
	add_sources(object, record);
}

static struct json_object *add_row(struct json_object *array, const struct row *row)
{
	struct json_object *object = json_child(array, NULL, json_type_object);
	const struct column *column;
	size_t count = columns(&column);
	struct figures figures;

	json_set(object, "name", need(json_object_new_string(row->name)));
	json_set_count(object, "missed_qps", row->missed_qps);
	figures = figures_of(json_child(object, "summary", json_type_object));
	for (size_t i = 0; i < count; i++)
		add_figure(&figures, column[i].key, &row->figures[i]);
	return object;
}

static void add_port(struct json_object *array, const struct row *row)
{
	const struct reading *reading = row->readings.at[0];
	struct json_object *object = add_row(array, row);

	json_set(object, "tracking", json_text(tracking_name(reading->record->tracking)));
	add_reading(object, reading);
}

static void add_job(struct json_object *array, const struct row *row)
{
	struct json_object *object = add_row(array, row), *ports;
	struct reading *reading = row->readings.at[0];

	json_set(object, "cgroup",
		 row->kind == SHARE_JOB ? json_text(reading->record->cgroup_path) : NULL);
	if (row->kind == SHARE_UNATTRIBUTED)
		json_set(object, "qps", NULL);
	else
		json_set_count(object, "qps", row->qps);
	ports = json_child(object, "ports", json_type_array);
	for_each(reading, &row->readings)
		add_reading(json_child(ports, NULL, json_type_object), reading);
}

/* @jobs may be NULL. */
void json_print_report(const struct rows *ports, const struct rows *jobs)
{
	struct json_object *object = need(json_object_new_object()), *array;
	struct timespec time;
	struct row *row;

	clock_gettime(CLOCK_REALTIME, &time);
	json_set(object, "time", json_real(time.tv_sec + time.tv_nsec / 1e9, "%.3f"));
	array = json_child(object, "ports", json_type_array);
	for_each(row, &ports->list)
		add_port(array, row);
	if (jobs) {
		array = json_child(object, "jobs", json_type_array);
		for_each(row, &jobs->list)
			add_job(array, row);
	}
	json_finish(object);
}
