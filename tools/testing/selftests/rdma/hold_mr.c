// SPDX-License-Identifier: GPL-2.0
/* Keep an on-demand-paging region with 8 pages prefetched, 4 faulted in and 2 invalidated. */
#include "lib/odp.h"

int main(int argc, char **argv)
{
	struct dut_kind kind = { .name = argv[argc - 1], .driver = "mlx5", .model = "mlx5" };
	struct ibv_mr *mr;
	struct dut dut;

	if (argc != 2)
		die("usage: hold_mr FUNCTION");

	dut_provide(&dut, &kind);
	mr = odp_register(&dut, 64);
	odp_prefetch(mr, 0, 8);
	odp_fault(&dut, mr, 32, 4);
	odp_invalidate(mr, 0, 2);
	printf("%u\n", mr->rkey);
	fflush(stdout);
	return pause();
}
