/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in which monitors read a port. Each takes a &struct dut, so spawn() can run it. */
#ifndef RDMA_SELFTESTS_READERS_H
#define RDMA_SELFTESTS_READERS_H

int read_counters(void *dut);
/* Those samples last 10 ms whatever the lifespan, so this opens all files first. */
int read_counters_quickly(void *dut);
int read_hw_counters(void *dut);
/* By 16 processes, which start when all of them exist. */
int read_hw_counters_16_times_at_once(void *dut);
/* One file: &dut_kind.counter, or mlx5's np_cnp_sent, which no set has. */
int read_queue_file(void *dut);
int read_port_wide_file(void *dut);

/* rdma statistic show, qp show, and mr. */
int read_port(void *dut);
int read_sets(void *dut);
int read_mrs(void *dut);

#endif
