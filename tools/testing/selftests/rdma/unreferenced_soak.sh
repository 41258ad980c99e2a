#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Named to run last: nothing that the other programs made is left without a pointer to it,
# or keeps a module loaded.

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

test_modules_unload_and_load_again()
{
	local function link

	for function in /sys/kernel/debug/rdma_sim/*/; do
		basename "$function" > /sys/kernel/debug/rdma_sim/del
	done
	for link in rxe siw; do
		[ ! -e /sys/class/net/${link}net ] || ip link delete ${link}net
	done
	eventually modprobe -r rdma_ucm rdma_rxe siw mlx5_ib mlx4_ib ib_uverbs iw_cm ib_cm ib_core
	[ ! -e /sys/module/ib_core ]

	devices-up rxe
	rdmastat track on
	send_messages rxe0 /again 3
	expect_in "$(rdmastat jobs --exact rxe0)" ' 3108 '
}

run_cases "$@"
