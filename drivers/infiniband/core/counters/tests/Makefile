# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_INFINIBAND_COUNTERS_KUNIT_TEST) += rdma_counters_kunit.o

rdma_counters_kunit-y := \
	mock_bank.o \
	mock_device.o \
	user.o \
	failure_test.o \
	field_test.o \
	legacy_test.o \
	optional_test.o \
	pma_test.o \
	property_test.o \
	refresh_test.o \
	set_test.o
