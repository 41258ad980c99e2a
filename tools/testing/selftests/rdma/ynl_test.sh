#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The rdmastat family through the kernel's generic client, which knows only the spec.

# shellcheck source=lib/test.sh
. "$(dirname "$0")/lib/test.sh"

tree=$TOP/build/$KERNEL/linux

ynl()
{
	/usr/bin/python3 -B "$tree/tools/net/ynl/cli.py" --no-schema --output-json \
		--spec "$tree/Documentation/netlink/specs/rdmastat.yaml" "$@"
}

test_track_and_dump()
{
	local files=/sys/class/infiniband/rxe0/ports/1/hw_counters
	local port reply

	port="\"dev-index\": $(rdma -j dev show rxe0 | jq '.[0].ifindex'), \"port\": 1"
	reply=$(ynl --do track-set --json "{$port, \"tracking\": 1}")
	defer rdma statistic qp set link rxe0/1 auto off
	expect_eq "$(jq '."missed-qps"' <<< "$reply")" 0

	reply=$(ynl --dump snapshot-get --json "{$port, \"scope\": [\"port\"]}")
	expect_eq "$(jq -c 'map([."dev-name", .tracking])' <<< "$reply")" '[["rxe0",1]]'
	expect_eq "$(jq -c '.[0].source[].counter[] | select(.name == "rdma_tx_bytes") |
			    [.unit, .kind, .value]' <<< "$reply")" \
		"[\"bytes\",\"total\",$(< "$files/rdma_tx_bytes")]"

	reply=$(ynl --dump snapshot-get \
		--json "{$port, \"names\": [\"sent_pkts\", \"rcvd_pkts\"], \"values-only\": true}")
	expect_eq "$(jq '.[0].source[0].values | length' <<< "$reply")" 2
}

run_cases "$@"
