/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Benchmarks. The same program runs on stock and on patched, in a guest with no
 * device yet, where a nanosecond is one instruction or idle time.
 */
#ifndef RDMA_SELFTESTS_BENCH_H
#define RDMA_SELFTESTS_BENCH_H

#include "util.h"

/* Later results go into this table, and this row of it. */
void __printf(1, 2) bench_table(const char *fmt, ...);
void __printf(1, 2) bench_row(const char *fmt, ...);

/* A result, where less is better. Each unit is a column. */
void bench_result(const char *unit, double value);
/* One whose target is @limit or less. */
void bench_at_most(const char *unit, double value, double limit);
/* One whose target is to be @factor times less than stock's; 1 / 1.02 allows 2% more. */
void bench_times_less(const char *unit, double value, double factor);

/* @size times $SCALE, but no more than the model or the guest can hold. */
unsigned int bench_scaled(unsigned int size, unsigned int limit);
bool bench_on_stock(void);

#endif
