/* SPDX-License-Identifier: GPL-2.0 */
/* The state of rdmastat top, which top.c changes and screen.c draws. */
#ifndef RDMASTAT_TOP_H
#define RDMASTAT_TOP_H

#include <curses.h>

#include "cmd.h"

#define HISTORY	128

enum {
	PANE_PORTS,
	PANE_JOBS,
	NUM_PANES,
};

/* The throughput of one row, latest first. Negative where it is unknown. */
struct trace {
	char *key;
	float rates[HISTORY];
};

struct pane {
	struct rows rows;
	void *traces;
	long first;	/* the row at the top; drawing keeps it in range */
	long height;	/* how many rows were last drawn */
};

struct top {
	struct report report;
	struct pane panes[NUM_PANES];
	struct list notes;
	size_t sort;
	int focus;
	bool reverse, paused;
};

const struct trace *trace_of(const struct pane *pane, const struct row *row);
void history_advance(struct pane *pane);
void history_free(struct pane *pane);

void screen_open(void);
void screen_draw(struct top *top);

#endif
