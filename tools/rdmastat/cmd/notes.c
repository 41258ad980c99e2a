// SPDX-License-Identifier: GPL-2.0
/* What a reader must know to trust the numbers, as sentences. */
#include "cmd.h"

bool report_is_stale(const struct report *report)
{
	struct reading *reading;

	for_each(reading, &report->readings) {
		for (size_t i = 0; i < reading->record->num_sources; i++) {
			if (reading->record->sources[i].error)
				return true;
		}
	}
	return false;
}

static bool has_source(const struct rdmastat_record *record, const char *name)
{
	for (size_t i = 0; record && i < record->num_sources; i++) {
		if (!strcmp(record->sources[i].name, name))
			return true;
	}
	return false;
}

/* The sources of @noted, which may be NULL, are left out. */
static void note_record(const struct rdmastat_record *record, const struct rdmastat_record *noted,
			struct list *notes)
{
	char *link = link_name(record);

	for (size_t i = 0; i < record->num_sources; i++) {
		const struct rdmastat_source *source = &record->sources[i];

		if (!source->error || has_source(noted, source->name))
			continue;
		if (source->sampled)
			list_add(notes, format("%s: the %s counters are %.1f s old: %s", link,
					       brief_escape(source->name), source->age_ns / 1e9,
					       strerror(source->error)));
		else
			list_add(notes, format("%s: the %s counters have never been read: %s", link,
					       brief_escape(source->name),
					       strerror(source->error)));
	}
	for (size_t i = 0; i < record->num_counters; i++) {
		if (record->counters[i].saturated)
			list_add(notes, format("%s: %s is saturated, and misses events until reset",
					       link, brief_escape(record->counters[i].name)));
	}
	free(link);
}

/*
 * A port sums all its sets, so what is stale in a job is stale in its port too. Only
 * if the counters that were named have another source there do the shares need notes,
 * and then one share's are enough.
 */
void port_notes(const struct report *report, struct list *notes)
{
	const struct rdmastat_record *port = NULL;
	struct reading *reading;
	size_t noted = 0;

	if (!report->readings.count)
		list_add(notes, options.link ? format("%s is gone", brief_escape(options.link)) :
					       format("There is no RDMA device"));
	for_each(reading, &report->readings) {
		const struct rdmastat_record *record = reading->record;

		if (BIT(record->scope) & PORT_SCOPES) {
			note_record(record, NULL, notes);
			port = record;
			noted = notes->count;
		} else if (!record->cgroup_path || !strcmp(record->cgroup_path, "/")) {
			if (notes->count == noted)
				note_record(record, port, notes);
		}
	}
}

/* One sentence for all the ports that share a condition. */
struct tally {
	const char *text;
	const struct rdmastat_record *first;
	size_t ports;
};

static void count_if(struct tally *tally, bool condition, const struct rdmastat_record *port)
{
	if (condition && !tally->ports++)
		tally->first = port;
}

static void note_tally(const struct tally *tally, struct list *notes)
{
	char *link;

	if (!tally->ports)
		return;
	link = link_name(tally->first);
	if (tally->ports == 1)
		list_add(notes, format("%s: %s", link, tally->text));
	else
		list_add(notes, format("%s and %zu more: %s", link, tally->ports - 1, tally->text));
	free(link);
}

void job_notes(const struct report *report, struct list *notes)
{
	struct tally off = { "tracking is off; start it with: rdmastat track on" };
	struct tally unable = { "the device cannot count by job" };
	struct tally no_bytes = { "bytes and packets are not counted by job" };
	bool tracking = false;
	struct reading *reading;

	for_each(reading, &report->readings) {
		const struct rdmastat_record *record = reading->record;
		char *link;

		if (record->scope == RDMASTAT_SCOPE_UNATTRIBUTED)
			count_if(&no_bytes, tracking && !options.filter.num_names &&
				 !rdmastat_find_counter(record, "rdma_tx_bytes"), record);
		if (record->scope != RDMASTAT_SCOPE_PORT)
			continue;
		tracking = record->tracking == RDMASTAT_TRACKING_ON;
		count_if(&off, record->tracking == RDMASTAT_TRACKING_OFF, record);
		count_if(&unable, record->tracking == RDMASTAT_TRACKING_UNSUPPORTED, record);
		if (!record->missed_qps)
			continue;
		link = link_name(record);
		list_add(notes, format("%s: tracking missed %s QP%s, counted as unattributed", link,
				       decimal(record->missed_qps).text,
				       record->missed_qps == 1 ? "" : "s"));
		free(link);
	}
	note_tally(&off, notes);
	note_tally(&unable, notes);
	note_tally(&no_bytes, notes);
}
