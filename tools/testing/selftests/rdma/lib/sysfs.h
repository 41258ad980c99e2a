/* SPDX-License-Identifier: GPL-2.0 */
/* The counter files. Paths start at the port's directory; "../../" is the device's. */
#ifndef RDMA_SELFTESTS_SYSFS_H
#define RDMA_SELFTESTS_SYSFS_H

#include "dut.h"
#include "values.h"

bool sysfs_device_exists(const char *name);
/* Give the process a network namespace of its own, and that namespace's /sys. */
void sysfs_enter_new_namespace(void);
/* Valid until the thread's next call. */
const char *sysfs_path(const struct dut *dut, const char *dir, const char *name);

/* EBADMSG unless the file holds a decimal number and a newline. */
int sysfs_read(const struct dut *dut, const char *dir, const char *name, __u64 *value);
int sysfs_write(const struct dut *dut, const char *path, const char *text);
/* Read every counter of a directory once. Returns the first error, and omits such files. */
int sysfs_scrape(const struct dut *dut, const char *dir, struct values *values);

__u64 hw_counter(const struct dut *dut, const char *name);
__u64 pma_counter(const struct dut *dut, const char *name);
void set_lifespan(const struct dut *dut, unsigned int ms);

#endif
