// SPDX-License-Identifier: GPL-2.0
/*
 * Reports: how each counter changed from one snapshot to the next.
 *
 * A change is measured over the time between its two samples, not between the two
 * reports, and only within one generation of its device. So neither a source that
 * recovers nor a device that registers again makes a spike.
 */
#include <time.h>

#include "cmd.h"

struct reading *reading_create(const struct rdmastat_record *record)
{
	struct reading *reading = zeroed(1, sizeof(*reading));

	reading->record = record;
	reading->qps = record->qps;
	reading->missed_qps = record->missed_qps;
	reading->amounts = zeroed(record->num_counters, sizeof(*reading->amounts));
	for (size_t i = 0; i < record->num_counters; i++)
		reading->amounts[i].total = record->counters[i].value;
	return reading;
}

void reading_free(void *item)
{
	struct reading *reading = item;

	free(reading->amounts);
	free(reading);
}

/* NULL if there is no such counter. @hint is where it probably is. */
struct amount *reading_find(const struct reading *reading, const char *name, size_t hint)
{
	const struct rdmastat_record *record = reading->record;
	const struct rdmastat_counter *counter;

	if (hint < record->num_counters && !strcmp(record->counters[hint].name, name))
		return &reading->amounts[hint];
	counter = rdmastat_find_counter(record, name);
	return counter ? &reading->amounts[counter - record->counters] : NULL;
}

static int reading_order(const void *left, const void *right)
{
	const struct rdmastat_record *a = ((const struct reading *)left)->record;
	const struct rdmastat_record *b = ((const struct reading *)right)->record;

	return ORDER(a->generation, b->generation) ?: ORDER(a->port, b->port) ?:
	       ORDER(a->scope, b->scope) ?: ORDER(a->cgroup_id, b->cgroup_id);
}

static const struct reading *look_up(const struct report *report,
				     const struct rdmastat_record *record)
{
	struct reading **found = tfind(&(struct reading){ record }, &report->index, reading_order);

	return found ? *found : NULL;
}

static void measure_since(struct reading *reading, const struct reading *before)
{
	for (size_t i = 0; i < reading->record->num_counters; i++) {
		const struct rdmastat_counter *counter = &reading->record->counters[i];
		const struct amount *old = reading_find(before, counter->name, i);
		const struct rdmastat_source *from, *to = counter->source;
		struct amount *amount = &reading->amounts[i];

		if (!old || amount->total < old->total)
			continue;
		from = before->record->counters[old - before->amounts].source;
		if (!from->sampled || !to->sampled)
			continue;

		if (to->sample_time_ns > from->sample_time_ns) {
			amount->change = amount->total - old->total;
			amount->seconds = (to->sample_time_ns - from->sample_time_ns) / 1e9;
		} else if (!to->error && amount->total == old->total) {
			/* The kernel served the same sample again, so its rate stands. */
			*amount = *old;
		}
	}
}

/* A cgroup is listed from its first QP on, so all that a new one shows is new. */
static void measure_from_zero(struct reading *reading, double seconds)
{
	for (size_t i = 0; i < reading->record->num_counters; i++) {
		if (!reading->record->counters[i].source->sampled)
			continue;
		reading->amounts[i].change = reading->amounts[i].total;
		reading->amounts[i].seconds = seconds;
	}
}

static void report_fill(struct report *report, struct rdmastat_snapshot *snapshot,
			const struct report *before)
{
	*report = (struct report){ .snapshot = snapshot, .time = now() };
	for (size_t i = 0; snapshot && i < snapshot->num_records; i++) {
		const struct rdmastat_record *record = snapshot->records[i];
		const struct reading *old = look_up(before, record);
		struct reading *reading = reading_create(record);
		struct rdmastat_record port = {
			.scope = RDMASTAT_SCOPE_PORT,
			.generation = record->generation,
			.port = record->port,
		};

		if (old)
			measure_since(reading, old);
		else if (record->scope == RDMASTAT_SCOPE_CGROUP && look_up(before, &port))
			measure_from_zero(reading, report->time - before->time);
		list_add(&report->readings, reading);
		if (options.interval)
			need(tsearch(reading, &report->index, reading_order));
	}
}

void report_begin(struct report *report, uint32_t scopes)
{
	report_fill(report, first_snapshot(scopes), &(struct report){});
}

void report_advance(struct report *report)
{
	struct report before = *report;

	report_fill(report, next_snapshot(), &before);
	report_free(&before);
}

void report_free(struct report *report)
{
	tdestroy(report->index, keep);
	list_free(&report->readings, reading_free);
	rdmastat_free_snapshot(report->snapshot);
}

/* Reports keep to their beat, but do not catch up after the process was stopped. */
double report_next_time(double last)
{
	return (last + options.interval > now() ? last : now()) + options.interval;
}

static void sleep_until(double time)
{
	struct timespec until = { time, (time - (time_t)time) * 1e9 };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

/* Print the totals once, or the rates of each interval. Returns the exit status. */
int report_repeatedly(uint32_t scopes, void (*print)(const struct report *report))
{
	unsigned long left = options.interval ? options.count : 1;
	struct report report;
	bool stale = false;
	double due;

	report_begin(&report, scopes);
	due = report.time;
	do {
		if (options.interval) {
			due = report_next_time(due);
			sleep_until(due);
			report_advance(&report);
		}
		print(&report);
		flush_output();
		stale |= report_is_stale(&report);
	} while (!left || --left);
	report_free(&report);
	return stale ? EXIT_STALE : EXIT_SUCCESS;
}
