// SPDX-License-Identifier: GPL-2.0
/*
 * How snapshots and rdmastat grow with devices, jobs and QPs.
 *
 * Results are for each item that the size adds, so a cost that is linear stays level.
 * The target for the largest size is at most half as much again as the one before.
 */
#include <fcntl.h>
#include <rdmastat_snapshot.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "lib/bench.h"
#include "lib/cgroup.h"
#include "lib/host.h"
#include "lib/verbs.h"

#define QPS_PER_JOB	10
#define STEPS		3

/* A series of totals, by size. The first, at the smallest size, is the base of the others. */
struct series {
	const char *unit;
	double base, last;
};

static struct host host;
static unsigned int step, added;

/* The base stays, and the sizes stay apart when they reach the limit. */
static void scale(unsigned int *sizes, unsigned int limit)
{
	for (int i = 1; i <= STEPS; i++)
		sizes[i] = bench_scaled(sizes[i], limit >> (STEPS - i));
}

static void result(struct series *series, double total)
{
	double each = step && total > series->base ? (total - series->base) / added : 0;

	if (!step)
		series->base = total;
	else if (step == STEPS)
		bench_at_most(series->unit, each, (long)(15 * series->last + 1) / 10.0);
	else
		bench_result(series->unit, each);
	series->last = each;
}

static double time_reading(void)
{
	__u64 start;

	must(!host_read(&host));
	sleep_ms(50);
	start = now_ns();
	must(!host_read(&host));
	return (now_ns() - start) / 1e3;
}

/* A fresh copy of this program does it, for a child's peak starts at its parent's size. */
static int print_cost(char **command)
{
	struct rusage usage;
	struct timeval cpu;
	pid_t child = vfork();
	int status;

	if (!child) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		_exit(execvp(*command, command));
	}
	must(wait4(child, &status, 0, &usage) == child && !status);
	timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
	printf("%f %ld\n", cpu.tv_sec * 1e6 + cpu.tv_usec, usage.ru_maxrss);
	return 0;
}

/* Two results: the CPU time and the peak memory of a run whose files are in the page cache. */
static void measure_command(struct series *series, const char *command)
{
	double us, kib;
	char line[128];

	snprintf(line, sizeof(line), "%s rdmastat %s", program_invocation_name, command);
	for (int run = 0; run < 2; run++) {
		FILE *pipe;

		sleep_ms(50);
		pipe = popen(line, "r");
		must(pipe && fscanf(pipe, "%lf %lf", &us, &kib) == 2 && !pclose(pipe));
	}
	result(&series[0], us);
	result(&series[1], kib);
}

static void grow_devices(void)
{
	unsigned int sizes[STEPS + 1] = { 1, 16, 64, 256 };
	struct series series[] = {
		{ "ports, us" }, { "all scopes, us" }, { "rdmastat, us" }, { "rdmastat, KiB" },
	};

	scale(sizes, HOST_MAX_PORTS);
	bench_table("each further rxe device");
	for (step = 0; step <= STEPS; step++) {
		shell("seq -f 'link add net%%g type dummy' %u %u | ip -batch -",
		      host.num_devices, sizes[step] - 1);
		shell("seq %u %u | sed 's/.*/link add rxe& type rxe netdev net&/' | rdma -b -",
		      host.num_devices, sizes[step] - 1);
		while (host.num_devices < sizes[step]) {
			char name[16];

			snprintf(name, sizeof(name), "rxe%u", host.num_devices);
			host_add(&host, name);
		}
		added = sizes[step] - sizes[0];
		bench_row("%u devices", sizes[step]);
		host_limit_to_ports(&host, true);
		result(&series[0], time_reading());
		if (bench_on_stock())
			continue;
		host_limit_to_ports(&host, false);
		result(&series[1], time_reading());
		measure_command(&series[2], "show");
	}
}

static double slab_kib(void)
{
	char text[4096];

	must(!file_read(text, sizeof(text), "/proc/meminfo"));
	return atof(strstr(text, "Slab:") + strlen("Slab:"));
}

static double time_tracking(const struct dut *dut, __u32 flags, unsigned int qps)
{
	struct rdmastat_track_result moved;
	__u64 start = now_ns();

	must(!rdmastat_track(host.rs, dut->index, 1, flags, &moved) && moved.moved_qps == qps);
	return (now_ns() - start) / 1e3;
}

static int grow_qps(void *dut)
{
	unsigned int sizes[STEPS + 1] = { 10, 500, 2500, 10000 };
	struct series series[] = { { "track on, us" }, { "reading, us" }, { "track off, us" } };
	unsigned int qps = 0;

	scale(sizes, 30000);
	bench_table("each further QP of one job");
	for (step = 0; step <= STEPS; step++) {
		for (; qps < sizes[step]; qps++)
			qp_create(dut, IBV_QPT_RC, IBV_QPS_INIT);
		added = sizes[step] - sizes[0];
		bench_row("%u QPs", qps);
		result(&series[0], time_tracking(dut, RDMASTAT_TRACK_ON, qps));
		result(&series[1], time_reading());
		result(&series[2], time_tracking(dut, 0, qps));
	}
	return 0;
}

/* Stock has the same cgroups and QPs, but counts nothing for them. */
static int grow_jobs(void *dut)
{
	unsigned int sizes[STEPS + 1] = { 1, 50, 250, 1000 };
	struct series series[] = {
		{ "starting, us" }, { "kernel, KiB" }, { "reading, us" },
		{ "jobs, us" }, { "jobs, KiB" }, { "metrics, us" }, { "metrics, KiB" },
	};
	unsigned int jobs = 0;
	double starting = 0;

	scale(sizes, 3000);
	if (!bench_on_stock())
		time_tracking(dut, RDMASTAT_TRACK_ON, 0);
	for (step = 0; step <= STEPS; step++) {
		__u64 start = now_ns();

		for (; jobs < sizes[step]; jobs++) {
			cgroup_enter("/system.slice/slurmstepd.scope/job_%u/step_0", jobs);
			for (int i = 0; i < QPS_PER_JOB; i++)
				qp_create(dut, IBV_QPT_RC, IBV_QPS_INIT);
		}
		starting += (now_ns() - start) / 1e3;
		added = sizes[step] - sizes[0];
		bench_table("each further job: 2 cgroups and %u QPs", QPS_PER_JOB);
		bench_row("%u jobs", jobs);
		result(&series[0], starting);
		result(&series[1], slab_kib());
		if (bench_on_stock())
			continue;
		result(&series[2], time_reading());
		bench_table("each further job, in rdmastat");
		measure_command(&series[3], "jobs");
		measure_command(&series[5], "metrics");
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct dut dut;

	if (argc > 1)
		return print_cost(argv + 1);

	dut_open(&dut, &dut_rxe);
	host_add(&host, dut.name);
	host_read(&host);
	must(!reap(spawn(grow_jobs, &dut)));
	cgroup_remove("/system.slice");
	/* Until the kernel has dropped those jobs, passing over them takes time. */
	sleep_ms(6000);
	if (!bench_on_stock()) {
		time_tracking(&dut, 0, 0);
		must(!reap(spawn(grow_qps, &dut)));
	}
	grow_devices();
	return 0;
}
