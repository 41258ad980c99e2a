# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154

heading 'rxe: perftest writes 64 KiB messages from one process to another'
show 'rdma statistic qp set link rxe0/1 auto pid on'
defer rdma statistic qp set link rxe0/1 auto off

perftest ib_write_bw -d rxe0 -s 65536 --run_infinitely &> /dev/null
eventually awk '{ exit $1 < 2 ^ 24 }' /sys/class/infiniband/rxe0/ports/1/hw_counters/rdma_rx_bytes
show "rdma -j statistic qp show link rxe0/1 |
  jq -Mc '.[] | {pid, comm, rdma_tx_bytes, rdma_rx_bytes}'"

stop "$client"
stop "$server"
heading 'rxe: the processes have gone, and the port keeps their counts'
show '(cd /sys/class/infiniband/rxe0/ports/1/hw_counters && grep . rdma_?x_*)'
