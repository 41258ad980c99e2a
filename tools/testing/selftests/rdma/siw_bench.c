// SPDX-License-Identifier: GPL-2.0
/*
 * Instructions for each message over siw, from posting it to its completions, TCP and
 * the receiver included. The poller never sleeps, so the guest's time is all instructions.
 */
#include "lib/bench.h"
#include "lib/nldev.h"
#include "lib/traffic.h"

#define BATCHES 5

/* The best batch has the least of other work, such as timers, in it. */
static void measure(struct dut *dut, struct ibv_qp *qp[2], const char *row, const char *where,
		    enum ibv_wr_opcode opcode, size_t size, unsigned int batch)
{
	__u64 best = -1;

	for (int i = 0; i < BATCHES; i++) {
		__u64 ns = now_ns();

		traffic(dut, qp[0], qp[1], opcode, size, batch);
		ns = now_ns() - ns;
		best = ns < best ? ns : best;
	}
	bench_row("%s%s", row, where);
	bench_times_less("instructions", best / batch, 1 / 1.02);
}

static void measure_all(struct dut *dut, struct ibv_qp *qp[2], const char *where)
{
	measure(dut, qp, "write 8 B", where, IBV_WR_RDMA_WRITE, 8, 500);
	measure(dut, qp, "send 64 B", where, IBV_WR_SEND, 64, 500);
	measure(dut, qp, "read 4 KiB", where, IBV_WR_RDMA_READ, 4096, 200);
	measure(dut, qp, "send 64 KiB", where, IBV_WR_SEND, 65536, 40);
}

int main(void)
{
	struct ibv_qp *qp[2];
	struct dut dut;

	dut_open(&dut, &dut_siw);
	qp_pair(&dut, IBV_QPT_RC, qp);
	bench_table("siw: one message");
	measure_all(&dut, qp, "");

	/* Stock counts nothing, and so runs the same again. */
	if (!bench_on_stock())
		must(!nldev_bind_new(&dut, qp[0]->qp_num, NULL) &&
		     !nldev_bind_new(&dut, qp[1]->qp_num, NULL));
	measure_all(&dut, qp, ", in sets");
	return 0;
}
