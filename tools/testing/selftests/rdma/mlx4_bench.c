// SPDX-License-Identifier: GPL-2.0
/*
 * Scraping a ConnectX-3. On stock, only QPs that block multicast loopback have
 * sets of their own, so those are the sets here.
 */
#include "lib/bench.h"
#include "lib/mlx4.h"
#include "lib/readers.h"
#include "lib/sim.h"
#include "lib/sysfs.h"

/* Not those of the port's traffic, which stock has no files for. */
static int read_diagnostics(void *dut)
{
	static struct values files;
	__u64 value;
	int err = files.count ? 0 : sysfs_scrape(dut, "hw_counters", &files);

	for (unsigned int i = 0; i < files.count && !err; i++) {
		if (strncmp(files.at[i].name, "rdma_", strlen("rdma_")))
			err = sysfs_read(dut, "hw_counters", files.at[i].name, &value);
	}
	return err;
}

/* Returns the commands, and the time in @us. */
static __u64 scrape(struct dut *dut, int (*read)(void *dut), unsigned int latency_us, double *us)
{
	__u64 queries, start;

	sim_write(dut, "latency_ns", "%u", 1000 * latency_us);
	sleep_ms(20);
	queries = mlx4_queries(dut);
	start = now_ns();
	must(!read(dut));
	*us = (now_ns() - start) / 1e3;
	queries = mlx4_queries(dut) - queries;
	sim_write(dut, "latency_ns", "0");
	return queries;
}

static void measure(struct dut *dut, int (*read)(void *dut), unsigned int sources)
{
	double us;

	/* The first one fills the caches of the file system. */
	scrape(dut, read, 0, &us);
	bench_at_most("commands", scrape(dut, read, 0, &us), sources);
	bench_result("us at 0", us);
	scrape(dut, read, 400, &us);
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
	measure(&ib, read_counters, 2);
	bench_row("hw_counters/, InfiniBand");
	measure(&ib, read_hw_counters, 2);
	bench_row("those of them that stock has");
	measure(&ib, read_diagnostics, 1);

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (; sets < bench_scaled(sizes[i], 220); sets++)
			mlx4_blocking_qp(&roce, IBV_QPS_RTS);
		bench_row("counters/, RoCE, 1 + %u sets", sets);
		measure(&roce, read_counters, 1 + sets);
	}
	return 0;
}
