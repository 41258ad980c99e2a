// SPDX-License-Identifier: GPL-2.0
/* Tables of text that has been escaped already. */
#include <stdarg.h>

#include "cmd.h"

struct libscols_table *table_create(void)
{
	struct libscols_table *table = need(scols_new_table());

	scols_table_enable_noencoding(table, true);
	/* A narrow terminal wraps lines, but no name or number is cut. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	return table;
}

void table_column(struct libscols_table *table, const char *title, int flags)
{
	need(scols_table_new_column(table, title, 0, flags));
}

/* Column 0 begins a new line. */
void table_cell(struct libscols_table *table, size_t column, const char *fmt, ...)
{
	static struct libscols_line *line;
	va_list args;
	char *text;

	if (!column)
		line = need(scols_table_new_line(table, NULL));
	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0 || scols_line_refer_data(line, column, text))
		need(NULL);
	va_end(args);
}

/* Frees the table. */
void table_print(struct libscols_table *table)
{
	if (scols_table_get_nlines(table) && scols_print_table(table))
		errx(EXIT_FAILURE, "cannot print a table");
	scols_unref_table(table);
}
