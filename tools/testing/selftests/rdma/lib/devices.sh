# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Devices and QPs for tests in shell. It includes test.sh.

# shellcheck source=test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

models=/sys/kernel/debug/rdma_sim

# device_of FUNCTION: the RDMA device of a model's function.
device_of()
{
	local found=("/sys/bus/pci/devices/$(< "$models/$1/pci")"/infiniband/*)

	echo "${found[0]##*/}"
}

# model FUNCTION FILE WORD...: write a line to one of its control files.
model()
{
	echo "${*:3}" > "$models/$1/$2"
}

# add_function FUNCTION MODEL [OPTION...]: for the length of the case.
add_function()
{
	echo "$*" > $models/new
	defer model . del "$1"
}

# stop PID: end a child of this shell and wait for it.
stop()
{
	kill "$1" 2> /dev/null || true
	wait "$1" 2> /dev/null || true
}

# hold PROGRAM ARG...: start hold_qps or hold_mr for the length of the case.
# Its process id goes to $holder, and the words that it prints to the array "held".
hold()
{
	local fd

	exec {fd}< <(exec "$@")
	holder=$!
	defer stop "$holder"
	# shellcheck disable=SC2034
	read -ra held <&"$fd"
	exec {fd}<&-
}

perftest_listens()
{
	[ -n "$(ss -Hlt 'sport = 18515')" ]
}

# perftest PROGRAM ARG...: start both ends, as the processes $server and $client.
perftest()
{
	# With no timeout, a slow guest never sends a packet twice.
	local run=("$@" --gid-index=1 --CPU-freq --mtu=1024 --qp-timeout=0 --tx-depth=4)

	"${run[@]}" &
	server=$!
	defer stop "$server"
	eventually perftest_listens
	"${run[@]}" 127.0.0.1 &
	client=$!
	defer stop "$client"
}
