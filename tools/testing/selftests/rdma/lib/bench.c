// SPDX-License-Identifier: GPL-2.0
/* Results, in the form that "make bench" lays out as tables. */
#include "bench.h"

static char table[128], row[128];

void bench_table(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(table, sizeof(table), fmt, args);
	va_end(args);
}

void bench_row(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(row, sizeof(row), fmt, args);
	va_end(args);
}

static void report(const char *unit, double value, double target, const char *suffix)
{
	printf("result\t%s\t%s\t%s\t%.*f", table, row, unit,
	       value < 100 && value != (long)value, value);
	if (suffix)
		printf("\t%g%s", target, suffix);
	putchar('\n');
	fflush(stdout);
}

void bench_result(const char *unit, double value)
{
	report(unit, value, 0, NULL);
}

void bench_at_most(const char *unit, double value, double limit)
{
	report(unit, value, limit, "");
}

void bench_times_less(const char *unit, double value, double factor)
{
	report(unit, value, factor, "x");
}

unsigned int bench_scaled(unsigned int size, unsigned int limit)
{
	double scaled = size * atof(getenv("SCALE") ?: "1") + 0.999;

	return scaled < limit ? scaled : limit;
}

bool bench_on_stock(void)
{
	return !strcmp(getenv("KERNEL") ?: "", "stock");
}
