// SPDX-License-Identifier: GPL-2.0
/* The orders of rows: "traffic", "name", then one for each column. */
#include "cmd.h"

enum {
	BY_TRAFFIC,
	BY_NAME,
	BY_COLUMN,
};

struct order {
	size_t number;
	int sign;
};

/* NULL past the last. */
const char *sort_key(size_t number)
{
	const struct column *column;

	if (number < BY_COLUMN)
		return number == BY_NAME ? "name" : "traffic";
	return number - BY_COLUMN < columns(&column) ? column[number - BY_COLUMN].key : NULL;
}

size_t sort_number(const char *key)
{
	for (size_t i = 0; sort_key(i); i++) {
		if (!strcmp(sort_key(i), key))
			return i;
	}
	fprintf(stderr, "rdmastat: cannot sort by \"%s\"; there are:", brief_escape(key));
	for (size_t i = 0; sort_key(i); i++)
		fprintf(stderr, " %s", brief_escape(sort_key(i)));
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}

/* With named counters, the first stands in for the traffic. */
static double weight(const struct row *row, size_t number)
{
	if (number >= BY_COLUMN)
		return figure_size(&row->figures[number - BY_COLUMN]);
	if (number == BY_NAME)
		return 0;
	if (options.filter.num_names)
		return figure_size(row->figures);
	return figure_size(&row->figures[COLUMN_TX]) + figure_size(&row->figures[COLUMN_RX]);
}

/* Rows that are no job stay at the end. */
static int row_order(const void *left, const void *right, void *context)
{
	const struct row *a = *(void * const *)left, *b = *(void * const *)right;
	const struct order *order = context;
	int heavier = ORDER(weight(b, order->number), weight(a, order->number));

	return ORDER(a->kind, b->kind) ?: order->sign * (heavier ?: strverscmp(a->name, b->name));
}

void rows_sort(struct rows *rows, size_t number, bool reverse)
{
	struct order order = { number, reverse ? -1 : 1 };

	if (rows->list.count)
		qsort_r(rows->list.at, rows->list.count, sizeof(void *), row_order, &order);
}
