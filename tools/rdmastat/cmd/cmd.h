/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rdmastat command.
 *
 * A report is a snapshot with the change of each counter since the report before.
 * Its readings, one for each record, are summed into rows: a port each, or a job on
 * all ports. Tables, JSON and the live screen show rows; metrics show readings.
 *
 * Nothing here returns an error. Whatever fails ends the process with a message.
 */
#ifndef RDMASTAT_CMD_H
#define RDMASTAT_CMD_H

#include <err.h>
#include <errno.h>
#include <json-c/json.h>
#include <libsmartcols/libsmartcols.h>
#include <rdmastat_snapshot.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(number)		(1U << (number))
#define __printf(text, first)	__attribute((__format__(printf, text, first)))
#define ORDER(a, b)		({ typeof(a) a_ = (a), b_ = (b); (a_ > b_) - (a_ < b_); })

enum {
	EXIT_USAGE = 2,
	EXIT_NO_INTERFACE,
	EXIT_STALE,
};

/* main.c, options.c */

struct options {
	struct rdmastat_filter filter;
	const char *link;	/* DEV[/PORT] as typed, or NULL */
	double interval;	/* in seconds, or 0 for totals */
	unsigned long count;	/* of reports, or 0 for no end */
	unsigned long depth;
	const char *sort;
	const char *output;
	const char *setting;	/* "on", "off" or NULL */
	bool json, pretty, all, exact, no_traffic, tree;
};

extern struct options options;

struct command {
	const char *name;
	int (*run)(void);
	const char *options;	/* the letters of those that apply */
	bool repeats;		/* takes INTERVAL and COUNT */
	bool switches;		/* takes "on" or "off" */
};

const struct command *parse_arguments(int argc, char **argv, const struct command *commands);

int show_command(void);
int jobs_command(void);
int track_command(void);
int list_command(void);
int top_command(void);
int metrics_command(void);

/* util.c */

void *need(void *memory);
void *zeroed(size_t count, size_t size);
char *__printf(1, 2) format(const char *fmt, ...);
double now(void);
void flush_output(void);

/* It owns nothing but its array. */
struct list {
	void **at;
	size_t count;
};

void list_add(struct list *list, void *item);
void list_free(struct list *list, void (*free_item)(void *item));
void keep(void *item);

#define for_each(item, items) \
	for (struct list rest_ = *(items); rest_.count-- && ((item) = *rest_.at++, true);)

/* text.c */

struct cell {
	char text[32];
};

char *escape(const char *text);
const char *brief_escape(const char *text);
char *link_name(const struct rdmastat_record *record);
struct cell decimal(uint64_t count);
struct cell count_text(uint64_t count, enum rdmastat_unit unit);
struct cell rate_text(double rate, enum rdmastat_unit unit);
const char *unit_name(enum rdmastat_unit unit);
const char *kind_name(enum rdmastat_kind kind);
const char *tracking_name(enum rdmastat_tracking tracking);

/* meanings.c */

/* Within a class, no event is meant to count twice. */
enum class {
	CLASS_OTHER,
	CLASS_RETRY,
	CLASS_DROP,
	CLASS_ERROR,
	CLASS_CONGESTION,
};

enum class class_of(const char *counter);
const char *class_name(enum class class);
char *meaning_of(const char *counter);

/* kernel.c */

#define PORT_SCOPES	(BIT(RDMASTAT_SCOPE_DEVICE) | BIT(RDMASTAT_SCOPE_PORT))
#define JOB_SCOPES	(BIT(RDMASTAT_SCOPE_PORT) | BIT(RDMASTAT_SCOPE_UNATTRIBUTED) | \
			 BIT(RDMASTAT_SCOPE_CGROUP))

struct rdmastat *connection(void);
const char *kernel_error(int err);
struct rdmastat_snapshot *first_snapshot(uint32_t scopes);
struct rdmastat_snapshot *next_snapshot(void);
struct rdmastat_snapshot *chosen_ports(void);

/* report.c */

struct amount {
	uint64_t total;
	uint64_t change;
	double seconds;		/* that the change took, or 0 if it is unknown */
};

