// SPDX-License-Identifier: GPL-2.0
/* What it costs to read every counter of a host with one modelled adapter, and with eight. */
#include "lib/bench.h"
#include "lib/host.h"
#include "lib/sim.h"
#include "lib/syscalls.h"

#define ADAPTERS	8
#define MAX_ADAPTERS	16
/* Queue counters, congestion, the port register and two PMA attributes. */
#define SOURCES		5
#define LATENCY_US	400

static struct dut_kind kinds[MAX_ADAPTERS];
static struct dut duts[MAX_ADAPTERS];
static struct host host;

static void add_adapter(void)
{
	unsigned int i = host.num_devices;
	char *name;

	must(asprintf(&name, "host%u", i) > 0);
	kinds[i] = dut_mlx5_ib;
	kinds[i].name = name;
	sim_add(name, kinds[i].model);
	dut_open(&duts[i], &kinds[i]);
	host_add(&host, duts[i].name);
}

/* Nothing is cached, and no background sample is due. */
static void prepare(bool first, unsigned int latency_us)
{
	must(!host_read(&host));
	if (first)
		host_forget(&host);
	sleep_ms(50);
	for (unsigned int i = 0; i < host.num_devices; i++) {
		sim_write(&duts[i], "latency_ns", "%u", latency_us * 1000);
		sim_write(&duts[i], "commands", "0");
	}
}

/* Returns the time in microseconds. */
static double measure(bool first, unsigned int latency_us)
{
	bool judged = host.num_devices >= ADAPTERS;
	unsigned int commands = 0, calls;
	__u64 start;
	double us;

	prepare(first, latency_us);
	calls = count_syscalls(host_read, &host);
	prepare(first, latency_us);
	start = now_ns();
	must(!host_read(&host));
	us = (now_ns() - start) / 1e3;
	for (unsigned int i = 0; i < host.num_devices; i++)
		commands += sim_read(&duts[i], "commands", "total");

	bench_table("every counter of a host: %s", first ? "first reading" : "later readings");
	bench_row("%u mlx5, %3u us a command", host.num_devices, latency_us);
	bench_at_most("commands", commands, SOURCES * host.num_devices);
	if (judged)
		bench_times_less("system calls", calls, 20);
	else
		bench_result("system calls", calls);
	if (judged && latency_us)
		bench_times_less("us", us, 20);
	else
		bench_result("us", us);
	return us;
}

static void measure_all(double us[2])
{
	for (int first = 1; first >= 0; first--) {
		measure(first, 0);
		us[first] = measure(first, LATENCY_US);
	}
}

int main(void)
{
	double one[2], all[2];

	shell("modprobe -a ib_uverbs mlx5_ib mlx5_sim");
	add_adapter();
	measure_all(one);
	while (host.num_devices < bench_scaled(ADAPTERS, MAX_ADAPTERS))
		add_adapter();
	measure_all(all);

	bench_table("%u adapters against one, at %u us a command", host.num_devices, LATENCY_US);
	for (int first = 1; first >= 0; first--) {
		bench_row(first ? "first reading" : "later readings");
		bench_at_most("times as long", all[first] / one[first], 2);
	}
	return 0;
}
