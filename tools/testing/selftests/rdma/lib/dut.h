/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The device under test: one port of a software device or of a modelled adapter.
 *
 * Probing an adapter is slow, so a device outlives the case that first opened
 * it. Cases therefore compare differences, and dut_reset() undoes their settings.
 */
#ifndef RDMA_SELFTESTS_DUT_H
#define RDMA_SELFTESTS_DUT_H

#include "util.h"

/**
 * struct dut_kind - how to come by a device, and how to make it count
 * @name: the software device, or the model's function
 * @driver: the argument to devices-up that provides it, or loads its modules
 * @model: the model and its options, or NULL for a software device
 * @port: the port, if not the first
 * @address: the IPv4 address of its netdev, if it has one
 * @counter: a counter of ports and sets that traffic_count() moves
 * @event: what the model must be told for that, if not @counter
 */
struct dut_kind {
	const char *name;
	const char *driver;
	const char *model;
	unsigned int port;
	const char *address;
	const char *counter;
	const char *event;
};

extern const struct dut_kind dut_rxe, dut_siw;
extern const struct dut_kind dut_mlx5_ib, dut_mlx5_roce, dut_mlx5_old, dut_mlx5_old_roce;
extern const struct dut_kind dut_mlx5_restricted_ib, dut_mlx5_restricted_roce;
extern const struct dut_kind dut_mlx4_ib, dut_mlx4_roce;

struct dut {
	const struct dut_kind *kind;
	char name[64];
	__u32 index;
	__u32 port;
	/* Opened by verbs_open(), on first use: */
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
};

/* Find or add the device. */
void dut_provide(struct dut *dut, const struct dut_kind *kind);
/* The same, and reset it. */
void dut_open(struct dut *dut, const struct dut_kind *kind);
/* Take a device as it is, by "NAME" or "NAME/PORT". */
void dut_attach(struct dut *dut, const char *link);
/* No latency, failure or stall; no auto mode or optional counter; the default lifespan. */
void dut_reset(const struct dut *dut);

#endif
