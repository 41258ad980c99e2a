// SPDX-License-Identifier: GPL-2.0
/* How the time of a dump grows with the QPs of a set, and with the MRs of a device. */
#include "lib/bench.h"
#include "lib/nldev.h"
#include "lib/odp.h"
#include "lib/readers.h"

static const unsigned int sizes[] = { 10, 100, 1000, 10000 };

static void add_qp(struct dut *dut)
{
	qp_create(dut, IBV_QPT_UD, IBV_QPS_INIT);
}

static void add_mr(struct dut *dut)
{
	odp_register(dut, 1);
}

/* The target is linear growth: each object costs at most 10% more than at the last size. */
static void measure(struct dut *dut, const char *objects, void (*add)(struct dut *),
		    int (*dump)(void *))
{
	unsigned int count = 0;
	__u64 last = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		__u64 start, ns;
		int err;

		for (; count < bench_scaled(sizes[i], 50000); count++)
			add(dut);
		err = dump(dut);
		if (err) {
			printf("with %u %s, the dump %s\n", count, objects,
			       err == -ELOOP ? "never ends" : "fails");
			must(bench_on_stock());
			return;
		}
		start = now_ns();
		must(!dump(dut));
		ns = now_ns() - start;

		bench_row("%5u %s", count, objects);
		bench_result("us", ns / 1e3);
		if (last)
			bench_at_most("ns each", ns / count, last + last / 10);
		last = ns / count;
	}
}

int main(void)
{
	struct dut dut;

	dut_open(&dut, &dut_mlx5_ib);
	bench_table("mlx5: rdma statistic mr");
	measure(&dut, "paged MRs", add_mr, read_mrs);

	must(!nldev_auto(&dut, RDMA_COUNTER_MASK_QP_TYPE));
	bench_table("mlx5: rdma statistic qp show, one set");
	measure(&dut, "QPs", add_qp, read_sets);
	return 0;
}
