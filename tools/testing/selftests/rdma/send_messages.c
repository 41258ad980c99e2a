// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: send_messages [-f] DEV [CGROUP COUNT]...
 *
 * Enter each cgroup in turn, making it if need be, and send COUNT messages of 1,000
 * bytes there, over a new RC QP that is its own peer. On rxe, each message and its
 * acknowledgment are 1,036 bytes in two packets.
 *
 * With -f, then print a line and go on in the last cgroup until killed, ten times a
 * second. After SIGUSR1, each round adds a message that finds no receive, and fails.
 */
#include <signal.h>

#include "lib/cgroup.h"
#include "lib/traffic.h"

#define SIZE 1000

static sig_atomic_t failure_wanted;

static void want_failure(int signal)
{
	failure_wanted = 1;
}

int main(int argc, char **argv)
{
	bool forever = argc > 1 && !strcmp(argv[1], "-f");
	struct ibv_qp *qp = NULL;
	struct dut dut;

	argc -= 1 + forever;
	argv += 1 + forever;
	if (argc < 3 || argc % 2 == 0)
		die("usage: send_messages [-f] DEV [CGROUP COUNT]...");

	dut_attach(&dut, argv[0]);
	for (int i = 1; i < argc; i += 2) {
		cgroup_enter("%s", argv[i]);
		qp = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);
		traffic(&dut, qp, qp, IBV_WR_SEND, SIZE, atoi(argv[i + 1]));
	}
	if (!forever)
		return 0;

	signal(SIGUSR1, want_failure);
	puts("sending");
	fflush(stdout);
	for (;; sleep_ms(100)) {
		traffic(&dut, qp, qp, IBV_WR_SEND, SIZE, 1);
		if (failure_wanted) {
			struct ibv_qp *doomed = qp_create(&dut, IBV_QPT_RC, IBV_QPS_RTS);

			traffic_post_send(&dut, doomed, doomed, IBV_WR_SEND, SIZE);
			must(traffic_complete(&dut) == IBV_WC_RNR_RETRY_EXC_ERR);
			must(!ibv_destroy_qp(doomed));
		}
	}
}
