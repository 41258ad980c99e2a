// SPDX-License-Identifier: GPL-2.0
/* rdmastat top: a report every interval, and keys in between. */
#include <poll.h>
#include <unistd.h>

#include "top.h"

static void sort(struct top *top)
{
	for (int i = 0; i < NUM_PANES; i++)
		rows_sort(&top->panes[i].rows, top->sort, top->reverse);
}

static void note_causes(struct top *top, const struct pane *pane)
{
	struct row *row;

	for_each(row, &pane->rows.list) {
		if (row->cause)
			list_add(&top->notes, format("%s: %s is rising", row->name,
						     brief_escape(row->cause)));
	}
}

static void digest_report(struct top *top)
{
	port_rows(&top->report, &top->panes[PANE_PORTS].rows);
	job_rows(&top->report, &top->panes[PANE_JOBS].rows);
	sort(top);
	port_notes(&top->report, &top->notes);
	for (int i = NUM_PANES - 1; i >= 0; i--) {
		history_advance(&top->panes[i]);
		note_causes(top, &top->panes[i]);
	}
	job_notes(&top->report, &top->notes);
}

static void forget_report(struct top *top)
{
	for (int i = 0; i < NUM_PANES; i++)
		rows_free(&top->panes[i].rows);
	list_free(&top->notes, free);
}

static void step_sort(struct top *top, int step)
{
	size_t count = 0;

	while (sort_key(count))
		count++;
	top->sort = (top->sort + count + step) % count;
}

/* Returns false to quit. */
static bool obey(struct top *top, int key)
{
	struct pane *pane = &top->panes[top->focus];

	switch (key) {
	case 'q':
		return false;
	case '<':
	case KEY_LEFT:
		step_sort(top, -1);
		break;
	case '>':
	case KEY_RIGHT:
		step_sort(top, 1);
		break;
	case 'r':
	case 'R':
		top->reverse = !top->reverse;
		break;
	case 'p':
		top->paused = !top->paused;
		break;
	case '\t':
		top->focus = (top->focus + 1) % NUM_PANES;
		break;
	case KEY_UP:
	case KEY_DOWN:
		pane->first += key == KEY_UP ? -1 : 1;
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		pane->first += key == KEY_PPAGE ? -pane->height : pane->height;
		break;
	case KEY_HOME:
	case KEY_END:
		pane->first = key == KEY_HOME ? 0 : pane->rows.list.count;
		break;
	case 'L' & 0x1f:
		clearok(stdscr, TRUE);
		break;
	}
	sort(top);
	return true;
}

/* Draw, and obey keys until @due. A resize interrupts the wait. Returns false to quit. */
static bool interact(struct top *top, double due)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };

	for (;;) {
		double left;
		int key;

		screen_draw(top);
		key = getch();
		if (key != ERR) {
			if (!obey(top, key))
				return false;
			continue;
		}
		left = due - now();
		if (left <= 0 && !top->paused)
			return true;
		switch (poll(&input, 1, top->paused ? -1 : left * 1000 + 1)) {
		case 0:
			return true;
		case 1:
			if (!(input.revents & POLLIN) || input.revents & POLLHUP)
				return false;
		}
	}
}

int top_command(void)
{
	struct top top = { .sort = sort_number(options.sort ?: "traffic"), .focus = PANE_JOBS };
	unsigned long reports = 0;
	double due;

	options.interval = options.interval ?: 1;
	if (options.json)
		return jobs_command();

	report_begin(&top.report, PORT_SCOPES | JOB_SCOPES);
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		errx(EXIT_FAILURE, "top needs a terminal; try --json, or: rdmastat jobs 1");
	screen_open();
	digest_report(&top);
	due = report_next_time(top.report.time);
	while (interact(&top, due) && (!options.count || reports++ < options.count)) {
		forget_report(&top);
		report_advance(&top.report);
		digest_report(&top);
		due = report_next_time(due);
	}

	forget_report(&top);
	for (int i = 0; i < NUM_PANES; i++)
		history_free(&top.panes[i]);
	report_free(&top.report);
	return EXIT_SUCCESS;
}
