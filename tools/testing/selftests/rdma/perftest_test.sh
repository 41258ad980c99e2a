#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rxe's totals, held against what perftest moves between two processes.

# shellcheck source=lib/devices.sh
. "$(dirname "$0")/lib/devices.sh"

messages=200

traffic()
{
	rdma -j statistic show link rxe0/1 |
		jq -r '.[0] |
			.rdma_tx_packets, .rdma_tx_bytes, .rdma_rx_packets, .rdma_rx_bytes'
}

# measure PROGRAM PACKETS BYTES: what each message of 4 KiB takes, in both directions.
measure()
{
	local before after

	# Auto mode makes the counts pass through sets that are gone by the end.
	rdma statistic qp set link rxe0/1 auto pid on
	defer rdma statistic qp set link rxe0/1 auto off
	mapfile -t before < <(traffic)
	perftest "$1" -d rxe0 -s 4096 -n "$messages"
	wait "$client"
	wait "$server"
	mapfile -t after < <(traffic)
	expect_eq "$((after[0] - before[0])) $((after[1] - before[1]))" \
		"$((messages * $2)) $((messages * $3))"
	expect_eq "$((after[2] - before[2])) $((after[3] - before[3]))" \
		"$((messages * $2)) $((messages * $3))"
}

# Each packet has 16 bytes of BTH and ICRC. An RETH has 16 and an AETH 4.

test_write()
{
	measure ib_write_bw 5 $((4096 + 5 * 16 + 16 + 4))
}

test_read()
{
	measure ib_read_bw 5 $((4096 + 5 * 16 + 16 + 2 * 4))
}

run_cases "$@"
