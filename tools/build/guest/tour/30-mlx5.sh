# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154

dev=$(device_of ib0)

heading 'mlx5 (model): two processes send, and one suffers more than 2^32 sequence errors'
show "rdma statistic qp set link $dev/1 auto pid on"
defer rdma statistic qp set link "$dev/1" auto off
hold hold_qps "$dev"
model ib0 inject qp "${held[0]}" tx_packets=1000 tx_bytes=4096000 out_of_buffer=2
hold hold_qps "$dev"
model ib0 inject qp "${held[0]}" tx_packets=500 tx_bytes=2048000 packet_seq_err=3000000000
rdma statistic show link "$dev/1" > /dev/null
model ib0 inject qp "${held[0]}" packet_seq_err=3000000000
show "rdma -j statistic qp show link $dev/1 |
  jq -Mc '.[] | {pid, lqpn, out_of_buffer, packet_seq_err}'"

heading "mlx5 (model): the port's totals; port_xmit_data is in units of 4 bytes"
show "(cd /sys/class/infiniband/$dev/ports/1 &&
  grep . counters/port_xmit_{data,packets} hw_counters/{out_of_buffer,packet_seq_err})"

heading 'mlx5 (model): a memory region that pages on demand'
hold hold_mr ib0
show 'rdma statistic show mr | grep page_'
