/* SPDX-License-Identifier: GPL-2.0 */
/* The control files of the adapter models: see models.rst in the manual. */
#ifndef RDMA_SELFTESTS_SIM_H
#define RDMA_SELFTESTS_SIM_H

#include "dut.h"

#define SIM_ROOT "/sys/kernel/debug/rdma_sim"

bool sim_loaded(const char *driver);
bool sim_exists(const char *function);
void sim_add(const char *function, const char *model);
void sim_del(const char *function);
/* The RDMA device that the driver has registered for a function. */
int sim_device_name(const char *function, char *name, size_t size);

void __printf(3, 4) sim_write(const struct dut *dut, const char *file, const char *fmt, ...);
/* The number after @key at the start of a line, or with no key the file's only number. */
__u64 sim_read(const struct dut *dut, const char *file, const char *key);
/* The hardware set that a QP counts in. */
unsigned int sim_qp_set(const struct dut *dut, __u32 qpn);

#define sim_inject(dut, ...) sim_write(dut, "inject", __VA_ARGS__)

#endif
