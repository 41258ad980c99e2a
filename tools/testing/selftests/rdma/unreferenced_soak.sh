#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Named to run last: nothing that the other programs made is left without a pointer to it.

# shellcheck source=lib/test.sh
. "$(dirname "$0")/lib/test.sh"

kmemleak=/sys/kernel/debug/kmemleak

test_kmemleak_finds_nothing()
{
	# An object is reported once it is 5 s old and two scans have seen it unchanged.
	sleep 5
	echo scan > $kmemleak
	echo scan > $kmemleak
	expect_eq "$(head -n 60 $kmemleak)" ""
}

run_cases "$@"
