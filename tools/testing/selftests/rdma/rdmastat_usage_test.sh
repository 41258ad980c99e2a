#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The command line of rdmastat: what it refuses, how, and what completes it.

# shellcheck source=lib/jobs.sh
. "$(dirname "$0")/lib/jobs.sh"

sources=$(dirname "$0")/../../../rdmastat

test_unknown_names_list_the_valid_ones()
{
	local link

	for link in nosuch rxe0/2 "$(printf %0100d 0)x"; do
		expect_status 2 ' siw0/1' rdmastat "$link"
	done
	expect_status 2 ' rxe0/1' rdmastat track on nosuch
	expect_status 2 'no device or port "a\x1b[2Jb"' rdmastat jobs $'a\e[2Jb'
	expect_status 2 ' rcvd_pkts rcvd_rnr_err ' rdmastat rxe0 -c sent_pkts,symbol_error
	expect_status 2 'there are: traffic name tx ' rdmastat --sort size
	expect_status 2 'no cgroup v2 directory' rdmastat jobs --cgroup /tmp
}

test_bad_arguments_are_refused()
{
	expect_status 2 'INTERVAL must be' rdmastat 0
	expect_status 2 'INTERVAL must be' rdmastat rxe0 nan
	expect_status 2 'COUNT must be' rdmastat 1 0
	expect_status 2 'PORT must be' rdmastat rxe0/4294967297
	expect_status 2 '--max-age must be' rdmastat --max-age=-1
	expect_status 2 'too many' rdmastat list rxe0 1
	expect_status 2 '--output does not apply to "jobs"' rdmastat jobs -o "$scratch/file"
	expect_status 2 '"track on" only' rdmastat track off --no-traffic
	expect_status 2 'at most 256' rdmastat -c "$(seq -s, 257)"
	expect_status 2 'rdmastat --help' rdmastat --nosuch
	expect_status 1 'needs a terminal' rdmastat top
	expect_status 1 'cannot write' bash -c 'rdmastat > /dev/full'
}

# A copy of the library that asks for another family finds what it would on stock.
test_kernel_without_the_series()
{
	local library

	library=$(ldd "$(command -v rdmastat)" | awk '/librdmastat/ { print $3 }')
	sed 's/rdmastat\x00/rdmastaX\x00/' "$library" > "$scratch/${library##*/}"
	export LD_LIBRARY_PATH=$scratch
	expect_status 3 'lacks the rdma-counters series' rdmastat
	expect_status 3 'ib_core is not loaded' \
		unshare --mount sh -c 'mount -t tmpfs none /sys/class && rdmastat jobs'
}

# completions WORD...: the last word is the one being typed.
completions()
{
	# shellcheck source=/dev/null
	. "$sources/share/rdmastat.bash"
	COMP_WORDS=(rdmastat "$@")
	COMP_CWORD=$#
	_rdmastat rdmastat "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

test_completion()
{
	expect_eq "$(completions t)" 'top track'
	expect_eq "$(completions track o)" 'on off'
	expect_eq "$(completions track on rx)" rxe0
	expect_eq "$(completions --sort tx jobs rxe0/)" rxe0/1
	expect_eq "$(completions jobs rxe0 '')" ''
	expect_eq "$(completions metrics --o)" --output
	expect_eq "$(completions -c sent_pkts,rdma_tx_b)" sent_pkts,rdma_tx_bytes
}

test_every_option_is_in_the_manual_and_the_completion()
{
	local options option offered

	options=$(rdmastat --help | grep -oE -- '--[a-z-]+')
	offered=$(completions jobs -; completions track -; completions metrics -)
	expect_eq "$(wc -l <<< "$options")" 13
	for option in $options; do
		expect_in "$offered" "$option"
		grep -qF -- "${option//-/\\-}" "$sources/man/rdmastat.8"
	done
}

run_cases "$@"
