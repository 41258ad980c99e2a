// SPDX-License-Identifier: GPL-2.0
/* What rxe and siw have in common: they move data, and their ports can be read. */
#include "lib/harness.h"

DUT_VARIANT(rxe);
DUT_VARIANT(siw);

TEST_F(on, port_reads_after_traffic)
{
	struct nldev_reply reply = {};
	struct ibv_qp *qp[2];

	qp_pair(DUT, IBV_QPT_RC, qp);
	traffic(DUT, qp[0], qp[1], IBV_WR_SEND, 3000, 2);
	traffic(DUT, qp[0], qp[1], IBV_WR_RDMA_WRITE, 3000, 2);
	traffic(DUT, qp[1], qp[0], IBV_WR_RDMA_READ, 3000, 2);
	ASSERT_EQ(0, nldev_port(DUT, &reply));
	EXPECT_EQ(DUT->port, reply.top.port);
	EXPECT_EQ(0, nldev_status(DUT, &reply));
}

TEST_HARNESS_MAIN
