#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every command of "rdma statistic", through iproute2's own tool.

# shellcheck source=lib/devices.sh
. "$(dirname "$0")/lib/devices.sh"

setup()
{
	dev=$(device_of ib0)
	link=$dev/1
	defer rdma statistic qp set link "$link" auto off
}

# value NAME COMMAND...: a field of the first object that "rdma statistic" prints.
value()
{
	rdma -j statistic "${@:2}" | jq -r ".[0][\"$1\"]"
}

test_show_covers_every_device()
{
	local before shown

	before=$(value np_cnp_sent show link "$link")
	model ib0 inject port np_cnp_sent=7
	shown=$(rdma statistic show 2> "$scratch/errors")
	expect_eq "$(< "$scratch/errors")" ''
	expect_in "$(grep "link $link " <<< "$shown")" " np_cnp_sent $((before + 7)) "
	expect_in "$(grep 'link rxe0/1 ' <<< "$shown")" ' rdma_tx_bytes '
	expect_in "$shown" 'link siw0/1'
}

test_auto_mode_names_the_process()
{
	rdma statistic qp set link "$link" auto pid,type on
	expect_in "$(rdma statistic qp mode link "$link")" 'qp auto type,pid on'
	hold hold_qps -n 2 "$dev"
	model ib0 inject qp "${held[1]}" packet_seq_err=5
	expect_eq "$(rdma -j statistic qp show link "$link" |
		jq -c '.[] | [."qp-type", .pid, .comm, .packet_seq_err, .lqpn]')" \
		"[\"RC\",$holder,\"hold_qps\",5,[${held[0]},${held[1]}]]"

	expect_failure 'while the port has sets' rdma statistic qp set link "$link" auto pid on
	stop "$holder"
	expect_eq "$(rdma statistic qp show link "$link")" ''
}

test_bind_and_unbind()
{
	local id

	hold hold_qps -n 3 "$dev"
	rdma statistic qp bind link "$link" lqpn "${held[0]}"
	id=$(value cntn qp show link "$link")
	rdma statistic qp bind link "$link" lqpn "${held[1]}" cntn "$id"
	rdma statistic qp bind link "$link" lqpn "${held[2]}" cntn "$id"
	rdma statistic qp unbind link "$link" cntn "$id" lqpn "${held[1]}"
	expect_in "$(rdma statistic qp show link "$link" cntn "$id")" "<${held[0]},${held[2]}>"
	rdma statistic qp unbind link "$link" cntn "$id"
	expect_eq "$(rdma statistic qp show link "$link")" ''
}

test_bind_in_rtr_explains_itself()
{
	hold hold_qps -s rtr "$dev"
	expect_failure RTR rdma statistic qp bind link "$link" lqpn "${held[0]}"
}

test_optional_counters()
{
	expect_in "$(rdma statistic mode supported link "$link")" \
		cc_rx_ce_pkts,cc_rx_cnp_pkts,cc_tx_cnp_pkts
	rdma statistic set link "$link" optional-counters cc_tx_cnp_pkts
	defer rdma statistic unset link "$link" optional-counters
	expect_in "$(rdma statistic mode link "$link")" 'optional-counters cc_tx_cnp_pkts'
	expect_in "$(rdma statistic show link "$link")" ' cc_tx_cnp_pkts '
	rdma statistic unset link "$link" optional-counters
	expect_eq "$(value cc_tx_cnp_pkts show link "$link")" null
}

test_mr()
{
	hold hold_mr ib0
	expect_in "$(rdma statistic show mr | grep "dev $dev ")" \
		'page_faults 4 page_invalidations 2 page_prefetch 8'
}

test_failure_shows_the_rest_and_fails()
{
	model ib0 fail QUERY_CONG_STATISTICS all
	defer model ib0 fail none
	expect_failure 'Cannot read the congestion counters' rdma statistic show link "$link"
	expect_failure ' out_of_buffer ' rdma statistic show link "$link"
}

test_set_of_10000_qps()
{
	rdma statistic qp set link rxe0/1 auto type on
	defer rdma statistic qp set link rxe0/1 auto off
	hold hold_qps -n 10000 -t ud -s init rxe0
	timeout 60 rdma -j statistic qp show link rxe0/1 > "$scratch/sets"

	printf '%s\n' "${held[@]}" | sort -n > "$scratch/held"
	jq '.[].lqpn[]' "$scratch/sets" | sort -n | diff - "$scratch/held"
	expect_eq "$(jq -c '[(map(.cntn) | unique), map(.rdma_tx_bytes // empty)] | map(length)' \
		"$scratch/sets")" '[1,1]'
}

run_cases "$@"
