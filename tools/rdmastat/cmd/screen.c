// SPDX-License-Identifier: GPL-2.0
/* Drawing rdmastat top: a title, the ports, the jobs, the notes and the keys. */
#include <langinfo.h>
#include <locale.h>
#include <sys/param.h>
#include <time.h>

#include "top.h"

#define MIN_COLS	60
#define MIN_LINES	10
#define WIDE_COLS	120
#define QPS_WIDTH	6
#define FIGURE_WIDTH	8
#define MAX_NAME_WIDTH	41
#define MIN_HISTORY	12
#define MAX_NOTES	4
#define LEVELS		8
#define MORE		" (%zu more)"

enum { PAIR_WARNING = 1, PAIR_ALARM };

struct geometry {
	int name_width;
	int history_x;
	int history_width;
};

static char *messages;
static size_t messages_size;
static FILE *real_stderr;

static void screen_close(void)
{
	endwin();
	fclose(stderr);
	stderr = real_stderr;
	fputs(messages, stderr);
}

void screen_open(void)
{
	const char *no_color = getenv("NO_COLOR") ?: "";

	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin))
		errx(EXIT_FAILURE, "cannot use a terminal of the type \"%s\"",
		     brief_escape(getenv("TERM") ?: ""));

	/* A last message would vanish with the screen, so it waits. */
	real_stderr = stderr;
	stderr = need(open_memstream(&messages, &messages_size));
	atexit(screen_close);

	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	if (!no_color[0] && start_color() == OK && use_default_colors() == OK) {
		init_pair(PAIR_WARNING, COLOR_YELLOW, -1);
		init_pair(PAIR_ALARM, COLOR_RED, -1);
	}
}

/* ASCII, cut at the edge of the screen. */
static void __printf(4, 5) put(int y, int x, attr_t style, const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	attrset(style);
	if (x < COLS)
		mvaddnstr(y, x, text, COLS - x);
}

static bool is_shown(size_t column)
{
	return getmaxx(stdscr) >= WIDE_COLS ||
	       (column != COLUMN_TX_PACKETS && column != COLUMN_RX_PACKETS);
}

/* Names get what they need, and history the rest. */
static struct geometry measure(const struct top *top)
{
	int taken = 1 + QPS_WIDTH + 1, longest = strlen("(unattributed)"), room;
	struct geometry geometry;
	struct row *row;

	for (size_t column = 0; column <= COLUMN_ERRORS; column++)
		taken += is_shown(column) * FIGURE_WIDTH;
	for (int i = 0; i < NUM_PANES; i++) {
		for_each(row, &top->panes[i].rows.list)
			longest = MAX(longest, (int)strlen(row->name));
	}
	room = MAX(COLS - taken - MIN_HISTORY, MIN_COLS - taken);
	geometry.name_width = MIN(MIN(longest, MAX_NAME_WIDTH), room);
	geometry.history_x = taken + geometry.name_width;
	geometry.history_width = MIN(COLS - geometry.history_x, HISTORY);
	return geometry;
}

static attr_t figure_style(const struct row *row, size_t column)
{
	if (column < COLUMN_RETRIES || !row->figures[column].rate)
		return A_NORMAL;
	return A_BOLD | COLOR_PAIR(column == COLUMN_ERRORS ? PAIR_ALARM : PAIR_WARNING);
}

static void draw_history(int y, const struct geometry *geometry, const struct trace *trace,
			 float peak)
{
	static const char ascii[LEVELS + 1] = "_.:-=+*#";
	bool blocks = !strcmp(nl_langinfo(CODESET), "UTF-8");

	attrset(A_NORMAL);
	for (int age = 0; age < geometry->history_width; age++) {
		float rate = trace->rates[age];
		int level = rate > 0 ? 1 + (LEVELS - 2) * rate / peak + 0.5 : 0;
		/* U+2581 to U+2588 are blocks of one to eight eighths. */
		wchar_t bar = blocks ? 0x2581 + level : ascii[level];

		if (rate >= 0)
			mvaddnwstr(y, geometry->history_x + geometry->history_width - 1 - age,
				   &bar, 1);
	}
}

static void draw_row(int y, const struct geometry *geometry, const struct row *row, bool job)
{
	int width = geometry->name_width, length = strlen(row->name), x = 1 + width;
	attr_t style = figure_style(row, COLUMN_ERRORS) ?: figure_style(row, COLUMN_DROPS) ?:
		       figure_style(row, COLUMN_RETRIES);

	/* Names differ at either end, so a long one loses its middle. */
	if (length > width)
		put(y, 0, style, "%c%.*s~%s", style ? '!' : ' ', width - 1 - width / 3, row->name,
		    row->name + length - width / 3);
	else
		put(y, 0, style, "%c%s", style ? '!' : ' ', row->name);
	if (job && row->kind != SHARE_UNATTRIBUTED)
		put(y, x, A_NORMAL, "%*s", QPS_WIDTH,
		    count_text(row->qps, RDMASTAT_UNIT_EVENTS).text);
	x += QPS_WIDTH;
	for (size_t column = 0; column <= COLUMN_ERRORS; column++) {
		if (!is_shown(column))
			continue;
		put(y, x, figure_style(row, column), "%*s", FIGURE_WIDTH,
		    figure_text(&row->figures[column], true).text);
		x += FIGURE_WIDTH;
	}
}

