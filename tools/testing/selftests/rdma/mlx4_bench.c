// SPDX-License-Identifier: GPL-2.0
/*
 * Scraping a ConnectX-3. On stock, only QPs that block multicast loopback have
 * sets of their own, so those are the sets here.
 */
#include "lib/bench.h"
#include "lib/mlx4.h"
#include "lib/sim.h"
#include "lib/sysfs.h"

/* Returns the commands, and the time in @us. */
static __u64 scrape(struct dut *dut, const char *dir, unsigned int latency_us, double *us)
{
	struct values values = {};
	__u64 queries, start;

	sim_write(dut, "latency_ns", "%u", 1000 * latency_us);
	sleep_ms(20);
	queries = mlx4_queries(dut);
	start = now_ns();
	must(!sysfs_scrape(dut, dir, &values));
	*us = (now_ns() - start) / 1e3;
	queries = mlx4_queries(dut) - queries;
	sim_write(dut, "latency_ns", "0");
	return queries;
}

static void measure(struct dut *dut, const char *dir, unsigned int sources)
{
	double us;

	/* The first one fills the caches of the file system. */
	scrape(dut, dir, 0, &us);
	bench_at_most("commands", scrape(dut, dir, 0, &us), sources);
	bench_result("us at 0", us);
	scrape(dut, dir, 400, &us);
	bench_result("us at 400", us);
}

int main(void)
{
	static const unsigned int sizes[] = { 0, 16, 64, 200 };
	unsigned int sets = 0;
	struct dut ib, roce;

	dut_open(&ib, &dut_mlx4_ib);
	dut_open(&roce, &dut_mlx4_roce);
	mlx4_netdev_up(false);

	bench_table("mlx4: reading every file of a directory");
	bench_row("counters/, InfiniBand");
	measure(&ib, "counters", 2);
	bench_row("hw_counters/, InfiniBand");
	measure(&ib, "hw_counters", 2);

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (; sets < sizes[i]; sets++)
			mlx4_blocking_qp(&roce, IBV_QPS_RTS);
		bench_row("counters/, RoCE, 1 + %u sets", sets);
		measure(&roce, "counters", 1 + sets);
	}
	return 0;
}
