// SPDX-License-Identifier: GPL-2.0
/* What each way of reading an mlx5 port costs, by number of sets and firmware latency. */
#include "lib/bench.h"
#include "lib/readers.h"
#include "lib/sim.h"
#include "lib/verbs.h"

static const unsigned int set_counts[] = { 0, 16, 64, 200 };
static const unsigned int latencies_us[] = { 0, 400 };

/* The target, for N sets, is @fixed + @per_set * N commands. */
static const struct operation {
	const char *name;
	int (*read)(void *dut);
	unsigned int fixed, per_set;
} operations[] = {
	{ "all of counters/", read_counters, 2, 0 },
	{ "all of hw_counters/", read_hw_counters, 3, 1 },
	{ "rdma statistic show", read_port, 3, 1 },
	{ "one port-wide file", read_port_wide_file, 1, 0 },
	{ "rdma statistic qp show", read_sets, 0, 1 },
	{ "16 scrapers of hw_counters/ at once", read_hw_counters_16_times_at_once, 6, 2 },
};

static void measure(struct dut *dut, const struct operation *op, unsigned int sets,
		    unsigned int latency_us)
{
	__u64 start;
	double us;

	/* Nothing is cached, and no background sample is due. */
	sim_write(dut, "latency_ns", "0");
	must(!read_port(dut));
	sleep_ms(50);
	sim_write(dut, "latency_ns", "%u", latency_us * 1000);
	sim_write(dut, "commands", "0");

	start = now_ns();
	must(!op->read(dut));
	us = (now_ns() - start) / 1e3;

	bench_table("mlx5: %s", op->name);
	bench_row("%3u sets, %3u us a command", sets, latency_us);
	bench_at_most("commands", sim_read(dut, "commands", "total"),
		      op->fixed + op->per_set * sets);
	if (op->read == read_hw_counters && sets == 64 && latency_us)
		bench_times_less("us", us, 20);
	else
		bench_result("us", us);
}

/* Stock's reader waits for the driver's timeout of a minute, which breaks the function. */
static void measure_stall(struct dut *dut)
{
	__u64 start;

	sleep_ms(50);
	sim_write(dut, "stall", "QUERY_Q_COUNTER");
	start = now_ns();
	must(read_queue_file(dut) == -ETIMEDOUT);
	bench_table("mlx5: firmware stalls");
	bench_row("a reader gives up");
	bench_at_most("ms", (now_ns() - start) / 1e6, 2000);
	sim_write(dut, "stall", "none");
}

int main(void)
{
	unsigned int sets = 0;
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	for (unsigned int i = 0; i < ARRAY_SIZE(operations); i++)
		must(!operations[i].read(&dut));

	for (unsigned int n = 0; n < ARRAY_SIZE(set_counts); n++) {
		for (; sets < bench_scaled(set_counts[n], 222); sets++)
			qp_in_new_set(&dut, NULL);
		for (unsigned int l = 0; l < ARRAY_SIZE(latencies_us); l++)
			for (unsigned int i = 0; i < ARRAY_SIZE(operations); i++)
				measure(&dut, &operations[i], sets, latencies_us[l]);
	}
	if (!bench_on_stock())
		measure_stall(&dut);
	return 0;
}
