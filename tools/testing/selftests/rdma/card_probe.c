// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: card_probe DEV/PORT
 *
 * What a real port counts of known loopback traffic, and how long it takes to read,
 * as the results of a benchmark. Where the series runs, the same traffic must then
 * also arrive and be counted while the port tracks jobs.
 */
#include "lib/bench.h"
#include "lib/genl.h"
#include "lib/nldev.h"
#include "lib/readers.h"
#include "lib/sysfs.h"
#include "lib/traffic.h"

#define MESSAGES	100
#define SIZE		1000
#define SETS		16

static void move_data(struct dut *dut)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ,
	};
	struct ibv_qp *qp[2];

	qp_pair(dut, IBV_QPT_RC, qp);
	for (unsigned int i = 0; i < ARRAY_SIZE(opcodes); i++)
		traffic(dut, qp[0], qp[1], opcodes[i], SIZE, MESSAGES);
	must(!ibv_destroy_qp(qp[0]) && !ibv_destroy_qp(qp[1]));
}

static void count_traffic(struct dut *dut, const char *dir)
{
	struct values before, after;

	sysfs_scrape(dut, dir, &before);
	move_data(dut);
	sleep_ms(1000);
	sysfs_scrape(dut, dir, &after);

	bench_table("%s/ after %d sends, writes and reads of %d bytes", dir, MESSAGES, SIZE);
	for (struct value *value = after.at; value < after.at + after.count; value++) {
		__u64 moved = value->value - value_of(&before, value->name);

		bench_row("%s", value->name);
		if (moved)
			bench_result("moved by", moved);
	}
}

static void time_reader(struct dut *dut, const char *name, int (*read)(void *dut))
{
	__u64 start;

	if (read(dut))
		return;
	sleep_ms(100);
	start = now_ns();
	must(!read(dut));
	bench_row("%s", name);
	bench_result("us", (now_ns() - start) / 1e3);
}

static void time_readers(struct dut *dut)
{
	bench_table("reading the port with %u sets", count_sets(dut));
	time_reader(dut, "all of counters/", read_counters);
	time_reader(dut, "all of hw_counters/", read_hw_counters);
	time_reader(dut, "rdma statistic show", read_port);
	time_reader(dut, "rdma statistic qp show", read_sets);
}

static __u64 job_packets(struct dut *dut)
{
	const struct snap_object *jobs = snap_cgroup(snapshot_take(dut), "/");

	return jobs ? snap_value(jobs, "rdma_tx_packets") : 0;
}

/* On mlx5, this is what tries the steering rules. */
static int count_as_job(void *dut)
{
	__u64 before = job_packets(dut);

	move_data(dut);
	bench_table("the same traffic while the port tracks jobs");
	bench_row("the job's rdma_tx_packets");
	bench_result("moved by", job_packets(dut) - before);
	must(job_packets(dut) - before >= 3 * MESSAGES);
	return 0;
}

int main(int argc, char **argv)
{
	struct dut dut;

	if (argc != 2)
		die("usage: card_probe DEV/PORT");
	dut_attach(&dut, argv[1]);

	if (!bench_on_stock()) {
		int err = track(&dut, true, NULL) ?: reap(spawn(count_as_job, &dut));

		must(!track(&dut, false, NULL) && !err);
	}
	count_traffic(&dut, "counters");
	count_traffic(&dut, "hw_counters");

	time_readers(&dut);
	for (int i = 0; i < SETS; i++) {
		if (nldev_bind_new(&dut, qp_create(&dut, IBV_QPT_RC, IBV_QPS_RESET)->qp_num, NULL))
			return 0;
	}
	time_readers(&dut);
	return 0;
}
