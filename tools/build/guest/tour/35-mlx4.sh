# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154

dev=$(device_of cx3)

heading 'mlx4 (model): two processes send over the RoCE port, and the second one ends'
show "rdma statistic qp set link $dev/2 auto pid on"
defer rdma statistic qp set link "$dev/2" auto off
hold hold_qps "$dev/2"
model cx3 inject qp "${held[0]}" tx_packets=1000 tx_bytes=1024000
hold hold_qps "$dev/2"
model cx3 inject qp "${held[0]}" tx_packets=200 tx_bytes=204800
model cx3 inject port 2 sq_num_to=4
stop "$holder"
show "rdma -j statistic qp show link $dev/2 | jq -c '.[] | {pid, rdma_tx_packets, rdma_tx_bytes}'"

heading 'mlx4 (model): the port has the traffic of both'
show "(cd /sys/class/infiniband/$dev/ports/2 &&
  grep . counters/port_xmit_{data,packets} hw_counters/{rdma_tx_bytes,sq_num_to})"
