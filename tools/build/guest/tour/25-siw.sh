# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016

heading 'siw: rping connects two processes over iWARP, and one reads and writes the other'
show 'rdma statistic qp set link siw0/1 auto pid on'
defer rdma statistic qp set link siw0/1 auto off

rping=(rping -a 198.51.100.1 -p 7174 -S 4096)
"${rping[@]}" -s &> /dev/null &
defer stop $!
eventually eval 'ss -Hlt "sport = 7174" | grep -q .'
"${rping[@]}" -c &> /dev/null &
defer stop $!
eventually awk '{ exit $1 < 2 ^ 20 }' /sys/class/infiniband/siw0/ports/1/hw_counters/rdma_rx_bytes
show "rdma -j statistic qp show link siw0/1 |
  jq -Mc '.[] | {pid, comm, rdma_tx_packets, rdma_tx_bytes, rdma_rx_bytes, access_err}'"
