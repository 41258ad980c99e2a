// SPDX-License-Identifier: GPL-2.0
/* Rows: the readings of a port or of a job, summed into one figure for each column. */
#include "cmd.h"

static const struct column summary[] = {
	[COLUMN_TX] = { "tx", "TX", "rdma_tx_bytes" },
	[COLUMN_RX] = { "rx", "RX", "rdma_rx_bytes" },
	[COLUMN_TX_PACKETS] = { "tx_packets", "TXPKT", "rdma_tx_packets" },
	[COLUMN_RX_PACKETS] = { "rx_packets", "RXPKT", "rdma_rx_packets" },
	[COLUMN_RETRIES] = { "retries", "RETRY", .class = CLASS_RETRY },
	[COLUMN_DROPS] = { "drops", "DROP", .class = CLASS_DROP },
	[COLUMN_ERRORS] = { "errors", "ERROR", .class = CLASS_ERROR },
};

/* The counters that the user named, or else the summary. Returns their number. */
size_t columns(const struct column **first)
{
	static struct column named[RDMASTAT_MAX_FILTERS];

	*first = options.filter.num_names ? named : summary;
	for (size_t i = 0; i < options.filter.num_names && !named[i].key; i++) {
		const char *name = options.filter.names[i];

		named[i] = (struct column){ name, escape(name), name };
	}
	return options.filter.num_names ?: ARRAY_SIZE(summary);
}

static void figure_add(struct figure *figure, const struct rdmastat_counter *counter,
		       const struct amount *amount)
{
	figure->unit = counter->unit;
	figure->total += amount->total;
	figure->has_total |= counter->source->sampled;
	figure->stale |= counter->source->error || !counter->source->sampled;
	figure->at_least |= counter->saturated;
	if (amount->seconds) {
		figure->rate += amount->change / amount->seconds;
		figure->has_rate = true;
	} else {
		figure->at_least |= options.interval != 0;
	}
}

struct figure figure_of(const struct rdmastat_counter *counter, const struct amount *amount)
{
	struct figure figure = {};

	figure_add(&figure, counter, amount);
	return figure;
}

struct cell figure_text(const struct figure *figure, bool rate)
{
	struct cell cell = { "-" };

	if (!(rate ? figure->has_rate : figure->has_total))
		return figure->stale ? (struct cell){ "?" } : cell;
	cell = rate ? rate_text(figure->rate, figure->unit) :
		      count_text(figure->total, figure->unit);
	if (figure->stale || figure->at_least)
		strcat(cell.text, figure->stale ? "?" : "+");
	return cell;
}

/* What the tables show of it. */
double figure_size(const struct figure *figure)
{
	return options.interval ? figure->rate : figure->total;
}

static struct row *row_create(struct rows *rows, char *name, enum share_kind kind)
{
	const struct column *column;
	struct row *row = zeroed(1, sizeof(*row) + columns(&column) * sizeof(*row->figures));

	row->name = name;
	row->kind = kind;
	list_add(&rows->list, row);
	return row;
}

static void sum_counters(struct row *row, const struct reading *reading)
{
	const struct column *column;
	size_t count = columns(&column);

	for (size_t i = 0; i < count; i++) {
		const struct amount *amount;

		if (!column[i].counter)
			continue;
		amount = reading_find(reading, column[i].counter, 0);
		if (amount)
			figure_add(&row->figures[i],
				   &reading->record->counters[amount - reading->amounts], amount);
		else
			row->figures[i].at_least = true;
	}
}

static void sum_classes(struct row *row, const struct reading *reading, double *most)
{
	for (size_t i = 0; i < reading->record->num_counters; i++) {
		const struct rdmastat_counter *counter = &reading->record->counters[i];
		struct figure alone = figure_of(counter, &reading->amounts[i]);
		enum class class = class_of(counter->name);

		for (size_t column = COLUMN_RETRIES; column <= COLUMN_ERRORS; column++) {
			if (summary[column].class != class)
				continue;
			figure_add(&row->figures[column], counter, &reading->amounts[i]);
			if (figure_size(&alone) > *most) {
				*most = figure_size(&alone);
				row->cause = counter->name;
			}
		}
	}
}

static void sum(struct row *row)
{
	struct reading *reading;
	double most = 0;

	for_each(reading, &row->readings) {
		row->qps += reading->qps;
		row->missed_qps += reading->missed_qps;
		sum_counters(row, reading);
		if (!options.filter.num_names)
			sum_classes(row, reading, &most);
	}
}

/* A device has a row of its own only if some counters belong to none of its ports. */
void port_rows(const struct report *report, struct rows *rows)
{
	struct reading *reading;

	*rows = (struct rows){};
	for_each(reading, &report->readings) {
		const struct rdmastat_record *record = reading->record;
		struct row *row;

		if (record->scope != RDMASTAT_SCOPE_PORT &&
		    (record->scope != RDMASTAT_SCOPE_DEVICE || !record->num_counters))
			continue;
		row = row_create(rows, link_name(record), SHARE_JOB);
		list_add(&row->readings, reading);
		sum(row);
	}
}

static int job_order(const struct share *a, const struct share *b)
{
	if (a->kind != SHARE_JOB || b->kind != SHARE_JOB)
		return ORDER(a->kind, b->kind);
	return ORDER(a->reading->record->cgroup_id, b->reading->record->cgroup_id);
}

static int share_order(const void *left, const void *right)
{
	const struct share *a = *(void * const *)left, *b = *(void * const *)right;

	return job_order(a, b) ?:
	       ORDER(a->reading->record->dev_index, b->reading->record->dev_index) ?:
	       ORDER(a->reading->record->port, b->reading->record->port);
}

static char *share_name(const struct share *share)
{
	const char *path = share->reading->record->cgroup_path;

	if (share->kind != SHARE_JOB)
		return format("(%s)", share->kind == SHARE_OTHER ? "other" : "unattributed");
	return options.tree ? escape(path) : cgroup_job_name(path);
}

void job_rows(const struct report *report, struct rows *rows)
{
	struct share *share, *last = NULL;
	struct row *row = NULL;

	*rows = (struct rows){};
	shares_find(report, &rows->shares);
	if (rows->shares.count)
		qsort(rows->shares.at, rows->shares.count, sizeof(share), share_order);
	for_each(share, &rows->shares) {
		if (!last || job_order(last, share))
			row = row_create(rows, share_name(share), share->kind);
		list_add(&row->readings, share->reading);
		last = share;
	}
	for_each(row, &rows->list)
		sum(row);
}

static void row_free(void *item)
{
	struct row *row = item;

	list_free(&row->readings, keep);
	free(row->name);
	free(row);
}

void rows_free(struct rows *rows)
{
	list_free(&rows->list, row_free);
	list_free(&rows->shares, share_free);
}
