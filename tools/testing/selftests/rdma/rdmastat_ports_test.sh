#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmastat on ports: totals, rates, meanings, and what it says of failing sources.

# shellcheck source=lib/jobs.sh
. "$(dirname "$0")/lib/jobs.sh"

add_adapter()
{
	add_function cli mlx5 "$@"
	dev=$(device_of cli)
}

# watch ARG...: start rdmastat; next_report then waits for its next line.
watch()
{
	exec {reports}< <(exec rdmastat --json "$@")
	defer stop $!
	next_report
}

next_report()
{
	read -r -t 60 -u "$reports" report
	echo "$report" >> "$scratch/reports"
}

# await PATTERN: read reports up to the one that matches.
await()
{
	local deadline=$((SECONDS + 60))

	until next_report && [[ $report =~ $1 ]]; do
		[ $SECONDS -lt $deadline ] || fail "no report matches $1; the last is $report"
	done
}

test_totals()
{
	add_adapter
	hold hold_qps "$dev"
	# shellcheck disable=SC2154
	model cli inject qp "${held[0]}" tx_packets=999500 tx_bytes=4000000000000 rx_packets=2 \
		rx_bytes=996 packet_seq_err=1200 local_ack_timeout_err=34 out_of_buffer=5
	model cli inject port symbol_error=7
	expect_eq "$(squeezed rdmastat "$dev")" "PORT TX RX TXPKT RXPKT RETRY DROP ERROR MOSTLY
$dev/1 4.00 TB 996 B 1.00M 2 1.23k 5 7 packet_seq_err"
	expect_in "$(squeezed rdmastat -x "$dev/1")" ' 4000000000000 996 999500 2 1234 5 7 '
	expect_in "$(squeezed rdmastat --all "$dev")" "$dev/1 port_xmit_data 4.00 TB"
	expect_eq "$(squeezed rdmastat "$dev" -c symbol_error,out_of_buffer)" \
		"PORT symbol_error out_of_buffer"$'\n'"$dev/1 7 5"
	expect_eq "$(rdmastat -p "$dev" | jq -c '.ports[] | [.name, .port, .tracking,
		.summary.totals.retries, .totals.rdma_tx_bytes]')" \
		"[\"$dev/1\",1,\"off\",1234,4000000000000]"
	rdmastat -j --sort tx | jq -e '[.ports[].summary.totals.tx // 0] | . == sort_by(-.)'
}

test_rates_add_up_to_what_happened()
{
	add_adapter
	watch "$dev" 0.2 -c np_cnp_sent
	model cli inject port np_cnp_sent=1000000
	await '"np_cnp_sent":1000000}'
	next_report
	expect_eq "$(jq -s 'map(.ports[0] | {at: .sources[0].sample_time, rate: .rates.np_cnp_sent})
		| [range(1; length) as $i | .[$i].rate * (.[$i].at - .[$i - 1].at)]
		| add / 1000 | round' "$scratch/reports")" 1000
}

test_single_lines_share_a_heading()
{
	expect_eq "$(squeezed rdmastat rxe0 0.05 3 -c rdma_tx_bytes)" \
		$'PORT rdma_tx_bytes/s\nrxe0/1 0 B\nrxe0/1 0 B\nrxe0/1 0 B'
}

test_no_spike_when_a_device_registers_again()
{
	add_adapter
	model cli inject port np_cnp_sent=5
	watch "$dev" 0.2 -c np_cnp_sent
	model . del cli
	await '"ports":\[\]'

	# The new device has a large total by the time that it is first seen.
	kill -STOP $!
	model . new cli mlx5
	model cli inject port np_cnp_sent=1000000000
	kill -CONT $!
	await '"np_cnp_sent":1000000000}'
	expect_in "$report" '"rates":{"np_cnp_sent":null}'
	next_report
	expect_in "$report" '"rates":{"np_cnp_sent":0.000}'
}

test_stale_sources_are_shown_with_age_and_error()
{
	add_adapter
	model cli inject port np_cnp_sent=9
	rdmastat "$dev" > /dev/null
	model cli stall QUERY_CONG_STATISTICS
	defer model cli stall none
	expect_status 4 ' 9? ' rdmastat "$dev" -m 0 -c np_cnp_sent,out_of_buffer
	expect_status 4 ' s old: Connection timed out' rdmastat "$dev"
	expect_eq "$(rdmastat -j "$dev" -c np_cnp_sent,out_of_buffer | jq -c '.ports[] |
		[.stale, (.sources[] | select(.error) | .name, .error, .age > 0.25)]')" \
		'[["np_cnp_sent"],"congestion","Connection timed out",true]'
	expect_in "$(rdmastat -j "$dev" 0.05 1 -c np_cnp_sent)" '"rates":{"np_cnp_sent":null}'
	expect_in "$(rdmastat metrics "$dev")" \
		"rdmastat_port_source_up{device=\"$dev\",port=\"1\",source=\"congestion\"} 0"
	expect_status 0 rxe0/1 rdmastat rxe0
}

test_saturation_is_shown()
{
	add_adapter
	model cli inject port link_downed=300
	expect_in "$(squeezed rdmastat "$dev")" ' 255+ link_downed'
	expect_in "$(rdmastat "$dev")" "$dev/1: link_downed is saturated"
	expect_in "$(rdmastat -j "$dev")" '"at_least":["link_downed"]'
	expect_in "$(rdmastat metrics "$dev")" \
		"rdmastat_port_saturated{device=\"$dev\",port=\"1\",counter=\"link_downed\"} 1"
}

test_what_is_not_measured_is_no_zero()
{
	expect_eq "$(rdmastat -j siw0 | jq '.ports[].summary.totals.retries')" null
	expect_in "$(squeezed rdmastat -c symbol_error)" 'rxe0/1 -'
}

test_every_counter_has_a_meaning()
{
	add_adapter roce
	rdmastat track on "$dev" > /dev/null
	rdma statistic set link "$dev/1" optional-counters \
		cc_rx_ce_pkts,cc_rx_cnp_pkts,cc_tx_cnp_pkts
	rdmastat list --json > "$scratch/list"
	expect_eq "$(jq -c '[.counters[] | select(.meaning == null) | .name]' "$scratch/list")" '[]'
	expect_eq "$(jq -c '[.counters[].name] | unique' "$scratch/list")" \
		"$(rdmastat --json | jq -c '[.ports[].totals | keys[]] | unique')"
	expect_in "$(rdmastat list -c port_xmit_data "$dev")" \
		$'port_xmit_data (bytes)\n    Bytes sent.'
}

run_cases "$@"
