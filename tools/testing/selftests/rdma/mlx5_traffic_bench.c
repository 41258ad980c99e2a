// SPDX-License-Identifier: GPL-2.0
/* What mlx5's bytes and packets cost, and verbs points on a QP. Stock has neither. */
#include "lib/bench.h"
#include "lib/counters.h"
#include "lib/nldev.h"
#include "lib/rules.h"
#include "lib/sim.h"

/* What a change may spend on tables, groups and flow counters. */
#define FIXED_COMMANDS 40

static struct dut dut;
static __u64 start;

static void begin(void)
{
	sim_write(&dut, "commands", "0");
	start = now_ns();
}

/* Returns the commands. With no limit in @commands, that is what stock needs. */
static __u64 end(const char *what, unsigned int qps, unsigned int commands)
{
	__u64 ns = now_ns() - start, total = sim_read(&dut, "commands", "total");

	bench_row("%s, %u QPs", what, qps);
	if (commands)
		bench_at_most("commands", total, commands);
	else
		bench_times_less("commands", total, 1);
	bench_result("us", ns / 1e3);
	return total;
}

static __u64 one_qp(const char *what, unsigned int qps, unsigned int commands)
{
	begin();
	must(!ibv_destroy_qp(qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS)));
	return end(what, qps, commands);
}

static void one_phase(const char *what, const char *name, unsigned int qps, unsigned int commands)
{
	struct ibv_qp *qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
	__u32 object = object_create(&dut);

	begin();
	must(!object_attach(&dut, object, qp->handle, name, 0));
	must(!rdmastat_detach(rdmastat(&dut), object, qp->handle));
	end(what, qps, commands);
	must(!ibv_destroy_qp(qp));
}

static void measure(unsigned int qps)
{
	__u64 life = one_qp("a QP's life", qps, 0);

	if (bench_on_stock())
		return;

	begin();
	must(!rules_enable(&dut, TRAFFIC));
	end("enable rdma_*", qps, 2 * qps + FIXED_COMMANDS);

	one_qp("a QP's life with rules", qps, life + 4);
	begin();
	port_counter(&dut, RX_BYTES);
	end("read the port", qps, 3 + 1 + 2 * 2);
	one_phase("attach and detach a queue counter", "out_of_buffer", qps, 6);
	one_phase("attach and detach bytes", RX_BYTES, qps, 18);

	begin();
	must(!nldev_optional(&dut, NULL));
	end("disable rdma_*", qps, 2 * qps + FIXED_COMMANDS);
}

int main(void)
{
	static const unsigned int sizes[] = { 10, 1000, 10000 };
	unsigned int qps = 0;

	dut_open(&dut, &dut_mlx5_ib);
	must(!(bench_on_stock() ? nldev_auto(&dut, RDMA_COUNTER_MASK_PID) :
				  nldev_auto_optional(&dut, RDMA_COUNTER_MASK_PID, 1)));

	bench_table("mlx5: bytes and packets, with QPs in one set");
	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (; qps < bench_scaled(sizes[i], 30000); qps++)
			qp_create(&dut, IBV_QPT_UD, IBV_QPS_INIT);
		measure(qps);
	}
	return 0;
}
