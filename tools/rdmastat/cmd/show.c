// SPDX-License-Identifier: GPL-2.0
/* rdmastat show and rdmastat jobs: totals or rates, as a table and its notes. */
#include "cmd.h"

/* Rates take this much room at least, so that the lines of successive reports align. */
#define RATE_WIDTH		7
#define LINES_PER_HEADING	20

static void add_column(struct libscols_table *table, const char *title)
{
	char *text = format("%s%s", title, options.interval ? "/s" : "");

	table_column(table, text, SCOLS_FL_RIGHT);
	free(text);
}

static bool any_missed(const struct rows *rows)
{
	struct row *row;

	for_each(row, &rows->list) {
		if (row->missed_qps)
			return true;
	}
	return false;
}

static void fill_summary(struct libscols_table *table, const struct rows *rows, bool jobs)
{
	const char *title = jobs ? options.tree ? "CGROUP" : "JOB" : "PORT";
	bool missed = jobs && any_missed(rows), causes = false;
	const struct column *column;
	size_t count = columns(&column);
	struct row *row;

	for_each(row, &rows->list)
		causes |= !!row->cause;
	table_column(table, title, 0);
	if (jobs)
		table_column(table, "QPS", SCOLS_FL_RIGHT);
	if (missed)
		table_column(table, "MISSED", SCOLS_FL_RIGHT);
	for (size_t i = 0; i < count; i++)
		add_column(table, column[i].title);
	if (causes)
		table_column(table, "MOSTLY", 0);

	for_each(row, &rows->list) {
		size_t cell = 0;

		table_cell(table, cell++, "%-*s", (int)strlen(title), row->name);
		for (int i = 0; i < jobs + missed; i++) {
			struct cell qps = decimal(i ? row->missed_qps : row->qps);

			table_cell(table, cell++, "%3s",
				   row->kind == SHARE_UNATTRIBUTED ? "-" : qps.text);
		}
		for (size_t i = 0; i < count; i++) {
			int width = strlen(column[i].title) + strlen("/s");

			table_cell(table, cell++, "%*s",
				   !options.interval ? 0 : width > RATE_WIDTH ? width : RATE_WIDTH,
				   figure_text(&row->figures[i], options.interval).text);
		}
		if (row->cause)
			table_cell(table, cell, "%s", brief_escape(row->cause));
	}
}

static void list_counters(struct libscols_table *table, const struct reading *reading,
			  const char *job)
{
	char *link = link_name(reading->record);

	for (size_t i = 0; i < reading->record->num_counters; i++) {
		const struct rdmastat_counter *counter = &reading->record->counters[i];
		struct figure figure = figure_of(counter, &reading->amounts[i]);
		size_t cell = 0;

		if (job)
			table_cell(table, cell++, "%s", job);
		table_cell(table, cell++, "%s", link);
		table_cell(table, cell++, "%s", brief_escape(counter->name));
		table_cell(table, cell, "%s", figure_text(&figure, options.interval).text);
	}
	free(link);
}

static void fill_counters(struct libscols_table *table, const struct rows *rows, bool jobs)
{
	struct reading *reading;
	struct row *row;

	if (jobs)
		table_column(table, options.tree ? "CGROUP" : "JOB", 0);
	table_column(table, "PORT", 0);
	table_column(table, "COUNTER", 0);
	table_column(table, options.interval ? "RATE/s" : "TOTAL", SCOLS_FL_RIGHT);
	for_each(row, &rows->list) {
		for_each(reading, &row->readings)
			list_counters(table, reading, jobs ? row->name : NULL);
	}
}

/* As in vmstat, reports of a single line share a heading. Longer ones stand apart. */
static void print_table(const struct report *report, const struct rows *rows, bool jobs)
{
	static size_t reports, run, last_columns;
	struct libscols_table *table = table_create();
	struct list notes = {};
	bool single;
	char *note;

	(options.all ? fill_counters : fill_summary)(table, rows, jobs);
	port_notes(report, &notes);
	if (jobs)
		job_notes(report, &notes);

	single = scols_table_get_nlines(table) == 1 && !notes.count;
	if (!single || scols_table_get_ncols(table) != last_columns)
		run = 0;
	last_columns = scols_table_get_ncols(table);
	if (run % LINES_PER_HEADING)
		scols_table_enable_noheadings(table, true);
	else if (reports)
		putchar('\n');
	run += single;
	reports++;

	table_print(table);
	for_each(note, &notes)
		puts(note);
	list_free(&notes, free);
}

/* Prints jobs if the report has them, and else ports. */
static void print_report(const struct report *report)
{
	bool with_jobs = options.filter.scopes & BIT(RDMASTAT_SCOPE_CGROUP);
	struct rows ports, jobs = {};

	port_rows(report, &ports);
	rows_sort(&ports, sort_number(options.sort ?: "name"), false);
	if (with_jobs) {
		job_rows(report, &jobs);
		rows_sort(&jobs, sort_number(options.sort ?: options.tree ? "name" : "traffic"),
			  false);
	}

	if (options.json)
		json_print_report(&ports, with_jobs ? &jobs : NULL);
	else
		print_table(report, with_jobs ? &jobs : &ports, with_jobs);
	rows_free(&ports);
	rows_free(&jobs);
}

int show_command(void)
{
	return report_repeatedly(PORT_SCOPES, print_report);
}

int jobs_command(void)
{
	return report_repeatedly(JOB_SCOPES, print_report);
}
