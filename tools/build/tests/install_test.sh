#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# librdmastat as an application's author gets it from "make install".

top=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=tools/testing/selftests/rdma/lib/test.sh
. "$top/tools/testing/selftests/rdma/lib/test.sh"

setup()
{
	root=$scratch/opt/rdma
	env -u MAKEFLAGS make -s -C "$top/tools/rdmastat" install O="$top/build/tools" \
		KHDR_INCLUDES="-isystem $top/build/tools/include" PREFIX=/opt/rdma DESTDIR="$scratch"
}

test_example_builds_with_pkg_config()
{
	local flags

	read -ra flags < <(PKG_CONFIG_PATH=$root/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$scratch \
		pkg-config --cflags --libs librdmastat)
	cc "$top/tools/rdmastat/examples/qp_phase.c" "${flags[@]}" -libverbs -o "$scratch/example"
	expect_in "$(readelf -d "$scratch/example")" '[librdmastat.so.1]'
	LD_LIBRARY_PATH=$root/lib expect_failure usage: "$scratch/example"
}

test_every_function_is_versioned_and_has_a_manual_page()
{
	local symbol count=0

	for symbol in $(nm -D --defined-only "$root/lib/librdmastat.so" | awk '$2 == "T" { print $3 }'); do
		expect_in "$symbol" @@RDMASTAT_
		[ -f "$root/share/man/man3/${symbol%%@*}.3" ] || fail "$symbol has no manual page"
		count=$((count + 1))
	done
	[ $count != 0 ]
}

run_cases "$@"
