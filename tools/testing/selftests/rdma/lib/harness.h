/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a test includes: the kselftest harness, the libraries, and the fixture
 * "on", whose cases run once on each kind of device that the file names.
 *
 *	DUT_VARIANT(rxe);
 *	DUT_VARIANT(mlx5_ib);
 *
 *	TEST_F(on, no_sets_at_first)
 *	{
 *		EXPECT_EQ(0, count_sets(DUT));
 *	}
 *
 * A case for one kind alone is a TEST() that calls dut_open() itself.
 */
#ifndef RDMA_SELFTESTS_HARNESS_H
#define RDMA_SELFTESTS_HARNESS_H

#include "kselftest_harness.h"

#include "nldev.h"
#include "sim.h"
#include "sysfs.h"
#include "traffic.h"

/* An emulated guest on a busy host is slow. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 180

#define DUT	(&self->dut)
#define COUNTER	(self->dut.kind->counter)

FIXTURE(on) {
	struct dut dut;
};

FIXTURE_VARIANT(on) {
	const struct dut_kind *kind;
};

FIXTURE_SETUP(on)
{
	dut_open(DUT, variant->kind);
}

/* The parent tears down, when the case's process and its verbs objects have gone. */
FIXTURE_TEARDOWN_PARENT(on)
{
	dut_reset(DUT);
}

#define DUT_VARIANT(name)				\
	FIXTURE_VARIANT_ADD(on, name) { &dut_##name };	\
	extern const struct dut_kind dut_##name

/* The request fails with @error, and the kernel says why. */
#define EXPECT_REFUSED(error, request) do {	\
	EXPECT_EQ(-(error), request);		\
	EXPECT_NE(0, strlen(nldev_extack()));	\
} while (0)

#endif
