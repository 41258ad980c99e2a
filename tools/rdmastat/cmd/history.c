// SPDX-License-Identifier: GPL-2.0
/* The recent throughput of each row of a pane. A trace lasts as long as its row. */
#include "top.h"

static int trace_order(const void *a, const void *b)
{
	return strcmp(((const struct trace *)a)->key, ((const struct trace *)b)->key);
}

static void trace_free(void *item)
{
	struct trace *trace = item;

	free(trace->key);
	free(trace);
}

/* Two jobs may have one name, but never one cgroup. */
static char *key_of(const struct row *row)
{
	const struct reading *reading = row->readings.at[0];
	uintmax_t id = row->kind == SHARE_JOB ? reading->record->cgroup_id : 0;

	return format("%ju %s", id, row->name);
}

const struct trace *trace_of(const struct pane *pane, const struct row *row)
{
	struct trace wanted, **found;

	wanted.key = key_of(row);
	found = tfind(&wanted, &pane->traces, trace_order);
	free(wanted.key);
	return found ? *found : NULL;
}

void history_advance(struct pane *pane)
{
	void *traces = NULL;
	struct row *row;

	for_each(row, &pane->rows.list) {
		const struct figure *tx = &row->figures[COLUMN_TX], *rx = &row->figures[COLUMN_RX];
		const struct trace *old = trace_of(pane, row);
		struct trace *trace = zeroed(1, sizeof(*trace));

		trace->key = key_of(row);
		trace->rates[0] = tx->has_rate ? tx->rate + rx->rate : -1;
		for (int i = 1; i < HISTORY; i++)
			trace->rates[i] = old ? old->rates[i - 1] : -1;
		if (*(void **)need(tsearch(trace, &traces, trace_order)) != trace)
			trace_free(trace);
	}
	history_free(pane);
	pane->traces = traces;
}

void history_free(struct pane *pane)
{
	tdestroy(pane->traces, trace_free);
}
