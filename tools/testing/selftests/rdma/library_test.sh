#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The examples of librdmastat.

# shellcheck source=lib/devices.sh
. "$(dirname "$0")/lib/devices.sh"

test_flow_monitor()
{
	local fd

	exec {fd}< <(exec flow_monitor "$(device_of roce0)" 600 192.0.2.7 192.0.2.8)
	defer stop $!
	expect_eq "$(head -1 <&"$fd" | xargs)" '192.0.2.7 0 packets, 0 bytes'
	model roce0 inject packet dst_ip=192.0.2.8 packets=3 bytes=4500
	timeout 60 grep -qE '^192.0.2.8 +3 packets, 4500 bytes$' <&"$fd"
}

# Each of ten writes is four packets and an acknowledgment, to the QP itself.
test_qp_phase()
{
	local -A value
	local name number

	qp_phase rxe0 1 > "$scratch/output"
	while read -r name number; do
		value[$name]=$number
	done < "$scratch/output"
	expect_eq "${value[rdma_tx_packets]} ${value[rdma_rx_packets]}" '50 50'
	expect_eq "${value[rdma_rx_bytes]}" "${value[rdma_tx_bytes]}"
	((value[rdma_tx_bytes] > 40960 && value[rdma_tx_bytes] < 40960 + 50 * 100))
}

run_cases "$@"