struct reading {
	const struct rdmastat_record *record;
	struct amount *amounts;	/* one for each counter of the record */
	uint64_t qps;
	uint64_t missed_qps;
};

struct report {
	struct rdmastat_snapshot *snapshot;
	struct list readings;
	void *index;
	double time;
};

struct reading *reading_create(const struct rdmastat_record *record);
void reading_free(void *reading);
struct amount *reading_find(const struct reading *reading, const char *name, size_t hint);
void report_begin(struct report *report, uint32_t scopes);
void report_advance(struct report *report);
void report_free(struct report *report);
double report_next_time(double last);
int report_repeatedly(uint32_t scopes, void (*print)(const struct report *report));

/* cgroups.c */

/* A cgroup gives way to one of a higher rank inside it. */
enum rank {
	RANK_HOLDER,
	RANK_PLAIN,
	RANK_CONTAINER,
	RANK_SCHEDULED,
};

enum rank cgroup_rank(const char *path);
char *cgroup_job_name(const char *path);
uint64_t cgroup_id(const char *path);

/* shares.c */

enum share_kind {
	SHARE_JOB,
	SHARE_OTHER,
	SHARE_UNATTRIBUTED,
};

/* The shares of a port do not overlap, unless --tree is given. */
struct share {
	enum share_kind kind;
	struct reading *reading;
};

void shares_find(const struct report *report, struct list *shares);
void share_free(void *share);

/* rows.c */

enum {
	COLUMN_TX,
	COLUMN_RX,
	COLUMN_TX_PACKETS,
	COLUMN_RX_PACKETS,
	COLUMN_RETRIES,
	COLUMN_DROPS,
	COLUMN_ERRORS,
};

/* One counter, or else the sum of a class. */
struct column {
	const char *key;
	const char *title;
	const char *counter;
	enum class class;
};

struct figure {
	uint64_t total;
	double rate;
	enum rdmastat_unit unit;
	bool has_total, has_rate, stale, at_least;
};

struct row {
	char *name;		/* escaped */
	enum share_kind kind;
	struct list readings;
	uint64_t qps;
	uint64_t missed_qps;
	const char *cause;	/* the retry, drop or error counter that moved most, or NULL */
	struct figure figures[];
};

struct rows {
	struct list list;
	struct list shares;
};

size_t columns(const struct column **first);
struct figure figure_of(const struct rdmastat_counter *counter, const struct amount *amount);
struct cell figure_text(const struct figure *figure, bool rate);
double figure_size(const struct figure *figure);
void port_rows(const struct report *report, struct rows *rows);
void job_rows(const struct report *report, struct rows *rows);
void rows_free(struct rows *rows);

/* sort.c */

const char *sort_key(size_t number);
size_t sort_number(const char *key);
void rows_sort(struct rows *rows, size_t number, bool reverse);

/* notes.c */

bool report_is_stale(const struct report *report);
void port_notes(const struct report *report, struct list *notes);
void job_notes(const struct report *report, struct list *notes);

/* table.c */

struct libscols_table *table_create(void);
void table_column(struct libscols_table *table, const char *title, int flags);
void __printf(3, 4) table_cell(struct libscols_table *table, size_t column, const char *fmt, ...);
void table_print(struct libscols_table *table);

/* json.c */

struct json_object *json_text(const char *text);
void json_set(struct json_object *object, const char *key, struct json_object *value);
struct json_object *json_child(struct json_object *parent, const char *key, enum json_type type);
void json_set_count(struct json_object *object, const char *key, uint64_t count);
void json_set_link(struct json_object *object, const struct rdmastat_record *record);
void json_finish(struct json_object *object);
void json_print_report(const struct rows *ports, const struct rows *jobs);

/* exposition.c */

/* A name that ends in _total is that of a counter, any other that of a gauge. */
struct metric {
	const char *name;
	const char *help;
};

struct labels {
	size_t count;
	struct {
		const char *name;
		const char *value;
	} at[6];
};

void expose(const char *scope, const struct metric *metric, const struct labels *labels,
	    const char *value);
void print_exposed(void);

/* replace.c */

void replace_file(const char *path, void (*print)(void));

#endif
