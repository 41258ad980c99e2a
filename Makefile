# SPDX-License-Identifier: GPL-2.0
#
#   make [KERNEL=patched|stock|debug] [KSRC=tree]	build a kernel and the tools
#   make run						a short tour in the guest
#   make test [KERNEL=...] [TESTS='name ...']		KUnit suites and selftests
#   make bench [BENCH='name ...'] [SCALE=1]		stock beside patched
#   make soak [MINUTES=30] [SEED=1]			faults, races and fuzzing
#   make coverage					lines that the tests reach
#   make cross						32-bit, big-endian, no user access
#   make card DEV=mlx5_0[/PORT]				this host's adapter against stock
#   make lint [LINT='check ...']			static checks
#   make series, make series-check			patches for the mailing list
#   make vm [KERNEL=...] [CMD='...']			a shell or a command in the guest
#   make deb [KVER=...]					packages for an installed Debian kernel
#   make deb-test					those packages in a Debian guest

KERNEL ?= patched
# LINT is also one of make's own variables.
ifeq ($(origin LINT),default)
LINT :=
endif
export KSRC TESTS BENCH LINT MINUTES SEED PARALLEL SCALE

# CMD goes to the guest's shell as typed, without make's expansion.
unexport CMD
export GUEST_COMMAND := $(value CMD)

.PHONY: all source kernel tools run test bench soak lint series series-check vm clean
.PHONY: coverage cross card deb deb-test
.NOTPARALLEL:

all: kernel tools

source:
	@tools/build/packages
	@tools/build/source

kernel: source
	@tools/build/kernel $(KERNEL)

tools: source
	@tools/build/tools

run: all
	@tools/build/vm -t 900 $(KERNEL) demo

test: all
	@tools/build/test $(KERNEL)

bench: tools
	@tools/build/kernel stock
	@tools/build/kernel patched
	@tools/build/bench

soak: tools
	@tools/build/kernel debug
	@tools/build/soak

coverage: tools
	@tools/build/kernel gcov
	@tools/build/coverage

cross: source
	@tools/build/packages gcc-powerpc64-linux-gnu
	@tools/build/cross

card:
	@tools/build/packages -b iproute2 ibverbs-providers
	@tools/build/source
	@tools/build/tools
	@tools/build/card "$$DEV"

series: source
	@tools/build/series

series-check: series
	@tools/build/kernel patched
	@tools/build/series-check

lint: source
	@tools/build/lint

vm: all
	@tools/build/vm $(KERNEL) "$$GUEST_COMMAND"

deb:
	@tools/build/packages -b debhelper openssl
	@tools/build/deb

deb-test: source
	@tools/build/packages mmdebstrap e2fsprogs
	@tools/build/deb-test

clean:
	rm -rf build
