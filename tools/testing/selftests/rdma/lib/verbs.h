/* SPDX-License-Identifier: GPL-2.0 */
/* Verbs objects on the device under test. They last until the process ends. */
#ifndef RDMA_SELFTESTS_VERBS_H
#define RDMA_SELFTESTS_VERBS_H

#include <infiniband/verbs.h>

#include "dut.h"

#define QP_DEPTH	16
#define QP_MTU		1024
#define QP_QKEY		0x11111111

/* Give @dut its context, PD and CQ, if it has none yet. */
void verbs_open(struct dut *dut);
/* The port's own address. */
struct ibv_ah_attr verbs_address(struct dut *dut);

/* A QP in @state. From RTR on, it is its own peer. */
struct ibv_qp *qp_create(struct dut *dut, enum ibv_qp_type type, enum ibv_qp_state state);
/* Take a QP forward to @state, through the states between, or to RESET or ERR. */
void qp_move(struct dut *dut, struct ibv_qp *qp, enum ibv_qp_state state);
/* The same, with the QP numbered @peer at the other end. */
void qp_connect(struct dut *dut, struct ibv_qp *qp, enum ibv_qp_state state, __u32 peer);
/* Two QPs in RTS, each the other's peer. */
void qp_pair(struct dut *dut, enum ibv_qp_type type, struct ibv_qp *qp[2]);
/* An RC QP in RTS, bound to a new set. */
struct ibv_qp *qp_in_new_set(struct dut *dut, __u32 *id);

/* Connect two RC QPs of an iWARP device, which only its connection manager can do. */
void iwarp_connect(struct dut *dut, struct ibv_qp *active, struct ibv_qp *passive);
/* Connect an RC QP to a TCP socket, which is ready for FPDUs when it is returned. */
int iwarp_connect_socket(struct dut *dut, struct ibv_qp *qp, bool crc);
/* An RC QP from rdma_create_qp(). No QP of another origin may come before it. */
struct ibv_qp *qp_create_by_cm(struct dut *dut);

#endif
