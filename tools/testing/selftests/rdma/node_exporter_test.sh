#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prometheus's node_exporter, on the guest's loopback, reads the counter files.

# shellcheck source=lib/devices.sh
. "$(dirname "$0")/lib/devices.sh"

scrape()
{
	curl -sf --noproxy '*' -o "$scratch/metrics" http://127.0.0.1:9100/metrics
}

# metric NAME DEVICE
metric()
{
	awk -v series="node_infiniband_$1{device=\"$2\",port=\"1\"}" \
		'$1 == series { printf "%.0f\n", $2 }' "$scratch/metrics"
}

expect_success()
{
	scrape
	expect_in "$(< "$scratch/metrics")" \
		'node_scrape_collector_success{collector="infiniband"} 1'
}

setup()
{
	# node_exporter 1.5 gives up on a host with any device that has no board_id.
	for type in rxe siw; do
		rdma link delete ${type}0
		defer rdma link add ${type}0 type $type netdev ${type}net
	done
	prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--collector.disable-defaults --collector.infiniband &
	defer stop $!
	eventually scrape
}

test_reports_traffic_in_bytes()
{
	local function dev before

	for function in ib0 roce0; do
		dev=$(device_of $function)
		scrape
		before=$(metric port_data_transmitted_bytes_total "$dev")
		hold hold_qps "$dev"
		model $function inject qp "${held[0]}" tx_packets=10 tx_bytes=40000
		expect_success
		expect_eq "$(metric port_data_transmitted_bytes_total "$dev")" $((before + 40000))
	done
}

test_restricted_function_spoils_nothing()
{
	add_function restricted mlx5 restricted
	expect_success
	expect_eq "$(metric port_data_received_bytes_total "$(device_of restricted)")" 0
	expect_eq "$(metric link_downed_total "$(device_of restricted)")" ''
	expect_eq "$(metric link_downed_total "$(device_of ib0)")" 0
}

run_cases "$@"
