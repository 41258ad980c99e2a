#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make deb" refuses, in a $CLONE that has built for the kernel under $KROOT.

# shellcheck source=tools/testing/selftests/rdma/lib/test.sh
. "$(dirname "$0")/../../testing/selftests/rdma/lib/test.sh"

keys=$KROOT/usr/share/ovmf

# expect_refusal MESSAGE VARIABLE=VALUE...: the packages of the last build stay.
expect_refusal()
{
	local before

	before=$(cksum "$CLONE"/build/deb/*.deb)
	expect_failure "$1" env -u MAKEFLAGS make -C "$CLONE" deb "${@:2}"
	expect_eq "$(cksum "$CLONE"/build/deb/*.deb)" "$before"
}

# A kernel in $scratch whose headers we may edit.
copy_kernel()
{
	mkdir -p "$scratch/usr/src"
	ln -s "$KROOT/lib" "$scratch"
	cp -as "$KROOT"/usr/src/* "$scratch/usr/src"
}

test_another_series()
{
	expect_refusal 'needs Linux 6.12' KVER=6.1.0-40-amd64
}

test_no_headers()
{
	expect_refusal 'install linux-headers-6.12.0-amd64' KVER=6.12.0-amd64
	expect_refusal 'install linux-headers-6.12-' KROOT="$scratch"
}

test_source_of_another_revision()
{
	copy_kernel
	sed -i 's/"$/+b1"/' "$scratch"/usr/src/*/include/generated/package.h
	expect_refusal 'does not match: linux-source-6.12 is' KROOT="$scratch"
}

test_source_of_another_release()
{
	sed 's/^SUBLEVEL = .*/SUBLEVEL = 0/' "$CLONE/build/source/Makefile" > "$scratch/Makefile"
	expect_refusal 'does not match: it is Linux 6.12.0' KSRC="$scratch"
}

test_source_with_another_header()
{
	cp -as "$CLONE"/build/source/{Makefile,include} "$scratch"
	sed -i '$a /* changed */' "$scratch/include/linux/netdevice.h"
	expect_refusal 'linux/netdevice.h differs' KSRC="$scratch"
}

test_key_without_certificate()
{
	expect_refusal 'takes both' SIGN_KEY="$keys/PkKek-1-snakeoil.key"
}

test_key_of_another_certificate()
{
	openssl genrsa -out "$scratch/key"
	expect_refusal 'cannot sign' SIGN_KEY="$scratch/key" SIGN_CERT="$keys/PkKek-1-snakeoil.pem"
}

run_cases "$@"
