# SPDX-License-Identifier: GPL-2.0
# Included by the Makefile of ib_core.

ib_core-y += $(addprefix counters/, \
	bulk.o \
	capture.o \
	device.o \
	genl.o \
	genl_gen.o \
	job.o \
	legacy.o \
	listing.o \
	nldev.o \
	nldev_mr.o \
	nldev_set.o \
	object.o \
	object_read.o \
	object_spec.o \
	object_target.o \
	optional.o \
	pma.o \
	pma_agent.o \
	qp.o \
	quota.o \
	refresh.o \
	set.o \
	snapshot.o \
	soft.o \
	source.o \
	sysfs.o \
	track.o \
	view.o \
	watch.o \
	)

obj-$(CONFIG_INFINIBAND_COUNTERS_KUNIT_TEST) += counters/tests/
