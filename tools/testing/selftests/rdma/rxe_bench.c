// SPDX-License-Identifier: GPL-2.0
/*
 * Instructions for each packet that rxe sends and receives, posting and polling
 * included. The poller never sleeps, so the guest's time is all instructions.
 */
#include <sched.h>

#include "lib/bench.h"
#include "lib/nldev.h"
#include "lib/traffic.h"

#define ROUNDS 100

static const struct workload {
	const char *name;
	enum ibv_qp_type type;
	enum ibv_wr_opcode opcode;
	size_t size;
	unsigned int messages;
} workloads[] = {
	{ "UD send 64 B", IBV_QPT_UD, IBV_WR_SEND, 64, 16 },
	{ "RC send 64 B", IBV_QPT_RC, IBV_WR_SEND, 64, 16 },
	{ "RC write 64 KiB", IBV_QPT_RC, IBV_WR_RDMA_WRITE, 65536, 1 },
};

static __u64 one_round(struct dut *dut, const struct workload *load, bool in_set)
{
	__u64 packets, start, ns;
	struct ibv_qp *qp[2];

	qp_pair(dut, load->type, qp);
	/* Stock has no sets on rxe, so there both rows are the same. */
	for (int i = 0; i < 2 && in_set && !bench_on_stock(); i++)
		must(!nldev_bind_new(dut, qp[i]->qp_num, NULL));
	traffic(dut, qp[0], qp[1], load->opcode, load->size, load->messages);

	packets = port_counter(dut, "sent_pkts");
	start = now_ns();
	traffic(dut, qp[0], qp[1], load->opcode, load->size, load->messages);
	ns = now_ns() - start;
	return ns / (port_counter(dut, "sent_pkts") - packets);
}

/*
 * The state of the heap and of the scheduler moves the result by more than counting
 * does. Both only add instructions, so the best of many pairs of QPs counts.
 */
static void measure(struct dut *dut, const struct workload *load, bool in_set)
{
	__u64 best = -1;

	for (int i = 0; i < ROUNDS; i++) {
		__u64 each = one_round(dut, load, in_set);

		best = each < best ? each : best;
	}

	bench_row("%s%s", load->name, in_set ? ", in sets" : "");
	bench_times_less("instructions", best, 1 / 1.02);
}

int main(void)
{
	struct dut dut;

	dut_open(&dut, &dut_rxe);
	/* Any worker then runs as soon as it is woken, and no poll comes up empty. */
	must(!sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}));
	bench_table("rxe: one packet");
	for (unsigned int i = 0; i < ARRAY_SIZE(workloads); i++) {
		measure(&dut, &workloads[i], false);
		measure(&dut, &workloads[i], true);
	}
	return 0;
}