static void draw_heading(int y, const struct geometry *geometry, const struct top *top, int number)
{
	const struct pane *pane = &top->panes[number];
	attr_t style = A_REVERSE | (top->focus == number ? A_BOLD : 0);
	int x = 1 + geometry->name_width;
	const struct column *column;
	size_t count = columns(&column);

	put(y, 0, style, "%c%-*s", top->focus == number ? '>' : ' ', COLS,
	    number == PANE_JOBS ? "JOB" : "PORT");
	if (pane->height < (long)pane->rows.list.count)
		put(y, 6, style, "%ld-%ld/%zu", pane->first + 1, pane->first + pane->height,
		    pane->rows.list.count);
	if (number == PANE_JOBS)
		put(y, x + QPS_WIDTH - 3, style, "QPS");
	x += QPS_WIDTH;
	for (size_t i = 0; i < count; i++) {
		if (!is_shown(i))
			continue;
		put(y, x, style, "%*s/s", FIGURE_WIDTH - 2, column[i].title);
		x += FIGURE_WIDTH;
	}
	if (geometry->history_width >= (int)strlen("HISTORY"))
		put(y, geometry->history_x, style, "%*s", geometry->history_width, "HISTORY");
}

/* The histories of a pane share one scale. Returns the line after the pane. */
static int draw_pane(int y, const struct geometry *geometry, struct top *top, int number,
		     long height)
{
	struct pane *pane = &top->panes[number];
	void **rows = pane->rows.list.at;
	long count = pane->rows.list.count;
	float peak = 0;

	pane->height = MIN(height, count);
	pane->first = MAX(0, MIN(pane->first, count - pane->height));
	draw_heading(y++, geometry, top, number);

	for (long i = pane->first; i < pane->first + pane->height; i++) {
		const struct trace *trace = trace_of(pane, rows[i]);

		for (int age = 0; age < geometry->history_width; age++)
			peak = MAX(peak, trace->rates[age]);
	}
	for (long i = pane->first; i < pane->first + pane->height; i++, y++) {
		draw_row(y, geometry, rows[i], number == PANE_JOBS);
		draw_history(y, geometry, trace_of(pane, rows[i]), peak);
	}
	return y;
}

static void draw_title(const struct top *top)
{
	time_t seconds = time(NULL) - (time_t)(now() - top->report.time);
	char clock[16];

	strftime(clock, sizeof(clock), "%T", localtime(&seconds));
	put(0, 0, A_BOLD, "rdmastat  %s  every %g s  by %s%s%s", clock, options.interval,
	    sort_key(top->sort), top->reverse ? ", reversed" : "", top->paused ? "  PAUSED" : "");
}

static void draw_body(struct top *top)
{
	long ports = top->panes[PANE_PORTS].rows.list.count;
	long jobs = top->panes[PANE_JOBS].rows.list.count;
	int notes = MIN((int)top->notes.count, MIN(MAX_NOTES, LINES / 6));
	/* Less the title, two headings, the gap between the panes and the keys. */
	long room = LINES - notes - 5;
	struct geometry geometry = measure(top);
	int y;

	draw_title(top);
	ports = MIN(ports, MAX(room / 2, room - jobs));
	y = draw_pane(1, &geometry, top, PANE_PORTS, ports);
	draw_pane(y + 1, &geometry, top, PANE_JOBS, room - ports);

	for (int i = 0; i < notes; i++) {
		size_t hidden = i == notes - 1 ? top->notes.count - notes : 0;

		y = LINES - 1 - notes + i;
		put(y, 0, A_NORMAL, "%s", (char *)top->notes.at[i]);
		if (hidden)
			put(y, COLS - snprintf(NULL, 0, MORE, hidden), A_NORMAL, MORE, hidden);
	}
	put(LINES - 1, 0, A_DIM, "q quit  <> sort  r reverse  p pause  Tab pane  Up Dn scroll");
}

void screen_draw(struct top *top)
{
	erase();
	if (COLS < MIN_COLS || LINES < MIN_LINES)
		put(0, 0, A_NORMAL, "Needs %dx%d", MIN_COLS, MIN_LINES);
	else
		draw_body(top);
	refresh();
}
