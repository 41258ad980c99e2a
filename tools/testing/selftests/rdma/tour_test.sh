#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The end of "make run": the counts that it prints are what its workloads sent.

# shellcheck source=lib/jobs.sh
. "$(dirname "$0")/lib/jobs.sh"

# expect_writes JOB COUNT SIZE: the job's line in $output is exactly that many RDMA writes.
#
# Each packet of up to 1,024 bytes has a BTH and an ICRC, 16 bytes, and the first of
# a write 16 more for its RETH. All other packets are acknowledgments of 20 bytes.
expect_writes()
{
	local data=$(($2 * $3 / 1024)) bytes packets acks

	read -r _ _ bytes packets < <(grep "^$1 " <<< "$output" | tail -1)
	acks=$((packets - data))
	((acks >= $2 && acks <= 2 * $2)) || fail "$1 has $acks acknowledgments"
	expect_eq "$bytes" $(($2 * $3 + 16 * data + 16 * $2 + 20 * acks))
}

test_names_the_noisy_job()
{
	output=$(demo 90)
	echo "$output"
	expect_in "$(grep -m1 -A1 '^JOB' <<< "$output")" $'\nslurm:42 '
	expect_writes slurm:42 200 65536
	expect_writes slurm:41 50 4096
}

run_cases "$@"
