// SPDX-License-Identifier: GPL-2.0
/*
 * Creating and reading counted flows, each with an object of its own. Stock reads
 * many objects the only way it can, one call for each.
 */
#include "lib/bench.h"
#include "lib/counters.h"
#include "lib/sim.h"

static struct dut dut;
static unsigned int count;
static struct ibv_counters **objects;
static struct ibv_flow **flows;
static __u32 *handles;
static uint64_t *values;

struct cost {
	double commands;
	double us;
};

/* Tables and groups cost the same with and without counters. */
static __u64 commands(void)
{
	return sim_read(&dut, "commands", "ALLOC_FLOW_COUNTER") +
	       sim_read(&dut, "commands", "QUERY_FLOW_COUNTER") +
	       sim_read(&dut, "commands", "SET_FLOW_TABLE_ENTRY");
}

static struct cost measure(void (*run)(void), unsigned int latency_us)
{
	struct cost cost;
	__u64 start;

	sim_write(&dut, "latency_ns", "%u", 1000 * latency_us);
	/* No sample is young enough for PREFER_CACHED after this. */
	sleep_ms(1100);
	cost.commands = commands();
	start = now_ns();
	run();
	cost.us = (now_ns() - start) / 1e3;
	cost.commands = commands() - cost.commands;
	sim_write(&dut, "latency_ns", "0");
	return cost;
}

static double bytes_of(const char *key)
{
	char text[4096];

	must(!file_read(text, sizeof(text), "/proc/meminfo"));
	return 1024 * atof(strstr(text, key) + strlen(key));
}

/* What the model keeps for counters would be the adapter's. */
static double kernel_memory(void)
{
	sleep_ms(2000);
	return bytes_of("SUnreclaim:") + bytes_of("VmallocUsed:") -
	       sim_read(&dut, "objects", "flow_counter_bytes");
}

static void create(void)
{
	for (unsigned int i = 0; i < count; i++) {
		objects[i] = counters_create(&dut);
		flows[i] = flow_create(&dut, i, objects[i]);
		handles[i] = flows[i]->handle;
	}
}

static void destroy(void)
{
	for (unsigned int i = 0; i < count; i++)
		must(!ibv_destroy_flow(flows[i]) && !ibv_destroy_counters(objects[i]));
}

static void read_each(__u32 flags)
{
	for (unsigned int i = 0; i < count; i++)
		must(!ibv_read_counters(objects[i], &values[i * NUM_VALUES], NUM_VALUES, flags));
}

static void read_cached(void)
{
	read_each(IBV_READ_COUNTERS_ATTR_PREFER_CACHED);
}

static void read_all(void)
{
	if (bench_on_stock())
		read_each(0);
	else
		must(!rdmastat_read_counters(rdmastat(&dut), handles, count, values, NUM_VALUES, 0,
					     NULL));
}

#define REPEATS 100

static void read_last(void)
{
	for (int i = 0; i < REPEATS; i++)
		must(!ibv_read_counters(objects[count - 1], values, NUM_VALUES, 0));
}

static void bench_read(const char *how, void (*run)(void), double factor)
{
	struct cost cost;

	flow_inject(&dut, count - 1, 1);
	values[(count - 1) * NUM_VALUES]++;
	bench_row("read %u, %s", count, how);
	for (unsigned int latency_us = 0; latency_us <= 400; latency_us += 400) {
		uint64_t expected = values[(count - 1) * NUM_VALUES];

		cost = measure(run, latency_us);
		must(values[(count - 1) * NUM_VALUES] == expected);
		if (!latency_us) {
			bench_at_most("commands", cost.commands, count > 1000 ? 32 : 8);
			bench_result("us at 0", cost.us);
		}
	}
	if (count >= 1000)
		bench_times_less("us at 400", cost.us, factor);
	else
		bench_result("us at 400", cost.us);
}

static void bench_size(void)
{
	double memory = kernel_memory();
	struct cost cost = measure(create, 0);

	memory = kernel_memory() - memory;
	bench_table("Counted flows");
	bench_row("create %u", count);
	bench_at_most("commands", cost.commands, 1.01 * count + 10);
	bench_result("us at 0", cost.us);
	destroy();
	bench_result("us at 400", measure(create, 400).us);

	values[(count - 1) * NUM_VALUES] = 0;
	bench_read("PREFER_CACHED", read_cached, 20);
	bench_read("fresh", read_all, 100);

	bench_row("read one of %u, fresh", count);
	cost = measure(read_last, 0);
	bench_at_most("commands", cost.commands / REPEATS, 1);
	bench_times_less("us at 0", cost.us / REPEATS, 1);
	bench_times_less("us at 400", measure(read_last, 400).us / REPEATS, 1);

	/* Slabs grow by pages, which hides what a few flows take. */
	if (count >= 1000) {
		bench_table("Kernel memory for a counted flow, with its entry in the model");
		bench_row("%u flows", count);
		bench_times_less("bytes", memory / count, 1);
	}
	destroy();
}

int main(void)
{
	static const unsigned int sizes[] = { 10, 1000, 100000 };

	dut_open(&dut, &dut_mlx5_roce);
	flow_qp(&dut);
	rdmastat(&dut);

	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		count = bench_scaled(sizes[i], 300000);
		objects = reallocarray(objects, count, sizeof(*objects));
		flows = reallocarray(flows, count, sizeof(*flows));
		handles = reallocarray(handles, count, sizeof(*handles));
		values = reallocarray(values, count, NUM_VALUES * sizeof(*values));
		must(count && objects && flows && handles && values);
		memset(values, 0, count * NUM_VALUES * sizeof(*values));
		bench_size();
	}
	return 0;
}
