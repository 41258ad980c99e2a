# SPDX-License-Identifier: GPL-2.0
#
# NAME_test.{c,sh} is a test, NAME_bench.{c,sh} a benchmark, and any other C
# file a helper program. All of them link with lib/*.c.

KSFT_DIR ?= ..

TEST_GEN_PROGS := $(basename $(wildcard *_test.c))
TEST_GEN_PROGS_EXTENDED := $(filter-out $(TEST_GEN_PROGS),$(basename $(wildcard *.c)))
TEST_PROGS := $(wildcard *_test.sh)
TEST_PROGS_EXTENDED := $(wildcard *_bench.sh)
TEST_FILES := lib
EXTRA_CLEAN = $(OUTPUT)/obj

# Where tools/rdmastat has been built.
RDMASTAT_LIB ?= $(OUTPUT)/../lib

CFLAGS += -O1 -g -Wall -MD -MP -pthread -I$(KSFT_DIR) $(KHDR_INCLUDES) -I../../../rdmastat/include
LDLIBS += -Wl,--as-needed -libverbs -lrdmacm -lmnl
LDLIBS += -L$(RDMASTAT_LIB) -Wl,-rpath,$(RDMASTAT_LIB) -lrdmastat

OVERRIDE_TARGETS := 1
include $(KSFT_DIR)/lib.mk

LIBRARY := $(OUTPUT)/obj/lib.a

$(OUTPUT)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE.c) $< -o $@

$(LIBRARY): $(patsubst %.c,$(OUTPUT)/obj/%.o,$(wildcard lib/*.c))
	$(RM) $@
	$(AR) rcs $@ $^

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): $(OUTPUT)/%: $(OUTPUT)/obj/%.o $(LIBRARY)
	$(CC) -pthread $(LDFLAGS) $^ $(LDLIBS) -o $@

-include $(wildcard $(OUTPUT)/obj/*.d $(OUTPUT)/obj/lib/*.d)
