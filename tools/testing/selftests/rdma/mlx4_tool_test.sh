#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A ConnectX-3 under the unmodified rdma tool, and across reloads and resets.

# shellcheck source=lib/devices.sh
. "$(dirname "$0")/lib/devices.sh"

setup()
{
	[ -d $models/cx3 ] || devices-up mlx4
	dev=$(device_of cx3)
}

# port_value LINK NAME
port_value()
{
	rdma -j statistic show link "$1" | jq ".[0].$2"
}

test_rdma_binds_before_rtr_only()
{
	local link

	for link in "$dev/1" "$dev/2"; do
		hold hold_qps -s init "$link"
		rdma statistic qp bind link "$link" lqpn "${held[0]}"
		expect_in "$(rdma statistic qp show link "$link")" \
			'rdma_tx_bytes 0 rdma_tx_packets 0 rdma_rx_bytes 0 rdma_rx_packets 0'

		hold hold_qps "$link"
		expect_failure 'took its counter set at RTR' \
			rdma statistic qp bind link "$link" lqpn "${held[0]}"
	done
}

# busy_set LINK: a QP that has sent 7 packets, in a set of auto mode.
busy_set()
{
	rdma statistic qp set link "$1" auto type on
	hold hold_qps -t ud "$1"
	model cx3 inject qp "${held[0]}" tx_packets=7
	expect_eq "$(rdma -j statistic qp show link "$1" | jq '.[0].rdma_tx_packets')" 7
}

# The InfiniBand port's set is mlx4_core's, and keeps its counts.
test_reloaded_driver_starts_at_zero()
{
	local link driver function

	hold hold_qps "$dev/1"
	model cx3 inject qp "${held[0]}" tx_packets=3
	busy_set "$dev/1"
	busy_set "$dev/2"

	function=$(realpath "/sys/class/infiniband/$dev"/device/mlx4_core.ib.*)
	driver=$(realpath "$function/driver")
	echo "${function##*/}" > "$driver/unbind"
	echo "${function##*/}" > "$driver/bind"
	dev=$(device_of cx3)
	for link in "$dev/1" "$dev/2"; do
		expect_eq "$(port_value "$link" rdma_tx_packets)" 0
	done
}

has_new_index()
{
	local index

	index=$(rdma -j dev show "$dev" 2> /dev/null | jq '.[0].ifindex')
	[[ $index = [0-9]* && $index != "$1" ]]
}

# Start again from nothing, with the drivers' default steering if asked.
reload_all()
{
	model . del cx3
	modprobe -r mlx4_ib mlx4_en mlx4_core
	[ $# = 0 ] || modprobe mlx4_core
	devices-up mlx4
}

test_firmware_reset_with_default_steering()
{
	local index

	defer reload_all
	reload_all default
	expect_eq "$(< /sys/module/mlx4_core/parameters/log_num_mgm_entry_size)" 10
	dev=$(device_of cx3)
	index=$(rdma -j dev show "$dev" | jq '.[0].ifindex')
	busy_set "$dev/2"
	expect_eq "$(head -1 $models/cx3/refused)" 'total 0'

	model cx3 inject crash
	eventually has_new_index "$index"
	expect_eq "$(port_value "$dev/2" rdma_tx_packets)" 0
	busy_set "$dev/2"
}

run_cases "$@"
