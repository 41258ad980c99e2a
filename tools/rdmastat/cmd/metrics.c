// SPDX-License-Identifier: GPL-2.0
/*
 * rdmastat metrics: which series there are.
 *
 * Traffic has families of its own. Any other counter is a label value, so that one
 * rule covers all drivers and no driver's spelling can make a name invalid.
 *
 * The share "other" jumps when a job ends, and is no counter. In its place stands the
 * root cgroup, as "attributed": its rate less the jobs' is the rate of the others.
 */
#include "cmd.h"

static const struct {
	const char *counter;
	struct metric metric;
} traffic[] = {
	{ "rdma_tx_bytes", { "transmit_bytes_total", "Bytes sent." } },
	{ "rdma_rx_bytes", { "receive_bytes_total", "Bytes received." } },
	{ "rdma_tx_packets", { "transmit_packets_total", "Packets sent." } },
	{ "rdma_rx_packets", { "receive_packets_total", "Packets received." } },
};

#define METRIC(variable, ...) static const struct metric variable = { __VA_ARGS__ }

METRIC(events, "events_total", "Events, packets or ticks by counter; see rdmastat list.");
METRIC(bytes, "other_bytes_total", "Bytes by counter; see rdmastat list.");
METRIC(gauges, "value", "What the device says, by counter. It may fall.");
METRIC(saturated, "saturated", "1 if the counter is stuck at its maximum in the device.");
METRIC(source_up, "source_up", "0 if the query failed, and the values are the last good ones.");
METRIC(source_age, "source_age_seconds", "Age of the values when the metrics were written.");
METRIC(generation, "generation", "Changes when the device registers again and totals restart.");
METRIC(tracking, "tracking", "1 if new QPs are counted by cgroup.");
METRIC(qps, "qps", "QPs that count here now.");
METRIC(missed, "missed_qps_total", "QPs that counted as unattributed although tracking was on.");

/* @value is escaped already. */
static struct labels with(struct labels set, const char *name, const char *value)
{
	set.at[set.count].name = name;
	set.at[set.count++].value = value;
	return set;
}

static void expose_count(const char *scope, const struct metric *metric,
			 const struct labels *labels, uint64_t count)
{
	expose(scope, metric, labels, decimal(count).text);
}

static void expose_counter(const char *scope, const struct labels *labels,
			   const struct rdmastat_counter *counter)
{
	struct labels named = with(*labels, "counter", brief_escape(counter->name));

	if (!counter->source->sampled)
		return;
	if (counter->kind == RDMASTAT_KIND_SATURATING)
		expose_count(scope, &saturated, &named, counter->saturated);

	for (size_t i = 0; i < ARRAY_SIZE(traffic); i++) {
		if (!strcmp(counter->name, traffic[i].counter)) {
			expose_count(scope, &traffic[i].metric, labels, counter->value);
			return;
		}
	}
	if (counter->kind == RDMASTAT_KIND_GAUGE) {
		expose_count(scope, &gauges, &named, counter->value);
	} else if (counter->unit == RDMASTAT_UNIT_BYTES) {
		expose_count(scope, &bytes, &named, counter->value);
	} else {
		named = with(named, "class", class_name(class_of(counter->name)));
		expose_count(scope, &events, &named, counter->value);
	}
}

static void expose_source(const char *scope, const struct labels *labels,
			  const struct rdmastat_source *source)
{
	struct labels named = with(*labels, "source", brief_escape(source->name));
	struct cell age;

	expose_count(scope, &source_up, &named, !source->error);
	snprintf(age.text, sizeof(age.text), "%.6f", source->age_ns / 1e9);
	if (source->sampled)
		expose(scope, &source_age, &named, age.text);
}

/* Its device and port are added to @labels. */
static void expose_record(const char *scope, const struct rdmastat_record *record,
			  struct labels labels)
{
	char *device = escape(record->dev_name), *port = format("%u", record->port);

	labels = with(labels, "device", device);
	if (record->scope == RDMASTAT_SCOPE_DEVICE)
		expose_count(scope, &generation, &labels, record->generation);
	else
		labels = with(labels, "port", port);

	for (size_t i = 0; i < record->num_counters; i++)
		expose_counter(scope, &labels, &record->counters[i]);
	for (size_t i = 0; i < record->num_sources && BIT(record->scope) & PORT_SCOPES; i++)
		expose_source(scope, &labels, &record->sources[i]);
	if (record->scope == RDMASTAT_SCOPE_CGROUP) {
		expose_count(scope, &qps, &labels, record->qps);
		expose_count(scope, &missed, &labels, record->missed_qps);
	} else if (record->scope == RDMASTAT_SCOPE_PORT && record->tracking) {
		expose_count(scope, &tracking, &labels, record->tracking == RDMASTAT_TRACKING_ON);
		expose_count(scope, &missed, &labels, record->missed_qps);
	}
	free(device);
	free(port);
}

static void expose_job(const struct rdmastat_record *record)
{
	char *name = cgroup_job_name(record->cgroup_path), *path = escape(record->cgroup_path);

	/* Prometheus keeps the label "job" for itself. */
	expose_record("job", record,
		      with(with((struct labels){}, "job_name", name), "cgroup", path));
	free(name);
	free(path);
}

int metrics_command(void)
{
	static const char * const scopes[] = {
		[RDMASTAT_SCOPE_DEVICE] = "device", [RDMASTAT_SCOPE_PORT] = "port",
		[RDMASTAT_SCOPE_UNATTRIBUTED] = "unattributed",
		[RDMASTAT_SCOPE_CGROUP] = "attributed",
	};
	struct list shares = {};
	struct reading *reading;
	struct report report;
	struct share *share;

	report_begin(&report, PORT_SCOPES | JOB_SCOPES);
	for_each(reading, &report.readings) {
		const struct rdmastat_record *record = reading->record;

		if (!record->cgroup_path || !strcmp(record->cgroup_path, "/"))
			expose_record(scopes[record->scope], record, (struct labels){});
	}
	shares_find(&report, &shares);
	for_each(share, &shares) {
		if (share->kind == SHARE_JOB)
			expose_job(share->reading->record);
	}
	list_free(&shares, share_free);
	report_free(&report);

	if (options.output)
		replace_file(options.output, print_exposed);
	else
		print_exposed();
	return EXIT_SUCCESS;
}
