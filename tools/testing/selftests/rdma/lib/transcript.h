/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a kernel answers to the operations that stock has, as lines of the form
 * "DEVICE: CASE: ANSWER". Two kernels with one ABI write the same lines, so nothing
 * in them may vary from boot to boot. Values appear only where the events are ours.
 */
#ifndef RDMA_SELFTESTS_TRANSCRIPT_H
#define RDMA_SELFTESTS_TRANSCRIPT_H

#include "dut.h"

void __printf(2, 3) transcript_case(const struct dut *dut, const char *fmt, ...);
void __printf(1, 2) transcript_line(const char *fmt, ...);
/* Takes an errno of either sign, or 0. */
void transcript_outcome(int err);

void transcribe_sysfs(struct dut *dut);
void transcribe_nldev(struct dut *dut);
void transcribe_verbs(struct dut *dut);

#endif
