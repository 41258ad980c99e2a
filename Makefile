# SPDX-License-Identifier: GPL-2.0
#
#   make [KERNEL=patched|stock|debug] [KSRC=tree]	build a kernel and the tools
#   make vm [KERNEL=...] [CMD='...']			a shell or a command in the guest

KERNEL ?= patched
export KSRC

# CMD goes to the guest's shell as typed, without make's expansion.
unexport CMD
export GUEST_COMMAND := $(value CMD)

.PHONY: all source kernel vm clean
.NOTPARALLEL:

all: kernel

source:
	@tools/build/packages
	@tools/build/source

kernel: source
	@tools/build/kernel $(KERNEL)

vm: all
	@tools/build/vm $(KERNEL) "$$GUEST_COMMAND"

clean:
	rm -rf build
